package layout

import (
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/record"
)

// findTop finds the header, and leaves out what stands above it.
func (d *detector) findTop() error {
	if err := d.findExcelTable(); err != nil {
		return err
	}
	lines, err := d.sheet.head(0, d.layout.End)
	if err != nil {
		return err
	}
	d.sheet.doubleSpaced = len(lines) > 3 && !slices.ContainsFunc(lines[1:], func(l line) bool { return !l.AfterBlank })
	for i := range lines {
		lines[i].AfterBlank = lines[i].AfterBlank && !d.sheet.doubleSpaced
	}
	switch {
	case d.layout.Kind == format.Delimited && len(lines) > 0 && classify.IsMarkup(lines[0].FirstText()):
		return fault.Refusalf("%s: this is HTML, XML or JSON and not delimited text, perhaps a sign-in or error page; "+
			"fetch the file again, or set `file_format`", d.sheet.Source)
	case d.layout.ExcelBottom > 0:
		return d.useHeaderAt(d.excel.Range.Top)
	case d.hints.HeaderRow == nil:
		return d.guessHeader(lines)
	case *d.hints.HeaderRow > 0:
		return d.useHeaderAt(*d.hints.HeaderRow)
	default: // there is no header
		d.layout.Fields = classify.CommonestWidth(lines, 0)
		return nil
	}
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
	if at >= len(lines) || lines[at].Row.Number != number && !d.sheet.countsRecords() {
		return fault.Refusalf("%s: the header should be there, but it is blank; set `header_row` to the %s that names the columns",
			d.sheet.Source.Place(number), d.sheet.Source.Unit())
	}
	return d.useHeader(lines, at, false)
}

func (d *detector) guessHeader(lines []line) error {
	source := d.sheet.Source
	if len(lines) == 0 || !d.hints.Chosen && !classify.LookLikeTable(lines) && lines[0].CountNames(d.hints.Expected) == 0 {
		return fault.Refusalf("%s: %w: it seems to hold only notes; if it is a table, set `header_row`", source, ErrNoTable)
	}
	at := findHeader(lines, d.hints.Expected)
	isMerged := func(i int) bool {
		return i+1 < len(lines) && merges(d.sheet.Details.Merged).countSpans(lines[i], lines[i+1]) == lines[i].Filled && lines[i+1].MayBeHeader()
	}
	for isMerged(at) && profileOf(rowsUnder(lines, at+1)).fit(lines[at+1]).signs() > 0 && lines[at].CountNames(d.hints.Expected) == 0 {
		at++ // it holds only banners, or the labels of groups
	}
	header := lines[at]
	place := source.Place(header.Row.Number)
	isNamed := header.CountNames(d.hints.Expected) > 0
	if d.layout.Kind == format.Delimited && !isNamed && classify.AreFixedWidth(lines[at:]) {
		return fault.Refusalf("%s: the columns are lined up with spaces; set `file_format: fixed` and each `columns.NAME.position`, "+
			"or `header_row` to read each line as one value", place)
	}
	const remedy = "set `header_row` to 0 if there is no header, or to the %s that names the columns"
	rows := rowsUnder(lines, at)
	switch {
	case isNamed:
	case (d.layout.Kind != format.Delimited || len(header.Row.Cells) > 1) && classify.AreUnsplit(header, rows):
		return fault.Refusalf("%s: a spreadsheet seems to have put whole lines of delimited text in one column; "+
			"send the original file, or set `header_row` to read each line as one value", place)
	case mayBeLabel(lines[at:]), isMerged(at) && header.CountNameLike() == 0:
		return fault.Refusalf("%s: this may be a banner, or a label and its value, above the header; "+remedy, place, source.Unit())
	case profileOf(rows).fit(header).isRecord():
		return fault.Refusalf("%s: this looks like a record, not a header; "+remedy, place, source.Unit())
	}
	return d.useHeader(lines, at, true)
}

