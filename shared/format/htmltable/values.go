package htmltable

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// storedValue is what Excel adds to a cell, beside the text that it shows.
type storedValue struct {
	// kind is Number for x:num, String for x:str, Bool for x:bool, Error for x:err, and else Empty.
	kind format.Kind
	// text is empty if the value is the text shown.
	text         string
	numberFormat spreadsheet.NumberFormat
	hasFormat    bool
}

var (
	plainDecimal = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?$`)
	fullYear     = regexp.MustCompile(`\b\d{4}\b`)
)

// cellOf returns the value that a cell has in its workbook, or else the text shown.
func (s *styles) cellOf(stored storedValue, shown string) format.Cell {
	switch stored.kind {
	case format.Number:
		return s.numberCell(stored, shown)
	case format.String:
		if stored.text == "" || stored.text == shown {
			return spreadsheet.TextCell(shown)
		}
		// The apostrophe is the one that is typed to keep 007 as text.
		return spreadsheet.TextCell(strings.TrimPrefix(stored.text, "'"))
	case format.Bool:
		value, err := strconv.ParseBool(cmp.Or(stored.text, shown))
		if err == nil {
			return spreadsheet.BoolCell(value)
		}
	case format.Error:
		return format.Cell{Kind: format.Error, Text: cmp.Or(stored.text, shown, "#VALUE!")}
	}
	return shownCell(shown)
}

func shownCell(shown string) format.Cell {
	if shown == "" {
		return format.Cell{}
	}
	return format.Cell{Kind: format.Untyped, Text: shown}
}

// numberCell needs a format to tell a date or a code from a number. A page may lack it, as its styles can be in another file.
func (s *styles) numberCell(stored storedValue, shown string) format.Cell {
	text := stored.text
	if text == "" && s.showsPoint && plainDecimal.MatchString(shown) {
		text = shown
	}
	cell, ok := spreadsheet.NumberCell(text, stored.numberFormat, s.date1904)
	isDate := cell.Kind == format.Date || cell.Kind == format.DateTime
	switch {
	case !ok, !stored.hasFormat && !isRoundingOf(shown, text):
		return shownCell(shown)
	case isDate && (shown == text || hasOtherYear(shown, cell.Text[:len("2006")])):
		return shownCell(shown)
	default:
		return cell
	}
}

// hasOtherYear notices a date that is counted from another day than the page says.
func hasOtherYear(shown, year string) bool {
	return !strings.Contains(shown, year) && fullYear.MatchString(shown)
}

// isRoundingOf reports whether a text such as 1,234.57, (5.00) € or 12% shows that number, with either decimal mark.
func isRoundingOf(shown, number string) bool {
	first := strings.IndexFunc(shown, isDigit)
	if first < 0 {
		return false
	}
	body, power, _ := strings.Cut(shown[first:strings.LastIndexFunc(shown, isDigit)+1], "E")
	groups := strings.FieldsFunc(body, isSeparator)
	last := len(groups) - 1
	isPadded := body[0] == '0' && len(groups[0]) > 1
	isCode := last == 0 && strings.ContainsFunc(shown[:first], unicode.IsLetter) // INV-1234
	isDate := last > 1 && len(groups[last]) != 3 && len(groups[last-1]) != 3
	if isPadded || isCode || isDate {
		return false
	}
	digits, err := strconv.ParseFloat(strings.Join(groups, ""), 64)
	if err != nil {
		return false
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return false
	}
	exponent, _ := strconv.Atoi(cmp.Or(power, "0")) // else there is none
	if strings.Contains(shown, "%") {
		exponent -= 2
	}
	roundsToDigits := func(decimals int) bool {
		const halfAndNoise = 0.501
		return math.Abs(math.Abs(value)*math.Pow10(decimals-exponent)-digits) < halfAndNoise
	}
	return roundsToDigits(0) || last > 0 && roundsToDigits(len(groups[last]))
}

func isSeparator(r rune) bool { return r == '.' || r == ',' || r == ' ' || r == '\'' || r == '’' }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }
