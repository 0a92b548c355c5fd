package schema

import (
	"cmp"
	"fmt"
	"slices"

	"sluice/shared/internal/words"
	"sluice/shared/notation"
	"sluice/shared/record"
)

// manyRows is how many integers of one width show that they are codes.
const manyRows = 20

// candidate is a type, with the classes of cell that fit it.
type candidate struct {
	columnType record.Type
	classes    []Class
}

var candidates = []candidate{
	{columnType: record.TypeNumber, classes: []Class{ClassNumber}},
	{columnType: record.TypeDate, classes: []Class{ClassDate, ClassDateTime, ClassShortYear, ClassZeroDate}},
	{columnType: record.TypeBoolean, classes: []Class{ClassBoolean}},
	{columnType: record.TypeTime, classes: []Class{ClassTime}},
	{columnType: record.TypeList, classes: []Class{ClassList}},
	{columnType: record.TypeMap, classes: []Class{ClassMap}},
}

// infer returns the type that all the column's values have, or none if it has no values.
func (t *columnTyper) infer() record.Type {
	e := t.evidence
	total := e.Total() - e.count(ClassError)
	if total == 0 || t.inferTypes && total == e.count(ClassZeroDate) {
		return ""
	}
	best := candidates[0]
	for _, other := range candidates {
		if e.count(other.classes...) > e.count(best.classes...) {
			best = other
		}
	}
	fitting := e.count(best.classes...)
	switch {
	case fitting < total && e.count(ClassList, ClassMap) > 0:
		t.converter.Notation = nestedAsJSON
		t.warnKeptAsText(cmp.Or(e.classes[ClassList], e.classes[ClassMap]),
			"is nested differently from other values, so such values are stored as JSON", "")
		return record.TypeString
	case !t.inferTypes && e.typed < total, e.padded > 0:
		return record.TypeString
	case fitting < total:
		t.warnOfMisfits(best, total-fitting <= fitting)
		return record.TypeString
	case best.columnType == record.TypeNumber:
		inferred := t.inferNumber(total)
		t.warnIfDayCounts() // last, since it says more than a warning about codes
		return inferred
	case best.columnType == record.TypeDate:
		return t.inferDate()
	case best.columnType == record.TypeBoolean && e.quoted == total && !t.workbook:
		return record.TypeString
	case best.columnType == record.TypeTime && e.terse == total:
		return record.TypeString
	default:
		return best.columnType
	}
}

// warnOfMisfits names a value that keeps the column from having the type of most of the others.
func (t *columnTyper) warnOfMisfits(best candidate, areFew bool) {
	e := t.evidence
	if !areFew {
		first := e.classes[ClassText]
		if e.amounts*2 > e.Total() {
			t.warnKeptAsText(first, "has a currency or percent sign",
				"; set `columns.%s.type` to number for bare numbers, or to string")
		}
		return
	}
	if best.columnType == record.TypeNumber && (words.SuggestsCode(t.name) || e.codes.count > 0 || e.onlyQuoted()) {
		return
	}
	for class, misfit := range e.classes[:ClassError] {
		if misfit.count > 0 && !slices.Contains(best.classes, Class(class)) {
			t.warnKeptAsText(misfit, fmt.Sprintf("is not a %s as most of the others are", best.columnType),
				"; correct it, list it in `null_values`, or set `columns.%s.type`")
			return
		}
	}
}

// inferNumber tells numbers from codes, in a column whose values could all be numbers.
func (t *columnTyper) inferNumber(total int) record.Type {
	const declare = "; set `columns.%s.type` to number or string"
	e := t.evidence
	first := e.classes[ClassNumber]
	switch {
	case e.typed == total:
		return record.TypeNumber
	case e.typed == 0 && words.SuggestsCode(t.name):
		if notation.IsRounded(first.text) {
			t.warnKeptAsText(first, "seems to be a code that a spreadsheet has rounded to scientific notation",
				"; export the column %s as text")
		}
	case e.codes.count > 0:
		if e.typed > 0 || e.integers < total && e.codes.count*2 <= total {
			t.warnKeptAsText(e.codes, "is written like a code", declare)
		}
	case e.onlyQuoted() && !t.workbook:
	case e.onlyQuoted() && t.decimal == "":
		t.warnKeptAsText(first, "is stored as text, as all its numbers are", declare)
	case e.integers == total && total >= manyRows && e.shortest == e.longest && e.shortest >= 4 && !words.SuggestsQuantity(t.name):
		t.warnKeptAsText(first, "has the same width as all the others, as codes do", declare)
	case t.isOutline():
		example, cause := e.outline.example()
		t.warnKeptAsText(example, cause, declare)
	case t.decimal == "" && (!e.marks.areConclusive() || t.doubtsComma()):
		t.converter.Notation = ambiguousNumbers
	default:
		return record.TypeNumber
	}
	return record.TypeString
}

func (t *columnTyper) inferDate() record.Type {
	e := t.evidence
	switch {
	case e.count(ClassShortYear) > 0 || !e.orders.areConclusive():
		t.converter.Notation = ambiguousDates
		return record.TypeString
	case e.count(ClassDateTime) > 0:
		return record.TypeDateTime
	default:
		return record.TypeDate
	}
}

// isOutline reports whether the column has codes such as 1.1 and 1.10. Prices are typed in both ways, so a name may overrule that.
func (t *columnTyper) isOutline() bool {
	example, _ := t.evidence.outline.example()
	return example.count > 0 && !words.SuggestsQuantity(t.name)
}

// doubtsComma reports whether the column's commas are too few to prove a decimal comma, and nothing else speaks for one.
// Where commas separate the fields too, a name such as price is not enough.
func (t *columnTyper) doubtsComma() bool {
	if t.converter.declared || t.fileUsesComma || !t.evidence.hasFewCommas() {
		return false
	}
	return t.delimiter == "," || !words.SuggestsQuantity(t.name)
}
