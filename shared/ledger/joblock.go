package ledger

import (
	"context"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/document"
	"sluice/shared/fault"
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
	Checkpoint Checkpoint
	// Unfinished leaves the job pending, and gives it up even if it has been triggered meanwhile.
	Unfinished bool
	Err        error
}

var (
	failedPassBackoff = backoff.Exponential{First: time.Minute, Max: time.Hour}
	// Servers lock an account, or ban an address, after a few wrong passwords in a short time.
	refusedLoginBackoff = backoff.Exponential{First: time.Hour, Max: 24 * time.Hour}
)

// LoginSuspended reports whether the server refused the last login, and only a person may try again yet.
func (s *JobState) LoginSuspended() bool {
	return s.Code == fault.LoginRefused && time.Now().Before(s.RetryAt)
}

// AllowLogin ends the suspension of a job's login, for a person who asks for a pass. It returns the job's state.
func (l *Ledger) AllowLogin(ctx context.Context, name string) (JobState, error) {
	return l.UpdateJob(ctx, name, func(state *JobState) bool {
		if !state.LoginSuspended() {
			return false
		}
		state.RetryAt = time.Time{}
		return true
	})
}

// EndPass records the pass. If the job has been triggered meanwhile it begins another, and reports so;
// otherwise it gives the job up.
func (l *JobLock) EndPass(ctx context.Context, end PassEnd) (again bool, err error) {
	pass, failures := l.State.Passes, l.State.Failures
	delays := failedPassBackoff
	if fault.CodeOf(end.Err) == fault.LoginRefused {
		delays = refusedLoginBackoff
		if l.State.Code != fault.LoginRefused {
			failures = 0
		}
	}
	l.State, err = l.document.Update(ctx, func(state *JobState) error {
		if state.Holder != l.holder || state.Passes != pass {
			return document.ErrUnchanged
		}
		state.Finished = pass
		state.PassedAt = time.Now().UTC()
		state.Checkpoint = end.Checkpoint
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
			state.RetryAt = state.PassedAt.Add(delays.Delay(failures) - untilNextTick)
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
