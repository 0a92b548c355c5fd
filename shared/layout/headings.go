package layout

import (
	"context"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/record"
)

// findHeadings leaves out the lone cells among the records that are proved to head those under them.
func (b *body) findHeadings(ctx context.Context) error {
	// possible are those that only a table in sections, which starts with a heading and has more, proves.
	var possible []int
	var lone *line
	lastNumber := b.layout.HeaderBottom
	middle := b.sheet.Middle
	for row, err := range b.sheet.rows(ctx, b.layout, middle.hasLoneCell || middle.irregular) {
		if err != nil {
			return err
		}
		if row.Index == middle.End && !middle.hasLoneCell {
			lastNumber = row.Number
		}
		if lone != nil {
			proved, isPossible := b.isHeading(*lone, row)
			if proved {
				err = b.exclude(lone.row.Index, heading)
			}
			if err != nil {
				return err
			}
			if (proved || isPossible) && len(possible) <= maxExcluded {
				possible = append(possible, lone.row.Index)
			}
			lone = nil
		}
		if isLone(row.Cells) && row.Fault == "" && b.layout.Excluded[row.Index] == "" && !areRules(row.Cells) {
			lone = new(lineOf(row.Clone()))
			lone.afterBlank = b.sheet.isAfterBlank(row, lastNumber)
		}
		lastNumber = b.sheet.lastNumber(row)
	}
	if len(possible) < 2 || possible[0] != b.layout.First {
		return nil
	}
	for _, index := range possible {
		if err := b.exclude(index, heading); err != nil {
			return err
		}
	}
	return nil
}

// isHeading takes a line of one cell, and the row under it.
func (b *body) isHeading(l line, next *spool.Row) (proved, possible bool) {
	clashes := b.profile.clashes(l, l.first)
	isWord := l.class(l.first) == word
	switch {
	case repeatsHeader(next.Cells, b.layout.Header):
		return l.afterBlank || isWord && (clashes || b.layout.HeaderFirst > 0), false
	case !isWord:
		return false, false
	case b.banners[l.row.Number], l.afterBlank && b.isComment(l):
		return true, true
	}
	lacksKey := b.declared && !slices.Contains(b.keys, l.first)
	possible = l.first <= b.left && (clashes || lacksKey || b.isShort(l) || l.isLabelled())
	// A short line may be the rest of a value that holds a line break.
	isNoKey := possible && !b.isShort(l) && (l.isLabelled() || clashes && !b.hasKey(l, false))
	return isNoKey || possible && l.afterBlank, possible
}

// findSecondHeader returns which of the last records is the header of another table, or -1.
func (b *body) findSecondHeader(records []line) int {
	for i, l := range records {
		underTitle := i > 0 && records[i-1].afterBlank && records[i-1].filled == 1
		if i+1 < len(records) && !hasOnlyNames(l.row.Cells, b.layout.Header) && b.isSecondHeader(l, l.afterBlank || underTitle) {
			return i
		}
	}
	return -1
}

// isSecondHeader reports whether the line has mostly the header's names or, after a blank row, other names.
func (b *body) isSecondHeader(l line, apart bool) bool {
	if !l.mayBeHeader() || repeatsHeader(l.row.Cells, b.layout.Header) || b.profile.fit(l).isLikely() {
		return false
	}
	known := l.countNames(foldedSet(b.layout.Names))
	return known > 1 && known*2 > l.filled && (apart || known > 2) || apart && l.countNameLike()*3 > l.filled*2
}

// CheckOrder refuses a record that is the header in another order, since the values under it would go to the wrong columns.
// It is quick enough for every row.
func (l *Layout) CheckOrder(source Source, row *spool.Row) error {
	if hasOnlyNames(row.Cells, l.Header) && !repeatsHeader(row.Cells, l.Header) {
		return errSecondTable(source, row.Number, ", with the columns in another order")
	}
	return nil
}

func errSecondTable(source Source, number int, detail string) error {
	return fault.Refusalf("%s: a second table starts here%s; set `last_row` or `header_row` to read only one", source.Place(number), detail)
}

// hasOnlyNames reports whether the cells are the header's, in any order. It turns most rows down by their first cell.
// Two cells may match by chance.
func hasOnlyNames(cells, header []format.Cell) bool {
	if len(cells) != len(header) || len(header) < 3 || cells[0].Text == "" {
		return false
	}
	first := cells[0].Text
	if !slices.ContainsFunc(header, func(name format.Cell) bool {
		return len(name.Text) == len(first) && strings.EqualFold(name.Text, first)
	}) {
		return false
	}
	surplus := map[string]int{}
	for i := range cells {
		surplus[record.FoldName(cells[i].Text)]++
		surplus[record.FoldName(header[i].Text)]--
	}
	return !slices.ContainsFunc(cells, func(c format.Cell) bool { return surplus[record.FoldName(c.Text)] != 0 })
}
