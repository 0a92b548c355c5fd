package importer

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/store"
	"sluice/shared/writer"
)

var errVoid = errors.New("the table was deleted and made again, so the plan no longer fits it")

// work is an active run's table and changes.
type work struct {
	table   store.Table
	changes *plan.ChangeSet
}

// finish takes the table's active run, if it has one, to its end. Each step can be repeated by whoever comes next.
// Only the run's own planner has its work at hand.
func (s *session) finish(ctx context.Context, lock *ledger.Lock, w *work) error {
	if lock.Run == nil {
		return nil
	}
	if lock.Run.Ended.IsZero() {
		status, cause := ledger.Succeeded, s.apply(ctx, lock, w)
		if errors.Is(cause, errVoid) {
			status = ledger.Abandoned
		} else if cause != nil {
			return s.suspend(ctx, lock, cause)
		}
		if err := s.decide(ctx, lock, status, cause); err != nil {
			return err
		}
	}
	void := lock.Run.Void
	if err := graciously(ctx, func(ctx context.Context) error { return s.conclude(ctx, lock) }); err != nil || !void || w == nil {
		return err
	}
	return errVoid // so that no later file goes ahead of the planner's own
}

// decide gives the active run its outcome.
func (s *session) decide(ctx context.Context, lock *ledger.Lock, status ledger.Status, cause error) error {
	now := time.Now().UTC()
	return graciously(ctx, func(ctx context.Context) error {
		return lock.UpdateRun(ctx, func(run *ledger.Run) {
			run.Status, run.Ended, run.Error, run.Void = status, now, "", errors.Is(cause, errVoid)
			if cause != nil {
				run.Error = ledger.Clip(cause.Error())
			}
		})
	})
}

func (s *session) load(ctx context.Context, run *ledger.Run) (w *work, err error) {
	w = &work{}
	if w.table, err = s.Store.Tables.Open(ctx, run.Table); err != nil {
		return nil, err
	}
	if w.table.Info().ID != run.After.TableID {
		return nil, errVoid
	}
	if run.Remaining() > 0 {
		w.changes, err = plan.Open(ctx, s.Store.Blobs, run.Plan)
	}
	return w, err
}

// apply writes what is left of the active run: puts first, so that no key is missing meanwhile.
func (s *session) apply(ctx context.Context, lock *ledger.Lock, w *work) (err error) {
	if lock.Run.Plan.Len() == 0 && !lock.Run.Reindex {
		return nil
	}
	if w == nil {
		if w, err = s.load(ctx, lock.Run); err != nil {
			return err
		}
	}
	if lock.Run.Reindex {
		if err := s.reindex(ctx, lock, w.table); err != nil {
			return err
		}
	}
	for _, deleting := range []bool{false, true} {
		for _, span := range lock.Run.Spans(deleting) {
			if err := s.write(ctx, lock, w, span, 1); err != nil {
				return err
			}
		}
	}
	// Writes go to whatever table has the name, so some may have gone to one that is no more.
	_, err = s.load(ctx, lock.Run)
	return err
}

func (s *session) reindex(ctx context.Context, lock *ledger.Lock, table store.Table) error {
	if err := s.holder.Confirm(ctx); err != nil {
		return err
	}
	waiting, err := table.SetIndexes(ctx, lock.Run.Indexes)
	if err != nil {
		return err
	}
	return lock.UpdateRun(ctx, func(run *ledger.Run) {
		for _, index := range waiting {
			run.Warn(fmt.Sprintf("DynamoDB builds one index at a time, so a later run makes the index on %q", index.Name))
		}
		run.Reindex = false
	})
}

// write applies one span of the active run, as one of that many writers who share its cap.
func (s *session) write(ctx context.Context, lock *ledger.Lock, w *work, span, writers int) error {
	run := *lock.Run
	var done atomic.Int64
	done.Store(int64(run.Plan.Len() - run.Remaining()))
	return writer.Writer{
		Table: w.table, Lease: lock.Lease, Timing: s.Ledger.Timing, Jitter: s.Ledger.Jitter,
		Shared: run.After.Shared, MaxUnits: float64(run.MaxWriteUnits) / float64(writers),
		Advance: func(changes int) {
			s.show(Progress{Phase: Applying, Subject: run.Dataset, Done: int(done.Add(int64(changes))), Total: run.Plan.Len()})
		},
		Checkpoint: func(stretches []writer.Stretch) error {
			return graciously(ctx, func(ctx context.Context) error {
				return lock.UpdateRun(ctx, func(run *ledger.Run) {
					for _, stretch := range stretches {
						run.Confirm(span, stretch.To, stretch.Units, stretch.Conflicts)
					}
				})
			})
		},
	}.Write(ctx, w.changes.Between(ctx, run.Todo[span].From, run.Todo[span].To), run.Todo[span].From)
}

