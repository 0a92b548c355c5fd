package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
)

// frame is where a table stands in its sheet. Rows are given by their indexes in the spool.
type frame struct {
	// The header's rows are from headerFirst up to headerEnd, and the records are from top up to end.
	headerFirst, headerEnd, top, end int
	// The columns are at the positions from left up to right.
	left, right int
	// declared says that those are the bounds of an Excel table.
	declared bool
	header   []format.Cell
	names    []string
	// ruled says that a rule stands under the header, as in a printed report, and titles are the stems of the lines above it.
	ruled  bool
	titles []string
	// fields is how many a row of delimited text must have.
	fields int
	// aside has the reasons for single rows that are left out, and beyond the reason for the others past the end.
	aside  map[int]string
	beyond string

	// These are the numbers and positions of the corners.
	topmost, bottom, firstColumn, lastColumn int

	// cut is why the file seems cut short, and malformed describes its first bad row before the last.
	cut, malformed string
	trailer        *trailer
}

const (
	aboveHeader = "above the header, which `header_row` can name"
	belowTable  = "a note below the table, which `last_row` can take in"
	property    = "a label and its value, kept as a property"
)

func (p *part) findFrame(ctx context.Context, d *draft) (err error) {
	p.frame = frame{end: p.count, right: format.MaxColumns, aside: map[int]string{}, beyond: belowTable}
	if p.count == 0 && (p.details.Layout != format.Named || p.sheet.file.void) {
		return fault.Refusalf("%s: %w: it is empty", p.sheet.title(), ErrNoTable)
	}
	if err := p.findTrailer(); err != nil {
		return err
	}
	if p.details.Layout == format.Named {
		for _, name := range p.details.Names {
			p.names = append(p.names, strings.TrimSpace(name))
		}
		return p.endAt(p.reading.LastRow, pastLastRow)
	}
	excel, err := p.declaredTable()
	if err != nil {
		return err
	}
	if err := p.findTop(excel); err != nil {
		return err
	}
	// The draft took any rules among the records for values.
	d.irregular = d.irregular || p.ruled
	if p.reading.LastRow > 0 {
		return p.endAt(p.reading.LastRow, pastLastRow)
	}
	if excel != nil {
		if err := p.endWith(excel); err != nil {
			return err
		}
	}
	return p.findFooter(ctx, d)
}

const pastLastRow = "past `last_row`"

func (p *part) endAt(number int, reason string) error {
	if number == 0 {
		return nil
	}
	end, err := p.indexOf(number + 1)
	p.end, p.beyond = max(min(p.end, end), p.top), reason
	return err
}

// declaredTable returns the Excel table to read, if there is one.
func (p *part) declaredTable() (*format.DeclaredTable, error) {
	tables := p.details.Tables
	if row := p.reading.HeaderRow; row != nil {
		tables = slices.DeleteFunc(slices.Clone(tables), func(t format.DeclaredTable) bool { return t.Range.Top != *row || t.HeaderRows == 0 })
	}
	if len(tables) == 1 && tables[0].HeaderRows > 0 {
		return &tables[0], nil
	}
	if len(tables) <= 1 {
		return nil, nil
	}
	var names []string
	for _, t := range tables {
		names = append(names, fmt.Sprintf("%s at %s%d", t.Name, letters(t.Range.Left-1), t.Range.Top))
	}
	if p.reading.HeaderRow != nil {
		p.warnf("%s: the Excel tables %s stand side by side and are read as one; give each a sheet of its own", p.sheet.title(), text.List(names))
		return nil, nil
	}
	return nil, fault.Refusalf("%s: there are several Excel tables: %s; set `header_row` to the first row of one", p.sheet.title(), text.List(names))
}

func (p *part) endWith(excel *format.DeclaredTable) error {
	if err := p.endAt(excel.Range.Bottom, "below the Excel table; extend the table or set `last_row` to take it in"); err != nil {
		return err
	}
	below, err := p.linesFrom(p.end, p.count)
	if err != nil {
		return err
	}
	p.keepProperties(below)
	first, err := p.indexOf(excel.Range.Bottom - excel.TotalsRows + 1)
	for ; p.end > max(first, p.top); p.end-- {
		p.aside[p.end-1] = totalsRow
	}
	return err
}

