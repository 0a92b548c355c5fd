package layout

import (
	"maps"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/record"
)

const readOneTable = "set `last_row` or `header_row` to read only one"

// CheckOrder refuses a row that is the header in another order, since the values under it would go to the wrong columns.
// It is quick enough for every row.
func (l *Layout) CheckOrder(source Source, row *spool.Row) error {
	if isReorderedHeader(row.Cells, l.Header) {
		return errReordered(source, row.Number)
	}
	return nil
}

func errReordered(source Source, number int) error {
	return fault.Refusalf("%s: a second table starts here, with the columns in another order; "+readOneTable, source.Place(number))
}

// isReorderedHeader is reordersNames for any row of a sheet, so it turns most down by their first cell.
// Two cells may match by chance.
func isReorderedHeader(cells, header []format.Cell) bool {
	if len(cells) != len(header) || len(header) < 3 || cells[0].Text == "" {
		return false
	}
	first := cells[0].Text
	if !slices.ContainsFunc(header, func(name format.Cell) bool {
		return len(name.Text) == len(first) && strings.EqualFold(name.Text, first)
	}) {
		return false
	}
	return reordersNames(textsOf(cells), textsOf(header))
}

// reordersNames reports whether the texts are all the names and nothing else, and some are at other positions.
func reordersNames(texts, names []string) bool {
	if !maps.Equal(foldedSet(texts), foldedSet(names)) {
		return false
	}
	for i, text := range texts {
		if text != "" && (i >= len(names) || !record.SameName(text, names[i])) {
			return true
		}
	}
	return false
}

func textsOf(cells []format.Cell) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cell.Text
	}
	return texts
}

// checkSecondTable looks among the last records for another header. There, a blank row above it is evidence too.
func (d *detector) checkSecondTable(records []line) error {
	names := foldedSet(d.layout.Names)
	for i, l := range records {
		if !l.mayBeHeader() || repeatsHeader(l.row.Cells, d.layout.Header) {
			continue
		}
		underTitle := i > 0 && records[i-1].afterBlank && records[i-1].filled == 1
		apart := l.afterBlank || underTitle
		if (apart || len(names) > 2) && reordersNames(textsOf(l.row.Cells), d.layout.Names) {
			return errReordered(d.sheet.Source, l.row.Number)
		}
		known := l.countNames(names)
		if apart && l.countNameLike()*3 > l.filled*2 || known > 1 && known*2 > l.filled {
			d.warnf("%s is read as a record, though it may be the header of a second table; "+readOneTable, d.sheet.Source.Place(l.row.Number))
			return nil
		}
	}
	return nil
}
