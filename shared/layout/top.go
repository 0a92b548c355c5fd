package layout

import (
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/record"
)

// findTop finds the header, and leaves out what stands above it.
func (d *detector) findTop(excel *format.DeclaredTable) error {
	if excel != nil {
		d.layout.ExcelTable = true
		d.layout.Left = excel.Range.Left - 1
		d.layout.Right = excel.Range.Right
		return d.useHeaderAt(excel.Range.Top)
	}
	if d.hints.HeaderRow != nil && *d.hints.HeaderRow > 0 {
		return d.useHeaderAt(*d.hints.HeaderRow)
	}
	lines, err := d.sheet.head(0, d.layout.End)
	if err != nil {
		return err
	}
	if d.hints.HeaderRow != nil { // there is no header
		d.layout.Fields = commonestWidth(lines, func(line) bool { return true }, 0)
		return nil
	}
	return d.guessHeader(lines)
}

func (d *detector) useHeaderAt(number int) error {
	index, err := d.sheet.indexOf(number)
	if err != nil {
		return err
	}
	start := 0
	if index >= WindowRows/2 || d.sheet.Rows.PastFirstBlock(index) {
		start = index
	}
	lines, err := d.sheet.head(start, d.layout.End)
	if err != nil {
		return err
	}
	at := index - start
	if at >= len(lines) || lines[at].row.Number != number && !d.sheet.countsRecords() {
		return fault.Refusalf("%s: the header should be there, but it is blank; set `header_row` to the %s that names the columns",
			d.sheet.Source.Place(number), d.sheet.Source.Unit())
	}
	return d.useHeader(lines, at, false)
}

func (d *detector) guessHeader(lines []line) error {
	source := d.sheet.Source
	if len(lines) == 0 || !d.hints.Chosen && !looksLikeTable(lines) && lines[0].countNames(d.hints.Expected) == 0 {
		return fault.Refusalf("%s: %w: it seems to hold only notes; if it is a table, set `header_row`", source, ErrNoTable)
	}
	at := findHeader(lines, d.hints.Expected)
	header := lines[at]
	place := source.Place(header.row.Number)
	if at+1 < len(lines) && isFixedWidth(header, lines[at+1]) {
		return fault.Refusalf("%s: the columns are lined up with spaces, which cannot be read; "+
			"export them with a delimiter, or set `header_row` to read each line as one value", place)
	}

	// The first record of a file without a header must not be lost.
	const remedy = "set `header_row` to 0 if there is no header, or to the %s that names the columns"
	alike, unlike := resemblance(header, rowsUnder(lines, at))
	switch {
	case alike == 0 || header.countNames(d.hints.Expected) > 0:
	case unlike == 0 && (header.countNameLike() == 0 || header.class(header.first).isValue()):
		return fault.Refusalf("%s: this looks like a record, not a header; "+remedy, place, source.Unit())
	default:
		d.warnf("%s is read as the header, though it holds values; "+remedy, place, source.Unit())
	}
	return d.useHeader(lines, at, true)
}

// useHeader makes one of the lines the header, with those that are merged to it.
// A header that was guessed may also have a row of names above it, and one of units below.
func (d *detector) useHeader(lines []line, at int, guessed bool) error {
	row := lines[at].row
	if row.Fault != "" {
		return fault.Refusalf("%s: the header is malformed: %s", d.sheet.Source.Place(row.Number), row.Fault)
	}
	layout := d.layout
	merged := d.sheet.Details.Merged
	if layout.ExcelTable {
		merged = nil
	}
	first, end := headerRows(lines, at, merged)
	header := lines[end-1]
	layout.Header = header.row.Cells
	layout.Names = joinNames(lines[first:end], merged)
	layout.HeaderFirst = lines[first].row.Index
	layout.HeaderEnd = header.row.Index + 1
	layout.HeaderTop = lines[first].row.Number
	layout.HeaderBottom = header.row.Number

	if guessed && first > 0 && !lines[first].afterBlank && lines[first-1].mayBeHeader() && len(merged) == 0 {
		layout.fillNamesFrom(lines[first-1])
	}
	layout.addProperties(lines[:first])
	layout.Titles = titlesOf(lines[:first])

	switch {
	case end == len(lines):
	case lines[end].isRuler():
		layout.Ruled = true
		layout.Excluded[lines[end].row.Index] = "a rule under the header"
		end++
	case guessed && isUnits(lines[end], header, rowsUnder(lines, end)):
		layout.Excluded[lines[end].row.Index] = "units under the header; set `header_row` to read it as a record"
		end++
	}
	layout.First = lines[end-1].row.Index + 1

	if layout.Kind == format.Delimited {
		// A trailing separator may be on the header, on the records, or on both.
		layout.Right = len(layout.Header)
		fitsHeader := func(l line) bool { return len(l.row.Cells) >= header.end && l.end <= layout.Right }
		layout.Fields = commonestWidth(lines[end:], fitsHeader, layout.Right)
	}
	return nil
}

// fillNamesFrom gives the columns without a name that of the line above the header.
// Saved as text, a cell that was merged downwards leaves its name there.
func (l *Layout) fillNamesFrom(upper line) {
	for i, name := range l.Names {
		if name == "" && upper.text(i) != "" {
			l.Names[i] = record.OneLine(upper.text(i))
			l.Excluded[upper.row.Index] = "a header row, which names only the columns that the lower one does not"
		}
	}
}

func titlesOf(lines []line) []string {
	var titles []string
	for _, l := range lines {
		stem := stemOf(l.firstText())
		if len(l.row.Cells) == 1 && strings.Contains(l.firstText(), " ") && stem != "" {
			titles = append(titles, stem)
		}
	}
	return titles
}

// isFixedWidth reports whether the header is one cell over a ruler in several pieces, as in a database's spool file.
func isFixedWidth(header, next line) bool {
	return header.filled == 1 && next.filled == 1 && next.isRuler() && strings.Contains(next.firstText(), "-- -")
}

// isUnits reports whether a line under the header only says in what the columns are measured.
func isUnits(l, header line, rows []line) bool {
	stats := statsOf(rows)
	for i, class := range l.classes {
		if class != blank && (class.isValue() || !stats.at(i).holdsValues()) {
			return false
		}
	}
	return l.first > header.first && len(rows) > 1 && stats.at(header.first).filled == len(rows)
}
