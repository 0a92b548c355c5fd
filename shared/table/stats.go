package table

import (
	"context"
	"fmt"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
	"sluice/shared/schema"
)

// evidenceCollector gathers the evidence of a sheet's columns, by position.
type evidenceCollector struct {
	part       int
	nullValues []string
	// columns has nil for a position without a value.
	columns []*schema.Evidence
}

func (e *evidenceCollector) add(row *spool.Row) {
	missing := len(row.Cells) - len(e.columns)
	if missing > 0 {
		e.columns = append(e.columns, make([]*schema.Evidence, missing)...)
	}
	ref := schema.RowRef{Part: e.part, Number: row.Number}
	for _, position := range row.Filled {
		cell := row.Cells[position]
		if isNull(cell, e.nullValues) {
			continue
		}
		if e.columns[position] == nil {
			e.columns[position] = &schema.Evidence{}
		}
		e.columns[position].Add(cell, ref)
	}
}

// at returns the evidence of a position, which may be one that no row has.
func (e *evidenceCollector) at(position int) *schema.Evidence {
	if position < 0 || position >= len(e.columns) || e.columns[position] == nil {
		return &schema.Evidence{}
	}
	return e.columns[position]
}

func (e *evidenceCollector) hasValues() []bool {
	has := make([]bool, len(e.columns))
	for i, column := range e.columns {
		has[i] = column != nil && column.Total() > 0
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
	// filtered counts those of the rows that `where` does not take.
	filtered int
}

// collectStats classifies the rows that the loader could not vouch for, and completes its evidence.
// It refuses a file whose last row is cut short.
func collectStats(ctx context.Context, sheet *layout.Sheet, rows *classifier, evidence *evidenceCollector) (rowStats, error) {
	found, middle := rows.layout, sheet.Middle
	if rows.flag >= 0 || rows.filter != nil || !middle.AllRecords(found, evidence.filledOutside) {
		middle = layout.Middle{}
		evidence.columns = nil
	}
	stats := rowStats{rows: middle.End - middle.First, lastNumber: found.HeaderBottom}
	firstRejected := ""
	for row, err := range sheet.Rows.Except(ctx, 0, sheet.Rows.Len(), middle.First, middle.End) {
		if err != nil {
			return rowStats{}, err
		}
		if found.IsHeader(row) {
			continue
		}
		disposition, reason := rows.classify(row)
		switch disposition {
		case LeftOut:
			stats.leftOut.add(row, reason)
			continue
		case Filtered:
			stats.filtered++
		case Record:
			evidence.add(row)
		case Rejected:
			if row.Index == sheet.Rows.Len()-1 && row.Fault == "" && len(row.Cells) < found.Fields && found.Kind == format.Delimited {
				return rowStats{}, errCutShort(sheet.Source, row, found.Fields, firstRejected)
			}
			if firstRejected == "" {
				firstRejected = fmt.Sprintf("\n  The first other bad row is %s %d: %s", sheet.Source.Unit(), row.Number, reason)
			}
		}
		if err := found.CheckOrder(sheet.Source, row); err != nil {
			return rowStats{}, err
		}
		stats.rows++
		stats.lastNumber = row.Number
	}
	return stats, nil
}

func errCutShort(source layout.Source, last *spool.Row, fields int, more string) error {
	return fault.Refusalf("%s: the last row has %d of the table's %d fields, so the file seems cut short; send it again, "+
		"or set `fill_short_rows` if rows leave off their empty fields, or `trailer` or `last_row` if that line is not a record%s",
		source.Place(last.Number), len(last.Cells), fields, more)
}
