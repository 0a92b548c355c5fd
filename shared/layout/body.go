package layout

import (
	"context"
	"iter"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
	"sluice/shared/text"
)

// maxExcluded bounds the memory that subtotals and headings take.
const maxExcluded = 1 << 18

// body finds the rows under the header that are proved to be no records.
type body struct {
	sheet   *Sheet
	layout  *Layout
	excel   format.DeclaredTable
	profile profile
	// first is the first row under the header, and left the first column that has a name.
	first line
	left  int
	// keys are the positions of the key columns. Unless they are declared, the first column stands in.
	keys     []int
	declared bool
	// banners has the numbers of the rows in which a cell is merged across several columns of the table.
	banners map[int]bool
	// inSections says that the table starts with what may be a heading, and has more.
	inSections bool
	// closingTotals has the indexes of the rows that are totals if no record follows. doubtful is the first that may be a total.
	closingTotals map[int]bool
	doubtful      *line
}

// findBottom leaves out the totals and headings, and moves the table's end up past its footer.
func (d *detector) findBottom(ctx context.Context) error {
	layout, source := d.layout, d.sheet.Source
	tail, err := d.sheet.tail(layout.First, layout.End)
	if err != nil || len(tail) == 0 {
		return err
	}
	head, err := d.sheet.head(layout.First, min(tail[0].Row.Index, layout.First+sampleRows))
	if err != nil {
		return err
	}
	b := d.newBody(slices.Concat(head, tail))
	if len(layout.FoldedNames()) <= 1 && (layout.Header != nil || b.profile.width == 1) {
		b.leaveOutFooter(tail[b.footerOfList(tail):])
		return nil
	}
	if err := b.findTotals(ctx); err != nil {
		return err
	}
	start := b.findFooter(tail)
	b.leaveOutFooter(tail[start:])
	if b.doubtful != nil && b.doubtful.Row.Index < layout.End {
		d.warnf("%s is read as a record: %s may be a total, but does not sum the rows above as one would; if it is, set `last_row`",
			source.Place(b.doubtful.Row.Number), text.Quote(b.doubtful.FirstText()))
	}
	if err := b.findHeadings(ctx); err != nil {
		return err
	}
	if len(layout.Excluded) >= maxExcluded {
		return fault.Refusalf("%s: there are %s subtotals and headings or more; export the records alone", source, text.Grouped(maxExcluded))
	}
	return b.checkOneTable(tail[:start])
}

func (d *detector) newBody(sample []line) *body {
	layout := d.layout
	b := &body{sheet: d.sheet, layout: layout, excel: d.excel, first: sample[0], banners: map[int]bool{}, closingTotals: map[int]bool{}}
	isHeader := func(l line) bool { return classify.RepeatsHeader(l.Row.Cells, layout.Header) }
	b.profile = profileOf(slices.DeleteFunc(slices.Clone(sample), isHeader))
	b.left = layout.firstNamed()
	if layout.Header == nil {
		b.left = b.first.First
	}
	for _, key := range d.hints.Keys {
		position := layout.PositionOf(key)
		if position >= 0 {
			b.keys = append(b.keys, position)
			b.declared = true
		}
	}
	if !b.declared {
		b.keys = []int{b.left}
	}
	for _, m := range d.sheet.Details.Merged {
		covered := layout.Names[min(m.Left, len(layout.Names)):min(m.Right, len(layout.Names))]
		if slices.ContainsFunc(covered, func(name string) bool { return name != "" }) {
			b.banners[m.Top] = true
		}
	}
	b.inSections = b.mayBeHeading(b.first) && slices.ContainsFunc(sample[1:], b.mayBeHeading)
	return b
}

// rows yields the rows between the header and the table's end, with or without those of the Middle.
func (b *body) rows(ctx context.Context, withMiddle bool) iter.Seq2[*spool.Row, error] {
	if withMiddle {
		return b.sheet.Rows.Rows(ctx, b.layout.First, b.layout.End)
	}
	return b.sheet.Rows.Except(ctx, b.layout.First, b.layout.End, b.sheet.Middle.First, b.sheet.Middle.End)
}

func (b *body) exclude(index int, reason string) {
	if len(b.layout.Excluded) < maxExcluded {
		b.layout.Excluded[index] = reason
	}
}

func (b *body) isShort(l line) bool {
	return b.layout.Kind == format.Delimited && len(l.Row.Cells) < b.layout.Fields
}

func (b *body) leaveOutFooter(footer []line) {
	for _, l := range footer {
		b.layout.End = min(b.layout.End, l.Row.Index)
		if b.closingTotals[l.Row.Index] {
			b.exclude(l.Row.Index, totalsRow)
		}
	}
	b.layout.addProperties(footer)
}