// suspend leaves an active run for whoever comes next, and returns the error to pass on.
func (s *session) suspend(ctx context.Context, lock *ledger.Lock, cause error) error {
	defer func() { s.results = append(s.results, Result{Summary: lock.Run.Summary}) }()
	switch {
	case errors.Is(cause, lease.ErrLost):
		return cause
	case outOfTime(ctx):
		s.tidy(ctx, "start the state machine; the schedule goes on with the run", func(ctx context.Context) error { return s.distribute(ctx, lock) })
		return errContinues
	case ctx.Err() == nil:
		s.stall(ctx, lock, cause)
	}
	return &UnfinishedError{lock.Run.Summary, lock.Run.Remaining(), cause}
}

// UnfinishedError means that a run which has begun to write was interrupted or has stalled.
type UnfinishedError struct {
	Run       ledger.Summary
	Remaining int
	cause     error
}

func (e *UnfinishedError) Error() string {
	return fmt.Sprintf("run %s has %d changes left to write: %v", e.Run.ID, e.Remaining, e.cause)
}

func (e *UnfinishedError) Unwrap() error { return e.cause }

func (s *session) stall(ctx context.Context, lock *ledger.Lock, cause error) {
	run := lock.Run
	s.Log.Error("run stalled", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "error", cause)
	s.tidy(ctx, "record the stall", func(ctx context.Context) error {
		err := lock.UpdateRun(ctx, func(run *ledger.Run) { run.Status, run.Error = ledger.Stalled, ledger.Clip(cause.Error()) })
		if err != nil || lock.Run.Alerted || !s.alert(ctx, alertAbout(run, RunStalled, cause.Error(), AfterInterruption(run.Summary))) {
			return err
		}
		return lock.UpdateRun(ctx, func(run *ledger.Run) { run.Alerted = true })
	})
}

func alertAbout(run *ledger.Run, kind AlertKind, cause string, next []Step) Alert {
	return Alert{Kind: kind, Job: run.Job, Dataset: run.Dataset, Run: run.ID, File: run.File, Cause: cause, Next: next}
}

// conclude records the active run, which has ended, tells of it, and clears it last.
func (s *session) conclude(ctx context.Context, lock *ledger.Lock) error {
	run := *lock.Run
	if err := s.Ledger.Record(ctx, run); err != nil {
		return err
	}
	if run.Plan.Blob != "" {
		s.tidy(ctx, "let the plan expire", func(ctx context.Context) error { return s.Store.Blobs.Retire(ctx, run.Plan.Blob) })
	}
	if run.Job != "" && run.Job != s.passing {
		// Its result actions and the files behind it need a pass.
		if err := s.Ledger.AskForPass(ctx, run.Job); err != nil {
			return err
		}
	}
	s.announce(ctx, &run)
	s.results = append(s.results, Result{Summary: run.Summary})
	return lock.Clear(ctx)
}

func (s *session) announce(ctx context.Context, run *ledger.Run) {
	s.Log.Info("run ended", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "file", run.File, "status", run.Status,
		"rows", run.Rows, "inserted", run.Inserted, "updated", run.Updated, "deleted", run.Deleted, "rejected", run.Rejected,
		"warnings", run.Warnings, "error", run.Error)
	if s.Observer == nil {
		return
	}
	if err := s.Observer.RunEnded(ctx, run.Summary); err != nil {
		s.Log.Error("the run's event was not sent", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "error", err)
	}
	switch {
	case run.Job == "" || run.Retries != "": // whoever ran the command has seen it
	case run.Status == ledger.Failed:
		next := append([]Step{StepOn("see the cause and the rejected rows", "show", run.ID)}, Retries(run.Summary)...)
		s.alert(ctx, alertAbout(run, FileRefused, run.Error, next))
	case run.Status == ledger.Stalled:
		s.alert(ctx, alertAbout(run, RunStalled, run.Error, AfterRefusal(run.Summary, false)))
	}
}
