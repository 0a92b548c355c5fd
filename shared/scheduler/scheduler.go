// Package scheduler decides, at each tick of the clock, which jobs need a pass, which runs
// need finishing and which files are overdue. It imports nothing itself.
package scheduler

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/notify"
)

// Call is what the scheduler asks of the poll function: a job's pass, or the end of a dataset's unfinished run.
type Call struct {
	Job    string `json:"job,omitempty"`
	Resume string `json:"resume,omitempty"`
}

// Scheduler is safe for concurrent use.
type Scheduler struct {
	Ledger   *ledger.Ledger
	Jobs     jobstore.Reader
	Notifier notify.Notifier
	// Executions is nil where there is no state machine.
	Executions ledger.Executions
	// Invoke queues a call. It is called from several goroutines at once.
	Invoke func(context.Context, Call) error
}

// Tick calls for the pass of each job that is due at that time, once however many ticks were missed or doubled,
// and for work that is pending or was interrupted. It also alerts of overdue files. One job's fault stops no other.
func (s *Scheduler) Tick(ctx context.Context, at time.Time) error {
	at = at.UTC()
	texts, err := s.Jobs.Texts(ctx)
	if err != nil {
		return err
	}
	states, err := s.Ledger.Jobs(ctx)
	if err != nil {
		return err
	}
	jobs, others := s.enabledJobs(ctx, texts, states)
	interrupted, err := s.interruptedRuns(ctx)
	var steps []func() error
	for _, j := range longestWaitingFirst(jobs, states) {
		state := states[j.Name]
		if state.LoginSuspended() {
			continue
		}
		isOwn := func(run *ledger.Run) bool { return run.Job == j.Name }
		wasInterrupted := slices.ContainsFunc(interrupted, isOwn)
		interrupted = slices.DeleteFunc(interrupted, isOwn)
		steps = append(steps, func() error { return s.tickJob(ctx, j, state, at, wasInterrupted) })
	}
	for _, run := range interrupted {
		others = append(others, func() error { return s.Invoke(ctx, Call{Resume: run.Dataset}) })
	}
	// The rest goes on beside the jobs, so that neither kind of work can use up the other's time.
	err = errors.Join(err, inParallel([]func() error{
		func() error { return inParallel(steps) },
		func() error { return inParallel(others) },
		func() error { return s.alertOfOverdue(ctx, jobs, states, at) },
	}))
	// This may wait for a lease to expire, so it comes last, and at an hour's quiet minute.
	if at.Minute() == 37 {
		err = errors.Join(err, s.Ledger.Holders().RemoveOldest(ctx))
	}
	return err
}

// inParallel does every step, and joins their errors in order.
func inParallel(steps []func() error) error {
	const atOnce = 32
	faults := make([]error, len(steps))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, step := range steps {
		group.Go(func() error {
			faults[i] = step()
			return nil
		})
	}
	_ = group.Wait() // no step gives it an error
	return errors.Join(faults...)
}

// enabledJobs parses the jobs, in order of name. It also returns the steps that alert, once, of each whose settings are wrong.
func (s *Scheduler) enabledJobs(ctx context.Context, texts map[string][]byte, states map[string]ledger.JobState) ([]*job.Job, []func() error) {
	var jobs []*job.Job
	var alerts []func() error
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		j, err := jobstore.Parse(name, texts[name])
		switch {
		case err == nil && !j.Paused():
			jobs = append(jobs, j)
		case err != nil && !states[name].Alerted:
			alerts = append(alerts, func() error {
				s.Notifier.JobFailed(ctx, s.Ledger, name, err)
				return nil
			})
		}
	}
	return jobs, alerts
}

// longestWaitingFirst orders the jobs so that those that a tick had no time for are the first of the next.
func longestWaitingFirst(jobs []*job.Job, states map[string]ledger.JobState) []*job.Job {
	servedAt := func(j *job.Job) time.Time {
		state := states[j.Name]
		if state.TriggerPending {
			return time.Time{}
		}
		return state.LastTriggered
	}
	return slices.SortedStableFunc(slices.Values(jobs), func(a, b *job.Job) int { return servedAt(a).Compare(servedAt(b)) })
}

