package anomaly

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"sluice/shared/record"
)

// These functions tell whether a new text is an old one after some damage. They run on every changed value,
// so each starts with a cheap test that most values fail.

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
	if kept <= shownDigits && isWithin(before, number.Text, math.Pow10(len(before)-shownDigits)) {
		return true
	}
	if len(number.Text) != len(before) {
		return false
	}
	isTruncated := kept <= exactDigits && number.Text[:exactDigits] == before[:exactDigits]
	// With fewer digits, a counter that goes up to the next ten would look rounded.
	const minRounded = exactDigits + 3
	float, _ := strconv.ParseFloat(before, 64)
	isRoundedTo := func(format string) bool {
		rounded, _ := record.ParseNumber(fmt.Sprintf(format, float))
		return rounded == number
	}
	return isTruncated || len(before) >= minRounded && (isRoundedTo("%.15g") || isRoundedTo("%g"))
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
