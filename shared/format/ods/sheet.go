package ods

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// sheetReader is one pass over a sheet.
type sheetReader struct {
	styles       styles
	formats      map[string]spreadsheet.NumberFormat // of the styles met so far
	grid         spreadsheet.Grid
	row, column  int // of the next cell
	rowStyle     string
	columnStyles spreadsheet.ColumnStyles
}

func (w *workbook) rowsOf(sheet *io.SectionReader) func(context.Context, func(format.Row) error) (format.Details, error) {
	return func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		r := &sheetReader{styles: w.styles, formats: map[string]spreadsheet.NumberFormat{}, grid: spreadsheet.NewGrid(yield, w.maxBytes), row: 1}
		err := spreadsheet.ScanXML(format.Stream(ctx, sheet), r.readGroup)
		return r.grid.Details, err
	}
}

// readGroup reads a table, or a group of its rows or columns.
func (r *sheetReader) readGroup(s *xmlscan.Scanner) {
	for s.Child() {
		switch s.Name {
		case "table-row":
			r.readRow(s)
		case "table-column":
			r.columnStyles.Add(s.Attr("default-cell-style-name"), spreadsheet.CountAttr(s, "number-columns-repeated", 1, 1))
			s.Skip()
		case "table-rows", "table-header-rows", "table-row-group", "table-columns", "table-header-columns", "table-column-group":
			r.readGroup(s)
		default:
			s.Skip()
		}
	}
}

func (r *sheetReader) readRow(s *xmlscan.Scanner) {
	count := spreadsheet.CountAttr(s, "number-rows-repeated", 1, 1)
	r.rowStyle = s.Attr("default-cell-style-name")
	r.column = 1
	for s.Child() {
		if s.Name == "table-cell" || s.Name == "covered-table-cell" {
			r.readCells(s)
		} else {
			s.Skip()
		}
	}
	if s.Err() == nil {
		s.Stop(r.grid.EndRows(r.row, count))
	}
	r.row += count
}

// stored is what a cell's element holds.
type stored struct {
	kind, value, style string
	text, formula      string
	hasText            bool
}

// readCells reads a cell's element, which stands for as many cells as it is repeated.
func (r *sheetReader) readCells(s *xmlscan.Scanner) {
	count := spreadsheet.CountAttr(s, "number-columns-repeated", 1, 1)
	s.Stop(r.grid.Merge(format.Range{
		Top: r.row, Bottom: r.row + spreadsheet.CountAttr(s, "number-rows-spanned", 1, 1) - 1,
		Left: r.column, Right: r.column + spreadsheet.CountAttr(s, "number-columns-spanned", 1, 1) - 1,
	}))
	c := readStored(s)
	for column := r.column; column < r.column+count && s.Err() == nil; column++ {
		cell, ok := r.typedCell(c, column)
		if !ok {
			s.Stop(fault.Refusalf("%s: %w", spreadsheet.CellName(r.row, column), spreadsheet.Damaged("%.40q is not a valid %.20s", c.value, c.kind)))
		}
		if cell.Kind == format.Empty { // blank cells are repeated to the sheet's edge
			break
		}
		s.Stop(r.grid.Set(r.row, column, cell))
	}
	r.column += count
}

func readStored(s *xmlscan.Scanner) stored {
	var c stored
	for _, attr := range s.Attrs {
		switch attr.Name {
		case "value-type":
			// LibreOffice adds a second attribute of this name, which alone tells an error from a text.
			if c.kind == "" || attr.Value == "error" {
				c.kind = attr.Value
			}
		case "value", "date-value", "time-value", "boolean-value", "string-value":
			c.value = attr.Value
		case "style-name":
			c.style = attr.Value
		case "formula":
			c.formula = attr.Value
		}
	}
	var text []byte
	for s.Child() {
		if s.Name != "p" && s.Name != "h" {
			s.Skip()
			continue
		}
		if c.hasText {
			text = append(text, '\n')
		}
		c.hasText = true
		text = appendText(text, s)
	}
	c.text = string(text)
	return c
}

