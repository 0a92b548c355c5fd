package table

import (
	"slices"

	"sluice/shared/format"
)

// blankRow is a row without a value, which the spool leaves out.
type blankRow struct {
	// before is the index in the spool of the row that follows it.
	before        int
	number, cells int
}

// blankRecords keeps the blank rows that are records: any of JSON or XML, and otherwise those within the table and as wide as it.
func (p *part) blankRecords(rows []blankRow) []blankRow {
	return slices.DeleteFunc(rows, func(row blankRow) bool {
		isWithin := row.number > p.layout.HeaderBottom && row.number < p.stats.lastNumber && row.cells >= p.layout.Fields
		return !isWithin && p.layout.Kind != format.Named
	})
}
