package schema

import (
	"sluice/shared/format"
	"sluice/shared/notation"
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
}

// plainTextCells is how many cells of text prove that, if they are most of the column so far.
const plainTextCells = 4096

// Add takes a trimmed cell that is not empty.
func (e *Evidence) Add(cell format.Cell, row RowRef) {
	switch cell.Kind {
	case format.Untyped:
	case format.String:
		e.quoted++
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
		e.plainText = e.classes[ClassText].count == plainTextCells && e.Total() < 2*plainTextCells
	case written.fits != notation.Neutral && class == ClassNumber:
		e.marks.of(written.fits).add(cell, row)
	case written.fits != notation.Neutral:
		e.orders.of(written.fits).add(cell, row)
	case written.integer:
		e.addIntegers(1, len(cell.Text), len(cell.Text))
	case written.terse:
		e.terse++
	}
	if written.code {
		e.codes.add(cell, row)
	}
}

func (e *Evidence) addTyped(cell format.Cell, row RowRef) {
	if cell.Kind < format.Error {
		e.typed++
	}
	if !e.hasLateDay && (cell.Kind == format.Date || cell.Kind == format.DateTime) {
		e.hasLateDay = cell.Text[len("2006-01-"):] >= "13"
	}
	e.classes[classOfKind[cell.Kind]].add(cell, row)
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
