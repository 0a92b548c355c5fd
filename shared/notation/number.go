// Package notation reads numbers, dates and times as people and programs write them.
// It never guesses: it says which notations a text fits, and the caller chooses.
package notation

import (
	"strings"
	"unicode/utf8"

	"sluice/shared/record"
)

// Choice is which of two notations a text fits, or a column uses.
type Choice uint8

// Numbers differ in their decimal mark, and dates in their order.
const (
	// Neutral text means the same in both notations. A Neutral column has proved neither.
	Neutral Choice = iota
	First
	Second
	// Either is text that fits both, with another meaning in each.
	Either

	Point, Comma         = First, Second
	DayFirst, MonthFirst = First, Second
)

// Admits reports whether text that fits c can be read in a column that uses the given notation.
func (c Choice) Admits(column Choice) bool { return c == Neutral || c&column != 0 }

// longestInteger is the most digits that a spreadsheet keeps, so a longer integer is not a quantity.
const longestInteger = 15

// Number is a number as it is written.
type Number struct {
	Fits Choice
	// Code marks what is more likely an identifier: 0042, +420123456789, 12E3, or an integer of over 15 digits.
	Code bool
	// Lossy marks a code that would not read the same as a number.
	Lossy bool
	// Whole says that the text has nothing but digits and the spaces that group them.
	Whole bool

	negative, plain      bool
	text, body, exponent string
}

// Scan reports whether text is a number, and notes in a zero Number how it is written.
func (n *Number) Scan(text string) bool {
	n.text = text
	n.body, n.negative = cutSign(text)
	digits := 0
	marks := 0
	mark := 0
	other := false
	for i := 0; i < len(n.body); i++ {
		c := n.body[i]
		switch {
		case isDigit(c):
			digits++
		case c == '.' || c == ',':
			marks++
			mark = i
		case toLower(c) == 'e':
			n.body, n.exponent = n.body[:i], n.body[i:]
			if !isExponent(n.exponent) {
				return false
			}
		case c == ' ' || c == '\'' || c >= utf8.RuneSelf:
			other = true
		default:
			return false
		}
	}
	if digits == 0 || !isDigit(n.body[len(n.body)-1]) || text[0] == '(' && marks == 0 {
		return false
	}
	n.plain = !other && marks <= 1
	if n.plain && marks == 1 {
		n.Fits = fitOfOneMark(n.body, mark, n.exponent)
	} else if !n.plain {
		n.Fits = fitOfGroups(n.body)
		if n.Fits == Neutral || n.exponent != "" {
			return false
		}
		if marks == 0 {
			n.Fits = Neutral
		}
	}
	integer := marks == 0 && n.exponent == ""
	n.Whole = integer && len(n.body) == len(text)
	n.Lossy = n.body[0] == '0' && len(n.body) > 1 && isDigit(n.body[1]) || integer && text[0] == '+' ||
		marks == 0 && n.exponent != "" && n.exponent[0] == 'E' && isDigit(n.exponent[1])
	n.Code = n.Lossy || integer && digits > longestInteger
	return true
}

// cutSign knows SAP's trailing minus and the accountant's brackets.
func cutSign(text string) (body string, negative bool) {
	last := len(text) - 1
	switch {
	case last < 1:
		return text, false
	case text[0] == '-' || text[0] == '+':
		return text[1:], text[0] == '-'
	case text[last] == '-':
		return text[:last], true
	case text[0] == '(' && text[last] == ')':
		return text[1:last], true
	default:
		return strings.CutPrefix(text, "−")
	}
}

func isExponent(text string) bool {
	digits := text[1:]
	if digits != "" && (digits[0] == '+' || digits[0] == '-') {
		digits = digits[1:]
	}
	return digits != "" && len(digits) <= 3 && record.AllDigits(digits)
}

