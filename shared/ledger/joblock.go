package ledger

import (
	"context"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/document"
	"sluice/shared/lease"
)

// JobLock is the right to make a job's passes.
type JobLock struct {
	// State is as the lock last read or wrote it.
	State    JobState
	document *document.Document[JobState]
	holder   string
}

// LockJob begins a pass, if need be after a dead holder. It first marks the job as pending,
// so that after lease.ErrBusy the holder makes one more pass, and the trigger is not forgotten.
func (l *Ledger) LockJob(ctx context.Context, holder *lease.Holder, name string, onWait func()) (*JobLock, error) {
	lock := &JobLock{document: l.jobDocument(name), holder: holder.ID}
	expired := ""
	for {
		state, err := lock.document.Update(ctx, func(state *JobState) error {
			state.Name = name
			switch {
			case state.Holder == "" || state.Holder == expired || state.Holder == holder.ID:
				state.beginPass(holder.ID)
			case state.Pending:
				return document.ErrUnchanged
			default:
				state.Pending = true
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if state.Holder == holder.ID {
			lock.State = state
			return lock, nil
		}
		if err := l.Holders().WaitForExpiry(ctx, state.Holder, onWait); err != nil {
			return nil, err
		}
		expired = state.Holder
	}
}

func (s *JobState) beginPass(holder string) {
	s.Holder = holder
	s.Pending = false
	s.Passes++
}

// PassEnd is how a pass ended.
type PassEnd struct {
	// IdleDigest is set if nothing is left to do.
	IdleDigest string
	// Unfinished leaves the job pending, and gives it up even if it has been triggered meanwhile.
	Unfinished bool
	Err        error
}

// A server locks an account that tries a wrong password every minute.
var failedPassBackoff = backoff.Exponential{First: time.Minute, Max: time.Hour}

// EndPass records the pass. If the job has been triggered meanwhile it begins another, and reports so;
// otherwise it gives the job up.
func (l *JobLock) EndPass(ctx context.Context, end PassEnd) (again bool, err error) {
	pass, failures := l.State.Passes, l.State.Failures
	l.State, err = l.document.Update(ctx, func(state *JobState) error {
		if state.Holder != l.holder || state.Passes != pass {
			return document.ErrUnchanged
		}
		state.Finished = pass
		state.PassedAt = time.Now().UTC()
		state.IdleDigest = end.IdleDigest
		if state.Pending {
			state.IdleDigest = ""
		}
		state.SetError(end.Err)
		if end.Err == nil {
			state.Failures = 0
			state.RetryAt = time.Time{}
			state.Alerted = false
		} else {
			const untilNextTick = time.Minute
			state.Failures = failures + 1
			state.RetryAt = state.PassedAt.Add(failedPassBackoff.Delay(failures) - untilNextTick)
		}
		unfinished := end.Unfinished || end.Err != nil
		if state.Pending && !unfinished {
			state.beginPass(l.holder)
		} else {
			state.Holder = ""
			state.Pending = state.Pending || unfinished
		}
		return nil
	})
	return err == nil && l.State.Holder == l.holder, err
}
