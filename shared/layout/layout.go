// Package layout finds where the table is in a sheet: its header and names, its first and last
// records, and the titles, totals, notes and trailer around them.
//
// Detect looks at the first and last rows, and at the others only to check totals and headings. Its result, a Layout,
// is plain data. Rows are given by their index in the spool, and columns by their position in a row.
package layout

import (
	"errors"
	"fmt"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
	"sluice/shared/record"
	"sluice/shared/text"
)

// ErrNoTable is wrapped by the refusal for a sheet or file in which there is not even a header.
var ErrNoTable = errors.New("no table")

// WindowRows is how far into a sheet its header, and how far from its end its footer, is looked for.
const WindowRows = 200

// Layout is where a table stands in its sheet.
type Layout struct {
	// The header's rows are from HeaderFirst up to HeaderEnd, and the records are from First up to End.
	HeaderFirst, HeaderEnd, First, End int
	// HeaderTop and HeaderBottom are the numbers of the header's first and last rows, or 0.
	HeaderTop, HeaderBottom int
	// The columns are at the positions from Left up to Right.
	Left, Right int
	// ExcelBottom is the number of the last row of the Excel table that has those columns, or 0.
	ExcelBottom int

	// Header is the header's last row, or nil. Names are what its rows, or the format, call each position.
	Header []format.Cell
	Names  []string

	// Kind and Delimiter are the format's. Fields is how many a row of delimited text must have.
	Kind      format.Layout
	Delimiter string
	Fields    int
	// Ruled says that a line is drawn under the header, as in a printed report.
	Ruled bool
	// Titles are the lines above the header, without their digits and spaces. Each page may repeat them.
	Titles []string

	// Excluded has the reasons for single rows that are left out, and PastEnd the reason for the others from End on.
	Excluded map[int]string
	PastEnd  string

	// Properties come from the rows that hold a label and a value.
	Properties []record.Field
	Warnings   []string
}

// The reasons for leaving a row out that several rules give.
const (
	aboveHeader = "above the header, which `header_row` can name"
	belowTable  = "a note below the table, which `footer: none` reads as a record"
	heading     = "a heading, which `footer: none` reads as a record"
	totalsRow   = "a totals row"
)

// RowClass is what a row is, as far as that shows without reading its values.
type RowClass uint8

// The classes of row.
const (
	Record RowClass = iota
	Malformed
	LeftOut
)

// IsHeader reports whether the row is part of the header.
func (l *Layout) IsHeader(row *spool.Row) bool {
	return row.Index >= l.HeaderFirst && row.Index < l.HeaderEnd
}

// Classify says what a row outside the header is, and why if it is no Record.
// Middle.AllRecords must rule out each case here.
func (l *Layout) Classify(row *spool.Row) (RowClass, string) {
	if len(l.Excluded) > 0 {
		reason, found := l.Excluded[row.Index]
		if found {
			return LeftOut, reason
		}
	}
	cells := row.Cells
	switch {
	case row.Index < l.First:
		return LeftOut, aboveHeader
	case row.Index >= l.End:
		return LeftOut, l.PastEnd
	case row.Fault != "":
		return Malformed, row.Fault
	case l.isHeaderAgain(row), l.Ruled && len(cells) == 1 && len(l.Header) == 1 && cells[0].Text == l.Header[0].Text:
		return LeftOut, "the header again"
	case l.Ruled && classify.AreRules(cells):
		return LeftOut, "a rule"
	case l.Kind == format.Delimited && (len(cells) != l.Fields || len(cells) > l.Right && isFilled(cells[l.Right:])):
		return l.classifyRagged(cells)
	case l.ExcelBottom > 0 && !isFilled(cells[min(l.Left, len(cells)):min(l.Right, len(cells))]):
		return LeftOut, "beside the Excel table"
	default:
		return Record, ""
	}
}

func (l *Layout) isHeaderAgain(row *spool.Row) bool {
	return classify.RepeatsHeader(row.Cells, l.Header)
}

// CheckOrder refuses a row that is the header in another order, since the values under it would go to the wrong columns.
// It is quick enough for every row.
func (l *Layout) CheckOrder(source Source, row *spool.Row) error {
	if classify.HasOnlyNames(row.Cells, l.Header) && !l.isHeaderAgain(row) {
		return errSecondTable(source, row.Number, ", with the columns in another order")
	}
	return nil
}

func errSecondTable(source Source, number int, detail string) error {
	return fault.Refusalf("%s: a second table starts here%s; set `last_row` or `header_row` to read only one", source.Place(number), detail)
}

func isFilled(cells []format.Cell) bool { return slices.ContainsFunc(cells, classify.IsFilled) }

// classifyRagged takes a row of delimited text that has too few or too many fields.
func (l *Layout) classifyRagged(cells []format.Cell) (RowClass, string) {
	expected := l.Fields
	switch {
	case classify.IsComment(cells[0].Text):
		return LeftOut, "a comment"
	case len(cells) == 1 && slices.Contains(l.Titles, classify.Stem(cells[0].Text)):
		return LeftOut, "the title again"
	case len(cells) < expected:
		return Malformed, fmt.Sprintf("it has %s where the table has %d; "+
			"quote any value that holds a line break, or set `fill_short_rows` if empty fields are left off",
			text.Count(len(cells), "field"), expected)
	case len(cells) == expected:
		expected = l.Right
	}
	return Malformed, fmt.Sprintf("it has %d fields where the table has %d; quote any value that holds %q", len(cells), expected, l.Delimiter)
}

// Name returns what the header calls that position, if anything.
func (l *Layout) Name(position int) string {
	if position >= len(l.Names) {
		return ""
	}
	return l.Names[position]
}

// firstNamed returns the position of the first column that has a name.
func (l *Layout) firstNamed() int {
	return l.Left + max(slices.IndexFunc(l.Names[min(l.Left, len(l.Names)):], func(name string) bool { return name != "" }), 0)
}

// PositionOf returns the position of the first column of that name, or -1.
func (l *Layout) PositionOf(name string) int {
	hasNames := l.Header != nil || l.Names != nil
	for position := l.Left; position < l.Right; position++ {
		own := l.Name(position)
		if !hasNames {
			own = DefaultName(position)
		}
		if own != "" && record.SameName(own, name) {
			return position
		}
	}
	return -1
}

// DefaultName is that of a column which the header does not name.
func DefaultName(position int) string { return fmt.Sprintf("column_%d", position+1) }

// FoldedNames returns the set of the Names, as record.FoldName writes them.
func (l *Layout) FoldedNames() map[string]bool { return foldedSet(l.Names) }

// foldedSet leaves out empty names.
func foldedSet(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[record.FoldName(name)] = true
	}
	delete(set, "")
	return set
}
