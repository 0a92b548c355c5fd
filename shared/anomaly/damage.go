package anomaly

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"sluice/shared/finding"
	"sluice/shared/record"
)

// damage is one way in which a program spoils a value.
type damage struct {
	kind        finding.Kind
	does, cause string
	// explains reports whether the new text is the old one so damaged. Neither is empty, and they differ.
	explains func(before, after string) bool
	// minRows is 1 for damage that nobody would type.
	minRows int
	// threatens is set for damage that a person might also type, and reports whether it would change a value.
	// A program spoils every value that it can, and a person corrects a few.
	threatens func(before string) bool
}

var damages = [...]damage{
	{
		kind: finding.LostZeros, does: "loses its leading zeros", cause: "a spreadsheet may have read it as numbers",
		explains: losesZeros, minRows: 2, threatens: hasLeadingZero,
	},
	{
		kind: finding.LostDigits, does: "loses the last digits of a long number", cause: "a spreadsheet may have rounded it",
		explains: losesDigits, minRows: 1,
	},
	{
		kind: finding.RoundedNumbers, does: "is rounded", cause: "a spreadsheet may have saved the numbers as it showed them",
		explains: isRounded, minRows: minWholeColumn, threatens: isRoundable,
	},
	{
		kind: finding.GarbledText, does: "has garbled characters", cause: "the file may have been saved in another encoding",
		explains: isGarbled, minRows: 1,
	},
	{
		kind: finding.LostAccents, does: "loses or changes its accented letters", cause: "the file may have been saved in another encoding",
		explains: changesAccents, minRows: minWholeColumn, threatens: func(before string) bool { return !isASCII(before) },
	},
	{
		kind: finding.SwappedDayMonth, does: "has day and month swapped", cause: "a spreadsheet may have read the dates in another locale",
		explains: swapsDayAndMonth, minRows: 3, threatens: func(before string) bool { return swapDayAndMonth(before) != before },
	},
}

// rewrites count the changed values of a column that follow from their old ones.
type rewrites struct {
	// damaged matches damages.
	damaged [len(damages)]tally
	// grown, shrunk and negated are numbers that keep their digits.
	grown, shrunk, negated tally
	// cut are texts that lose their end. The longest is left with width characters, and atWidth are as long.
	cut            tally
	width, atWidth int
}

func (r *rewrites) add(key rowKey, before, after record.Value) {
	if before.Kind > record.Number || after.Kind > record.Number {
		return
	}
	for i := range damages {
		if damages[i].explains(before.Text, after.Text) {
			r.damaged[i].add(key, before, after)
		}
	}
	if after.Kind == record.String && strings.HasPrefix(before.Text, after.Text) {
		r.addCut(key, before, after)
	}
	// A single digit proves nothing: a quantity does go from 1 to 10.
	digits := strings.Trim(before.Text, "-0.")
	if len(digits) < 2 || !sameDigits(digits, strings.Trim(after.Text, "-0.")) {
		return
	}
	was, wasNumber := parseNumber(before)
	now, isNumber := parseNumber(after)
	switch {
	case !wasNumber || !isNumber:
	case now == -was:
		r.negated.add(key, before, after)
	case now/was > 1:
		r.grown.add(key, before, after)
	case now/was < 1:
		r.shrunk.add(key, before, after)
	}
}

// sameDigits compares two numbers without their decimal points.
func sameDigits(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a = strings.TrimPrefix(a[1:], ".")
		b = strings.TrimPrefix(b[1:], ".")
	}
	return a == "" && b == ""
}

func (r *rewrites) addCut(key rowKey, before, after record.Value) {
	r.cut.add(key, before, after)
	length := utf8.RuneCountInString(after.Text)
	if length > r.width {
		r.width = length
		r.atWidth = 0
	}
	if length == r.width {
		r.atWidth++
	}
}

// damagedValues finds that new values are their old ones damaged.
func damagedValues(e *evidence) []finding.Finding {
	var findings []finding.Finding
	for _, c := range e.columns {
		for i, damage := range damages {
			damaged := &c.rewrites.damaged[i]
			if damaged.rows >= damage.minRows && damage.isSystematic(e, c, damaged) {
				findings = append(findings, *c.finding(damage.kind, damaged.rows, damaged.examples(), damage.does, damage.cause))
			}
		}
		if isCutToWidth(c) {
			does := fmt.Sprintf("is cut to %d characters", c.rewrites.width)
			findings = append(findings, *c.finding(finding.CutText, c.rewrites.cut.rows, c.rewrites.cut.examples(), does,
				"it may have passed through a narrower field"))
		}
	}
	return findings
}

// isSystematic reports whether the damage has struck most of the values that it could.
func (d damage) isSystematic(e *evidence, c *column, damaged *tally) bool {
	if d.threatens == nil {
		return true
	}
	spared := c.sample.filled().where(func(c *cell) bool {
		return d.threatens(c.before.text) && (!c.isChanged() || !d.explains(c.before.text, c.after.text))
	})
	// One value in many rows is one coincidence, as when a price list's date goes from 3 April to 4 March.
	examples := damaged.examples()
	isOneValue := d.kind != finding.LostZeros && c.sample.filled().where((*cell).isChanged).distinct(oldValue) == 1 &&
		!slices.ContainsFunc(examples, func(x finding.Example) bool { return x.Before != examples[0].Before })
	return !isOneValue && damaged.rows >= e.estimate(c, spared)
}

