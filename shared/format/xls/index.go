package xls

import (
	"cmp"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// maxRuns bounds the index at 48 MB. A sheet that is written row by row has at most 65,536.
const maxRuns = 1 << 22

// run is a stretch of the stream whose cells are all in one row. A stream's offsets have 32 bits.
type run struct{ row, start, end uint32 }

// indexSheet checks a sheet to its end, records its merged cells, and returns where its rows are, in order.
// Excel stores cells row by row, but other writers store them in the order in which they were set.
func indexSheet(r *records, grid *spreadsheet.Grid) []run {
	if r.next() && r.kind != kindBOF {
		r.stop(spreadsheet.Damaged("a sheet is not where its entry says"))
	}
	var runs []run
	continues := false
	for r.next() && r.kind != kindEOF {
		switch {
		case isCell(r.kind):
			row := uint32(r.uint16())
			if !continues || runs[len(runs)-1].row != row {
				runs = append(runs, run{row: row, start: uint32(r.start)})
			}
			runs[len(runs)-1].end = uint32(r.end)
			continues = true
		case r.kind == kindBOF:
			skipSubstream(r) // a chart, which has cells of its own
			continues = false
		case r.kind == kindMergeCells:
			readMerged(r, grid)
		case kindIntegerBIFF2 <= r.kind && r.kind <= kindBoolErrBIFF2:
			r.stop(fault.Refusalf("the workbook has cells in the form of Excel 2, which cannot be read; save it as .xlsx"))
		}
		if len(runs) > maxRuns || r.end > 1<<32-1 {
			r.stop(fault.Refusalf("the sheet is too large, or has more than the limit of %d cells out of order; save it as .xlsx", maxRuns))
		}
	}
	if r.err != nil {
		return nil
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.start, b.start)) })
	return runs
}

func isCell(kind uint16) bool {
	switch kind {
	case kindLabelSST, kindNumber, kindRK, kindMulRK, kindLabel, kindRString, kindBoolErr, kindFormula, kindFormulaBIFF3, kindFormulaBIFF4:
		return true
	default:
		return false
	}
}

func skipSubstream(r *records) {
	for depth := 1; depth > 0 && r.next(); {
		switch r.kind {
		case kindBOF:
			depth++
		case kindEOF:
			depth--
		}
	}
}

func readMerged(r *records, grid *spreadsheet.Grid) {
	for count := r.uint16(); count > 0 && r.hasMore(); count-- {
		var cells format.Range
		cells.Top = r.uint16() + 1
		cells.Bottom = r.uint16() + 1
		cells.Left = r.uint16() + 1
		cells.Right = r.uint16() + 1
		r.stop(grid.Merge(cells))
	}
}