// appendText appends the text of a paragraph, or of a span in one.
func appendText(text []byte, s *xmlscan.Scanner) []byte {
	for len(text) <= format.MaxRowSize {
		switch s.Next() {
		case xmlscan.Text:
			text = append(text, s.Text...)
		case xmlscan.Start:
			text = appendElement(text, s)
		default:
			return text
		}
	}
	s.Stop(spreadsheet.TextTooLarge())
	return nil
}

func appendElement(text []byte, s *xmlscan.Scanner) []byte {
	switch s.Name {
	case "s":
		text = append(text, strings.Repeat(" ", min(spreadsheet.CountAttr(s, "c", 1, 0), format.MaxRowSize+1))...)
	case "tab":
		text = append(text, '\t')
	case "line-break":
		text = append(text, '\n')
	case "annotation", "ruby-text":
	default:
		return appendText(text, s)
	}
	s.Skip()
	return text
}

func (r *sheetReader) typedCell(c stored, column int) (format.Cell, bool) {
	switch c.kind {
	case "", "void", "string":
		if c.formula != "" && !c.hasText && c.kind != "string" {
			return format.Cell{Kind: format.Uncached}, true
		}
		return spreadsheet.TextCell(cmp.Or(c.value, c.text)), true
	case "error":
		return format.Cell{Kind: format.Error, Text: cmp.Or(c.text, "#VALUE!")}, true
	}
	if c.formula != "" && c.value == "" {
		return format.Cell{Kind: format.Uncached}, true
	}
	// LibreOffice saves the booleans of an Excel file as these formulas, with a number for their result.
	if c.formula == "of:=TRUE()" || c.formula == "of:=FALSE()" {
		return spreadsheet.BoolCell(c.formula == "of:=TRUE()"), true
	}
	shown := r.formatOf(cmp.Or(c.style, r.rowStyle, r.columnStyles.Of(column)))
	switch c.kind {
	case "float", "percentage", "currency":
		cell, ok := spreadsheet.NumberCell(c.value, shown, false)
		if cell.Kind == format.Number && showsTelephone(c.text, cell.Text) {
			cell = format.Cell{Kind: format.Padded, Text: c.text}
		}
		return cell, ok
	case "date":
		return spreadsheet.ISOCell(c.value, shown)
	case "time":
		length, ok := parseDuration(c.value)
		return spreadsheet.ElapsedCell(length, shown), ok
	case "boolean":
		value, err := strconv.ParseBool(c.value)
		return spreadsheet.BoolCell(value), err == nil
	default:
		return format.Cell{}, false
	}
}

var telephone = regexp.MustCompile(`^\(?0[-/ ()\d]{7,}$|^0\d(\.\d\d){4}$`)

// showsTelephone reports whether text is the number with a zero before it, grouped as a telephone number.
// LibreOffice saves a format such as 0#" "##" "## without its zero, which is then only in the text on display.
func showsTelephone(text, number string) bool {
	if !strings.HasPrefix(strings.TrimPrefix(text, "("), "0") || !telephone.MatchString(text) {
		return false
	}
	groups := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	return strings.TrimLeft(strings.Join(groups, ""), "0") == number
}

func (r *sheetReader) formatOf(style string) spreadsheet.NumberFormat {
	shown, known := r.formats[style]
	if known {
		return shown
	}
	_, exists := r.styles.cells[style]
	if exists {
		shown = r.styles.formatOf(style)
		r.formats[strings.Clone(style)] = shown
	}
	return shown
}

var durationPattern = regexp.MustCompile(`^(-?)P(?:(\d{1,4})D)?(?:T([\d.HMS]+))?$`)

// parseDuration reads an ISO 8601 duration of days and less, such as PT36H15M00S.
func parseDuration(text string) (time.Duration, bool) {
	match := durationPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	days, _ := strconv.Atoi(match[2]) // else none
	length, err := time.ParseDuration(match[1] + strconv.Itoa(24*days) + "h" + strings.ToLower(match[3]))
	return length, err == nil
}
