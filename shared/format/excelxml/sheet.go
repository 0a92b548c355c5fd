package excelxml

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// sheetReader is one pass over a worksheet.
type sheetReader struct {
	book        *workbook
	grid        spreadsheet.Grid
	row, column int // of the latest cell
	// A cell without a style has its row's, else its column's, else the table's.
	tableStyle, rowStyle string
	columnStyles         spreadsheet.ColumnStyles
}

func (w *workbook) rowsOf(sheet *io.SectionReader) func(context.Context, func(format.Row) error) (format.Details, error) {
	return func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		r := &sheetReader{book: w, grid: spreadsheet.NewGrid(yield, w.maxBytes)}
		err := spreadsheet.ScanXML(format.Stream(ctx, sheet), func(s *xmlscan.Scanner) {
			for s.Child() {
				if s.Name == "Table" {
					r.readTable(s)
				} else {
					s.Skip()
				}
			}
		})
		return r.grid.Details, err
	}
}

func (r *sheetReader) readTable(s *xmlscan.Scanner) {
	r.tableStyle = s.Attr("StyleID")
	for s.Child() {
		switch s.Name {
		case "Row":
			r.readRow(s)
		case "Column":
			next := len(r.columnStyles) + 1
			r.columnStyles.Add("", spreadsheet.CountAttr(s, "Index", next, 1)-next)
			r.columnStyles.Add(s.Attr("StyleID"), 1+spreadsheet.CountAttr(s, "Span", 0, 0))
			s.Skip()
		default:
			s.Stop(spreadsheet.Damaged("after row %d comes <%.60s>, which is not a row", r.row, s.Name))
		}
	}
}

func (r *sheetReader) readRow(s *xmlscan.Scanner) {
	r.row = spreadsheet.CountAttr(s, "Index", r.row+1, r.row+1)
	r.column = 0
	r.rowStyle = s.Attr("StyleID")
	blankRowsAfter := spreadsheet.CountAttr(s, "Span", 0, 0)
	for s.Child() {
		if s.Name == "Cell" {
			r.readCell(s)
		} else {
			s.Skip()
		}
	}
	if s.Err() == nil {
		s.Stop(r.grid.EndRow(r.row))
	}
	r.row += blankRowsAfter
}

func (r *sheetReader) readCell(s *xmlscan.Scanner) {
	r.column = spreadsheet.CountAttr(s, "Index", r.column+1, r.column+1)
	merged := format.Range{
		Top: r.row, Bottom: r.row + spreadsheet.CountAttr(s, "MergeDown", 0, 0),
		Left: r.column, Right: r.column + spreadsheet.CountAttr(s, "MergeAcross", 0, 0),
	}
	style := cmp.Or(s.Attr("StyleID"), r.rowStyle, r.columnStyles.Of(r.column), r.tableStyle)
	hasFormula := s.Attr("Formula") != ""
	var kind, text string
	for s.Child() {
		if s.Name == "Data" {
			kind = cmp.Or(s.Attr("Type"), "String")
			text = s.Content()
		} else {
			s.Skip()
		}
	}
	if kind != "String" {
		text = strings.TrimSpace(text)
	}
	var cell format.Cell
	switch {
	case text != "":
		var ok bool
		cell, ok = r.typedCell(kind, text, style)
		if !ok {
			s.Stop(fault.Refusalf("%s: %w", spreadsheet.CellName(r.row, r.column), spreadsheet.Damaged("%.40q is not a valid %.20s", text, kind)))
		}
	case hasFormula && kind != "String":
		cell.Kind = format.Uncached
	}
	s.Stop(r.grid.Set(r.row, r.column, cell))
	s.Stop(r.grid.Merge(merged))
	r.column = merged.Right
}

func (r *sheetReader) typedCell(kind, text, style string) (format.Cell, bool) {
	switch kind {
	case "String":
		return spreadsheet.TextCell(text), true
	case "Number":
		return spreadsheet.NumberCell(text, r.book.styles[style], r.book.date1904)
	case "DateTime":
		return dateCell(text, r.book.styles[style])
	case "Boolean":
		isTrue := text == "1" || strings.EqualFold(text, "true")
		return spreadsheet.BoolCell(isTrue), isTrue || text == "0" || strings.EqualFold(text, "false")
	case "Error":
		return format.Cell{Kind: format.Error, Text: text}, true
	default:
		return format.Cell{}, false
	}
}

// dateCell reads a moment. Times and durations are written as moments too, counted from 31 December 1899.
func dateCell(text string, shown spreadsheet.NumberFormat) (format.Cell, bool) {
	dayZero := time.Date(1899, 12, 31, 0, 0, 0, 0, time.UTC)
	const day, daysWithoutLeapDay = 24 * time.Hour, 60
	moment, err := time.Parse("2006-01-02T15:04:05", text)
	elapsed := moment.Sub(dayZero)
	if err != nil || elapsed < 0 || elapsed >= daysWithoutLeapDay*day || elapsed >= day && !shown.IsTime() {
		return spreadsheet.ISOCell(text, shown)
	}
	if elapsed == 0 && !shown.IsTime() { // how writers give a date that is missing
		return format.Cell{}, true
	}
	return spreadsheet.ElapsedCell(elapsed, shown), true
}
