package scheduler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/shared/advice"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/notify"
)

func (s *Scheduler) alertOfOverdue(ctx context.Context, jobs []*job.Job, states map[string]ledger.JobState, at time.Time) error {
	if !slices.ContainsFunc(jobs, expectsFiles) {
		return nil
	}
	datasets, err := s.Ledger.Datasets(ctx)
	if err != nil {
		return err
	}
	var steps []func() error
	for _, j := range jobs {
		if expectsFiles(j) {
			state := states[j.Name]
			steps = append(steps, func() error { return s.alertOnce(ctx, j.Name, Deadlines(j, state.Since, datasets), state.Overdue, at) })
		}
	}
	return inParallel(steps)
}

// alertOnce alerts of each missed deadline that is not among those already alerted of.
func (s *Scheduler) alertOnce(ctx context.Context, jobName string, deadlines []Deadline, already map[string]time.Time, at time.Time) error {
	alerted := map[string]time.Time{}
	for _, deadline := range deadlines {
		sent := already[deadline.key()].Equal(deadline.At)
		if !sent && !at.Before(deadline.At) {
			sent = s.Notifier.Alert(ctx, overdueAlert(jobName, deadline))
		}
		if sent {
			alerted[deadline.key()] = deadline.At
		}
	}
	if maps.EqualFunc(alerted, already, time.Time.Equal) {
		return nil
	}
	_, err := s.Ledger.UpdateJob(ctx, jobName, func(state *ledger.JobState) bool {
		state.Overdue = alerted
		return true
	})
	return err
}

func overdueAlert(jobName string, deadline Deadline) notify.Alert {
	return notify.Alert{
		Kind:    notify.FileOverdue,
		Job:     jobName,
		Dataset: deadline.Dataset,
		Cause: fmt.Sprintf("by expect_every %s was due by %s, and none has been imported",
			deadline.Awaited(), deadline.At.Format("2006-01-02 15:04 MST")),
		Next: advice.ForOverdueFile(jobName, deadline.Dataset),
	}
}
