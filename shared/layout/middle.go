package layout

import (
	"math"
	"slices"

	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
)

// Middle sums up the rows between a long sheet's first and last blocks while it is read, before its Layout is known.
// Nearly always they are all plain records, and then nothing has to read them again. The zero Middle has no rows.
type Middle struct {
	// The rows are from First up to End.
	First, End int

	// header is a guess.
	header, squeezedHeader []format.Cell
	gaps                   squeezer
	// irregular says that a row is malformed, or has the header's names.
	irregular                bool
	fewestFields, mostFields int
	mayHaveSubtotals         bool
	// hasLoneWord says that a row has one cell, which is no code; hasLoneApart that one is a label or may follow a blank row.
	hasLoneWord, hasLoneApart bool
	lastNumber                int
}

// NewMiddle returns a Middle that starts after a sheet's first block.
func NewMiddle(first spool.Block, hints Hints) Middle {
	lines := classify.LinesOf(first.Copy(0, WindowRows))
	header := lines[findHeader(lines, hints.Expected)]
	return Middle{
		First:          first.End,
		End:            first.End,
		header:         header.Row.Cells,
		squeezedHeader: new(squeezer).squeeze(&header.Row),
		fewestFields:   math.MaxInt,
		lastNumber:     first.LastNumber,
	}
}

// Add takes the next row.
func (m *Middle) Add(row *spool.Row) {
	m.End = row.Index + 1
	cells := m.gaps.squeeze(row)
	m.irregular = m.irregular || row.Fault != "" || m.mayBeHeader(row, cells)
	m.mayHaveSubtotals = m.mayHaveSubtotals || classify.MayBeSubtotal(cells)
	lone := classify.LoneText(cells)
	if lone != "" {
		m.hasLoneWord = m.hasLoneWord || !classify.IsCode(lone)
		m.hasLoneApart = m.hasLoneApart || row.Number > m.lastNumber+1 || classify.EndsAsLabel(lone)
	}
	m.lastNumber = row.Number
	m.fewestFields = min(m.fewestFields, len(row.Cells))
	m.mostFields = max(m.mostFields, len(row.Cells))
}

// mayBeHeader takes a row and its squeezed cells.
func (m *Middle) mayBeHeader(row *spool.Row, cells []format.Cell) bool {
	if len(row.Cells) != len(m.header) {
		return false
	}
	// A byte-order mark fills a cell that is empty in the header, so that the two are squeezed differently.
	if row.Cell(0).Text == "\ufeff" {
		return classify.RepeatsHeader(row.Cells, m.header)
	}
	return classify.RepeatsHeader(cells, m.squeezedHeader) || classify.HasOnlyNames(cells, m.squeezedHeader)
}

// squeezer shortens wide rows, so that a sparse one is as quick to look at as its filled cells are.
type squeezer struct{ cells []format.Cell }

// squeeze returns a wide row's filled cells, and then up to two of its empty ones. They are good until the next call.
func (s *squeezer) squeeze(row *spool.Row) []format.Cell {
	const wide = 256
	if len(row.Cells) < wide || len(row.Filled) == len(row.Cells) {
		return row.Cells
	}
	s.cells = s.cells[:0]
	for _, position := range row.Filled {
		s.cells = append(s.cells, row.Cells[position])
	}
	s.cells = extend(s.cells, min(len(s.cells)+2, len(row.Cells)))
	return s.cells
}

// AllRecords reports whether Layout.Classify is sure to take each of the rows for a Record.
// filledOutside says whether any has a value outside the positions from left up to right.
func (m *Middle) AllRecords(l *Layout, filledOutside func(left, right int) bool) bool {
	for index := range l.Excluded {
		if index >= m.First && index < m.End {
			return false
		}
	}
	switch {
	case m.irregular || l.Ruled:
		return false
	case m.First < l.First || m.End > l.End:
		return false
	case l.Header != nil && !slices.Equal(l.Header, m.header):
		return false
	case l.Kind == format.Delimited && (m.fewestFields != l.Fields || m.mostFields != l.Fields || filledOutside(0, l.Right)):
		return false
	default:
		return !l.ExcelTable || !filledOutside(l.Left, l.Right)
	}
}
