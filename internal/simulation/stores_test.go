package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"sluice/shared/ledger"
	"sluice/shared/match/index"
	"sluice/shared/notify"
	"sluice/shared/store"
)

// The types here are a process's view of the world's store. Each call may meet a fault, and tells the checks what it did.

type faultyEntries struct{ p *process }

// subjectOf leaves out a holder's name, which is random.
func subjectOf(partition, key string) string {
	if partition == "holders" {
		return partition
	}
	return partition + "/" + key
}

func (e faultyEntries) Get(ctx context.Context, partition, key string) (store.Entry, error) {
	return query(ctx, e.p, ledgerGet, subjectOf(partition, key), func() (store.Entry, error) {
		return e.p.world.store.Entries.Get(noDeadline, partition, key)
	})
}

func (e faultyEntries) List(ctx context.Context, partition string, descending bool) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		listed, err := query(ctx, e.p, ledgerList, partition, func() (listed []store.Entry, _ error) {
			for entry, err := range e.p.world.store.Entries.List(noDeadline, partition, descending) {
				if err != nil {
					return nil, err
				}
				listed = append(listed, entry)
			}
			return listed, nil
		})
		if err != nil {
			yield(store.Entry{}, err)
		}
		for _, entry := range listed {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

var swapsByPartition = map[string]step{
	"holders":   swapHeartbeat,
	"jobs":      swapJob,
	"files":     swapFile,
	"datasets":  swapDataset,
	"freshness": swapFreshness,
	"runs":      swapHistory,
	"indexes":   swapIndex,
}

func (e faultyEntries) CompareAndSwap(ctx context.Context, entry store.Entry, old string) error {
	w := e.p.world
	kind, _, _ := strings.Cut(entry.Partition, "#")
	s := swapsByPartition[kind]
	afterSwap := func() {}
	switch kind {
	case "jobs":
		afterSwap = func() {
			e.p.markedJobs = append(e.p.markedJobs, entry.Key)
			w.checkEventsRemembered()
		}
	case "files":
		var stored struct{ Data ledger.File }
		if err := json.Unmarshal(entry.Body, &stored); err != nil {
			return err
		}
		afterSwap = func() { w.checkSeen(strings.TrimPrefix(entry.Partition, "files#"), stored.Data) }
	case "tables":
		var stored struct{ Data ledger.TableState }
		if entry.Version != "" { // or the entry is being removed
			if err := json.Unmarshal(entry.Body, &stored); err != nil {
				return err
			}
		}
		d := w.datasetIn(strings.TrimPrefix(entry.Key, "external#"))
		w.locked(func() { s = d.stepTo(stored.Data.Run) })
		afterSwap = func() { w.checkLock(e.p, d, stored.Data) }
	}
	if s == "" {
		panic("no step stands for a swap in " + entry.Partition)
	}
	return e.p.call(ctx, s, subjectOf(entry.Partition, entry.Key), func(fault, *rand.Rand) error {
		err := w.store.Entries.CompareAndSwap(noDeadline, entry, old)
		if err == nil {
			afterSwap()
		}
		return err
	})
}

// stepTo names the swap that would make that run the table's active one.
func (d *dataset) stepTo(next *ledger.Run) step {
	switch {
	case d.active == nil && next == nil:
		return swapLock
	case d.active == nil:
		return swapCommit
	case next == nil:
		return swapClear
	case !d.active.hasEnded() && !next.Ended.IsZero():
		return swapOutcome
	case d.active.Remaining() != next.Remaining():
		return swapProgress
	}
	return swapLock
}

type faultyBlobs struct{ p *process }

var putsByFolder = map[string]step{
	store.FileBlobs:    putFile,
	store.PlanBlobs:    putPlan,
	store.CatalogBlobs: putCatalog,
	index.Blobs:        putIndex,
}

func (b faultyBlobs) Put(ctx context.Context, name string, content *io.SectionReader) error {
	folder, rest, _ := strings.Cut(name, "/")
	s := putsByFolder[folder+"/"]
	return b.p.call(ctx, s, name, func(fault, *rand.Rand) error {
		if s == putIndex {
			b.p.world.noteIndexPut(b.p, path.Dir(rest))
		}
		return b.p.world.store.Blobs.Put(noDeadline, name, content)
	})
}

func (b faultyBlobs) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	return query(ctx, b.p, blobOpen, name, func() (io.ReadCloser, error) {
		return b.p.world.store.Blobs.Open(noDeadline, name, offset, length)
	})
}

func (b faultyBlobs) MarkForExpiry(ctx context.Context, name string) error {
	return b.p.call(ctx, blobRetire, name, func(fault, *rand.Rand) error {
		b.p.world.checkExpiry(name)
		return b.p.world.store.Blobs.MarkForExpiry(noDeadline, name)
	})
}

