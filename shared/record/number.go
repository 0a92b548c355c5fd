package record

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
)

// The reasons why text is not a number that DynamoDB can hold.
var (
	ErrNotNumber     = errors.New("not a number")
	ErrTooManyDigits = errors.New("more than the 38 significant digits that DynamoDB keeps")
	ErrOutOfRange    = errors.New("outside DynamoDB's range of numbers, 1E-130 to 1E+126")
)

const (
	maxDigits   = 38
	minExponent = -130
	maxExponent = 125
)

// ParseNumber reads a decimal such as "-01.50" or "1.2E+3" exactly. The value's
// text has no exponent, plus sign or needless zero.
func ParseNumber(text string) (Value, error) {
	if isCanonical(text) {
		return Value{Kind: Number, Text: text}, nil
	}
	mantissa, exponent := text, 0
	at := strings.IndexAny(text, "eE")
	if at >= 0 {
		parsed, err := strconv.ParseInt(text[at+1:], 10, 32)
		// ParseInt stops looking at what follows once the number is too large.
		if errors.Is(err, strconv.ErrSyntax) || !AllDigits(text[at+2:]) {
			return Value{}, ErrNotNumber
		}
		mantissa, exponent = text[:at], int(parsed)
	}
	sign := ""
	unsigned, negative := strings.CutPrefix(mantissa, "-")
	if negative {
		sign, mantissa = "-", unsigned
	} else {
		mantissa = strings.TrimPrefix(mantissa, "+")
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if whole == "" && fraction == "" || !AllDigits(whole) || !AllDigits(fraction) {
		return Value{}, ErrNotNumber
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction) + exponent
	digits = strings.TrimRight(digits, "0")
	switch {
	case digits == "":
		return Value{Kind: Number, Text: "0"}, nil
	case len(digits) > maxDigits:
		return Value{}, ErrTooManyDigits
	case point-1 < minExponent || point-1 > maxExponent:
		return Value{}, ErrOutOfRange
	case point <= 0:
		return Value{Kind: Number, Text: sign + "0." + strings.Repeat("0", -point) + digits}, nil
	case point >= len(digits):
		return Value{Kind: Number, Text: sign + digits + strings.Repeat("0", point-len(digits))}, nil
	default:
		return Value{Kind: Number, Text: sign + digits[:point] + "." + digits[point:]}, nil
	}
}

// isCanonical spares most numbers an allocation.
func isCanonical(text string) bool {
	unsigned := strings.TrimPrefix(text, "-")
	whole := 0
	for whole < len(unsigned) && unsigned[whole]-'0' <= 9 {
		whole++
	}
	switch {
	case whole == 0 || len(text) > maxDigits || unsigned[0] == '0' && whole > 1:
		return false
	case whole == len(unsigned):
		return text != "-0"
	default:
		fraction := unsigned[whole+1:]
		return unsigned[whole] == '.' && fraction != "" && fraction[len(fraction)-1] != '0' && AllDigits(fraction)
	}
}

// AllDigits reports whether text holds nothing but ASCII digits.
func AllDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

// CompareNumbers orders the texts of two number values by value.
func CompareNumbers(a, b string) int {
	a, aIsNegative := strings.CutPrefix(a, "-")
	b, bIsNegative := strings.CutPrefix(b, "-")
	aWhole, _, _ := strings.Cut(a, ".")
	bWhole, _, _ := strings.Cut(b, ".")
	bySize := cmp.Or(len(aWhole)-len(bWhole), strings.Compare(a, b))
	switch {
	case aIsNegative && bIsNegative:
		return -bySize
	case aIsNegative:
		return -1
	case bIsNegative:
		return 1
	default:
		return bySize
	}
}
