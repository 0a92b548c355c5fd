// Package classify says what a cell, a text or a row seems to be on its own. Package layout weighs that against the other rows.
package classify

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sluice/shared/format"
	"sluice/shared/notation"
	"sluice/shared/schema"
)

// Class is what a cell seems to be. It is coarser than schema.Class.
type Class uint8

// The classes, from the least telling to the most.
const (
	Blank       Class = iota
	Placeholder       // n/a, a dash, an error
	Word              // any other text
	Code              // text with a digit and no space, or an email address
	Value             // a number, date, time or boolean
)

// The shapes that are not spelled out by shapeOf.
const (
	NumberShape  = "number"
	YearShape    = "year"
	dateShape    = "date"
	booleanShape = "boolean"
	serialShape  = "serial"
)

// Cell also returns the cell's shape, which the cells of one column tend to share. Most words have none.
func Cell(cell format.Cell) (Class, string) {
	switch schema.ClassOf(cell) {
	case schema.ClassNumber:
		if len(cell.Text) == 4 && cell.Text >= "1900" && cell.Text <= "2100" {
			return Value, YearShape
		}
		return Value, NumberShape
	case schema.ClassDate, schema.ClassDateTime, schema.ClassTime, schema.ClassShortYear, schema.ClassZeroDate:
		return Value, dateShape
	case schema.ClassBoolean:
		return Value, booleanShape
	case schema.ClassError:
		return Placeholder, ""
	}
	switch {
	case cell.Kind == format.Empty:
		return Blank, ""
	case cell.Kind == format.Padded || notation.IsAmount(cell.Text):
		return Value, NumberShape
	case placeholderWords.Has(cell.Text) || isRule(cell.Text):
		return Placeholder, ""
	case IsCode(cell.Text):
		return Code, shapeOf(cell.Text)
	case len(cell.Text) > 1 && IsUpper(cell.Text) && capital.MatchString(cell.Text): // perhaps a country, a currency or an IBAN
		return Word, shapeOf(cell.Text)
	default:
		return Word, ""
	}
}

// IsCode reports whether text has no space, and a digit or an @.
func IsCode(text string) bool {
	return !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789@")
}

// StartsCodes reports whether the line's first cell may be one of the codes under it, though they have no one shape.
// Codes of letters are in capitals or of one length. A longer word over short ones of one length is their name, and so is NAME1.
func StartsCodes(l Line, rows []Line) bool {
	first := l.FirstText()
	var rest []string
	for _, row := range rows {
		rest = append(rest, row.Text(l.First))
	}
	isOrdinary := func(text string) bool { return !IsCode(text) && !spacedDigits.MatchString(text) }
	if !isOrdinary(first) && !numberedName.MatchString(first) && !slices.ContainsFunc(rest, isOrdinary) {
		return !namesYears(l, rows)
	}
	isCode := func(text string) bool {
		return letterCode.MatchString(text) && len(Stem(text))*2 > len(text) && IsUpper(text) == IsUpper(first)
	}
	codes := slices.DeleteFunc(slices.Clone(rest), func(text string) bool { return !isCode(text) })
	if !isCode(first) || len(codes)*2 <= len(rest) {
		return false
	}
	oneLength := !slices.ContainsFunc(codes, func(code string) bool { return len(code) != len(codes[0]) })
	if IsUpper(first) {
		return !oneLength || len(codes[0]) > 3 || len(first) <= len(codes[0])
	}
	return oneLength && len(first) == len(codes[0]) && len(codes) > 1
}

// SharesCodePattern reports whether one of the line's cells is a code like half of those under it, as K100 is over K101.
// That outweighs whatever makes its other cells look like names.
func SharesCodePattern(l Line, rows []Line) bool {
	for _, position := range l.Row.Filled {
		if l.Class(position) != Code {
			continue
		}
		filled, alike := 0, 0
		for _, row := range rows {
			if row.Class(position) > Placeholder {
				filled++
			}
			if row.Class(position) == Code && areLikeCodes(l.Text(position), row.Text(position)) {
				alike++
			}
		}
		if alike > 0 && alike*2 >= filled {
			return true
		}
	}
	return false
}

// areLikeCodes is stricter than a shape, which a name such as EAN13 or LAD21CD may share with its codes.
// Like codes differ only in their digits, have letters and three digits or more in the same places, or are both IBANs or email addresses.
func areLikeCodes(a, b string) bool {
	const digitsInName, digitsInAccount = 2, 10
	digits := min(len(a)-len(Stem(a)), len(b)-len(Stem(b)))
	switch {
	case Stem(a) == Stem(b) && strings.ContainsFunc(a, unicode.IsLetter):
		return true
	case digits > digitsInName && maskOf(a) == maskOf(b):
		return true
	default:
		return digits >= digitsInAccount || strings.Index(a, "@") > 0 && strings.Index(b, "@") > 0
	}
}

// maskOf writes each letter as A and each digit as 9.
func maskOf(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r):
			return 'A'
		case unicode.IsDigit(r):
			return '9'
		default:
			return r
		}
	}, text)
}

// namesYears reports whether the line is only years that follow each other, over numbers that are not all as wide.
func namesYears(l Line, rows []Line) bool {
	first, _ := strconv.Atoi(l.FirstText()) // else its shape is no year's
	for i, position := range l.Row.Filled {
		year, _ := strconv.Atoi(l.Text(position))
		if l.Shapes[position] != YearShape || year != first+i && year != first-i {
			return false
		}
	}
	return l.Filled > 1 && slices.ContainsFunc(rows, func(row Line) bool { return len(row.Text(l.First)) != len(l.FirstText()) })
}

// shapeOf writes each capital of a code as A, and its digits as one 9: SUP-42 is AAA-9.
// Codes of many digits or with digits inside, which no column is named like, all have one shape, and so have email addresses.
func shapeOf(text string) string {
	stem := Stem(text)
	digits := len(strings.ReplaceAll(text, " ", "")) - len(stem)
	switch {
	case strings.Index(text, "@") > 0:
		return "@"
	case digits >= 6 || IsUpper(text) && serial.MatchString(text):
		return serialShape
	default:
		return capital.ReplaceAllString(stem, "A") + strings.Repeat("9", min(digits, 1))
	}
}

// Stem returns what a series such as "Page 9", "Page 10" has in common.
func Stem(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}
