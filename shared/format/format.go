// Package format is what every file format has in common: sheets of numbered
// rows of cells. The packages below it each turn one format's bytes into those.
package format

import (
	"context"

	"sluice/shared/record"
)

// The limits on what is read. Passing one is a refusal.
const (
	MaxColumns = 16384
	MaxRowSize = 4 << 20
	// MaxNesting leaves room for the wrappers around records that are nested to DynamoDB's limit.
	MaxNesting = 64
)

// Kind is how much a format knows of a cell's type.
type Kind uint8

// The comments say what a cell's Text holds.
const (
	Empty      Kind = iota
	Untyped         // CSV or XML text, not trimmed, whose type the column decides
	String          // text that a workbook or JSON stores as text, not trimmed
	Number          // a decimal that record.ParseNumber reads, unless it is past DynamoDB's limits
	Padded          // a workbook number under a zero-padding format, as shown: 00123
	Bool            // true or false
	Date            // 2024-03-25
	DateTime        // 2024-03-25T11:30:00, with milliseconds if it has any
	Time            // 11:30:00; the hours of a duration may pass 23
	List            // the Text of a record.Value
	Map             // the Text of a record.Value
	Attributed      // XML text that has attributes, as the Text of a map; see Cell.Plain
	Error           // a workbook's error value, such as #N/A
	Uncached        // nothing: a formula that has no stored result
)

// Cell is one field of a row.
type Cell struct {
	Kind Kind
	Text string
}

// TextName names the text in the map of an XML element that also has attributes or children.
const TextName = "value"

// Plain returns an Attributed cell's text alone, and any other cell as it is.
func (c Cell) Plain() Cell {
	if c.Kind != Attributed {
		return c
	}
	return textOfMap(c.Text)
}

// textOfMap is apart from Plain, which sees every cell, so that the compiler inlines that.
func textOfMap(encoded string) Cell {
	text := record.Item(encoded).Get(TextName).Text
	if text == "" {
		return Cell{}
	}
	return Cell{Kind: Untyped, Text: text}
}

// Row is a line of CSV, a row of a worksheet, or a record of JSON or XML.
type Row struct {
	// Number is the line on which the row starts, or the worksheet's row, from 1.
	Number int
	// Cells starts at the first column. A CSV row has one for each field, even an empty one.
	// The slice is reused for the next row; the strings are not.
	Cells []Cell
	// Filled, unless it is nil, lists in ascending order the positions outside which every cell is Empty,
	// so that nobody need go through all the cells of a sparse row. The slice is reused.
	Filled []int
	// Cleared lists, in a Named sheet, the positions that the record mentions without a value:
	// as null, "" or an empty element. Any other position that is Empty, or past the end of Cells,
	// is not mentioned at all. The positions are in no particular order, and the slice is reused.
	Cleared []int
	// Fault says why the row is malformed. Its cells are then only what could be made out.
	Fault string
}

// Layout is how a sheet's rows relate to its columns.
type Layout uint8

// The layouts.
const (
	Delimited Layout = iota // the header is among the rows, and each row's count of fields matters
	Grid                    // the header is among the rows, and a row may end early
	Named                   // there is no header among the rows, and Details.Names names the cells
)

// Range is a block of cells. Rows and columns count from 1, and both ends are included.
type Range struct{ Top, Left, Bottom, Right int }

// DeclaredTable is an Excel table.
type DeclaredTable struct {
	Name                   string
	Range                  Range
	HeaderRows, TotalsRows int
}

// Details is what is known of a sheet once all its rows are read.
type Details struct {
	Layout Layout
	// Names are the columns of a Named sheet, in order of first appearance.
	Names     []string
	Delimiter string
	// OpenLine is the number of a last delimited row that has no line end.
	OpenLine int
	// MayHaveFooter says that the rows of a Named sheet are lines of text, so some may be totals or notes.
	MayHaveFooter bool
	// SkippedLines counts the lines that are not blank and gave no row, as a header of fixed width does.
	SkippedLines int
	Merged       []Range
	Tables       []DeclaredTable
	Warnings     []string
}

// Sheet is one worksheet, or the whole of a file in a format that has no sheets.
type Sheet struct {
	// Name is empty in a format that has no sheets.
	Name           string
	Hidden, Active bool
	// Rows streams the rows in order, and may leave out blank ones. It can be called again.
	// It returns yield's error as it is, and a refusal for a file that is malformed or cut short.
	Rows func(ctx context.Context, yield func(Row) error) (Details, error)
}

// Document is an opened file.
type Document struct {
	// Sheets leaves out chart sheets.
	Sheets []Sheet
	// Properties are a workbook's standard and custom properties.
	Properties []record.Field
	// Close releases the file and removes any temporary ones.
	Close func() error

	withoutSheets bool
}

// WithoutSheets returns the document of a format that has no sheets, such as CSV. Its one Sheet is the whole file.
func WithoutSheets(whole Sheet) *Document {
	return &Document{Sheets: []Sheet{whole}, Close: func() error { return nil }, withoutSheets: true}
}

// HasSheets reports whether the document is a workbook, whose sheets have names and can be chosen.
func (d *Document) HasSheets() bool { return !d.withoutSheets }

// ColumnLetters names a position in Row.Cells as a spreadsheet does: 0 is A, and 26 is AA.
func ColumnLetters(position int) string {
	letters := ""
	for column := position + 1; column > 0; column = (column - 1) / 26 {
		letters = string(rune('A'+(column-1)%26)) + letters
	}
	return letters
}