// findTop finds the header, and sets aside what stands above it.
func (p *part) findTop(excel *format.DeclaredTable) error {
	number, start := -1, 0
	if p.reading.HeaderRow != nil {
		number = *p.reading.HeaderRow
	}
	if excel != nil {
		number, p.declared, p.left, p.right = excel.Range.Top, true, excel.Range.Left-1, excel.Range.Right
	}
	index, err := p.indexOf(number)
	if err != nil {
		return err
	}
	if index >= windowRows/2 || len(p.blocks) > 1 && index >= p.blocks[1].First {
		start = index
	}
	lines, err := p.linesFrom(start, p.end)
	if err != nil {
		return err
	}
	at := index - start
	switch {
	case number == 0:
		p.fields = commonestWidth(lines, func(line) bool { return true }, 0)
		return nil
	case number > 0 && (at >= len(lines) || lines[at].Number != number && !p.countsRows()):
		return fault.Refusalf("%s: the header should be there, but it is blank; set `header_row` to the %s that names the columns", p.place(number), p.unit())
	case number < 0 && (len(lines) == 0 || !p.sheet.chosen && !holdsTable(lines) && lines[0].matches(p.expectedNames()) == 0):
		return fault.Refusalf("%s: %w: it seems to hold only notes; if it is a table, set `header_row`", p.sheet.title(), ErrNoTable)
	case number < 0:
		at = findHeader(lines, p.expectedNames())
		if at+1 < len(lines) && isFixedWidth(lines[at], lines[at+1]) {
			return fault.Refusalf("%s: the columns are lined up with spaces, which cannot be read; export them with a delimiter, or set `header_row` to read each line as one value", p.place(lines[at].Number))
		}
		if err := p.checkIsHeader(lines[at], under(lines, at)); err != nil {
			return err
		}
	}
	if lines[at].Fault != "" {
		return fault.Refusalf("%s: the header is malformed: %s", p.place(lines[at].Number), lines[at].Fault)
	}
	p.takeHeader(lines, at, number < 0)
	return nil
}

// checkIsHeader keeps the first record of a file without a header from being lost.
func (p *part) checkIsHeader(header line, rows []line) error {
	const remedy = "set `header_row` to 0 if there is no header, or to the %s that names the columns"
	alike, unlike := header.resemblance(rows)
	switch {
	case alike == 0 || header.matches(p.expectedNames()) > 0:
	case unlike == 0 && (header.columnWords() == 0 || header.look(header.first).isValue()):
		return fault.Refusalf("%s: this looks like a record, not a header; "+remedy, p.place(header.Number), p.unit())
	default:
		p.warnf("%s is read as the header, though it holds values; "+remedy, p.place(header.Number), p.unit())
	}
	return nil
}

func (p *part) takeHeader(lines []line, at int, byLooks bool) {
	merged := p.details.Merged
	if p.declared {
		merged = nil
	}
	first, end := headerBand(lines, at, merged)
	header := lines[end-1]
	p.header, p.names = header.Cells, joinNames(lines[first:end], merged)
	p.headerFirst, p.headerEnd, p.topmost = lines[first].Index, header.Index+1, lines[first].Number
	p.bottom = header.Number
	// Saved as text, a cell that was merged downwards leaves its name in the upper row.
	if upper := lines[max(first-1, 0)]; first > 0 && byLooks && !lines[first].gap && upper.mayBeHeader() && len(merged) == 0 {
		for i, name := range p.names {
			if name == "" && upper.text(i) != "" {
				p.names[i], p.aside[upper.Index] = record.OneLine(upper.text(i)), "a header row, which names only the columns that the lower one does not"
			}
		}
	}
	p.keepProperties(lines[:first])
	for _, l := range lines[:first] {
		if stem := stemOf(l.lead()); len(l.Cells) == 1 && strings.Contains(l.lead(), " ") && stem != "" {
			p.titles = append(p.titles, stem)
		}
	}
	if end < len(lines) && lines[end].isRuler() {
		p.ruled, p.aside[lines[end].Index] = true, "a rule under the header"
		end++
	} else if end < len(lines) && byLooks && lines[end].isUnits(header, under(lines, end)) {
		p.aside[lines[end].Index] = "units under the header; set `header_row` to read it as a record"
		end++
	}
	p.top = lines[end-1].Index + 1
	if p.details.Layout == format.Delimited {
		// A trailing separator may be on the header, on the records, or on both.
		p.right = len(header.Cells)
		p.fields = commonestWidth(lines[end:], func(l line) bool { return len(l.Cells) >= header.end && l.end <= p.right }, p.right)
	}
}

