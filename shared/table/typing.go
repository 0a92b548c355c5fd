package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
	"sluice/shared/notation"
	"sluice/shared/record"
)

// manyRows is how many integers of one width show that they are codes.
const manyRows = 20

// A Column's Notation is one of these, or a declared format.
var (
	markNames  = [...]string{notation.Point: "decimal point", notation.Comma: "decimal comma"}
	orderNames = [...]string{notation.DayFirst: "day first", notation.MonthFirst: "month first"}
)

// These are the notations of string columns.
const (
	// Numbers or dates whose notation was never proved. They go on being warned of.
	unsettledNumbers = "numbers as typed"
	unsettledDates   = "dates as typed"
	// Lists or maps among other values.
	nestedAsJSON = "JSON"
)

// families are the classes that can share a column.
var families = []struct {
	of      record.Type
	classes []class
}{
	{record.TypeNumber, []class{classNumber}},
	{record.TypeDate, []class{classDate, classDateTime, classShortYear, classZeroDate}},
	{record.TypeBoolean, []class{classBoolean}},
	{record.TypeTime, []class{classTime}},
	{record.TypeList, []class{classList}},
	{record.TypeMap, []class{classMap}},
}

// typing settles one column's rule. What is declared comes first, then what is remembered, then the evidence.
type typing struct {
	shape    *job.Shape
	evidence *evidence
	place    func(part, number int) string
	workbook bool
	known    Column
	declared job.Column
	// imposed is the type of a key in a table that the user made.
	imposed record.Type

	rule  rule
	doubt string
}

func (c *typing) settle() (err error) {
	r := &c.rule
	r.pad, r.required, r.workbook = c.declared.Pad, c.declared.Required, c.workbook
	r.Type = c.declared.Type
	if c.declared.Format != "" {
		if r.format, err = notation.ParseFormat(c.declared.Format); err != nil {
			return fault.Refusalf("`columns.%s.format` is %q, but %w; write it like DD.MM.YYYY or YYYY-MM-DD HH:mm:ss", r.Name, c.declared.Format, err)
		}
		r.Type = cmp.Or(r.Type, c.typeOfFormat())
	}
	if r.pad > 0 {
		r.Type = cmp.Or(r.Type, record.TypeString)
	}
	r.declared = r.Type != ""
	if c.imposed != "" && c.imposed.Kind() != r.Type.Kind() {
		r.Type = c.imposed
	}
	if r.key && c.known.Type == record.TypeNumber { // it was no key before
		r.Type = cmp.Or(r.Type, record.TypeString)
	}
	if r.Type = cmp.Or(r.Type, c.known.Type); r.Type == c.known.Type {
		r.Notation = c.known.Notation
	}
	switch {
	case r.Type != "":
	case r.key:
		r.Type = record.TypeString
	default:
		r.Type = c.infer()
	}
	c.settleNotation()
	r.verbatim = r.Type == record.TypeString && r.pad == 0 && r.Notation != unsettledDates
	return nil
}

func (c *typing) typeOfFormat() record.Type {
	switch f := c.rule.format; {
	case !f.HasDate:
		return record.TypeTime
	case f.HasClock || c.known.Type == record.TypeDateTime || c.known.Type != record.TypeDate && c.evidence.count(classDateTime) > 0:
		return record.TypeDateTime
	default:
		return record.TypeDate
	}
}

func (c *typing) settleNotation() {
	r := &c.rule
	switch r.Type {
	case record.TypeNumber:
		if mark := strings.Index(" .,", cmp.Or(c.shape.Decimal, " ")); mark > 0 {
			r.choice, r.Notation = notation.Choice(mark), markNames[mark]
		} else {
			r.choose(&c.evidence.marks, markNames[:])
		}
	case record.TypeDate, record.TypeDateTime, record.TypeTime:
		if c.known.Type == record.TypeDate || c.known.Type == record.TypeDateTime {
			r.Notation = c.known.Notation
		}
		r.Notation = cmp.Or(c.declared.Format, r.Notation)
		if r.adoptNotation(); r.format == nil {
			r.choose(&c.evidence.orders, orderNames[:])
		}
		c.warnIfSwapped()
	case record.TypeString:
		if r.declared || r.key {
			r.Notation = ""
		}
		c.warnIfUnsettled()
	}
}