func fitOfOneMark(body string, at int, exponent string) Choice {
	switch {
	case len(body)-at == 4 && at >= 1 && at <= 3 && body[0] != '0' && exponent == "":
		return Either
	case body[at] == '.':
		return Point
	default:
		return Comma
	}
}

// fitOfGroups returns the notations in which the digits are well grouped, or Neutral for none.
func fitOfGroups(body string) (fits Choice) {
	whole, fraction, _ := strings.Cut(body, ".")
	if record.AllDigits(fraction) && isGrouped(whole) {
		fits |= Point
	}
	whole, fraction, _ = strings.Cut(body, ",")
	if record.AllDigits(fraction) && isGrouped(whole) {
		fits |= Comma
	}
	return fits
}

// isGrouped accepts threes, and the Indian 12,34,567.
func isGrouped(whole string) bool {
	lead := leadingDigits(whole)
	if lead == 0 || lead > 3 || whole[0] == '0' {
		return false
	}
	rest := whole[lead:]
	separator, size := utf8.DecodeRuneInString(rest)
	if !strings.ContainsRune(".,' ’\u00a0\u202f\u2009", separator) {
		return false
	}
	between, width := rest[:size], leadingDigits(rest[size:])
	if width != 3 && (width != 2 || separator != ',' || lead == 3) {
		return false
	}
	for {
		group, found := strings.CutPrefix(rest, between)
		count := leadingDigits(group)
		rest = group[count:]
		if !found || rest == "" || count != width {
			return found && rest == "" && count == 3
		}
	}
}

// Value returns the exact number, in a notation that n.Fits admits.
func (n *Number) Value(column Choice, texts *Arena) (record.Value, error) {
	if n.plain && n.exponent == "" && (n.Fits == Neutral || column == Point && strings.IndexByte(n.body, ',') < 0) &&
		(len(n.body) == len(n.text) || n.text[0] == '-') {
		return record.ParseNumber(trimFraction(n.text, n.Fits != Neutral))
	}
	mark := byte('.')
	if column == Comma {
		mark = ','
	}
	out, pointed := texts.scratch[:0], false
	if n.negative {
		out = append(out, '-')
	}
	for i := range len(n.body) {
		c := n.body[i]
		if isDigit(c) {
			out = append(out, c)
		} else if c == mark {
			out, pointed = append(out, '.'), n.exponent == "" && i > 0
		}
	}
	return record.ParseNumber(trimFraction(texts.keep(append(out, n.exponent...)), pointed))
}

// trimFraction spares ParseNumber its slow path for prices such as 12.50.
func trimFraction(text string, pointed bool) string {
	if !pointed || text[len(text)-1] != '0' {
		return text
	}
	trimmed := strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	if trimmed == "" || trimmed == "-" {
		return "0"
	}
	return trimmed
}

// IsRounded reports whether text is what a spreadsheet makes of a long code, such as 4.00638E+12.
func IsRounded(text string) bool {
	if len(text) < 5 || text[len(text)-3] != '+' && text[len(text)-4] != '+' {
		return false
	}
	var n Number
	return n.Scan(text) && n.exponent != "" && leadingDigits(n.body) == 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= toLower(c) && toLower(c) <= 'z' }

// toLower lowers an ASCII letter, and makes no letter of any other byte.
func toLower(c byte) byte { return c | 0x20 }

func leadingDigits(text string) (count int) {
	for count < len(text) && isDigit(text[count]) {
		count++
	}
	return count
}

// Arena makes many short strings with few allocations. The zero Arena is ready.
type Arena struct {
	scratch []byte
	chunk   strings.Builder
}

// keep copies text, which was built on a.scratch.
func (a *Arena) keep(text []byte) string {
	a.scratch = text
	if a.chunk.Cap()-a.chunk.Len() < len(text) {
		size := min(2*a.chunk.Cap(), 32<<10)
		a.chunk.Reset()
		a.chunk.Grow(max(size, len(text)))
	}
	start := a.chunk.Len()
	a.chunk.Write(text)
	return a.chunk.String()[start:]
}
