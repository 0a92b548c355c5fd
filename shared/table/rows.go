package table

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"sluice/shared/format"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// Disposition is what became of a row.
type Disposition uint8

// The dispositions.
const (
	Record   Disposition = iota
	Deletion             // a record that delete_when marks; only its key is checked
	Rejected
	LeftOut  // a title, note, total, trailer or property, or a row past last_row
	Filtered // a row that `where` does not take; it has no key, values or cells
)

// Row is one row of the file.
type Row struct {
	Disposition Disposition
	// Part is the index of the row's sheet among those read, and Number its line or row there.
	Part, Number int
	// Key is record.JoinKey of the key columns. It is empty without key columns, and in a
	// rejected or left-out row whose key cannot be trusted.
	Key string
	// Values match Table.Columns in a Record. A Deletion has only its key columns.
	Values []record.Value
	// Unmentioned has the indexes in Table.Columns, ascending, of the columns that a Record of JSON or XML does not mention,
	// as against those that it gives as null or empty. It is always empty for delimited text and worksheets.
	Unmentioned []int
	// Reason and Cells say why a row is rejected or left out, with the column and the remedy, and what it held
	// in the columns that would have been stored.
	Reason string
	Cells  []string
}

// Rows yields every row but the header and blank ones, in file order. It can be called again.
// The row and its slices are reused for later ones; the strings are not.
func (t *Table) Rows(ctx context.Context, yield func(*Row) error) error {
	const batches = 3
	full := make(chan *batch, batches)
	free := make(chan *batch, batches)
	for range batches {
		free <- &batch{}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var worker errgroup.Group
	worker.Go(func() error {
		defer close(full)
		return t.fillBatches(ctx, full, free)
	})
	var err error
	// After a failure the batches are still handed back, so that the worker can end.
	for b := range full {
		for i := 0; i < len(b.rows) && err == nil; i++ {
			err = yield(&b.rows[i])
		}
		if err != nil {
			stop()
		}
		free <- b
	}
	return cmp.Or(err, worker.Wait())
}

// fillBatches converts all the rows, and profiles them the first time if that is asked for.
func (t *Table) fillBatches(ctx context.Context, full chan<- *batch, free <-chan *batch) error {
	converter := newRowConverter(t)
	var profilers []profiler
	if t.options.Profile && t.Profiles == nil {
		profilers = newProfilers(t.Columns)
	}
	b := <-free
	for _, p := range t.parts {
		blank := p.blank
		for source, err := range p.sheet.Rows.Rows(ctx, 0, p.sheet.Rows.Len()) {
			if err != nil {
				return err
			}
			blank = b.addBlank(t, p, blank, source.Index)
			if p.layout.IsHeader(source) {
				continue
			}
			converter.convert(p, source)
			row := &converter.row
			if row.Disposition == Record {
				for i := range profilers {
					profilers[i].add(row.Values[i])
				}
			}
			b.add(row, source.Cells)
			if b.isFull() {
				full <- b
				b = <-free
				b.reset()
			}
		}
		b.addBlank(t, p, blank, p.sheet.Rows.Len())
	}
	full <- b
	declared := schema.Catalog{Sensitive: t.options.Shape.SensitiveColumns(nil)}
	for i := range profilers {
		t.profiled = profilers[i].count + profilers[i].empty
		profile := profilers[i].profile()
		if declared.IsSensitive(t.Columns[i].Name) {
			profile = profile.WithoutValues()
		}
		t.Profiles = append(t.Profiles, profile)
	}
	return nil
}

// batch carries rows from the goroutine that converts them to the one that takes them.
type batch struct {
	rows []Row
	// values and unmentioned back the rows' slices.
	values      []record.Value
	unmentioned []int
	// size is roughly the bytes that the rows keep in memory.
	size int
}

// add copies a row that was made from those cells.
func (b *batch) add(row *Row, cells []format.Cell) {
	const valueSize = 24
	b.rows = append(b.rows, *row)
	added := &b.rows[len(b.rows)-1]
	if row.Values != nil {
		b.values = append(b.values, row.Values...)
		added.Values = b.values[len(b.values)-len(row.Values):]
	}
	added.Unmentioned = nil
	if len(row.Unmentioned) > 0 {
		b.unmentioned = append(b.unmentioned, row.Unmentioned...)
		added.Unmentioned = b.unmentioned[len(b.unmentioned)-len(row.Unmentioned):]
	}
	b.size += valueSize * (1 + len(row.Values) + len(row.Cells))
	for _, cell := range cells {
		b.size += len(cell.Text)
	}
}

func (b *batch) isFull() bool { return b.size >= 128<<10 }

func (b *batch) reset() {
	*b = batch{rows: b.rows[:0], values: b.values[:0], unmentioned: b.unmentioned[:0]}
}