// useHeader makes one of the lines the header, with those that are merged to it.
func (d *detector) useHeader(lines []line, at int, guessed bool) error {
	if lines[at].Row.Fault != "" {
		return fault.Refusalf("%s: the header is malformed: %s", d.sheet.Source.Place(lines[at].Row.Number), lines[at].Row.Fault)
	}
	layout, merged := d.layout, merges(d.sheet.Details.Merged)
	if layout.ExcelBottom > 0 {
		merged = nil
	}
	first, end := at, at+1
	for end < min(len(lines), at+tallestHeader) && !lines[end].AfterBlank && merged.joinDown(lines[end-1], lines[end], rowsUnder(lines, end)) {
		end++
	}
	for first > 0 && !lines[first].AfterBlank && merged.joinUp(lines[first-1:end], d.hints) {
		first--
	}
	header := lines[end-1]
	layout.Header = header.Row.Cells
	layout.Names = merged.names(lines[first:end])
	layout.HeaderFirst = lines[first].Row.Index
	layout.HeaderEnd = header.Row.Index + 1
	layout.HeaderTop = lines[first].Row.Number
	layout.HeaderBottom = header.Row.Number

	if guessed && first > 0 && !lines[first].AfterBlank && lines[first-1].MayBeHeader() && len(merged) == 0 {
		layout.fillNamesFrom(lines[first-1])
	}
	layout.addProperties(lines[:first])
	for _, l := range lines[:first] {
		if len(l.Row.Cells) == 1 && strings.Contains(l.FirstText(), " ") && classify.Stem(l.FirstText()) != "" {
			layout.Titles = append(layout.Titles, classify.Stem(l.FirstText()))
		}
	}
	layout.First = layout.HeaderEnd
	if err := d.excludeUnderHeader(lines[end-1:], guessed); err != nil {
		return err
	}

	if layout.Kind == format.Delimited {
		// A trailing separator may be on the header, on the records, or on both.
		layout.Right = len(layout.Header)
		isRagged := func(l line) bool {
			return l.Row.Index < layout.First || len(l.Row.Cells) < header.End || l.End > layout.Right
		}
		layout.Fields = classify.CommonestWidth(slices.DeleteFunc(lines[end:], isRagged), layout.Right)
	}
	return nil
}

// excludeUnderHeader leaves out a rule, units or further rows of names under the first of the lines.
func (d *detector) excludeUnderHeader(lines []line, guessed bool) error {
	header, layout := lines[0], d.layout
	for i := 1; i < min(len(lines), tallestHeader) && !layout.Ruled; i++ {
		l, rows := lines[i], rowsUnder(lines, i)
		isDoubtful, isNames := mayBeNames(l, header, rows)
		switch {
		case i == 1 && l.IsRule():
			layout.Ruled = true
			layout.Excluded[l.Row.Index] = "a rule under the header"
		case d.hints.NoFooter:
			return nil
		case guessed && isUnits(l, append(d.keyPositions(), header.First), rows):
			layout.Excluded[l.Row.Index] = "units under the header; set `header_row` to read it as a record"
		case isNames, isDoubtful && d.hints.HasFooter:
			layout.Excluded[l.Row.Index] = "a second row of names; set `footer: none` to read it as a record"
		case isDoubtful:
			return fault.Refusalf("%s: this may be a record or a second row of names; set `footer` to none if it is a record, or to auto if it is not",
				d.sheet.Source.Place(l.Row.Number))
		default:
			return nil
		}
		layout.First = l.Row.Index + 1
	}
	return nil
}

// fillNamesFrom gives the columns without a name that of the line above the header.
// Saved as text, a cell that was merged downwards leaves its name there.
func (l *Layout) fillNamesFrom(upper line) {
	for i, name := range l.Names {
		if name == "" && upper.Text(i) != "" {
			l.Names[i] = record.OneLine(upper.Text(i))
			l.Excluded[upper.Row.Index] = "a header row, which names only the columns that the lower one does not"
		}
	}
}
