package layout

import (
	"math"
	"slices"
	"strings"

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
	header spool.Row
	// irregular says that a row is malformed, or may have the header's names.
	irregular, hasLoneWord, mayHaveSubtotals bool
	fewestFields, mostFields                 int
}

// NewMiddle returns a Middle that starts after a sheet's first block.
func NewMiddle(first spool.Block, hints Hints) Middle {
	lines := classify.LinesOf(first.Copy(0, WindowRows))
	return Middle{First: first.End, End: first.End, header: lines[findHeader(lines, hints.Expected)].Row, fewestFields: math.MaxInt}
}

// Add takes the next row. Its time goes by the filled cells, as a row may have thousands of empty ones.
func (m *Middle) Add(row *spool.Row) {
	m.End = row.Index + 1
	m.irregular = m.irregular || row.Fault != "" || m.endsWithName(row)
	m.hasLoneWord = m.hasLoneWord || classify.IsLoneWord(row)
	m.mayHaveSubtotals = m.mayHaveSubtotals || classify.MayBeSubtotal(row)
	m.fewestFields = min(m.fewestFields, len(row.Cells))
	m.mostFields = max(m.mostFields, len(row.Cells))
}

// endsWithName is true of the header in any order, and of few records.
func (m *Middle) endsWithName(row *spool.Row) bool {
	if len(row.Filled) < max(len(m.header.Filled), 1) {
		return false
	}
	last := row.Cells[row.Filled[len(row.Filled)-1]].Text
	return slices.ContainsFunc(m.header.Filled, func(position int) bool {
		name := m.header.Cells[position].Text
		return len(name) == len(last) && strings.EqualFold(name, last)
	})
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
	case m.irregular, l.Ruled, m.First < l.First, m.End > l.End, l.Header != nil && !slices.Equal(l.Header, m.header.Cells):
		return false
	case l.Kind == format.Delimited:
		return m.fewestFields == l.Fields && m.mostFields == l.Fields && !filledOutside(0, l.Right)
	default:
		return l.ExcelBottom == 0 || !filledOutside(l.Left, l.Right)
	}
}
