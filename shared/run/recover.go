package run

import (
	"context"
	"fmt"
	"slices"

	"sluice/shared/ledger"
)

// Resume finishes the dataset's unfinished run, if it has one.
func (r *Runner) Resume(ctx context.Context, dataset string) ([]Result, error) {
	return r.Do(ctx, false, func(ctx context.Context, s *Session) error {
		active, err := r.Ledger.ActiveRun(ctx, dataset)
		if active == nil {
			return err
		}
		return s.IgnorePostponed(ctx, s.FinishActiveRun(ctx, active.Table))
	})
}

// Abandon gives up the dataset's unfinished run, and leaves what it has written. If there is none,
// it gives up the files that were refused or have stalled, and returns those.
func (r *Runner) Abandon(ctx context.Context, dataset string) ([]Result, []ledger.Refusal, error) {
	active, err := r.Ledger.ActiveRun(ctx, dataset)
	if err != nil {
		return nil, nil, err
	}
	if active == nil {
		dismissed, err := dismissRefusals(ctx, r.Ledger, dataset)
		return nil, dismissed, err
	}
	results, err := r.Do(ctx, false, func(ctx context.Context, s *Session) error { return abandon(ctx, s, active) })
	return results, nil, err
}

func abandon(ctx context.Context, s *Session, run *ledger.Run) error {
	always := func(string) bool { return true }
	return s.withTableLock(ctx, run.Table, always, func(lock *ledger.TableLock) error {
		if lock.Run == nil || lock.Run.ID != run.ID {
			return fmt.Errorf("run %s ended before it could be abandoned", run.ID)
		}
		if lock.Run.Ended.IsZero() {
			cause := fmt.Errorf("abandoned with up to %d of its %d changes unwritten", lock.Run.Remaining(), lock.Run.Plan.Len())
			if err := updateRun(ctx, lock, func(run *ledger.Run) { run.By = s.Runner.By }); err != nil {
				return err
			}
			if err := endRun(ctx, lock, ledger.Abandoned, cause); err != nil {
				return err
			}
		}
		return finish(ctx, s, lock, nil)
	})
}

func dismissRefusals(ctx context.Context, l *ledger.Ledger, name string) ([]ledger.Refusal, error) {
	dataset, err := l.Dataset(ctx, name)
	if err != nil {
		return nil, err
	}
	// A held file stays, since it needs approving or rejecting.
	refusals := slices.DeleteFunc(dataset.Refusals, func(r ledger.Refusal) bool { return r.Status == ledger.Held })
	for _, refused := range refusals {
		run, err := l.EndedRun(ctx, refused.Run)
		if err == nil && run.Status == ledger.Stalled {
			err = l.ReopenFiles(ctx, run, func(f *ledger.File) { f.GiveUp(run) })
		}
		if err != nil {
			return nil, err
		}
	}
	return refusals, l.DismissRefusals(ctx, name, refusals)
}
