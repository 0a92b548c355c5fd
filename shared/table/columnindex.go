package table

import (
	"slices"

	"sluice/shared/internal/spool"
	"sluice/shared/schema"
)

// sparseRatio is how many columns a table has for each cell of a row that counts as sparse.
const sparseRatio = 8

// columnIndex finds the table's columns that a row of one part has anything to do with.
type columnIndex struct {
	// all has every column, and always those that are read even where their cell is empty.
	all, always []int
	// byPosition has the columns that each of the sheet's positions fills.
	byPosition [][]int
}

func newColumnIndex(positions []int, converters []schema.Converter) columnIndex {
	var index columnIndex
	for column, position := range positions {
		index.all = append(index.all, column)
		switch {
		case converters[column].IsKey || converters[column].Required || position >= firstComputed:
			index.always = append(index.always, column)
		case position >= 0:
			for len(index.byPosition) <= position {
				index.byPosition = append(index.byPosition, nil)
			}
			index.byPosition[position] = append(index.byPosition[position], column)
		}
	}
	return index
}

// columnsOf returns the columns to read, ascending: all, unless the row is sparse. It may append them to buffer.
func (x *columnIndex) columnsOf(row *spool.Row, buffer []int) (columns, grown []int) {
	if (len(row.Filled)+len(row.Cleared))*sparseRatio >= len(x.all) {
		return x.all, buffer
	}
	start := len(buffer)
	buffer = append(buffer, x.always...)
	for _, positions := range [][]int{row.Filled, row.Cleared} {
		for _, position := range positions {
			if position < len(x.byPosition) {
				buffer = append(buffer, x.byPosition[position]...)
			}
		}
	}
	slices.Sort(buffer[start:])
	// A member that occurs twice may be both filled and cleared.
	return slices.Compact(buffer[start:]), buffer
}
