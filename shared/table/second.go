package table

import (
	"slices"

	"sluice/shared/record"

	"sluice/shared/fault"
	"sluice/shared/format"
)

const readOneTable = "set `last_row` or `header_row` to read only one"

func (p *part) reorderedAt(number int) error {
	return fault.Refusalf("%s: a second table starts here, with the columns in another order; "+readOneTable, p.place(number))
}

// permutes reports whether a row holds exactly the header's names, in any order. It is quick enough for every row.
func permutes(cells, header []format.Cell) bool {
	if len(cells) != len(header) || len(header) < 3 || cells[0].Text == "" ||
		!slices.ContainsFunc(header, func(name format.Cell) bool { return name.Text == cells[0].Text }) {
		return false
	}
	return slices.Equal(slices.Sorted(slices.Values(textsOf(cells))), slices.Sorted(slices.Values(textsOf(header))))
}

// checkSecondTable looks among the last records for another header.
func (p *part) checkSecondTable(kept []line) error {
	names := map[string]bool{}
	for _, name := range p.names {
		names[record.FoldName(name)] = true
	}
	delete(names, "")
	for i, l := range kept {
		if !l.mayBeHeader() || repeats(l.Cells, p.header) {
			continue
		}
		apart, known := l.gap || i > 0 && kept[i-1].gap && kept[i-1].filled == 1, l.matches(names)
		switch {
		case known == l.filled && known == len(names) && (apart || known > 2) && l.reorders(p.names):
			return p.reorderedAt(l.Number)
		case apart && l.columnWords()*3 > l.filled*2, known > 1 && known*2 > l.filled:
			p.warnf("%s is read as a record, though it may be the header of a second table; "+readOneTable, p.place(l.Number))
			return nil
		}
	}
	return nil
}

// reorders reports whether the line's texts differ from each other, and some from the name at their position.
func (l line) reorders(names []string) (moved bool) {
	seen := map[string]bool{}
	for i, cell := range l.Cells {
		if cell.Text != "" {
			seen[record.FoldName(cell.Text)] = true
			moved = moved || i >= len(names) || !record.SameName(cell.Text, names[i])
		}
	}
	return moved && len(seen) == l.filled
}
