package xls

import (
	"context"
	"math"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// lastRow is where a sheet of BIFF8 ends, and with it an export that was too long.
const lastRow = 1 << 16

var errorValues = map[byte]string{
	0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A", 0x2B: "#GETTING_DATA",
}

// sheetReader is one pass over a worksheet.
type sheetReader struct {
	book        *workbook
	records     *records
	shared      *spreadsheet.StringReader
	grid        spreadsheet.Grid
	row, column int // of the latest cell, from 1
	// zeroResults and otherResults count the formulas.
	zeroResults, otherResults int
}

func (w *workbook) rowsAt(offset int64) func(context.Context, func(format.Row) error) (format.Details, error) {
	return func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		r := &records{ctx: ctx, stream: w.stream, end: offset}
		s := &sheetReader{book: w, records: r, shared: w.strings.Reader(), grid: spreadsheet.NewGrid(yield, w.options.MaxBytes)}
		runs := indexSheet(r, &s.grid)
		for i := 0; i < len(runs) && r.err == nil; i++ {
			s.readRun(runs[i])
			endsRow := i+1 == len(runs) || runs[i+1].row != runs[i].row
			if endsRow && r.err == nil {
				r.stop(s.grid.EndRow(s.row))
			}
		}
		s.grid.Details.Warnings = s.warnings()
		return s.grid.Details, r.err
	}
}

func (s *sheetReader) warnings() []string {
	var warnings []string
	if s.row == lastRow {
		warnings = append(warnings, "the sheet is filled to row 65,536, the last that .xls has, so rows may be missing; export it as .xlsx or .csv")
	}
	if s.zeroResults > 0 && s.otherResults == 0 {
		warnings = append(warnings, "every formula's stored result is 0, and the program that wrote the workbook "+
			"may not have calculated them; open and save it in a spreadsheet program")
	}
	return warnings
}

func (s *sheetReader) readRun(cells run) {
	r := s.records
	r.end = int64(cells.start)
	for r.end < int64(cells.end) && r.next() {
		if !isCell(r.kind) {
			continue
		}
		s.row = r.uint16() + 1
		s.column = r.uint16() + 1
		if r.kind != kindMulRK {
			r.stop(s.grid.Set(s.row, s.column, s.readCell()))
			continue
		}
		const lastColumnSize = 2
		for ; len(r.data) > lastColumnSize; s.column++ {
			r.stop(s.grid.Set(s.row, s.column, s.readCell()))
		}
	}
}

// readCell reads a cell's style and value.
func (s *sheetReader) readCell() format.Cell {
	r := s.records
	style := r.uint16()
	switch r.kind {
	case kindLabelSST:
		return s.sharedText(r.uint32())
	case kindRK, kindMulRK:
		return s.number(rkValue(uint32(r.uint32())), style)
	case kindNumber:
		return s.number(math.Float64frombits(le.Uint64(r.take(8))), style)
	case kindLabel, kindRString:
		return spreadsheet.TextCell(s.book.text(r, r.uint16()))
	case kindBoolErr:
		value := r.take(2)
		return s.boolOrError(value[0], value[1] != 0)
	default:
		return s.formulaResult(style)
	}
}

func (s *sheetReader) number(value float64, style int) format.Cell {
	var shown spreadsheet.NumberFormat
	if style < len(s.book.styles) {
		shown = s.book.styles[style]
	}
	return spreadsheet.FloatCell(value, shown, s.book.date1904)
}

// rkValue reads the short form of a number: 30 bits of an integer or a float, which may count hundredths.
func rkValue(rk uint32) float64 {
	const inHundredths, isInteger = 1, 2
	value := math.Float64frombits(uint64(rk&^(inHundredths|isInteger)) << 32)
	if rk&isInteger != 0 {
		value = float64(int32(rk) >> 2)
	}
	if rk&inHundredths != 0 {
		value /= 100
	}
	return value
}

func (s *sheetReader) sharedText(index int) format.Cell {
	if index >= s.shared.Count() {
		return s.damaged("it has no shared string %d", index)
	}
	text, err := s.shared.At(index)
	s.records.stop(err)
	return spreadsheet.TextCell(text)
}

func (s *sheetReader) boolOrError(value byte, isError bool) format.Cell {
	if !isError {
		return spreadsheet.BoolCell(value != 0)
	}
	text, known := errorValues[value]
	if !known {
		return s.damaged("%d is not an error value", value)
	}
	return format.Cell{Kind: format.Error, Text: text}
}

// formulaResult reads a stored result. One that is no number is a NaN, whose first byte gives the type.
func (s *sheetReader) formulaResult(style int) format.Cell {
	const text, boolean, errorValue, emptyText = 0, 1, 2, 3
	result := s.records.take(8)
	bits := le.Uint64(result)
	if bits == 0 {
		s.zeroResults++
	} else {
		s.otherResults++
	}
	switch {
	case bits>>48 != 0xFFFF:
		return s.number(math.Float64frombits(bits), style)
	case result[0] == text:
		return s.textResult()
	case result[0] == boolean || result[0] == errorValue:
		return s.boolOrError(result[2], result[0] == errorValue)
	case result[0] == emptyText && !s.book.placeholders:
		return format.Cell{}
	default:
		return format.Cell{Kind: format.Uncached}
	}
}

// textResult reads the String record after a formula. The definition of a shared formula may come between.
func (s *sheetReader) textResult() format.Cell {
	r := s.records
	for r.nextIf(kindShrFmla) || r.nextIf(kindArray) || r.nextIf(kindTable) || r.nextIf(kindContinue) {
		r.data = nil
	}
	if !r.nextIf(kindString) {
		return format.Cell{Kind: format.Uncached}
	}
	return spreadsheet.TextCell(s.book.text(r, r.uint16()))
}

func (s *sheetReader) damaged(reason string, args ...any) format.Cell {
	s.records.stop(fault.Refusalf("%s: %w", spreadsheet.CellName(s.row, s.column), spreadsheet.Damaged(reason, args...)))
	return format.Cell{}
}
