package layout

import (
	"cmp"
	"context"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
)

// findHeadings leaves out the lone cells among the records that are proved to head those under them.
func (b *body) findHeadings(ctx context.Context) error {
	middle := b.sheet.Middle
	var lone *line
	lastNumber := b.layout.HeaderBottom
	for row, err := range b.rows(ctx, middle.hasLoneCell || middle.irregular) {
		if err != nil {
			return err
		}
		if lone != nil && b.isHeading(*lone, row) {
			b.exclude(lone.row.Index, "a heading, which `footer: none` reads as a record")
		}
		lone = nil
		if classify.IsLone(row.Cells) && row.Fault == "" && b.layout.Excluded[row.Index] == "" && !classify.AreRules(row.Cells) {
			lone = new(lineOf(row.Clone()))
			lone.afterBlank = b.sheet.isAfterBlank(row, lastNumber) && (row.Index != middle.End || middle.hasLoneCell)
		}
		lastNumber = b.sheet.lastNumber(row)
	}
	return nil
}

// isHeading takes a line of one cell, and the row under it.
func (b *body) isHeading(l line, next *spool.Row) bool {
	clashes := b.profile.clashes(l, l.first)
	isWord := l.class(l.first) == classify.Word
	switch {
	case classify.RepeatsHeader(next.Cells, b.layout.Header):
		return l.afterBlank || isWord && (clashes || b.layout.HeaderFirst > 0)
	case isWord && (b.banners[l.row.Number] || l.afterBlank && b.isComment(l)):
		return true
	default:
		// A short line may be the rest of a value that holds a line break.
		isNoKey := !b.isShort(l) && (l.isLabelled() || clashes && !b.hasKey(l, false))
		return b.mayBeHeading(l) && (l.afterBlank || b.inSections || isNoKey)
	}
}

// mayBeHeading reports whether the line is a lone word at the left, and unlike a record that has only its key.
func (b *body) mayBeHeading(l line) bool {
	lacksKey := b.declared && !slices.Contains(b.keys, l.first)
	isLoneWord := l.filled == 1 && l.first <= b.left && l.class(l.first) == classify.Word
	return isLoneWord && (b.profile.clashes(l, l.first) || lacksKey || b.isShort(l) || l.isLabelled())
}

// checkOneTable refuses the header of another table among the last records.
func (b *body) checkOneTable(records []line) error {
	for i, l := range records[:max(len(records)-1, 0)] {
		underTitle := i > 0 && records[i-1].afterBlank && records[i-1].filled == 1
		if b.isSecondHeader(l, l.afterBlank || underTitle) {
			return cmp.Or(b.layout.CheckOrder(b.sheet.Source, &l.row), errSecondTable(b.sheet.Source, l.row.Number, ""))
		}
	}
	return nil
}

// isSecondHeader reports whether the line has mostly the header's names or, after a blank row, other names.
func (b *body) isSecondHeader(l line, apart bool) bool {
	if !l.mayBeHeader() || classify.RepeatsHeader(l.row.Cells, b.layout.Header) || b.profile.fit(l).isLikely() {
		return false
	}
	known := l.countNames(b.layout.FoldedNames())
	return known > 1 && known*2 > l.filled && (apart || known > 2) || apart && l.countNameLike()*3 > l.filled*2
}

// CheckOrder refuses a row that is the header in another order, since the values under it would go to the wrong columns.
// It is quick enough for every row.
func (l *Layout) CheckOrder(source Source, row *spool.Row) error {
	if classify.HasOnlyNames(row.Cells, l.Header) && !classify.RepeatsHeader(row.Cells, l.Header) {
		return errSecondTable(source, row.Number, ", with the columns in another order")
	}
	return nil
}

func errSecondTable(source Source, number int, detail string) error {
	return fault.Refusalf("%s: a second table starts here%s; set `last_row` or `header_row` to read only one", source.Place(number), detail)
}