func (b faultyBlobs) URL(name string) string { return b.p.world.store.Blobs.URL(name) }

func (faultyBlobs) Delete(context.Context, string) error { return errors.ErrUnsupported }

func (faultyBlobs) List(context.Context, string) ([]string, error) { return nil, errors.ErrUnsupported }

type faultyTables struct{ p *process }

func (faultyTables) Delete(context.Context, string) error { return errors.ErrUnsupported }

func (t faultyTables) Open(ctx context.Context, name store.TableName) (store.Table, error) {
	w := t.p.world
	opened, err := query(ctx, t.p, tableOpen, name.Name, func() (store.Table, error) { return w.store.Tables.Open(noDeadline, name) })
	return faultyTable{Table: opened, p: t.p, dataset: w.datasetIn(name.Name)}, err
}

// Create has two effects, as in DynamoDB: the table, and then its point-in-time recovery.
func (t faultyTables) Create(ctx context.Context, name store.TableName, indexes []store.Index) (store.Table, error) {
	w := t.p.world
	d := w.datasetIn(name.Name)
	created, err := query(ctx, t.p, tableCreate, name.Name, func() (store.Table, error) {
		return w.store.Tables.Create(noDeadline, name, indexes)
	})
	if err != nil {
		return nil, err
	}
	err = t.p.call(ctx, tableCreate, name.Name, func(fault, *rand.Rand) error {
		d.recoverable = true
		return nil
	})
	return faultyTable{Table: created, p: t.p, dataset: d}, err
}

type faultyTable struct {
	store.Table
	p       *process
	dataset *dataset
}

func (t faultyTable) LimitReads(int) store.Table { return t }

func (t faultyTable) Scan(ctx context.Context, bytes int64, each func(store.Row) error) (float64, error) {
	return query(ctx, t.p, tableScan, t.dataset.name, func() (float64, error) { return t.Table.Scan(noDeadline, bytes, each) })
}

func (t faultyTable) Get(ctx context.Context, keys []string, each func(store.Row) error) (float64, error) {
	return query(ctx, t.p, tableGet, t.dataset.name, func() (float64, error) { return t.Table.Get(noDeadline, keys, each) })
}

func (t faultyTable) SetIndexes(ctx context.Context, want []store.Index) ([]store.Index, error) {
	return query(ctx, t.p, tableIndex, t.dataset.name, func() ([]store.Index, error) { return t.Table.SetIndexes(noDeadline, want) })
}

func (t faultyTable) Write(ctx context.Context, changes []store.Change) (store.Written, error) {
	return t.send(ctx, tableWrite, changes, func(change store.Change) (store.Written, error) {
		return t.Table.Write(noDeadline, []store.Change{change})
	})
}

func (t faultyTable) Patch(ctx context.Context, change store.Change) (store.Written, error) {
	return t.send(ctx, tablePatch, []store.Change{change}, func(change store.Change) (store.Written, error) {
		return t.Table.Patch(noDeadline, change)
	})
}

// send lands the changes one by one, since a reader may look between any two. A batch that fails may land in part.
func (t faultyTable) send(
	ctx context.Context, s step, changes []store.Change, write func(store.Change) (store.Written, error),
) (store.Written, error) {
	var answer store.Written
	changes = slices.Clone(changes)
	err := t.p.call(ctx, s, t.dataset.name+"/"+changes[0].Key, func(f fault, r *rand.Rand) error {
		landsInPart := f == unprocessed || f == lostAnswer || f == crashAfter
		for _, change := range changes {
			if f == throttled || landsInPart && oneIn(r, 3) {
				answer.Unprocessed = append(answer.Unprocessed, change)
				continue
			}
			t.p.world.checkWrite(t.p, t.dataset, change)
			written, err := write(change)
			if err != nil {
				return err
			}
			answer.Units += written.Units
			answer.Conflict = written.Conflict
		}
		return t.Info().CheckChanges(changes...)
	})
	if err != nil {
		return store.Written{}, err
	}
	return answer, nil
}

// observer hears from every process that is alive.
type observer struct{ p *process }

func (o observer) RunEnded(_ context.Context, ended ledger.Summary) error {
	o.p.world.locked(func() {
		if !o.p.dead {
			o.p.world.announced[ended.ID] = true
		}
	})
	return nil
}

func (o observer) Alert(_ context.Context, a alert) (err error) {
	o.p.world.locked(func() {
		switch {
		case o.p.dead:
			err = errDead
		case a.Kind == notify.FileWaiting:
			o.p.world.noteWaitAlert(o.p, a)
		default:
			o.p.world.alerted[a.Run] = a.Kind
		}
	})
	return err
}
