package table

import (
	"strings"

	"sluice/shared/format"
	"sluice/shared/notation"
)

// class is what one cell could be.
type class uint8

const (
	classText class = iota
	classNumber
	classBoolean
	classDate
	classDateTime
	classTime
	classList
	classMap
	classShortYear
	classZeroDate
	classError
	classes
)

var classOfKind = [...]class{
	format.Number: classNumber, format.Bool: classBoolean, format.Date: classDate, format.DateTime: classDateTime, format.Time: classTime,
	format.List: classList, format.Map: classMap, format.Error: classError, format.Uncached: classError,
}

// scan is what a cell's text shows.
type scan struct {
	fits               notation.Choice
	code, whole, terse bool
}

func classOf(cell format.Cell) class {
	if cell.Kind == format.Untyped || cell.Kind == format.String {
		return new(scan).of(cell.Text)
	}
	return classOfKind[cell.Kind]
}

func (s *scan) of(text string) class {
	if c := text[0]; c <= '9' || c == "−"[0] {
		if n := (notation.Number{}); n.Scan(text) {
			s.fits, s.code, s.whole = n.Fits, n.Code, n.Whole
			return classNumber
		}
	} else if _, ok := boolOf(text); ok {
		return classBoolean
	}
	var m notation.Moment
	if !m.Scan(text) {
		return classText
	}
	switch s.fits, s.terse = m.Fits, m.Terse; {
	case m.Zero:
		return classZeroDate
	case m.ShortYear:
		return classShortYear
	case !m.HasDate:
		return classTime
	case m.HasClock:
		return classDateTime
	default:
		return classDate
	}
}

func boolOf(text string) (value, ok bool) {
	value = len(text) == 4 && strings.EqualFold(text, "true")
	return value, value || len(text) == 5 && strings.EqualFold(text, "false")
}

// spot is a row of a table.
type spot struct{ part, number int }

// sighting counts the cells of one kind, and keeps the first.
type sighting struct {
	count int
	spot
	text string
}

func (s *sighting) add(cell format.Cell, at spot) {
	// The middle of a sheet is surveyed before its start.
	if s.count++; s.count == 1 || at.number < s.number {
		s.keep(cell, at)
	}
}

func (s *sighting) keep(cell format.Cell, at spot) { s.spot, s.text = at, clip(textOf(cell), 60) }

func (s *sighting) merge(other sighting) {
	if other.count += s.count; s.count == 0 {
		*s = other
	}
	s.count = other.count
}

// votes are the cells that fit the first notation, the second, or either.
type votes [notation.Either]sighting

func (v *votes) of(choice notation.Choice) *sighting { return &v[choice-1] }

// evidence is all that a column's cells say of its type.
type evidence struct {
	classes       [classes]sighting
	marks, orders votes
	codes         sighting
	// stored counts the cells that the format itself types, and quoted those that it stores as text.
	stored, quoted, padded, terse int
	// hasLateDay says that a stored date has a day that could not be a month.
	hasLateDay bool
	// wholes counts the plain integers, whose lengths are from shortest to longest.
	wholes, shortest, longest int
	// onlyWords spares the rest of a column that is plainly text from being scanned.
	onlyWords bool
}

const plainlyWords = 4096

func (e *evidence) add(cell format.Cell, at spot) {
	switch cell.Kind {
	case format.Untyped:
	case format.String:
		e.quoted++
	case format.Padded:
		e.padded++
		e.classes[classText].add(cell, at)
		return
	default:
		if cell.Kind < format.Error {
			e.stored++
		}
		if !e.hasLateDay && (cell.Kind == format.Date || cell.Kind == format.DateTime) {
			e.hasLateDay = cell.Text[len("2006-01-"):] >= "13"
		}
		e.classes[classOfKind[cell.Kind]].add(cell, at)
		return
	}
	var s scan
	class := classText
	if !e.onlyWords {
		class = s.of(cell.Text)
	}
	e.classes[class].add(cell, at)
	switch {
	case class == classText:
		e.onlyWords = e.onlyWords || e.classes[classText].count == plainlyWords && e.total() < 2*plainlyWords
	case s.fits != notation.Neutral && class == classNumber:
		e.marks.of(s.fits).add(cell, at)
	case s.fits != notation.Neutral:
		e.orders.of(s.fits).add(cell, at)
	case s.whole:
		e.addWholes(1, len(cell.Text), len(cell.Text))
	case s.terse:
		e.terse++
	}
	if s.code {
		e.codes.add(cell, at)
	}
}

func (e *evidence) addWholes(count, shortest, longest int) {
	if e.wholes == 0 {
		e.shortest = shortest
	}
	e.wholes, e.shortest, e.longest = e.wholes+count, min(e.shortest, shortest), max(e.longest, longest)
}

func (e *evidence) merge(other *evidence) {
	for i := range e.classes {
		e.classes[i].merge(other.classes[i])
	}
	for i := range e.marks {
		e.marks[i].merge(other.marks[i])
		e.orders[i].merge(other.orders[i])
	}
	e.codes.merge(other.codes)
	e.hasLateDay = e.hasLateDay || other.hasLateDay
	e.stored, e.quoted, e.padded, e.terse = e.stored+other.stored, e.quoted+other.quoted, e.padded+other.padded, e.terse+other.terse
	if other.wholes > 0 {
		e.addWholes(other.wholes, other.shortest, other.longest)
	}
}

func (e *evidence) count(of ...class) (sum int) {
	for _, c := range of {
		sum += e.classes[c].count
	}
	return sum
}

func (e *evidence) total() (sum int) {
	for i := range e.classes {
		sum += e.classes[i].count
	}
	return sum
}
