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
	loneWordMatters := middle.irregular || b.inSections || len(b.banners) > 0 || b.profile.at(b.left)[classify.Word] == 0
	withMiddle := middle.hasLoneApart || middle.hasLoneWord && loneWordMatters
	var lone *line
	lastNumber := b.layout.HeaderBottom
	for row, err := range b.rows(ctx, withMiddle) {
		if err != nil {
			return err
		}
		if row.Index == middle.End && middle.First < middle.End && !withMiddle {
			lastNumber = middle.lastNumber
		}
		if lone != nil && b.isHeading(*lone, row) {
			b.exclude(lone.Row.Index, "a heading, which `footer: none` reads as a record")
		}
		lone = nil
		if classify.LoneText(row.Cells) != "" && row.Fault == "" && b.layout.Excluded[row.Index] == "" && !classify.AreRules(row.Cells) {
			lone = new(classify.LineOf(row.Clone()))
			lone.AfterBlank = b.sheet.isAfterBlank(row, lastNumber)
		}
		lastNumber = b.sheet.lastNumber(row)
	}
	return nil
}

// isHeading takes a line of one cell, and the row under it.
func (b *body) isHeading(l line, next *spool.Row) bool {
	clashes := b.profile.clashes(l, l.First)
	isWord := l.Class(l.First) == classify.Word
	switch {
	case classify.RepeatsHeader(next.Cells, b.layout.Header):
		return l.AfterBlank || isWord && (clashes || b.layout.HeaderFirst > 0)
	case isWord && (b.banners[l.Row.Number] || l.AfterBlank && b.isComment(l)):
		return true
	default:
		// A short line may be the rest of a value that holds a line break.
		isNoKey := !b.isShort(l) && (l.IsLabelled() || clashes && !b.hasKey(l, false))
		return b.mayBeHeading(l) && (l.AfterBlank || b.inSections || isNoKey)
	}
}

// mayBeHeading reports whether the line is a lone word at the left, and unlike a record that has only its key.
func (b *body) mayBeHeading(l line) bool {
	lacksKey := b.declared && !slices.Contains(b.keys, l.First)
	isLoneWord := l.Filled == 1 && l.First <= b.left && l.Class(l.First) == classify.Word
	return isLoneWord && (b.profile.clashes(l, l.First) || lacksKey || b.isShort(l) || l.IsLabelled())
}

// checkOneTable refuses the header of another table among the last records.
func (b *body) checkOneTable(records []line) error {
	for i, l := range records[:max(len(records)-1, 0)] {
		underTitle := i > 0 && records[i-1].AfterBlank && records[i-1].Filled == 1
		if b.isSecondHeader(l, l.AfterBlank || underTitle) {
			return cmp.Or(b.layout.CheckOrder(b.sheet.Source, &l.Row), errSecondTable(b.sheet.Source, l.Row.Number, ""))
		}
	}
	return nil
}

// isSecondHeader reports whether the line has mostly the header's names or, after a blank row, other names.
func (b *body) isSecondHeader(l line, apart bool) bool {
	if !l.MayBeHeader() || classify.RepeatsHeader(l.Row.Cells, b.layout.Header) || b.profile.fit(l).isLikely() {
		return false
	}
	known := l.CountNames(b.layout.FoldedNames())
	return known > 1 && known*2 > l.Filled && (apart || known > 2) || apart && l.CountNameLike()*3 > l.Filled*2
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
