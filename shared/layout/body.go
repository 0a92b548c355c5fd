package layout

import (
	"context"
	"fmt"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/text"
)

// maxExcluded bounds the memory that subtotals and headings take.
const maxExcluded = 1 << 18

// body finds the rows under the header that are proved to be no records.
type body struct {
	sheet   *Sheet
	layout  *Layout
	profile profile
	// first is the first row under the header, and left the first column that has a name.
	first line
	left  int
	// keys are the positions of the key columns. Unless they are declared, the first column stands in.
	keys     []int
	declared bool
	// excelBottom is the last row of the Excel table's range, or 0.
	excelBottom int
	// banners has the numbers of the rows in which a cell is merged across several columns of the table.
	banners map[int]bool
	// closingTotals has the indexes of the rows that are totals if no record follows.
	closingTotals map[int]bool
}

// findBottom leaves out the totals and headings, and moves the table's end up past its footer.
func (d *detector) findBottom(ctx context.Context) error {
	layout := d.layout
	tail, err := d.sheet.tail(layout.First, layout.End)
	if err != nil || len(tail) == 0 {
		return err
	}
	if d.hints.NoFooter {
		d.checkLastRow(tail)
		return nil
	}
	head, err := d.sheet.head(layout.First, min(tail[0].row.Index, layout.First+sampleRows))
	if err != nil {
		return err
	}
	b := d.newBody(slices.Concat(head, tail))
	if max(len(foldedSet(layout.Names)), 1) == 1 && (layout.Header != nil || b.profile.width == 1) {
		layout.startFooter(tail[b.footerOfList(tail):])
		return nil
	}
	doubtful, err := b.findTotals(ctx)
	if err != nil {
		return err
	}
	start := b.findFooter(tail)
	for index := range b.closingTotals {
		if start < len(tail) && index >= tail[start].row.Index {
			layout.Excluded[index] = totalsRow
		}
	}
	layout.startFooter(tail[start:])
	for _, l := range doubtful {
		if l.row.Index < layout.End {
			d.warnf("%s is read as a record: %s may be a total, but does not sum the rows above as one would; if it is, set `last_row`",
				d.sheet.Source.Place(l.row.Number), text.Quote(l.firstText()))
			break
		}
	}
	second := b.findSecondHeader(tail[:start])
	if second >= 0 {
		return errSecondTable(d.sheet.Source, tail[second].row.Number, "")
	}
	d.checkLastRow(tail[:start])
	return b.findHeadings(ctx)
}

func (d *detector) newBody(sample []line) *body {
	layout := d.layout
	b := &body{sheet: d.sheet, layout: layout, first: sample[0], banners: map[int]bool{}, closingTotals: map[int]bool{}}
	b.profile = profileOf(slices.DeleteFunc(sample, func(l line) bool { return repeatsHeader(l.row.Cells, layout.Header) }))
	b.left = layout.firstNamed()
	if layout.Header == nil {
		b.left = b.first.first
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
	if d.excel != nil {
		b.excelBottom = d.excel.Range.Bottom
	}
	for _, m := range d.sheet.Details.Merged {
		covered := layout.Names[min(m.Left, len(layout.Names)):min(m.Right, len(layout.Names))]
		if slices.ContainsFunc(covered, func(name string) bool { return name != "" }) {
			b.banners[m.Top] = true
		}
	}
	return b
}

// exclude leaves out a row among the records.
func (b *body) exclude(index int, reason string) error {
	if len(b.layout.Excluded) >= maxExcluded {
		return fault.Refusalf("%s: there are more than %s subtotals and headings; export the records alone, or set `footer: none`",
			b.sheet.Source, text.Grouped(maxExcluded))
	}
	b.layout.Excluded[index] = reason
	return nil
}

func (b *body) isShort(l line) bool {
	return b.layout.Kind == format.Delimited && len(l.row.Cells) < b.layout.Fields
}

// startFooter ends the table above the lines, if there are any.
func (l *Layout) startFooter(footer []line) {
	if len(footer) > 0 {
		l.End = footer[0].row.Index
		l.addProperties(footer)
	}
}

// checkLastRow notes that the file ends in a row with too few fields.
func (d *detector) checkLastRow(records []line) {
	if len(records) == 0 {
		return
	}
	row := &records[len(records)-1].row
	class, _ := d.layout.Classify(row)
	if class == Malformed && row.Fault == "" && len(row.Cells) < d.layout.Fields && row.Index == d.sheet.Rows.Len()-1 {
		d.layout.CutShort = fmt.Sprintf("%s: the last row has %d of the table's %d fields, so the file seems cut short; send it again, "+
			"or set `fill_short_rows` if rows leave off their empty fields, or `trailer` or `last_row` if that line is no record",
			d.sheet.Source.Place(row.Number), len(row.Cells), d.layout.Fields)
	}
}
