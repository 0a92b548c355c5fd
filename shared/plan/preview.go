package plan

import (
	"context"

	"sluice/shared/job"
	"sluice/shared/table"
)

// Preview is what a file would do to a new dataset. It needs no store.
type Preview struct {
	Result

	table *table.Table
	// dropped are the ordinals of the records that lose to another with their key.
	dropped map[int]bool
}

// NewPreview checks every row of the table. It keeps temporary files in dir until it returns.
// It gives each record to checked, also those that a later row or the refusal of the file may yet drop.
func NewPreview(ctx context.Context, dir string, t *table.Table, method job.Method, checked func(*table.Row) error) (*Preview, error) {
	p := &Preview{table: t, dropped: map[int]bool{}}
	columns, err := storedColumns(t)
	if err != nil {
		return p, err
	}
	rows := newSpill(dir, false)
	defer rows.close()
	encoder := newRowEncoder(t, columns, method.Action)
	err = t.Rows(ctx, func(row *table.Row) error {
		CountRow(&p.Counts, row)
		if row.Disposition == table.Record {
			if err := checked(row); err != nil {
				return err
			}
		}
		switch {
		case row.Disposition == table.Rejected:
			p.Rejects.add(row.Part, row.Number, NoteOf(t, row).String)
		case isRecord(row) && len(t.Keys) > 0:
			return rows.add(encoder.encode(row))
		}
		return nil
	})
	keys := deduper{
		rules:      rules{columns: columns, lastWins: method.Duplicates == job.KeepLast, describePlace: t.Place},
		duplicates: &p.Duplicates,
		drop: func(lost, _ entry) error {
			p.Skipped++
			p.dropped[lost.ordinal] = true
			return nil
		},
	}
	for partition := 0; partition < partitions && err == nil; partition++ {
		err = keys.load(rows, partition)
	}
	return p, err
}

// DropsRecords reports whether Records yields fewer than were checked.
func (p *Preview) DropsRecords() bool { return len(p.dropped) > 0 }

// Records yields the rows that would be stored, in file order.
func (p *Preview) Records(ctx context.Context, yield func(*table.Row) error) error {
	ordinal := 0
	return p.table.Rows(ctx, func(row *table.Row) error {
		if isRecord(row) {
			ordinal++
		}
		if row.Disposition != table.Record || p.dropped[ordinal] {
			return nil
		}
		return yield(row)
	})
}
