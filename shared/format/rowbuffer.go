package format

import "slices"

// RowBuffer lays out one row after another. A row costs only the cells that are set, however far apart they are.
// The zero RowBuffer has an empty row.
type RowBuffer struct {
	cells  []Cell
	filled []int
	// end is past the last position that has been filled.
	end int
	// unordered says that filled is not ascending.
	unordered bool
}

// Set puts a cell in the row, in place of any that is there.
func (b *RowBuffer) Set(position int, cell Cell) {
	switch {
	case position < b.end:
		b.unordered = true
	case cell.Kind == Empty:
		return
	default:
		b.end = position + 1
		b.grow(b.end)
	}
	b.cells[position] = cell
	b.filled = append(b.filled, position)
}

func (b *RowBuffer) grow(width int) {
	if width > len(b.cells) {
		b.cells = append(b.cells, make([]Cell, width-len(b.cells))...)
	}
}

// Fill sets a row's Cells and Filled, which are good until Reset. The cells end with the last filled one, unless width asks for more.
func (b *RowBuffer) Fill(row *Row, width int) {
	if b.unordered {
		slices.Sort(b.filled)
		b.filled = slices.Compact(b.filled)
	}
	b.grow(width)
	if b.filled == nil {
		b.filled = []int{} // nil would mean any position
	}
	row.Cells = b.cells[:max(b.end, width)]
	row.Filled = b.filled
}

// Reset empties the row.
func (b *RowBuffer) Reset() {
	for _, position := range b.filled {
		b.cells[position] = Cell{}
	}
	b.filled = b.filled[:0]
	b.end = 0
	b.unordered = false
}
