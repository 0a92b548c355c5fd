package table

import (
	"context"
	"fmt"

	"sluice/shared/internal/spool"
	"sluice/shared/layout"
	"sluice/shared/schema"
)

// evidenceCollector gathers the evidence of a sheet's columns, by position.
type evidenceCollector struct {
	part       int
	nullValues []string
	columns    []schema.Evidence
}

func (e *evidenceCollector) add(row *spool.Row) {
	missing := len(row.Cells) - len(e.columns)
	if missing > 0 {
		e.columns = append(e.columns, make([]schema.Evidence, missing)...)
	}
	ref := schema.RowRef{Part: e.part, Number: row.Number}
	for i, cell := range row.Cells {
		if !isNull(cell, e.nullValues) {
			e.columns[i].Add(cell, ref)
		}
	}
}

// at returns the evidence of a position, which may be one that no row has.
func (e *evidenceCollector) at(position int) *schema.Evidence {
	if position < 0 || position >= len(e.columns) {
		return &schema.Evidence{}
	}
	return &e.columns[position]
}

func (e *evidenceCollector) hasValues() []bool {
	has := make([]bool, len(e.columns))
	for i := range e.columns {
		has[i] = e.columns[i].Total() > 0
	}
	return has
}

func (e *evidenceCollector) filledOutside(left, right int) bool {
	for position, filled := range e.hasValues() {
		if filled && (position < left || position >= right) {
			return true
		}
	}
	return false
}

// rowStats accounts for a sheet's rows.
type rowStats struct {
	// rows counts the records, deletions and rejected rows, and lastNumber is that of the last, or else of the header.
	rows, lastNumber int
	leftOut          leftOutRows
	// filtered counts those of the rows that `where` does not take, and endsFiltered says that the last is one.
	filtered     int
	endsFiltered bool
	// firstRejected describes the first rejected row that is not the table's last.
	firstRejected string
}

// collectStats classifies the rows that the loader could not vouch for, and completes its evidence.
func collectStats(ctx context.Context, sheet *layout.Sheet, rows *classifier, evidence *evidenceCollector) (rowStats, error) {
	found, middle := rows.layout, sheet.Middle
	if rows.flag >= 0 || rows.filter != nil || !middle.AllRecords(found, evidence.filledOutside) {
		middle = layout.Middle{}
		evidence.columns = nil
	}
	stats := rowStats{rows: middle.End - middle.First, lastNumber: found.HeaderBottom}
	for _, span := range [][2]int{{0, middle.First}, {middle.End, sheet.Rows.Len()}} {
		for row, err := range sheet.Rows.Rows(ctx, span[0], span[1]) {
			if err != nil {
				return rowStats{}, err
			}
			if found.IsHeader(row) {
				continue
			}
			disposition, reason := rows.classify(row)
			if disposition == LeftOut {
				stats.leftOut.add(row, reason)
				continue
			}
			if err := found.CheckOrder(sheet.Source, row); err != nil {
				return rowStats{}, err
			}
			stats.rows++
			stats.lastNumber = row.Number
			stats.endsFiltered = disposition == Filtered
			if disposition == Filtered {
				stats.filtered++
			}
			if disposition == Record {
				evidence.add(row)
			}
			if disposition == Rejected && stats.firstRejected == "" && row.Index < found.End-1 {
				stats.firstRejected = fmt.Sprintf("%s %d: %s", sheet.Source.Unit(), row.Number, reason)
			}
		}
	}
	return stats, nil
}
