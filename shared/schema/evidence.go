package schema

import (
	"strings"
	"unicode"

	"sluice/shared/format"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/text"
)

// RowRef is a row of a file: the index of its sheet among those read, and its line or row there.
type RowRef struct{ Part, Number int }

// counter counts the cells of one kind, and keeps the first as an example.
type counter struct {
	count int
	row   RowRef
	text  string
}

func (c *counter) add(cell format.Cell, row RowRef) {
	c.count++
	// The middle of a sheet is added before its start.
	if c.count == 1 || row.Number < c.row.Number {
		c.setExample(cell, row)
	}
}

func (c *counter) setExample(cell format.Cell, row RowRef) {
	c.row = row
	c.text = text.Clip(CellText(cell), 60)
}

func (c *counter) merge(other counter) {
	if c.count == 0 {
		*c = other
	} else {
		c.count += other.count
	}
}

// votes count the cells that fit the first notation, the second, or either.
type votes [notation.Either]counter

func (v *votes) of(choice notation.Choice) *counter { return &v[choice-1] }

// areConclusive reports whether the values prove one notation, or need none.
func (v *votes) areConclusive() bool {
	first := v.of(notation.First).count > 0
	second := v.of(notation.Second).count > 0
	if first || second {
		return first != second
	}
	return v.of(notation.Either).count == 0
}

// Evidence is all that a column's cells say of its type. The zero Evidence has seen none.
type Evidence struct {
	classes [classCount]counter
	// marks are for the decimal mark, and orders for the order of day and month.
	marks, orders votes
	codes         counter
	// typed counts the cells that the format itself types, and quoted those that it stores as text.
	typed, quoted, padded, terse int
	// hasLateDay says that a typed date has a day that could not be a month.
	hasLateDay bool
	// integers counts the plain integers, whose lengths are from shortest to longest.
	integers, shortest, longest int
	// plainText saves classifying the rest of a column that has proved to be text.
	plainText bool
	outline   outline
	// amounts counts the texts with a currency or percent sign. The first has unit, and otherUnit is a different one.
	amounts         int
	unit, otherUnit string
	zeros           int

	// invisible counts the cells with invisible characters, and guarded those that may have lost a formula's guard.
	invisible, guarded int
	// accented are the first few cells that are not ASCII, and garbled those that are encoded twice.
	accented []counter
	garbled  counter
}

const maxAccented = 8

// plainTextCells is how many cells of text prove that, if they are most of the column so far.
const plainTextCells = 4096

// Add takes a trimmed cell that is not empty.
func (e *Evidence) Add(cell format.Cell, row RowRef) {
	cell = cell.Plain()
	if cell.Kind <= format.String && !record.IsPlainASCII(cell.Text) {
		cell.Text = e.addUnusualText(cell, row)
	}
	if cell.Text == "" && cell.Kind <= format.String {
		return
	}
	switch cell.Kind {
	case format.Untyped:
	case format.String:
		e.quoted++
		if cell.Text[0] <= '@' && record.NeedsFormulaGuard(cell.Text) {
			e.guarded++
		}
	case format.Padded:
		e.padded++
		e.classes[ClassText].add(cell, row)
		return
	default:
		e.addTyped(cell, row)
		return
	}
	if e.plainText {
		e.classes[ClassText].add(cell, row)
		return
	}
	class, written := classifyText(cell.Text)
	e.classes[class].add(cell, row)
	switch {
	case class == ClassText:
		e.addAmount(cell, row)
		e.plainText = e.classes[ClassText].count-e.amounts == plainTextCells && e.Total() < 2*plainTextCells
	case written.fits != notation.Neutral && class == ClassNumber:
		e.marks.of(written.fits).add(cell, row)
	case written.fits != notation.Neutral:
		e.orders.of(written.fits).add(cell, row)
	case written.integer:
		e.addIntegers(1, len(cell.Text), len(cell.Text))
		if cell.Text == "0" {
			e.zeros++
		}
	case written.terse:
		e.terse++
	}
	if written.code {
		e.codes.add(cell, row)
	}
	if class == ClassNumber && !written.integer {
		e.outline.add(cell.Text, row)
	}
}

// addUnusualText takes text that is not plain ASCII, and returns it without the invisible characters at its ends.
func (e *Evidence) addUnusualText(cell format.Cell, row RowRef) string {
	const longestSample = 256
	isAccented := func(r rune) bool { return r > unicode.MaxASCII }
	if len(e.accented) < maxAccented && len(cell.Text) <= longestSample && strings.ContainsFunc(cell.Text, isAccented) {
		e.accented = append(e.accented, counter{count: 1, row: row, text: strings.Clone(cell.Text)})
	}
	if isGarbled(cell.Text) {
		e.garbled.add(cell, row)
	}
	if !record.HasInvisible(cell.Text) {
		return cell.Text
	}
	e.invisible++
	return record.TrimInvisible(cell.Text)
}