// commonestWidth returns the count of fields that most of the eligible lines have.
func commonestWidth(lines []line, eligible func(line) bool, preferred int) int {
	counts := map[int]int{}
	for _, l := range lines {
		if width := len(l.Cells); l.Fault == "" && eligible(l) {
			counts[width]++
		}
	}
	best := preferred
	for _, l := range lines {
		if width := len(l.Cells); counts[width] > counts[best] {
			best = width
		}
	}
	return best
}

// keepProperties takes the rows that hold just a label and a value.
func (p *part) keepProperties(lines []line) {
	left := p.left + max(slices.IndexFunc(p.names[min(p.left, len(p.names)):], func(name string) bool { return name != "" }), 0)
	for _, l := range lines {
		if _, taken := p.aside[l.Index]; taken || !l.isPair() || l.first > left || l.Fault != "" || isComment(l.lead()) {
			continue
		}
		if field, ok := schema.Property(l.lead(), l.Cells[l.first+1]); ok {
			p.properties, p.aside[l.Index] = append(p.properties, field), property
		}
	}
}

func (f *frame) isHeader(row *spool.Row) bool {
	return row.Index < f.headerEnd && row.Index >= f.headerFirst
}

// sort says what a row is, as far as that shows without reading its values.
func (p *part) sort(row *spool.Row) (Disposition, string) {
	if len(p.aside) > 0 {
		if reason, found := p.aside[row.Index]; found {
			return LeftOut, reason
		}
	}
	cells := row.Cells
	switch {
	case row.Index < p.top:
		return LeftOut, aboveHeader
	case row.Index >= p.end:
		return LeftOut, p.beyond
	case row.Fault != "":
		return Rejected, row.Fault
	case repeats(cells, p.header), p.ruled && len(cells) == 1 && len(p.header) == 1 && cells[0].Text == p.header[0].Text:
		return LeftOut, "the header again"
	case p.ruled && areRulers(cells):
		return LeftOut, "a rule"
	case p.details.Layout == format.Delimited && (len(cells) != p.fields || len(cells) > p.right && isFilled(cells[p.right:])):
		return p.sortRagged(cells)
	case p.declared && !isFilled(cells[min(p.left, len(cells)):min(p.right, len(cells))]):
		return LeftOut, "beside the Excel table"
	case p.flag >= 0:
		return p.sortByFlag(cellAt(cells, p.flag))
	default:
		return Record, ""
	}
}

func (p *part) sortRagged(cells []format.Cell) (Disposition, string) {
	expected := p.fields
	switch {
	case isComment(cells[0].Text):
		return LeftOut, "a comment"
	case len(cells) == 1 && slices.Contains(p.titles, stemOf(cells[0].Text)):
		return LeftOut, "the title again"
	case len(cells) < expected:
		return Rejected, fmt.Sprintf("it has %s where the table has %d; add the missing ones, even if empty, and quote any value that holds a line break", text.Count(len(cells), "field"), expected)
	case len(cells) == expected:
		expected = p.right
	}
	return Rejected, fmt.Sprintf("it has %d fields where the table has %d; quote any value that holds %q", len(cells), expected, p.details.Delimiter)
}

func isFilled(cells []format.Cell) bool {
	return slices.ContainsFunc(cells, func(c format.Cell) bool { return c.Kind != format.Empty })
}

// repeats reports whether a row is the header again, as on each page of a report or in files that were joined.
func repeats(cells, header []format.Cell) bool {
	if len(cells) != len(header) || len(header) < 2 {
		return false
	}
	for i := len(cells) - 1; i > 0; i-- {
		if cells[i].Text != header[i].Text {
			return false
		}
	}
	return strings.TrimPrefix(cells[0].Text, "\ufeff") == header[0].Text
}

// checkWhole refuses a file that shows signs of being cut short.
func (p *part) checkWhole() error {
	switch {
	case p.cut != "" && p.malformed != "":
		return fault.Refusalf("%s\n  The first other bad row is %s", p.cut, p.malformed)
	case p.cut != "":
		return fault.Refusalf("%s", p.cut)
	default:
		return p.checkTrailerCount()
	}
}

// area returns the table's range in the manner of a spreadsheet.
func (p *part) area() string {
	if p.details.Layout == format.Named || p.bottom == 0 {
		return ""
	}
	return fmt.Sprintf("%s%d:%s%d", letters(p.firstColumn), max(p.topmost, 1), letters(p.lastColumn), p.bottom)
}
