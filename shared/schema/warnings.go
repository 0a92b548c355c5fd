package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"sluice/shared/internal/words"
	"sluice/shared/notation"
	"sluice/shared/text"
)

// dayCount matches a spreadsheet's numbers for the days from 1954 to 2064.
var dayCount = regexp.MustCompile(`^[2-5]\d{4}(?:[.,]\d+)?$`)

// warn sets the column's one warning, which takes the place of any earlier one.
func (t *columnTyper) warn(at RowRef, message string) {
	t.warning = fmt.Sprintf("column %s %s", text.Quote(t.name), message)
	if t.place != nil {
		t.warning = t.place(at) + ": " + t.warning
	}
}

// warnKeptAsText explains why a column is text. In the remedy, %s stands for the column's name.
func (t *columnTyper) warnKeptAsText(example counter, cause, remedy string) {
	remedy = strings.ReplaceAll(remedy, "%s", text.Clip(t.name, 60))
	t.warn(example.row, fmt.Sprintf("is kept as text, because %s %s%s", text.Quote(example.text), cause, remedy))
}

// warnIfDayCounts notices dates that have lost their format in a spreadsheet, which counts days from 1900.
func (t *columnTyper) warnIfDayCounts() {
	first := t.evidence.classes[ClassNumber]
	if words.SuggestsDate(t.name) && dayCount.MatchString(first.text) {
		t.warn(first.row, fmt.Sprintf("is kept as typed, but %s seems to be a date that has lost its format; "+
			"format the column as dates in the spreadsheet, or set `columns.%s.type` to number",
			text.Quote(first.text), text.Clip(t.name, 60)))
	}
}

// warnIfSwapped notices the work of a spreadsheet that was given dates in the other order:
// it swaps day and month where it can, and leaves the rest as text.
func (t *columnTyper) warnIfSwapped() {
	e := t.evidence
	asText := cmp.Or(*e.orders.of(notation.DayFirst), *e.orders.of(notation.MonthFirst))
	if e.typed > 0 && !e.hasLateDay && asText.count > 0 && e.orders.of(notation.Either).count == 0 {
		t.warn(asText.row, fmt.Sprintf("has %s as text among dates whose days are all 12 or less, "+
			"so a spreadsheet may have swapped their days and months; check them against their source", text.Quote(asText.text)))
	}
}

// warnIfAmbiguous explains why numbers or dates are kept as text.
func (t *columnTyper) warnIfAmbiguous() {
	e := t.evidence
	switch t.converter.Notation {
	case ambiguousNumbers:
		const remedy = "; set `decimal` to \".\" or \",\" and `columns.%s.type` to number"
		if e.marks.areConclusive() && t.doubtsComma() {
			t.warnKeptAsText(*e.marks.of(notation.Comma), "is either a decimal or a list, among whole numbers", remedy)
			return
		}
		t.warnOfVotes(&e.marks, e.classes[ClassNumber], markNames[:],
			"has either a decimal mark or a thousands separator", remedy)
	case ambiguousDates:
		short := e.classes[ClassShortYear]
		if short.count > 0 {
			t.warnKeptAsText(short, "has a year of two digits", "; set `columns.%s.format`, for example to DD/MM/YY")
			return
		}
		t.warnOfVotes(&e.orders, cmp.Or(e.classes[ClassDate], e.classes[ClassDateTime]), orderNames[:],
			"has either the day or the month first",
			"; set `columns.%s.format`, for example to DD/MM/YYYY or MM/DD/YYYY")
	}
}

func (t *columnTyper) warnOfVotes(v *votes, example counter, names []string, ambiguity, remedy string) {
	first, second := v.of(notation.First), v.of(notation.Second)
	switch {
	case first.count > 0 && second.count > 0:
		cause := fmt.Sprintf("is written with the %s, but %s with the %s", names[notation.Second], text.Quote(first.text), names[notation.First])
		t.warnKeptAsText(*second, cause, remedy)
	case !v.areConclusive():
		t.warnKeptAsText(*v.of(notation.Either), ambiguity, remedy)
	case example.count > 0:
		t.warnKeptAsText(example, "is added to values whose notation was ambiguous in the dataset's first file", remedy)
	}
}