// interruptedRuns returns the active runs that nobody seems to be working on.
func (s *Scheduler) interruptedRuns(ctx context.Context) ([]*ledger.Run, error) {
	active, err := s.Ledger.ActiveTables(ctx)
	runs := make([]*ledger.Run, len(active))
	var steps []func() error
	for i, state := range active {
		steps = append(steps, func() error {
			attended, err := s.Ledger.SeemsAttended(ctx, state, s.Executions)
			if !attended {
				runs[i] = state.Run
			}
			return err
		})
	}
	err = errors.Join(err, inParallel(steps))
	return slices.DeleteFunc(runs, func(run *ledger.Run) bool { return run == nil }), err
}

func (s *Scheduler) tickJob(ctx context.Context, j *job.Job, state ledger.JobState, at time.Time, interrupted bool) error {
	var claimed claim
	// Most ticks have nothing to claim, which a copy of the state shows without a write.
	if claimTick(new(state), j, at).changed {
		_, err := s.Ledger.UpdateJob(ctx, j.Name, func(stored *ledger.JobState) bool {
			claimed = claimTick(stored, j, at)
			return claimed.changed
		})
		if err != nil {
			return err
		}
	}
	if claimed.due {
		return s.trigger(ctx, j.Name, at, claimed.previous)
	}
	waiting, err := s.hasWork(ctx, state, at)
	if err != nil || !waiting && !interrupted {
		return err
	}
	return s.Invoke(ctx, Call{Job: j.Name})
}

// claim is what a tick has made of a job's state.
type claim struct {
	due, changed bool
	// previous is the time up to which the job's schedule had been served.
	previous time.Time
}

// claimTick marks the job as triggered if it is due, so that a second delivery of the tick does nothing.
func claimTick(state *ledger.JobState, j *job.Job, at time.Time) claim {
	c := claim{previous: state.LastTriggered}
	isFirst := c.previous.IsZero()
	if isFirst {
		c.previous = at.Truncate(time.Minute).Add(-time.Second)
	}
	next := nextPass(j, c.previous)
	scheduled := !next.IsZero() && !next.After(at)
	c.due = at.After(c.previous) && (scheduled || state.TriggerPending)
	if c.due || isFirst {
		state.LastTriggered = at
		state.TriggerPending = c.due
		c.changed = true
	}
	if state.Since.IsZero() {
		state.Since = time.Now().UTC()
		c.changed = true
	}
	return c
}

// nextPass is zero for a job that runs only by hand. One that relies on uploads gets a pass each hour, since an event can be lost.
func nextPass(j *job.Job, previous time.Time) time.Time {
	if j.Schedule == "" && j.CanGetUploads() {
		return previous.Add(time.Hour)
	}
	return j.Next(previous)
}

// trigger calls for the pass of a job that is due, and records whether that worked.
func (s *Scheduler) trigger(ctx context.Context, name string, at, previous time.Time) error {
	invokeErr := s.Invoke(ctx, Call{Job: name})
	_, err := s.Ledger.UpdateJob(ctx, name, func(state *ledger.JobState) bool {
		if !state.LastTriggered.Equal(at) {
			return false
		}
		state.TriggerPending = invokeErr != nil
		if state.TriggerPending {
			state.LastTriggered = previous // so that a retry of this very tick calls again
		}
		return true
	})
	return errors.Join(invokeErr, err)
}

// hasWork reports whether the job is pending or at its WakeAt, and past its back-off, or was left by a process that died.
func (s *Scheduler) hasWork(ctx context.Context, state ledger.JobState, at time.Time) (bool, error) {
	if state.Holder == "" {
		backingOff := at.Before(state.RetryAt) && time.Now().Before(state.RetryAt)
		woken := !state.WakeAt.IsZero() && !state.WakeAt.After(at)
		return (state.Pending || woken) && !backingOff, nil
	}
	alive, err := s.Ledger.Holders().SeemsAlive(ctx, state.Holder)
	return !alive, err
}