// isCutToWidth tells a narrow field from people who shorten texts: most cuts end at one width, and no value is longer.
// Some are shorter, since spaces at the end are trimmed.
func isCutToWidth(c *column) bool {
	r := &c.rewrites
	isLonger := func(c *cell) bool { return int(c.after.length) > r.width }
	return r.width >= 4 && r.atWidth >= 3 && 2*r.atWidth > r.cut.rows && !slices.ContainsFunc(c.sample, isLonger)
}

func hasLeadingZero(text string) bool {
	return len(text) > 1 && text[0] == '0' && record.AllDigits(text)
}

func losesZeros(before, after string) bool {
	return hasLeadingZero(before) && strings.TrimLeft(before, "0") == after
}

// longNumber is the count of digits from which a spreadsheet shows a number with an exponent.
const longNumber = 12

// losesDigits reports whether a long whole number is written with an exponent, or has zeros after the 15 digits that a float keeps.
func losesDigits(before, after string) bool {
	if len(before) < longNumber || !isDigit(before[0]) || !record.AllDigits(before) {
		return false
	}
	before = strings.TrimLeft(before, "0")
	hasExponent := strings.ContainsAny(after, "eE")
	if !hasExponent && (len(before) <= exactDigits || !strings.HasSuffix(after, "0")) {
		return false
	}
	number, err := record.ParseNumber(strings.Replace(after, ",", ".", 1))
	if err != nil || number.Text == before && !hasExponent {
		return false
	}
	kept := len(strings.TrimRight(number.Text, "0"))
	if hasExponent {
		return isWithin(before, number.Text, math.Pow10(len(before)-kept))
	}
	return kept <= exactDigits && isWithin(before, number.Text, math.Pow10(len(before)-shownDigits+1)) &&
		(kept <= shownDigits || before[:exactDigits-3] == number.Text[:exactDigits-3])
}

// shownDigits is how many digits a spreadsheet shows before an exponent.
const shownDigits = 6

func isWithin(a, b string, tolerance float64) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= tolerance
}

// isRoundable reports whether a number has decimals, or so many digits that a spreadsheet would show only the first.
func isRoundable(text string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return record.AllDigits(whole) && record.AllDigits(fraction) &&
		(fraction != "" || len(whole) >= longNumber && len(whole) <= exactDigits)
}

func isRounded(before, after string) bool {
	mayBeShown := len(after) >= longNumber && strings.HasSuffix(after, "000000")
	if len(after) >= len(before) && !mayBeShown || !isRoundable(before) {
		return false
	}
	_, oldFraction, _ := strings.Cut(before, ".")
	_, fraction, _ := strings.Cut(after, ".")
	if oldFraction == "" {
		return mayBeShown && isWithin(before, after, 0.501*math.Pow10(len(before)-shownDigits))
	}
	losesValue := len(fraction) < len(strings.TrimRight(oldFraction, "0"))
	return losesValue && isWithin(before, after, 0.501*math.Pow10(-len(fraction)))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// codePages are those in which programs commonly misread UTF-8.
var codePages = []*charmap.Charmap{
	charmap.Windows1252, charmap.ISO8859_1, charmap.Windows1250, charmap.Windows1251,
	charmap.Macintosh, charmap.CodePage437, charmap.CodePage850,
}

// isGarbled reports whether letters beyond ASCII have become question marks, or their bytes have been read in a code page.
func isGarbled(before, after string) bool {
	if isASCII(before) {
		return false
	}
	isMarked := differsBeyondASCII(before, after, isPlaceholder)
	return isMarked || utf8.RuneCountInString(after) == len(before) &&
		slices.ContainsFunc(codePages, func(page *charmap.Charmap) bool { return isMisread(before, after, page) })
}

func isPlaceholder(r rune) bool { return r == '?' || r == utf8.RuneError }

// isMisread needs a character in after for each byte of before.
func isMisread(before, after string, page *charmap.Charmap) bool {
	at := 0
	for _, r := range after {
		b := before[at]
		at++
		isLost := b >= utf8.RuneSelf && (isPlaceholder(r) || r == rune(b))
		if r != page.DecodeByte(b) && !isLost {
			return false
		}
	}
	return true
}

// changesAccents finds letters that have lost their accents, or have been read in the wrong code page.
func changesAccents(before, after string) bool {
	return !isASCII(before) && differsBeyondASCII(before, after, func(rune) bool { return true }) && !isGarbled(before, after) &&
		!strings.ContainsRune(before, utf8.RuneError)
}

// differsBeyondASCII reports whether two texts are alike, but that some characters beyond ASCII have become ones that pass the test.
func differsBeyondASCII(before, after string, test func(rune) bool) bool {
	for _, was := range before {
		now, size := utf8.DecodeRuneInString(after)
		if size == 0 || now != was && (was < utf8.RuneSelf || !test(now)) {
			return false
		}
		after = after[size:]
	}
	return after == ""
}

func swapsDayAndMonth(before, after string) bool {
	return len(before) == len(after) && swapDayAndMonth(before) == after
}

// swapDayAndMonth returns a text as it is, unless it starts with a date that is also one with day and month swapped.
func swapDayAndMonth(text string) string {
	var at int
	switch {
	case len(text) < len("2006-01-02"):
		return text
	case text[4] == '-' && text[7] == '-':
		at = 5
	case text[2] == text[5] && strings.Contains("./-", text[2:3]):
		at = 0
	default:
		return text
	}
	first, second := text[at:at+2], text[at+3:at+5]
	if !record.AllDigits(first) || !record.AllDigits(second) || max(first, second) > "12" {
		return text
	}
	return text[:at] + second + text[at+2:at+3] + first + text[at+5:]
}
