package layout

import (
	"context"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
	"sluice/shared/internal/sums"
	"sluice/shared/text"
)

// maxExcluded bounds the memory that subtotals and headings take.
const maxExcluded = 1 << 18

// body finds the rows under the header that are proved to be no records.
type body struct {
	*detector
	profile profile
	// first is the first row under the header, and left the first column that has a name.
	first line
	left  int
	// keys are the positions of the key columns. Unless they are declared, the first column stands in.
	keys     []int
	declared bool
	// mergedKeys are the cells of those columns that are merged down.
	mergedKeys []format.Range
	// banners has the numbers of the rows in which a cell is merged across several columns of the table.
	banners map[int]bool
	// isList says that the table has one column.
	isList bool
	// totals has the indexes of the last rows that are totals if no record follows.
	totals map[int]bool
	// suspects are the first rows that look like totals or headings. Any that stays a record gets a warning.
	suspects []line
}

// findBottom leaves out the totals and headings, and moves the table's end up past its footer.
func (d *detector) findBottom(ctx context.Context) error {
	layout, source := d.layout, d.sheet.Source
	last, err := d.sheet.Rows.Tail(max(layout.First, layout.End-WindowRows), layout.End)
	if err != nil || len(last) == 0 {
		return err
	}
	tail := d.sheet.linesOf(last)
	head, err := d.sheet.head(layout.First, min(tail[0].Row.Index, layout.First+sampleRows))
	if err != nil {
		return err
	}
	b := d.newBody(slices.Concat(head, tail))
	if err := b.findTotalsAndHeadings(ctx); err != nil {
		return err
	}
	start := b.findFooter(tail)
	if err := b.excludeFooter(tail[start:]); err != nil {
		return err
	}
	at := slices.IndexFunc(b.suspects, func(l line) bool { return l.Row.Index < layout.End && layout.Excluded[l.Row.Index] == "" })
	if at >= 0 {
		d.warnf("%s is read as a record: %s may be a total, a heading or a note, but nothing proves it; if it is, set `last_row` or `where`",
			source.Place(b.suspects[at].Row.Number), text.Quote(b.suspects[at].FirstText()))
	}
	return b.checkOneTable(tail[:start])
}

func (d *detector) newBody(sample []line) *body {
	layout := d.layout
	b := &body{
		detector: d,
		first:    sample[0],
		left:     layout.firstNamed(),
		keys:     d.keyPositions(),
		banners:  map[int]bool{},
		totals:   map[int]bool{},
	}
	b.profile = profileOf(slices.DeleteFunc(sample, func(l line) bool { return layout.isHeaderAgain(&l.Row) }))
	b.isList = len(layout.FoldedNames()) <= 1 && (layout.Header != nil || b.profile.width == 1)
	if layout.Header == nil {
		b.left = b.first.First
	}
	b.declared = len(b.keys) > 0
	if !b.declared {
		b.keys = []int{b.left}
	}
	for _, m := range d.sheet.Details.Merged {
		covered := layout.Names[min(m.Left, len(layout.Names)):min(m.Right, len(layout.Names))]
		if slices.ContainsFunc(covered, func(name string) bool { return name != "" }) {
			b.banners[m.Top] = true
		}
		if m.Bottom > m.Top && slices.Contains(b.keys, m.Left-1) {
			b.mergedKeys = append(b.mergedKeys, m)
		}
	}
	return b
}

// findTotalsAndHeadings reads the whole body, unless no row can be either. Adding up is slow, so it waits for a candidate.
func (b *body) findTotalsAndHeadings(ctx context.Context) error {
	layout, rows, middle := b.layout, b.sheet.Rows, b.sheet.Middle
	mayHaveTotals := middle.mayHaveSubtotals
	hasLoneWord := middle.hasLoneWord
	repeatsHeader := middle.irregular
	for row, err := range rows.Except(ctx, layout.First, layout.End, middle.First, middle.End) {
		if err != nil {
			return err
		}
		mayHaveTotals = mayHaveTotals || b.mayBeTotal(row)
		hasLoneWord = hasLoneWord || classify.IsLoneWord(row)
		repeatsHeader = repeatsHeader || layout.isHeaderAgain(row)
	}
	if b.isList || !mayHaveTotals && !hasLoneWord && !repeatsHeader {
		return nil
	}
	var running sums.Running
	var lone *line
	lastNumber := layout.HeaderBottom
	for row, err := range rows.Rows(ctx, layout.First, layout.End) {
		if err != nil {
			return err
		}
		if len(layout.Excluded) >= maxExcluded {
			return fault.Refusalf("%s: there are %s subtotals and headings or more; export the records alone", b.sheet.Source, text.Grouped(maxExcluded))
		}
		if lone != nil && b.isHeading(*lone, layout.isHeaderAgain(row)) {
			layout.Excluded[lone.Row.Index] = heading
			if b.standsOut(b.first) || b.isLoneWord(b.first) && lone.AfterBlank {
				layout.Excluded[b.first.Row.Index] = heading
			}
		}
		lone = nil
		isOpen := row.Fault == "" && layout.Excluded[row.Index] == "" && !layout.isHeaderAgain(row) && !classify.AreRules(row.Cells)
		if isOpen && mayHaveTotals {
			b.addUp(row, &running)
		}
		afterBlank := b.sheet.isAfterBlank(row, lastNumber)
		if isOpen && len(row.Filled) == 1 && (afterBlank || repeatsHeader || !b.isUsualKey(row)) {
			lone = new(classify.LineOf(row.Clone()))
			lone.AfterBlank = afterBlank
			if b.standsOut(*lone) && !b.isShort(*lone) {
				b.suspect(*lone)
			}
		}
		lastNumber = b.sheet.lastNumber(row)
	}
	return nil
}

// isUsualKey spares a table of many rows with only their key from having each classified.
func (b *body) isUsualKey(row *spool.Row) bool {
	position := row.Filled[0]
	isPlain := len(row.Cells) >= b.layout.Fields && !b.banners[row.Number] && !classify.EndsAsLabel(row.Cells[position].Text)
	return isPlain && slices.Contains(b.keys, position) && b.profile.columns[position].classes[classify.Word] > 0
}

func (b *body) suspect(l line) {
	if len(b.suspects) < sampleRows {
		b.suspects = append(b.suspects, classify.LineOf(l.Row.Clone()))
	}
}
