package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"sluice/shared/changeset"
	"sluice/shared/dryrun"
	"sluice/shared/ledger"
	"sluice/shared/progress"
	"sluice/shared/store"
	"sluice/shared/writer"
)

var errTableRecreated = errors.New("the table was deleted and made again, so the plan no longer fits it")

// applier is the one step in which a dry run differs. In both methods, own is nil unless this session prepared the run.
type applier interface {
	// apply writes what is left of the active run.
	apply(ctx context.Context, lock *ledger.TableLock, own *prepared) error
	// result is what the caller is told of an ended run.
	result(ctx context.Context, run ledger.Run, own *prepared) (Result, error)
}

// tableApplier writes to real tables.
type tableApplier struct {
	store    store.Store
	ledger   *ledger.Ledger
	progress progress.Func
}

// openRun is an active run's table and changes.
type openRun struct {
	table   store.Table
	changes *changeset.Reader
}

func (tableApplier) result(_ context.Context, run ledger.Run, _ *prepared) (Result, error) {
	return Result{Summary: run.Summary}, nil
}

func (a tableApplier) apply(ctx context.Context, lock *ledger.TableLock, own *prepared) error {
	if lock.Run.Plan.Len() == 0 && !lock.Run.Reindex {
		return nil
	}
	opened, err := a.open(ctx, lock.Run, own)
	if err != nil {
		return err
	}
	if lock.Run.Reindex {
		if err := reindex(ctx, lock, opened.table); err != nil {
			return err
		}
	}
	// Puts come first, so that no key is missing meanwhile.
	for _, span := range slices.Concat(lock.Run.OpenSpans()) {
		if err := a.write(ctx, lock, opened, span, 1); err != nil {
			return err
		}
	}
	// Writes go to whatever table has the name, so some may have gone to one that is no more.
	_, err = openPlannedTable(ctx, a.store.Tables, lock.Run)
	return err
}

func (a tableApplier) open(ctx context.Context, run *ledger.Run, own *prepared) (openRun, error) {
	if own != nil {
		return openRun{table: own.table, changes: own.plan.Changes}, nil
	}
	table, err := openPlannedTable(ctx, a.store.Tables, run)
	if err != nil || run.Remaining() == 0 {
		return openRun{table: table}, err
	}
	changes, err := changeset.Open(ctx, a.store.Blobs, run.Plan)
	return openRun{table: table, changes: changes}, err
}

func openPlannedTable(ctx context.Context, tables store.Tables, run *ledger.Run) (store.Table, error) {
	table, err := tables.Open(ctx, run.Table)
	if err == nil && table.Info().ID != run.After.TableID {
		return nil, errTableRecreated
	}
	return table, err
}

func reindex(ctx context.Context, lock *ledger.TableLock, table store.Table) error {
	if err := lock.Lease.Await(ctx); err != nil {
		return err
	}
	waiting, err := table.SetIndexes(ctx, lock.Run.Indexes)
	if err != nil {
		return err
	}
	return lock.UpdateRun(ctx, func(run *ledger.Run) {
		for _, index := range waiting {
			columns := strings.Join(store.AttributeNames(index.Key()), ", ")
			run.Warn(fmt.Sprintf("DynamoDB builds one index at a time, so a later run makes the index on %q", columns))
		}
		run.Reindex = false
	})
}

// write applies one span of the active run, as one of that many writers who share its cap.
func (a tableApplier) write(ctx context.Context, lock *ledger.TableLock, opened openRun, span, writers int) error {
	run := *lock.Run
	var done atomic.Int64
	done.Store(int64(run.Plan.Len() - run.Remaining()))
	report := func(changes int) {
		total := done.Add(int64(changes))
		a.progress.Report(progress.Event{Phase: progress.Applying, Subject: run.Dataset, Done: int(total), Total: run.Plan.Len()})
	}
	checkpoint := func(confirmed []writer.Progress) error {
		return updateRun(ctx, lock, func(run *ledger.Run) {
			for _, c := range confirmed {
				run.Checkpoint(span, c.To, c.Units, c.Conflicts)
			}
		})
	}
	maxUnits := unitCap(run.Table, run.MaxWriteUnits, opened.table.Info().WriteCapacity)
	w := writer.Writer{
		Table:       opened.table,
		Lease:       lock.Lease,
		Timing:      a.ledger.Timing,
		Jitter:      a.ledger.Jitter,
		Shared:      run.After.Shared,
		MaxUnits:    float64(maxUnits) / float64(writers),
		OnConfirmed: report,
		Checkpoint:  checkpoint,
	}
	todo := run.Todo[span]
	return w.Write(ctx, opened.changes.Between(ctx, todo.From, todo.To), todo.From)
}

// updateRun changes the active run even though ctx has ended.
func updateRun(ctx context.Context, lock *ledger.TableLock, edit func(*ledger.Run)) error {
	return WithoutCancel(ctx, func(ctx context.Context) error { return lock.UpdateRun(ctx, edit) })
}

// dryApplier lays a plan over its table in place of writing it.
type dryApplier struct {
	tables *dryrun.Tables
	blobs  store.Blobs
}

func (a dryApplier) apply(ctx context.Context, lock *ledger.TableLock, _ *prepared) error {
	if lock.Run.Plan.Len() == 0 {
		return nil
	}
	if _, err := openPlannedTable(ctx, a.tables, lock.Run); err != nil {
		return err
	}
	changes, err := changeset.Open(ctx, a.blobs, lock.Run.Plan)
	if err == nil {
		a.tables.Apply(lock.Run.Table, changes)
	}
	return err
}

func (dryApplier) result(ctx context.Context, run ledger.Run, own *prepared) (Result, error) {
	result := Result{Summary: run.Summary}
	if own != nil {
		result.ID = "" // a real run may be given that ID
	}
	if run.Status != ledger.Succeeded {
		return result, nil
	}
	result.Status = ledger.Planned
	result.Ended = time.Time{}
	if own == nil || own.plan == nil {
		return result, nil
	}
	sample, err := own.plan.Changes.Sample(ctx)
	result.Sample = sample
	result.WriteUnits = float64(own.plan.WriteUnits)
	return result, err
}
