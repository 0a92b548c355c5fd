// Package classify says what a cell, a text or a row seems to be on its own. Package layout weighs that against the other rows.
package classify

import (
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
	Code              // see IsCode
	Value             // a number, date, time or boolean
)

// The shapes that have names.
const (
	numberShape  = "number"
	yearShape    = "year"
	dateShape    = "date"
	booleanShape = "boolean"
	emailShape   = "email"
)

// Cell also returns the shape that the cells of a column tend to share: a value's kind, or a code's stem.
func Cell(cell format.Cell) (Class, string) {
	switch schema.ClassOf(cell) {
	case schema.ClassNumber:
		if len(cell.Text) == 4 && cell.Text >= "1900" && cell.Text <= "2100" {
			return Value, yearShape
		}
		return Value, numberShape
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
		return Value, numberShape
	case placeholderWords.Has(cell.Text) || isRule(cell.Text):
		return Placeholder, ""
	case !IsCode(cell.Text):
		return Word, ""
	case strings.Contains(cell.Text, "@"):
		return Code, emailShape
	default:
		return Code, Stem(cell.Text) + "9"
	}
}

// IsCode reports whether text has a digit or an @, and no space. A long number, such as an IBAN, may be written in groups.
func IsCode(text string) bool {
	return !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789@") || groupedCode.MatchString(text)
}

// Style returns how text is written if that is not as ordinary words are, as with EUR, de_DE, example.org and de. Else it returns "".
func Style(text string) string {
	switch {
	case IsUpper(text) && strings.ContainsFunc(text, unicode.IsUpper):
		return "capitals"
	case technicalName.MatchString(text):
		return "technical"
	case dotted.MatchString(text):
		return "dotted"
	case len(text) == 2 && StartsLower(text):
		return "two letters"
	default:
		return ""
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
