package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/table"
)

// CountRow counts a row of a file, before any comparison.
func CountRow(counts *changeset.Counts, row *table.Row) {
	switch row.Disposition {
	case table.LeftOut:
		counts.LeftOut++
	case table.Filtered:
		counts.Filtered++
	case table.Rejected:
		counts.Rejected++
		counts.Rows++
	default:
		counts.Rows++
	}
}

// NoteOf accounts for a row that is rejected or left out.
func NoteOf(t *table.Table, row *table.Row) changeset.Note {
	note := changeset.Note{
		Kind:    changeset.LeftOut,
		Place:   t.Place(row.Part, row.Number),
		Reason:  row.Reason,
		Key:     row.Key,
		Cells:   slices.Clone(row.Cells),
		Columns: t.CellNames(row),
	}
	if row.Disposition == table.Rejected {
		note.Kind = changeset.Rejected
	}
	return note
}

// Examples counts the rows with one kind of fault, and describes the first few in the file.
type Examples struct {
	Count int
	first []example
}

type example struct {
	part, number int
	text         string
}

// add calls describe only if the row is among the first.
func (e *Examples) add(part, number int, describe func() string) {
	const kept = 5
	e.Count++
	at, _ := slices.BinarySearchFunc(e.first, example{part: part, number: number + 1}, func(a, b example) int {
		return cmp.Or(a.part-b.part, a.number-b.number)
	})
	if at < kept {
		e.first = slices.Insert(e.first, at, example{part: part, number: number, text: describe()})
		e.first = e.first[:min(len(e.first), kept)]
	}
}

// First describes the first few rows.
func (e *Examples) First() []string {
	var texts []string
	for _, example := range e.first {
		texts = append(texts, example.text)
	}
	return texts
}

// Join describes the first few rows, and counts the rest.
func (e *Examples) Join(separator string) string {
	texts := e.First()
	more := e.Count - len(texts)
	if more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, separator)
}
