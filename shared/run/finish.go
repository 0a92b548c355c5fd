package run

import (
	"context"
	"errors"
	"time"

	"sluice/shared/advice"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/notify"
)

// finish takes the table's active run, if it has one, to its end. Each step can be repeated by whoever comes next.
// Own is nil unless this session prepared the run.
func finish(ctx context.Context, s *Session, lock *ledger.TableLock, own *prepared) error {
	if lock.Run == nil {
		return nil
	}
	if lock.Run.Ended.IsZero() {
		status := ledger.Succeeded
		cause := s.applier.apply(ctx, lock, own)
		if errors.Is(cause, errTableRecreated) {
			status = ledger.Abandoned
		} else if cause != nil {
			err := suspend(ctx, s.Runner, lock, cause)
			s.results = append(s.results, Result{Summary: lock.Run.Summary})
			return err
		}
		if err := endRun(ctx, lock, status, cause); err != nil {
			return err
		}
	}
	recreated := lock.Run.TableRecreated
	if err := WithoutCancel(ctx, func(ctx context.Context) error { return finalize(ctx, s, lock, own) }); err != nil {
		return err
	}
	if recreated && own != nil {
		return errTableRecreated // so that no later file goes ahead of this one
	}
	return nil
}

// endRun gives the active run its outcome.
func endRun(ctx context.Context, lock *ledger.TableLock, status ledger.Status, cause error) error {
	now := time.Now().UTC()
	return updateRun(ctx, lock, func(run *ledger.Run) {
		run.SetStatus(status, cause)
		run.Ended = now
		run.TableRecreated = errors.Is(cause, errTableRecreated)
	})
}

// finalize records the active run, which has ended, tells of it, and clears it last.
func finalize(ctx context.Context, s *Session, lock *ledger.TableLock, own *prepared) error {
	r, run := s.Runner, *lock.Run
	if err := r.Ledger.Record(ctx, run); err != nil {
		return err
	}
	if run.Plan.Blob != "" {
		s.bestEffort(ctx, "let the plan expire", func(ctx context.Context) error { return r.Store.Blobs.MarkForExpiry(ctx, run.Plan.Blob) })
	}
	if run.Job != "" && run.Job != s.lockedJob {
		// Its result actions and the files behind it need a pass.
		if err := r.Ledger.RequestPass(ctx, run.Job); err != nil {
			return err
		}
	}
	r.Notifier().RunEnded(ctx, run.Summary)
	result, err := s.applier.result(ctx, run, own)
	if err != nil {
		return err
	}
	s.results = append(s.results, result)
	return lock.ClearRun(ctx)
}

// suspend leaves an active run for whoever comes next, and returns the error to pass on.
func suspend(ctx context.Context, r *Runner, lock *ledger.TableLock, cause error) error {
	switch {
	case errors.Is(cause, lease.ErrLost):
		return cause
	case OutOfTime(ctx):
		BestEffort(ctx, r.Log, "start the state machine; the schedule goes on with the run", func(ctx context.Context) error {
			return handOver(ctx, r, lock)
		})
		return ErrPostponed
	case ctx.Err() == nil:
		stall(ctx, r, lock, cause)
	}
	return &UnfinishedError{Run: lock.Run.Summary, Remaining: lock.Run.Remaining(), cause: cause}
}

// stall records a lasting fault of the active run, and alerts of it once.
func stall(ctx context.Context, r *Runner, lock *ledger.TableLock, cause error) {
	r.Log.Error("run stalled", "job", lock.Run.Job, "dataset", lock.Run.Dataset, "run", lock.Run.ID, "error", cause)
	BestEffort(ctx, r.Log, "record the stall", func(ctx context.Context) error {
		err := lock.UpdateRun(ctx, func(run *ledger.Run) { run.SetStatus(ledger.Stalled, cause) })
		if err != nil || lock.Run.Alerted {
			return err
		}
		summary := lock.Run.Summary
		if !r.Notifier().Alert(ctx, notify.RunAlert(notify.RunStalled, summary, advice.ForUnfinishedRun(summary))) {
			return nil
		}
		return lock.UpdateRun(ctx, func(run *ledger.Run) { run.Alerted = true })
	})
}
