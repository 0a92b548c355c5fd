package run

import (
	"context"
	"errors"

	"sluice/shared/advice"
	"sluice/shared/budget"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/notify"
)

// suspend leaves an active run for whoever comes next, and returns the error to pass on.
func suspend(ctx context.Context, r *Runner, lock *ledger.TableLock, cause error) error {
	switch {
	case errors.Is(cause, lease.ErrLost):
		return cause
	case budget.OutOfTime(ctx):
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