// choose takes the remembered notation, or the one that the column proves.
// Where the evidence is split it takes none, so only values that need none are read.
func (r *rule) choose(v *votes, names []string) {
	remembered := notation.Choice(max(slices.Index(names, r.Notation), 0))
	r.choice = notation.Neutral
	for _, choice := range []notation.Choice{notation.First, notation.Second} {
		own, rival := v.of(choice).count, v.of(notation.Either^choice).count
		if choice == remembered && own >= rival || remembered == notation.Neutral && own > 0 && own >= 10*rival {
			r.choice, r.Notation = choice, names[choice]
		}
	}
}

// infer returns the type that all the column's values have.
func (c *typing) infer() record.Type {
	e := c.evidence
	total := e.total() - e.count(classError)
	inferring := c.shape.InferTypes == nil || *c.shape.InferTypes
	if total == 0 || inferring && total == e.count(classZeroDate) {
		return ""
	}
	best := families[0]
	for _, family := range families {
		if e.count(family.classes...) > e.count(best.classes...) {
			best = family
		}
	}
	fitting := e.count(best.classes...)
	switch {
	case fitting < total && e.count(classList, classMap) > 0:
		c.rule.Notation = nestedAsJSON
		c.keepAsText(cmp.Or(e.classes[classList], e.classes[classMap]), "is nested and other values are not nested alike, so such values are stored as JSON", "")
	case !inferring && e.stored < total, e.padded > 0:
	case fitting < total:
		c.explainStrays(best.of, best.classes, total-fitting <= fitting)
	case best.of == record.TypeNumber:
		inferred := c.inferNumber(total)
		c.warnIfDayCounts() // last, since it says more than a doubt about codes
		return inferred
	case best.of == record.TypeDate:
		return c.inferDate()
	case best.of == record.TypeBoolean && e.quoted == total && !c.workbook, best.of == record.TypeTime && e.terse == total:
	default:
		return best.of
	}
	return record.TypeString
}

func (c *typing) explainStrays(of record.Type, fitting []class, areFew bool) {
	e := c.evidence
	if first := e.classes[classText]; !areFew && notation.IsAmount(first.text) {
		c.keepAsText(first, "has a sign that a number cannot keep", "; export bare numbers, or set `columns.%s.type` to string if text is right")
	}
	if !areFew || of == record.TypeNumber && (saysCode(c.rule.Name) || e.codes.count > 0 || e.stored == 0 && e.quoted > 0) {
		return
	}
	for i, stray := range e.classes[:classError] {
		if stray.count > 0 && !slices.Contains(fitting, class(i)) {
			c.keepAsText(stray, fmt.Sprintf("is not a %s as most of the others are", of), "; correct it, list it in `null_values`, or set `columns.%s.type`")
			return
		}
	}
}

func (c *typing) inferNumber(total int) record.Type {
	e, name := c.evidence, c.rule.Name
	const declare = "; set `columns.%s.type` to number or string"
	switch {
	case e.stored == total:
		return record.TypeNumber
	case e.stored == 0 && saysCode(name):
		if first := e.classes[classNumber]; notation.IsRounded(first.text) {
			c.keepAsText(first, "seems to be a code that a spreadsheet has rounded to scientific notation", "; export the column %s as text")
		}
	case e.codes.count > 0:
		if e.wholes+e.stored < total && e.codes.count*2 <= total || e.stored > 0 {
			c.keepAsText(e.codes, "is written like a code", declare)
		}
	case e.stored == 0 && e.quoted > 0 && (!c.workbook || c.shape.Decimal == ""):
		if c.workbook {
			c.keepAsText(e.classes[classNumber], "is stored as text, as all its numbers are", declare)
		}
	case e.wholes == total && total >= manyRows && e.shortest == e.longest && e.shortest >= 4 && !saysQuantity(name):
		c.keepAsText(e.classes[classNumber], "has the same width as all the others, as codes do", declare)
	case c.shape.Decimal == "" && !e.marks.areSettled():
		c.rule.Notation = unsettledNumbers
	default:
		return record.TypeNumber
	}
	return record.TypeString
}

