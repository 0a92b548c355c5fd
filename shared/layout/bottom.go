package layout

import (
	"context"
	"fmt"
	"slices"

	"sluice/shared/text"
)

// findBottom leaves out the totals, and moves the table's end up past its footer.
func (d *detector) findBottom(ctx context.Context) error {
	layout := d.layout
	tail, err := d.sheet.tail(layout.First, layout.End)
	if err != nil || len(tail) == 0 {
		return err
	}
	head, err := d.sheet.head(layout.First, min(tail[0].row.Index, layout.First+sampleRows))
	if err != nil {
		return err
	}
	lines := slices.Concat(head, tail)
	left, width := layout.namedColumns()
	if width == 0 {
		left = lines[0].first
		width = medianFilled(lines)
	}
	if width < 2 {
		start := footerOfList(lines, len(head))
		if start < len(lines) && !layout.ExcelTable {
			layout.End = lines[start].row.Index
		}
		return nil
	}

	totals, err := findTotals(ctx, d.sheet, layout, left, width)
	if err != nil {
		return err
	}
	start := len(lines)
	if !layout.ExcelTable {
		footer := footerFinder{
			layout: layout, hints: d.hints, merged: d.sheet.Details.Merged,
			lines: lines, left: left, width: width, totals: totals.found,
		}
		start = footer.find(len(head))
	}
	for index := range totals.found {
		layout.Excluded[index] = totalsRow
	}
	if start < len(lines) {
		layout.End = lines[start].row.Index
		layout.addProperties(lines[start:])
	}

	d.warnOfPossibleTotal(totals)
	if start > 0 {
		d.checkLastRecord(lines[start-1])
	}
	return d.checkSecondTable(lines[len(head):start])
}

// namedColumns returns the position of the first column that has a name, and how many have one.
func (l *Layout) namedColumns() (left, count int) {
	for position, name := range l.Names {
		if name == "" || position < l.Left || position >= l.Right {
			continue
		}
		if count == 0 {
			left = position
		}
		count++
	}
	return left, count
}

func (d *detector) warnOfPossibleTotal(totals totalRows) {
	for _, l := range totals.possible {
		if l.row.Index >= d.layout.End || totals.found[l.row.Index] {
			continue
		}
		// checkLastRecord has more to say of the last.
		if l.row.Index < d.layout.End-1 || !saysTotal(l) {
			d.warnf("%s is read as a record, though %s may be a total; if it is, remove it or set `last_row`",
				d.sheet.Source.Place(l.row.Number), text.Quote(l.firstText()))
		}
		return
	}
}

// saysTotal reports whether the line is a totals word and nothing but values.
func saysTotal(l line) bool { return totalsLabel(l.row.Cells) == l.first && l.values == l.filled-1 }

func (d *detector) checkLastRecord(last line) {
	row := &last.row
	place := d.sheet.Source.Place(row.Number)
	class, _ := d.layout.Classify(row)
	switch {
	case class == Malformed && row.Fault == "" && len(row.Cells) < d.layout.Fields && row.Index == d.sheet.Rows.Len()-1:
		d.layout.CutShort = fmt.Sprintf("%s: the last row has %d of the table's %d fields, so the file seems cut short; "+
			"send it again, or set `trailer` or `last_row` if that line is no record", place, len(row.Cells), d.layout.Fields)
	case class == Record && saysTotal(last):
		d.warnf("%s is read as a record: it says %s, but does not sum the rows above; set `last_row` to leave it out",
			place, text.Quote(last.firstText()))
	}
}
