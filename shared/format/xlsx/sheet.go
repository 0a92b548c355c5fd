package xlsx

import (
	"cmp"
	"context"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// sheetReader is one pass over a worksheet.
type sheetReader struct {
	*workbook
	shared       *spreadsheet.StringReader
	grid         spreadsheet.Grid
	row, column  int // of the latest cell
	warnedOfZero bool
	// givenResults says that some formula so far has a result other than 0.
	givenResults bool
}

func (w *workbook) rowsOf(part string) func(context.Context, func(format.Row) error) (format.Details, error) {
	return func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		if err := w.strings.load(ctx, w.parts); err != nil {
			return format.Details{}, err
		}
		r := &sheetReader{workbook: w, shared: w.strings.table.Reader(), grid: spreadsheet.NewGrid(yield, w.maxBytes)}
		hasTables := false
		err := w.parts.scan(ctx, part, func(s *xmlscan.Scanner) {
			switch s.Name {
			case "sheetData":
				r.readRows(s)
			case "mergeCells":
				each(s, "mergeCell", func() {
					merged, ok := parseRange(s.Attr("ref"))
					if ok {
						s.Stop(r.grid.Merge(merged))
					}
				})
			default:
				hasTables = hasTables || s.Name == "tableParts"
				s.Skip()
			}
		})
		if err == nil && hasTables {
			r.grid.Details.Tables, err = w.readTables(ctx, part)
		}
		return r.grid.Details, err
	}
}

func (r *sheetReader) readRows(s *xmlscan.Scanner) {
	for s.Child() {
		if s.Name != "row" {
			s.Stop(spreadsheet.Damaged("after row %d comes <%.60s>, which is not a row", r.row, s.Name))
			return
		}
		r.readRow(s)
		if s.Err() == nil {
			s.Stop(r.grid.EndRow(r.row))
		}
	}
}

func (r *sheetReader) readRow(s *xmlscan.Scanner) {
	previous, label := r.row, s.Attr("r")
	r.row = previous + 1
	r.column = 0
	if label != "" {
		r.row = parseIndex(label)
		if r.row <= previous {
			s.Stop(spreadsheet.Damaged("row %.20s is out of order after row %d", label, previous))
		}
	}
	for s.Child() {
		if s.Name != "c" {
			s.Skip()
			continue
		}
		var reference, kind, style string
		for i := range s.Attrs {
			attr := &s.Attrs[i]
			switch attr.Name {
			case "r":
				reference = attr.Value
			case "t":
				kind = attr.Value
			case "s":
				style = attr.Value
			}
		}
		column, row := r.column+1, r.row
		if reference != "" {
			column, row = parseReference(reference)
			if column == 0 { // some writers give just the column, from 0
				column, row = row+1, r.row
			}
		}
		if label == "" && r.column == 0 && row > previous {
			r.row = row
		}
		if column <= r.column || row != r.row {
			s.Stop(spreadsheet.Damaged("cell %.20s is out of order in row %d", reference, r.row))
			return
		}
		r.column = column
		cell := r.readCell(s, kind, style)
		s.Stop(r.grid.Set(r.row, column, cell))
	}
}

// content is what a cell's element holds.
type content struct {
	text                    string
	stored, inline, formula bool
}

func readContent(s *xmlscan.Scanner) (c content) {
	c.text, c.stored = s.SoleChild("v")
	if c.stored {
		return c
	}
	for s.Child() {
		switch s.Name {
		case "v":
			c.text, c.stored = cmp.Or(c.text, s.Content()), true
		case "is":
			text := richText(s)
			if text != "" || !c.stored {
				c.text = text
				c.stored = true
				c.inline = true
			}
		default:
			c.formula = c.formula || s.Name == "f"
			s.Skip()
		}
	}
	return c
}

