package spreadsheet

import (
	"regexp"
	"strconv"
	"strings"

	"sluice/shared/format"
)

// In a mask, these stand for the placeholders 0 and #, so that a literal 0 or # does not pass for one.
const (
	requiredDigit = "\x01"
	optionalDigit = "\x02"
)

var (
	placeholders = strings.NewReplacer("0", requiredDigit, "#", optionalDigit)
	// zeroPadded has a required digit that is not the last: 00000-0000, "INV-"0000, (000) 000-0000, 0#" "##.
	zeroPadded = regexp.MustCompile(`^(\pL[\pL\pP ]*|\()?\x02*(\x01[-/. ()\x01\x02]*[\x01\x02]) *$`)
	// zeroPrefixed writes a telephone number's zero as text: \0####\ ######.
	zeroPrefixed = regexp.MustCompile(`^(\(?0\d*[-/. ()]*)([\x01\x02][-/. ()\x01\x02]*?) *$`)
	// quantityCodes make a number a quantity: letters, separators, a percent sign or a fraction.
	quantityCodes = regexp.MustCompile(`[\pL.,%]|#/|/#`)

	conditionPattern = regexp.MustCompile(`^\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]$`)
)

// mask shows a whole number as a code: the prefix, then digits with each placeholder filled.
type mask struct{ prefix, digits string }

// parseMask returns the zero mask unless the section can show a zero that the number has lost.
func parseMask(symbols, shown string) mask {
	match := zeroPadded.FindStringSubmatch(shown)
	if match == nil {
		match = zeroPrefixed.FindStringSubmatch(shown)
	}
	if match == nil || quantityCodes.MatchString(symbols) {
		return mask{}
	}
	return mask{prefix: match[1], digits: match[2]}
}

// fill works from the right. Digits that do not fit go in front.
func (m mask) fill(digits string) string {
	filled := []byte(m.digits)
	for i := len(filled) - 1; i >= 0 && digits != ""; i-- {
		if filled[i] == requiredDigit[0] || filled[i] == optionalDigit[0] {
			filled[i] = digits[len(digits)-1]
			digits = digits[:len(digits)-1]
		}
	}
	// An optional digit is shown only after a required one.
	before, after, isRequired := strings.Cut(string(filled), requiredDigit)
	text := m.prefix + digits + strings.ReplaceAll(before, optionalDigit, "")
	if isRequired {
		text += "0" + unfilledAsZero.Replace(after)
	}
	return text
}

var unfilledAsZero = strings.NewReplacer(requiredDigit, "0", optionalDigit, "0")

// condition chooses a section, as [<=99999] does. The zero value holds for all numbers.
type condition struct {
	operator string
	limit    float64
}

// parseCondition reads a piece that matches conditionPattern.
func parseCondition(piece string) condition {
	match := conditionPattern.FindStringSubmatch(piece)
	limit, _ := strconv.ParseFloat(match[2], 64) // out of range, it is infinite
	return condition{operator: match[1], limit: limit}
}

func (c condition) holds(digits string) bool {
	if c.operator == "" {
		return true
	}
	value, _ := strconv.ParseFloat(digits, 64)
	switch {
	case value < c.limit:
		return strings.Contains(c.operator, "<")
	case value > c.limit:
		return strings.Contains(c.operator, ">")
	default:
		return strings.Contains(c.operator, "=")
	}
}

// paddedCell shows a whole number by the first section whose condition holds.
func (f NumberFormat) paddedCell(digits string) format.Cell {
	for _, s := range f.sections {
		if !s.condition.holds(digits) {
			continue
		}
		if s.meaning == paddedNumber {
			return format.Cell{Kind: format.Padded, Text: s.mask.fill(digits)}
		}
		break
	}
	return format.Cell{Kind: format.Number, Text: digits}
}
