package notation

import (
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"sluice/shared/internal/words"
	"sluice/shared/record"
)

// Percent is the Unit of a percentage.
const Percent = "%"

const longestAmount = 64

// currencyWords are the usual signs that are written with letters.
var currencyWords = words.NewSet("kr, kr., kč, zł, ft, lei, fr., sfr., rs, rs., руб, руб., лв, лв., 元, 円")

// Amount is a number with a currency or a percent sign, such as 19,99 €, -£512, USD 5 or 12%.
type Amount struct {
	Number
	Unit string
}

// Scan reports whether text is an amount, and notes in a zero Amount how it is written.
func (a *Amount) Scan(text string) bool {
	first := strings.IndexAny(text, "0123456789")
	if first < 0 || len(text) > longestAmount {
		return false
	}
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') && !isCurrencyWord(text[:first]) {
		first--
	}
	end := strings.LastIndexAny(text, "0123456789") + 1
	signBefore, unitBefore := splitAffix(text[:first])
	signAfter, unitAfter := splitAffix(text[end:])
	a.Unit = unitBefore + unitAfter
	if unitBefore != "" && unitAfter != "" || !isUnit(a.Unit) {
		return false
	}
	body := text[first:end]
	switch signBefore + "0" + signAfter {
	case "0", "+0":
	case "-0", "−0", "0-", "(0)":
		body = "-" + body
	default:
		return false
	}
	return a.Number.Scan(body) && a.exponent == ""
}

// Value returns the exact number. 12% is 0.12, as it is in a workbook.
func (a *Amount) Value(column Choice, texts *Arena) (record.Value, error) {
	value, err := a.Number.Value(column, texts)
	if err != nil || a.Unit != Percent {
		return value, err
	}
	return record.ParseNumber(value.Text + "e-2")
}

// splitAffix parts what stands on one side of the digits into its signs and brackets, and the rest.
func splitAffix(affix string) (signs, unit string) {
	isSign := func(r rune) bool { return strings.ContainsRune("+-−()", r) }
	for _, r := range affix {
		if isSign(r) {
			signs += string(r)
		}
	}
	return signs, strings.TrimFunc(affix, func(r rune) bool { return isSign(r) || unicode.IsSpace(r) })
}

func isCurrencyWord(affix string) bool {
	_, unit := splitAffix(affix)
	return currencyWords.Has(unit)
}

func isUnit(unit string) bool {
	if unit == Percent || currencyWords.Has(unit) {
		return true
	}
	symbol := []rune(strings.TrimLeft(unit, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	switch len(symbol) {
	case 0:
		_, err := currency.ParseISO(unit)
		return err == nil
	case 1: // A country may come first, as in US$. Cents are not the unit that the column's other amounts have.
		return unicode.Is(unicode.Sc, symbol[0]) && symbol[0] != '¢' && (symbol[0] == '$' || unit == string(symbol))
	default:
		return false
	}
}

// IsAmount reports whether text is a number with one of the usual signs, which no code has.
func IsAmount(text string) bool {
	return strings.ContainsAny(text, "$€£¥₹%") && new(Amount).Scan(text)
}
