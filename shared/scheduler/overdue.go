package scheduler

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/shared/advice"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/notify"
)

// Deadlines returns when the next file is due for each of the job's datasets that has an expect_every.
// One that has never had a file counts from since, when the job was first seen.
func Deadlines(j *job.Job, since time.Time, datasets []ledger.Dataset) map[string]time.Time {
	deadlines := map[string]time.Time{}
	for i := range j.Rules {
		rule := &j.Rules[i]
		if rule.ExpectEvery == "" {
			continue
		}
		arrivals := lastArrivals(j.Name, rule, datasets)
		if len(arrivals) == 0 && !since.IsZero() {
			arrivals[rule.Dataset] = since
		}
		for name, arrived := range arrivals {
			deadline := j.Deadline(rule, arrived).UTC()
			if deadlines[name].IsZero() || deadline.Before(deadlines[name]) {
				deadlines[name] = deadline
			}
		}
	}
	return deadlines
}

// lastArrivals returns when each of the rule's datasets last had a file.
func lastArrivals(jobName string, rule *job.Rule, datasets []ledger.Dataset) map[string]time.Time {
	arrivals := map[string]time.Time{}
	for _, dataset := range datasets {
		name := dataset.Name
		if strings.Contains(rule.Dataset, "{file}") {
			name = rule.Dataset // any new file will do
		}
		fedByRule := dataset.Name == rule.Dataset || dataset.Job == jobName && dataset.Rule == rule.Dataset
		if fedByRule && dataset.Arrived.After(arrivals[name]) {
			arrivals[name] = dataset.Arrived
		}
	}
	return arrivals
}

func expectsFiles(j *job.Job) bool {
	return slices.ContainsFunc(j.Rules, func(rule job.Rule) bool { return rule.ExpectEvery != "" })
}

func (s *Scheduler) alertOfOverdue(ctx context.Context, jobs []*job.Job, states map[string]ledger.JobState, at time.Time) error {
	if !slices.ContainsFunc(jobs, expectsFiles) {
		return nil
	}
	datasets, err := s.Ledger.Datasets(ctx)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		if expectsFiles(j) {
			state := states[j.Name]
			err = errors.Join(err, s.alertOnce(ctx, j.Name, Deadlines(j, state.Since, datasets), state.Overdue, at))
		}
	}
	return err
}

// alertOnce alerts of each missed deadline that is not among those already alerted of.
func (s *Scheduler) alertOnce(ctx context.Context, jobName string, deadlines, already map[string]time.Time, at time.Time) error {
	alerted := map[string]time.Time{}
	for _, dataset := range slices.Sorted(maps.Keys(deadlines)) {
		deadline := deadlines[dataset]
		sent := already[dataset].Equal(deadline)
		if !sent && !deadline.IsZero() && !at.Before(deadline) {
			sent = s.Notifier.Alert(ctx, overdueAlert(jobName, dataset, deadline))
		}
		if sent {
			alerted[dataset] = deadline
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

func overdueAlert(jobName, dataset string, deadline time.Time) notify.Alert {
	return notify.Alert{
		Kind:    notify.FileOverdue,
		Job:     jobName,
		Dataset: dataset,
		Cause:   fmt.Sprintf("by expect_every a file was due by %s, and none has been imported", deadline.Format("2006-01-02 15:04 MST")),
		Next:    advice.ForOverdueFile(jobName, dataset),
	}
}
