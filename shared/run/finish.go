package run

import (
	"context"
	"errors"
	"time"

	"sluice/shared/ledger"
)

// finish takes the table's active run, if it has one, to its end. Each step can be repeated by whoever comes next.
// Own is nil unless this session prepared the run.
func finish(ctx context.Context, s *Session, lock *ledger.TableLock, own *prepared) error {
	if lock.Run == nil {
		return nil
	}
	if lock.Run.Ended.IsZero() {
		status := ledger.Succeeded
		startIndex(ctx, s, lock, own)
		cause := s.applier.apply(ctx, lock, own)
		if cause == nil {
			cause = updateIndex(ctx, s, lock, own)
		}
		if errors.Is(cause, errTableRecreated) {
			status = ledger.Abandoned
		} else if cause != nil {
			err := suspend(ctx, s.Runner, lock, lock.Run.MaskError(cause))
			s.results = append(s.results, Result{Summary: lock.Run.Summary})
			return err
		}
		if err := endRun(ctx, lock, status, cause); err != nil {
			return err
		}
	}
	if lock.Run.Status != ledger.Succeeded {
		// Such a run must end whatever becomes of the index. Matching can tell an outdated one, and the next run makes it again.
		if err := updateIndex(ctx, s, lock, own); err != nil {
			s.Runner.Log.Warn("could not update the index for matching", "dataset", lock.Run.Dataset, "error", err)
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
	if err := tellJob(ctx, s, run.Job, own); err != nil {
		return err
	}
	r.Notifier().RunEnded(ctx, run.Summary)
	result, err := s.applier.result(ctx, run, own)
	if err != nil {
		return err
	}
	s.results = append(s.results, result)
	return lock.ClearRun(ctx)
}

// tellJob lets a job know of a run that its pass did not make.
func tellJob(ctx context.Context, s *Session, job string, own *prepared) error {
	switch {
	case job == "":
		return nil
	case job != s.lockedJob: // its result actions and the files behind it need a pass
		return s.Runner.Ledger.RequestPass(ctx, job)
	case own == nil:
		return s.Runner.Ledger.NoteChangedRecords(ctx, job)
	default:
		return nil
	}
}