// warnIfDayCounts notices dates that have lost their format in a spreadsheet, which counts days from 1900.
func (c *typing) warnIfDayCounts() {
	if first := c.evidence.classes[classNumber]; saysDate(c.rule.Name) && dayCount.MatchString(first.text) {
		c.doubt = fmt.Sprintf("%s: column %s is kept as typed, but %s seems to be a date that has lost its format; format the column as dates in the spreadsheet, or set `columns.%s.type` to number",
			c.place(first.part, first.number), quote(c.rule.Name), quote(first.text), clip(c.rule.Name, 60))
	}
}

// warnIfSwapped notices the work of a spreadsheet that was given dates in the other order:
// it swaps day and month where it can, and leaves the rest as text.
func (c *typing) warnIfSwapped() {
	e := c.evidence
	text := cmp.Or(*e.orders.of(notation.DayFirst), *e.orders.of(notation.MonthFirst))
	if e.stored > 0 && !e.hasLateDay && text.count > 0 && e.orders.of(notation.Either).count == 0 {
		c.doubt = fmt.Sprintf("%s: column %s has %s as text among dates whose days are all 12 or less, so a spreadsheet may have swapped their days and months; check them against their source",
			c.place(text.part, text.number), quote(c.rule.Name), quote(text.text))
	}
}

func (c *typing) inferDate() record.Type {
	switch e := c.evidence; {
	case e.count(classShortYear) > 0 || !e.orders.areSettled():
		c.rule.Notation = unsettledDates
		return record.TypeString
	case e.count(classDateTime) > 0:
		return record.TypeDateTime
	default:
		return record.TypeDate
	}
}

// areSettled reports whether the values prove one notation, or need none.
func (v *votes) areSettled() bool {
	first, second := v.of(notation.First).count > 0, v.of(notation.Second).count > 0
	return first != second || !first && v.of(notation.Either).count == 0
}

func (c *typing) warnIfUnsettled() {
	e := c.evidence
	switch short := e.classes[classShortYear]; {
	case c.rule.Notation == unsettledNumbers:
		c.explainVotes(&e.marks, e.classes[classNumber], "has either a decimal mark or a thousands separator", markNames[:],
			"; set `decimal` to \".\" or \",\" and `columns.%s.type` to number")
	case c.rule.Notation != unsettledDates:
	case short.count > 0:
		c.keepAsText(short, "has a year of two digits", "; set `columns.%s.format`, for example to DD/MM/YY")
	default:
		c.explainVotes(&e.orders, cmp.Or(e.classes[classDate], e.classes[classDateTime]), "has either the day or the month first", orderNames[:],
			"; set `columns.%s.format`, for example to DD/MM/YYYY or MM/DD/YYYY")
	}
}

func (c *typing) explainVotes(v *votes, some sighting, open string, names []string, remedy string) {
	switch first, second := v.of(notation.First), v.of(notation.Second); {
	case first.count > 0 && second.count > 0:
		c.keepAsText(*second, fmt.Sprintf("is written with the %s, but %s with the %s", names[notation.Second], quote(first.text), names[notation.First]), remedy)
	case !v.areSettled():
		c.keepAsText(*v.of(notation.Either), open, remedy)
	case some.count > 0:
		c.keepAsText(some, "joins values whose notation was open in the dataset's first file", remedy)
	}
}

// keepAsText explains why. The remedy has a verb for the column's name.
func (c *typing) keepAsText(seen sighting, cause, remedy string) {
	c.doubt = fmt.Sprintf("%s: column %s is kept as text, because %s %s%s",
		c.place(seen.part, seen.number), quote(c.rule.Name), quote(seen.text), cause, strings.ReplaceAll(remedy, "%s", clip(c.rule.Name, 60)))
}

// propertyOf types a label's value as a column of one cell.
func propertyOf(label string, cell format.Cell) (record.Field, bool) {
	c := typing{shape: &job.Shape{}, evidence: &evidence{}, place: func(int, int) string { return "" }}
	c.rule.Name = oneLine(strings.Clone(strings.TrimRight(label, ":=： ")))
	cell.Text = strings.Clone(cell.Text)
	c.evidence.add(cell, spot{})
	if c.rule.Name == "" || c.settle() != nil {
		return record.Field{}, false
	}
	value, err := c.rule.convert(cell, &notation.Arena{})
	return record.Field{Name: c.rule.Name, Value: value}, err == nil && value.Kind != record.Absent
}