// addAmount lets an amount prove the decimal mark, in case the column is declared to hold numbers.
func (e *Evidence) addAmount(cell format.Cell, row RowRef) {
	var amount notation.Amount
	if !amount.Scan(cell.Text) {
		return
	}
	e.amounts++
	e.addUnit(amount.Unit)
	if amount.Fits != notation.Neutral {
		e.marks.of(amount.Fits).add(cell, row)
	}
}

func (e *Evidence) addUnit(unit string) {
	switch {
	case unit == "" || unit == e.unit:
	case e.unit == "":
		e.unit = strings.Clone(unit)
	case e.otherUnit == "":
		e.otherUnit = strings.Clone(unit)
	}
}

// mixedUnits names two units that the column's numbers have, if they have not all the same.
// A bare number is taken to be in the currency of the others, but 12 beside 12% could be either 12 or 0.12.
func (e *Evidence) mixedUnits() string {
	switch {
	case e.otherUnit != "":
		return e.unit + " and " + e.otherUnit
	case e.unit == notation.Percent && e.count(ClassNumber) > e.zeros+e.typed:
		return "percentages and bare numbers"
	default:
		return ""
	}
}

// hasFewCommas reports whether a few values such as 2,2 stand among whole numbers, where they may as well be lists.
func (e *Evidence) hasFewCommas() bool {
	commas := e.marks.of(notation.Comma)
	whole := e.count(ClassNumber) - commas.count - e.marks.of(notation.Either).count
	isFew := commas.count*10 < whole || commas.count <= min(2, whole)
	isGrouped := strings.ContainsAny(commas.text, ". '’\u00a0\u202f")
	return commas.count > 0 && isFew && !isGrouped
}

func (e *Evidence) addTyped(cell format.Cell, row RowRef) {
	if cell.Kind < format.Error {
		e.typed++
	}
	if !e.hasLateDay && (cell.Kind == format.Date || cell.Kind == format.DateTime) {
		e.hasLateDay = cell.Text[len("2006-01-"):] >= "13"
	}
	e.classes[classOfKind[cell.Kind]].add(cell, row)
	if cell.Kind == format.List || cell.Kind == format.Map {
		e.addNested(cell.Text, row)
	}
}

// addNested looks for garbled text among the encoded members of a list or a map.
func (e *Evidence) addNested(members string, row RowRef) {
	const latinLead = 0xc3 // starts Ã, Å, â and Ð in UTF-8
	if strings.IndexByte(members, latinLead) < 0 && !hasOlderSign(members) {
		return
	}
	for _, member := range record.Item(members).All() {
		if member.Kind == record.List || member.Kind == record.Map {
			e.addNested(member.Text, row)
		} else if isGarbled(member.Text) {
			e.garbled.add(format.Cell{Kind: format.String, Text: member.Text}, row)
		}
	}
}

func (e *Evidence) addIntegers(count, shortest, longest int) {
	if e.integers == 0 {
		e.shortest = shortest
	}
	e.integers += count
	e.shortest = min(e.shortest, shortest)
	e.longest = max(e.longest, longest)
}

// Merge adds the evidence of a later part of the same column.
func (e *Evidence) Merge(other *Evidence) {
	for i := range e.classes {
		e.classes[i].merge(other.classes[i])
	}
	for i := range e.marks {
		e.marks[i].merge(other.marks[i])
		e.orders[i].merge(other.orders[i])
	}
	e.codes.merge(other.codes)
	e.hasLateDay = e.hasLateDay || other.hasLateDay
	e.typed += other.typed
	e.quoted += other.quoted
	e.padded += other.padded
	e.terse += other.terse
	e.outline.merge(&other.outline)
	e.amounts += other.amounts
	e.addUnit(other.unit)
	e.addUnit(other.otherUnit)
	e.zeros += other.zeros
	e.invisible += other.invisible
	e.guarded += other.guarded
	e.accented = append(e.accented, other.accented[:min(len(other.accented), maxAccented-len(e.accented))]...)
	e.garbled.merge(other.garbled)
	if other.integers > 0 {
		e.addIntegers(other.integers, other.shortest, other.longest)
	}
}

// Total returns how many cells have been added.
func (e *Evidence) Total() int {
	sum := 0
	for i := range e.classes {
		sum += e.classes[i].count
	}
	return sum
}

func (e *Evidence) count(classes ...Class) int {
	sum := 0
	for _, class := range classes {
		sum += e.classes[class].count
	}
	return sum
}

// onlyQuoted reports whether a format that could type the cells stores them as text.
func (e *Evidence) onlyQuoted() bool { return e.typed == 0 && e.quoted > 0 }