func (r *sheetReader) readCell(s *xmlscan.Scanner, kind, style string) format.Cell {
	c := readContent(s)
	text, isText := c.text, c.inline || kind == "str" || kind == "inlineStr"
	if !isText {
		text = strings.TrimSpace(text)
	} else if !c.inline {
		text = unescape(text)
	}
	r.givenResults = r.givenResults || c.formula && text != "" && text != "0"
	switch {
	case text == "" && c.formula && (!c.stored || !isText && kind != "s"), c.formula && text == "0" && r.placeholders && !r.givenResults:
		return format.Cell{Kind: format.Uncached}
	case text == "" || s.Err() != nil:
		return format.Cell{}
	case isText:
		return spreadsheet.TextCell(text)
	case c.formula && text == "0" && r.uncalculated && !r.warnedOfZero:
		r.warnedOfZero = true
		r.grid.Details.Warnings = append(r.grid.Details.Warnings, r.cellName()+": the formula's stored result is 0, "+
			"and the program that wrote the workbook may not have calculated it; open and save it in a spreadsheet program")
	}
	cell, err := r.typedCell(text, kind, style)
	if err != nil {
		s.Stop(err)
	}
	return cell
}

func (r *sheetReader) typedCell(text, kind, style string) (cell format.Cell, err error) {
	ok := false
	switch kind {
	case "s":
		index := parseIndex(text)
		if index < 0 || index >= r.shared.Count() {
			return cell, fault.Refusalf("%s: %w", r.cellName(), spreadsheet.Damaged("it has no shared string %.20q", text))
		}
		text, err = r.shared.At(index)
		return spreadsheet.TextCell(text), err
	case "", "n":
		cell, ok = spreadsheet.NumberCell(text, r.formatOf(style), r.date1904)
	case "d":
		cell, ok = spreadsheet.ISOCell(text, r.formatOf(style))
		if !ok {
			cell, ok = spreadsheet.NumberCell(text, r.formatOf(style), r.date1904)
		}
	case "b":
		cell = spreadsheet.BoolCell(isTrue(text))
		ok = isTrue(text) || text == "0" || strings.EqualFold(text, "false")
	case "e":
		cell, ok = format.Cell{Kind: format.Error, Text: text}, true
	}
	if !ok {
		err = fault.Refusalf("%s: %w", r.cellName(), spreadsheet.Damaged("%.40q is not a value of the cell's type", text))
	}
	return cell, err
}

func (r *sheetReader) formatOf(style string) spreadsheet.NumberFormat {
	index := max(0, parseIndex(style))
	if index < len(r.styles) {
		return r.styles[index]
	}
	return spreadsheet.NumberFormat{}
}

func (r *sheetReader) cellName() string { return spreadsheet.CellName(r.row, r.column) }

func (w *workbook) readTables(ctx context.Context, sheet string) ([]format.DeclaredTable, error) {
	related, err := w.parts.relationsOf(ctx, sheet)
	if err != nil {
		return nil, err
	}
	var tables []format.DeclaredTable
	for _, r := range related {
		if r.kind != "table" {
			continue
		}
		err := w.parts.scanRoot(ctx, r.target, func(s *xmlscan.Scanner) {
			cells, ok := parseRange(s.Attr("ref"))
			if ok {
				tables = append(tables, format.DeclaredTable{
					Name: unescape(cmp.Or(s.Attr("displayName"), s.Attr("name"))), Range: cells,
					HeaderRows: numberOr(s.Attr("headerRowCount"), 1), TotalsRows: numberOr(s.Attr("totalsRowCount"), 0),
				})
			}
			s.Skip()
		})
		if err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// parseIndex reads up to nine digits, and returns -1 for anything else.
func parseIndex(text string) int {
	if text == "" || len(text) > 9 {
		return -1
	}
	number := 0
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return -1
		}
		number = number*10 + int(digit)
	}
	return number
}

// parseReference reads B3. One of the results is below 1 if text is no reference.
func parseReference(text string) (column, row int) {
	at := 0
	for ; at < min(len(text), 4) && (text[at]|0x20)-'a' < 26; at++ {
		column = column*26 + int((text[at]|0x20)-'a') + 1
	}
	return column, parseIndex(text[at:])
}

func parseRange(text string) (cells format.Range, ok bool) {
	first, last, _ := strings.Cut(strings.ReplaceAll(text, "$", ""), ":")
	cells.Left, cells.Top = parseReference(first)
	cells.Right, cells.Bottom = parseReference(cmp.Or(last, first))
	return cells, 0 < cells.Left && cells.Left <= cells.Right && cells.Right <= format.MaxColumns && 0 < cells.Top && cells.Top <= cells.Bottom
}
