package spool

import (
	"slices"

	"sluice/shared/format"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// Row is a row with its cells trimmed; one that held only spaces counts as Cleared.
// Filled has exactly the cells that are not empty. Index counts the rows that are not blank, from 0.
type Row struct {
	format.Row
	Index int
}

// Cell returns the cell at that position, or an empty one if the row has none there.
func (r *Row) Cell(position int) format.Cell {
	if position < 0 || position >= len(r.Cells) {
		return format.Cell{}
	}
	return r.Cells[position]
}

// Texts returns the cells as a person would see them.
func (r *Row) Texts() []string {
	texts := make([]string, len(r.Cells))
	for i, cell := range r.Cells {
		texts[i] = schema.CellText(cell)
	}
	return texts
}

// Clone returns a row that stays valid when this one is reused.
func (r *Row) Clone() Row {
	clone := *r
	clone.Cells = slices.Clone(r.Cells)
	clone.Filled = slices.Clone(r.Filled)
	clone.Cleared = slices.Clone(r.Cleared)
	return clone
}

// decode takes one row off the front of data, and returns the rest. Of the previous row it empties only the Filled cells.
func (r *Row) decode(data string) string {
	for _, position := range r.Filled {
		r.Cells[position] = format.Cell{}
	}
	var width int
	r.Number, data = record.CutUvarint(data)
	r.Fault, data = record.CutText(data)
	width, data = record.CutUvarint(data)
	if cap(r.Cells) < width {
		r.Cells = make([]format.Cell, width, max(width, 2*cap(r.Cells)))
	}
	cells := r.Cells[:width]
	filled := r.Filled[:0]
	for position := 0; position < len(cells); {
		kind := format.Kind(data[0])
		length := int(data[1])
		if length < 0x80 { // a varint of one byte, read in place for speed
			data = data[2:]
		} else {
			length, data = record.CutUvarint(data[1:])
		}
		if kind == format.Empty {
			position += length
			continue
		}
		cells[position] = format.Cell{Kind: kind, Text: data[:length]}
		data = data[length:]
		filled = append(filled, position)
		position++
	}
	r.Cells = cells
	r.Filled = filled

	count, data := record.CutUvarint(data)
	r.Cleared = r.Cleared[:0]
	for range count {
		var position int
		position, data = record.CutUvarint(data)
		r.Cleared = append(r.Cleared, position)
	}
	return data
}
