package table

import (
	"cmp"
	"context"
	"runtime"
	"sort"

	"golang.org/x/sync/errgroup"

	"sluice/shared/internal/spool"
	"sluice/shared/profile"
	"sluice/shared/record"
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
	// Filled lists in ascending order the indexes outside which every value is absent,
	// so that nobody need go through all the columns for a sparse row.
	Filled []int
	// Partial says that a Record of JSON or XML says nothing of some columns, not even that they are null or empty.
	// Mentioned then has the indexes of the others, ascending.
	Partial   bool
	Mentioned []int
	// Reason and Cells say why a row is rejected or left out, with the column and the remedy, and what it held
	// in the columns that would have been stored.
	Reason string
	Cells  []string
}

func (r *Row) hasValues() bool { return r.Disposition == Record || r.Disposition == Deletion }

// maxConverters bounds the memory of Rows. The one goroutine that takes the rows could not keep up with more.
const maxConverters = 4

// Rows yields every row but the header and blank ones, in file order. It can be called again.
// The row and its slices are reused for later ones, and are not to be changed; the strings are not reused.
func (t *Table) Rows(ctx context.Context, yield func(*Row) error) error {
	batches := min(runtime.GOMAXPROCS(0), maxConverters) + 2
	started := make(chan *batch, batches)
	free := make(chan *batch, batches)
	for range batches {
		free <- &batch{converter: newRowConverter(t)}
	}
	var profiles *tableProfiler
	if t.options.Profile && t.Profiles == nil {
		profiles = &tableProfiler{columns: profile.NewBuilders(t.Columns)}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var reader errgroup.Group
	reader.Go(func() error {
		defer close(started)
		return t.startBatches(ctx, profiles, free, started)
	})

	var err error
	allColumns := make([]record.Value, len(t.Columns))
	// After a failure the batches are still handed back, so that every goroutine ends.
	for b := range started {
		<-b.done
		if err == nil {
			err = b.each(allColumns, yield)
		}
		if err != nil {
			stop()
		}
		free <- b
	}
	err = cmp.Or(err, reader.Wait())
	if err == nil && profiles != nil {
		t.setProfiles(profiles)
	}
	return err
}

// startBatches has each block converted by a goroutine of its own, as batches come free.
func (t *Table) startBatches(ctx context.Context, profiles *tableProfiler, free <-chan *batch, started chan<- *batch) error {
	latest := make(chan struct{})
	close(latest)
	start := func(p *part, block spool.Block, blank []blankRow) {
		b := <-free
		previous := latest
		latest = make(chan struct{})
		b.done = latest
		go func() {
			defer close(b.done)
			b.fill(p, block, blank)
			if profiles != nil {
				<-previous // samples depend on the order of the rows
				profiles.add(b.rows)
			}
		}()
		started <- b
	}
	for _, p := range t.parts {
		blank := p.blank
		for block, err := range p.sheet.Rows.Blocks(ctx, 0, p.sheet.Rows.Len()) {
			if err != nil {
				return err
			}
			within := sort.Search(len(blank), func(i int) bool { return blank[i].before >= block.End })
			start(p, block, blank[:within])
			blank = blank[within:]
		}
		start(p, spool.Block{}, blank)
	}
	return nil
}
