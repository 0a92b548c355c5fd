package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"sluice/shared/record"
)

const (
	maxSheetRecords = excelize.TotalRows - 1
	// workbookDigits is how many digits of a number a workbook keeps.
	workbookDigits = 15
	otherFormats   = "export as csv or jsonl instead"
)

var errTooManyRecords = fmt.Errorf("a worksheet holds %d records, and the dataset has more; %s", maxSheetRecords, otherFormats)

// dateStyle is how one type of date is stored, and shown in a workbook.
type dateStyle struct {
	layout, numberFormat string
	id                   int
}

func (d *Dataset) writeWorkbook(ctx context.Context, out io.Writer, g *spool) (err error) {
	if len(g.layout.names) > excelize.MaxColumns {
		return fmt.Errorf("a worksheet holds %d columns, and the dataset has %d; %s", excelize.MaxColumns, len(g.layout.names), otherFormats)
	}
	book := excelize.NewFile(excelize.Options{TmpDir: g.dir})
	defer func() { err = errors.Join(err, book.Close()) }()
	now := time.Now().UTC().Format(time.RFC3339)
	if err := book.SetDocProps(&excelize.DocProperties{Creator: "Sluice", Created: now, Modified: now}); err != nil {
		return err
	}
	styles, err := d.dateStyles(book, len(g.layout.names))
	if err != nil {
		return err
	}
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	// At the default width a date shows as ####.
	if err := sheet.SetColWidth(1, max(len(g.layout.names), 1), 20); err != nil {
		return err
	}
	cells, row := make([]any, len(g.layout.names)), 0
	err = g.rows(ctx, func(values []record.Value) (err error) {
		row++
		for i, value := range values {
			cells[i], err = cellOf(value, styles[i])
			if err != nil {
				return fmt.Errorf("%s, column %q: %w; %s", d.placeOf(row, values), g.layout.names[i], err, otherFormats)
			}
		}
		return sheet.SetRow("A"+strconv.Itoa(row), cells)
	})
	if err == nil {
		err = sheet.Flush()
	}
	if err != nil {
		return err
	}
	// Left to itself, excelize builds the whole archive in memory.
	book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(out) })
	return book.Write(io.Discard)
}

// dateStyles returns a style for each column of dates, and nil for the others.
func (d *Dataset) dateStyles(book *excelize.File, columns int) (_ []*dateStyle, err error) {
	byType := map[record.Type]*dateStyle{
		record.TypeDate:     {layout: time.DateOnly, numberFormat: "yyyy-mm-dd"},
		record.TypeDateTime: {layout: "2006-01-02T15:04:05", numberFormat: "yyyy-mm-dd hh:mm:ss"},
	}
	styles := make([]*dateStyle, columns)
	for i, column := range d.Catalog.Columns {
		styles[i] = byType[column.Type]
		if styles[i] != nil {
			styles[i].id, err = book.NewStyle(&excelize.Style{CustomNumFmt: &styles[i].numberFormat})
			if err != nil {
				return nil, err
			}
		}
	}
	return styles, nil
}

func (d *Dataset) placeOf(row int, values []record.Value) string {
	if row == 1 || len(d.Catalog.Keys) == 0 {
		return fmt.Sprintf("row %d", row)
	}
	var parts []string
	for _, key := range d.Catalog.Keys {
		parts = append(parts, values[slices.Index(d.columnNames(), key)].Text)
	}
	return fmt.Sprintf("the record with the key %q", strings.Join(parts, ", "))
}

// cellOf returns a value as excelize takes it. What a workbook would round or shift is written as text.
func cellOf(value record.Value, style *dateStyle) (any, error) {
	switch {
	case value.Kind == record.Absent || value.Kind == record.Null:
		return nil, nil
	case value.Kind == record.Bool:
		return value.Text == "true", nil
	case value.Kind == record.Number && digitsOf(value.Text) <= workbookDigits:
		return strconv.ParseFloat(value.Text, 64)
	case value.Kind == record.String && style != nil:
		// Programs disagree on the days before March 1900.
		at, err := time.Parse(style.layout, value.Text)
		if err == nil && len(value.Text) == len(style.layout) && value.Text >= "1900-03" {
			const unixEpochSerial, day = 25569, 24 * 60 * 60
			// Rounded here, since excelize cuts the digits off, which loses a millisecond of 9999-12-31T23:59:59.
			serial, err := strconv.ParseFloat(strconv.FormatFloat(unixEpochSerial+float64(at.Unix())/day, 'g', workbookDigits, 64), 64)
			return excelize.Cell{StyleID: style.id, Value: serial}, err
		}
	}
	text := textOf(value)
	return text, checkCell(text)
}

// digitsOf counts a number's digits from the first that is not zero.
func digitsOf(number string) int {
	digits := strings.TrimLeft(number, "-0.")
	return len(digits) - strings.Count(digits, ".")
}

// chainedCodes matches two of a workbook's character codes that share an underscore. Excelize escapes only the first.
var chainedCodes = regexp.MustCompile(`_x[[:xdigit:]]{4}_x[[:xdigit:]]{4}_`)

// checkCell refuses the text that excelize would cut or alter without a word.
func checkCell(text string) error {
	codes := chainedCodes.FindString(text)
	if codes != "" {
		return fmt.Errorf("a workbook would read %s as the codes of other characters", codes)
	}
	length := 0
	for _, r := range text {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff {
			return fmt.Errorf("a workbook cannot hold the character %U", r)
		}
		length += utf16.RuneLen(r)
	}
	if length > excelize.TotalCellChars {
		return fmt.Errorf("the text has %d characters, and a cell holds %d", length, excelize.TotalCellChars)
	}
	return nil
}
