package schema

import (
	"strings"

	"sluice/shared/format"
	"sluice/shared/notation"
	"sluice/shared/record"
)

// Class is what one cell could be.
type Class uint8

// The classes.
const (
	ClassText Class = iota
	ClassNumber
	ClassBoolean
	ClassDate
	ClassDateTime
	ClassTime
	ClassList
	ClassMap
	ClassShortYear // a date whose year has two digits
	ClassZeroDate  // 0000-00-00, which some systems write for no date
	ClassError
	classCount
)

var classOfKind = [...]Class{
	format.Number:   ClassNumber,
	format.Bool:     ClassBoolean,
	format.Date:     ClassDate,
	format.DateTime: ClassDateTime,
	format.Time:     ClassTime,
	format.List:     ClassList,
	format.Map:      ClassMap,
	format.Error:    ClassError,
	format.Uncached: ClassError,
}

// ClassOf classifies a trimmed cell. An empty one is ClassText.
func ClassOf(cell format.Cell) Class {
	cell = cell.Plain()
	if cell.Kind == format.Untyped || cell.Kind == format.String {
		class, _ := classifyText(cell.Text)
		return class
	}
	return classOfKind[cell.Kind]
}

// spelling is how a number, date or time is written.
type spelling struct {
	fits                 notation.Choice
	code, integer, terse bool
}

// classifyText takes text that is not empty.
func classifyText(text string) (Class, spelling) {
	const minusSign = "−"
	if text[0] <= '9' || text[0] == minusSign[0] {
		var number notation.Number
		if number.Scan(text) {
			return ClassNumber, spelling{fits: number.Fits, code: number.Code, integer: number.Whole}
		}
	} else if isBool(text) {
		return ClassBoolean, spelling{}
	}
	var date notation.DateTime
	if !date.Scan(text) {
		return ClassText, spelling{}
	}
	written := spelling{fits: date.Fits, terse: date.Terse}
	switch {
	case date.Zero:
		return ClassZeroDate, written
	case date.ShortYear:
		return ClassShortYear, written
	case !date.HasDate:
		return ClassTime, written
	case date.HasClock:
		return ClassDateTime, written
	default:
		return ClassDate, written
	}
}

func isBool(text string) bool {
	_, ok := parseBool(text)
	return ok
}

func parseBool(text string) (value, ok bool) {
	if len(text) == len("true") && strings.EqualFold(text, "true") {
		return true, true
	}
	return false, len(text) == len("false") && strings.EqualFold(text, "false")
}

// CellText returns a cell as a person would see it.
func CellText(cell format.Cell) string {
	switch cell.Kind {
	case format.List:
		return record.Value{Kind: record.List, Text: cell.Text}.String()
	case format.Map:
		return record.Value{Kind: record.Map, Text: cell.Text}.String()
	default:
		return cell.Plain().Text
	}
}
