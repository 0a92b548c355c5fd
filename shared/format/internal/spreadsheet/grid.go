package spreadsheet

import (
	"fmt"

	"sluice/shared/fault"
	"sluice/shared/format"
)

const (
	// MaxEntries bounds a workbook's styles, sheets and the like. It is twice the styles that Excel allows.
	MaxEntries = 1 << 17
	// Merges within one row matter only to headers, so those after the first maxMergedAcross are passed over.
	maxMergedAcross = 1 << 18
	maxMerged       = 1 << 21
	// maxRowNumber is far past the limit on rows, and keeps sums of repeat counts from overflowing.
	maxRowNumber = 1 << 30
	// lastRepeatedRow is the last row of Excel and LibreOffice. Repeats past it are how a small file would keep a reader busy.
	lastRepeatedRow = 1 << 20
)

// Grid gathers a sheet's cells into rows, within the limits. Rows and columns count from 1.
type Grid struct {
	Details format.Details

	yield    func(format.Row) error
	maxBytes int64
	cells    format.RowBuffer
	rowSize  int
	size     int64 // of the rows so far, as text
}

// NewGrid returns a grid that gives its rows to yield. A maxBytes of zero puts no limit on their text.
func NewGrid(yield func(format.Row) error, maxBytes int64) Grid {
	return Grid{Details: format.Details{Layout: format.Grid}, yield: yield, maxBytes: maxBytes}
}

// Set puts a cell in the open row.
func (g *Grid) Set(row, column int, cell format.Cell) error {
	g.rowSize += len(cell.Text)
	switch {
	case column > format.MaxColumns:
		return format.TooManyColumns("row", row)
	case g.rowSize > format.MaxRowSize:
		return format.RowTooLarge("row", row)
	}
	g.cells.Set(column-1, cell)
	return nil
}

// EndRow yields the open row, unless it is blank.
func (g *Grid) EndRow(number int) error { return g.EndRows(number, 1) }

// EndRows yields the open row count times, unless it is blank.
func (g *Grid) EndRows(first, count int) error {
	row := format.Row{Number: first}
	g.cells.Fill(&row, 0)
	defer g.cells.Reset()
	// Shared strings, far columns and repeats let a small sheet stand for a vast table.
	g.size += int64(g.rowSize+len(row.Cells)) * int64(count)
	g.rowSize = 0
	switch {
	case len(row.Cells) == 0:
		return nil
	case g.maxBytes > 0 && g.size > g.maxBytes:
		return format.TooLarge(g.maxBytes)
	case count > 1 && first+count-1 > lastRepeatedRow:
		return fault.Refusalf("row %d is repeated past the limit of row %d; delete the repeats", first, lastRepeatedRow)
	case first+count > maxRowNumber:
		return Damaged("it has a value in row %d", first+count-1)
	}
	for ; row.Number < first+count; row.Number++ {
		if err := g.yield(row); err != nil {
			return err
		}
	}
	return nil
}

// Merge records a block of merged cells. A single cell is none.
func (g *Grid) Merge(cells format.Range) error {
	cells.Right = min(cells.Right, format.MaxColumns)
	count := len(g.Details.Merged)
	switch {
	case cells.Bottom < cells.Top || cells.Right < cells.Left:
		return nil
	case cells.Bottom == cells.Top && (cells.Right == cells.Left || count >= maxMergedAcross):
		return nil
	case count == maxMerged:
		return fault.Refusalf("the sheet has more than the limit of %d blocks of merged cells; unmerge them", maxMerged)
	}
	g.Details.Merged = append(g.Details.Merged, cells)
	return nil
}

// CellName names a cell for a message: "cell B3".
func CellName(row, column int) string {
	return fmt.Sprintf("cell %s%d", format.ColumnLetters(column-1), row)
}

// CheckEntries refuses one more entry of a kind, such as a style, if count has reached MaxEntries.
func CheckEntries(count int, kind string) error {
	if count < MaxEntries {
		return nil
	}
	return fault.Refusalf("the workbook has more than the limit of %d <%.60s> entries; copy the data to a new workbook", MaxEntries, kind)
}

// Damaged refuses a workbook that breaks its format's rules.
func Damaged(reason string, args ...any) error {
	return fault.Refusalf("the workbook is damaged: "+reason+"; save or export it again", args...)
}

// Encrypted refuses a workbook that has a password.
func Encrypted() error {
	return fault.Refusalf("the workbook is password-protected (encrypted); save it without a password, and use PGP if it must be encrypted")
}

// NoWorksheet refuses a workbook that has only charts, or nothing.
func NoWorksheet() error {
	return fault.Refusalf("the file has no worksheet; send a workbook that has one")
}

// TextTooLarge refuses a cell whose text alone is past the limit on a row.
func TextTooLarge() error {
	return fault.Refusalf("a cell's text is larger than the limit of %d MB; shorten it", format.MaxRowSize>>20)
}
