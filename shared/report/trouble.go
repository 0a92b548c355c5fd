package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice/shared/advice"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/scheduler"
	"sluice/shared/text"
)

// condition is how a dataset or a job stands. The gravest comes first.
type condition int

const (
	tableMissing condition = iota
	runStalled
	runUnfinished
	jobFailing
	fileHeld
	fileRefused
	fileWaiting
	fileOverdue
	writing
	shortWait
	jobPaused
	onTime
	imported
	catalogued
	noData
)

var conditions = [...]struct{ name, tone string }{
	tableMissing:  {name: "table missing", tone: "bad"},
	runStalled:    {name: string(notify.RunStalled), tone: "bad"},
	runUnfinished: {name: "run unfinished", tone: "bad"},
	jobFailing:    {name: string(notify.JobFailing), tone: "bad"},
	fileHeld:      {name: string(notify.FileHeld), tone: "bad"},
	fileRefused:   {name: string(notify.FileRefused), tone: "bad"},
	fileWaiting:   {name: string(notify.FileWaiting), tone: "late"},
	shortWait:     {name: string(notify.FileWaiting), tone: "plain"},
	fileOverdue:   {name: string(notify.FileOverdue), tone: "late"},
	writing:       {name: "writing", tone: "plain"},
	jobPaused:     {name: "job paused", tone: "plain"},
	onTime:        {name: "on time", tone: "good"},
	imported:      {name: "imported", tone: "good"},
	catalogued:    {name: "catalogued", tone: "plain"},
	noData:        {name: "no data", tone: "plain"},
}

func (c condition) String() string { return conditions[c].name }

// Tone is the condition's class in the style sheet.
func (c condition) Tone() string { return conditions[c].tone }

// trouble is something that needs a person.
type trouble struct {
	Kind condition
	// Subject names a job or a dataset. Dataset is nil for a job, and for a dataset that has had no run.
	Subject string
	Dataset *datasetView
	At      time.Time
	File    string
	Cause   string
	Remark  string
	Next    []advice.Step
	// refused is the run to read for the cause, once the trouble is known to be shown.
	refused string
}

func (s *builder) add(t trouble) {
	s.troubles = append(s.troubles, &t)
	if t.Dataset != nil {
		t.Dataset.conditions = append(t.Dataset.conditions, t.Kind)
	}
}

func (s *builder) addActive(ctx context.Context, table ledger.TableState) error {
	run, d := table.Run, s.datasets[table.Run.Dataset]
	d.Active = run
	t := trouble{
		Kind: runStalled, Subject: d.Stored.Name, Dataset: d, At: run.Started, File: run.File, Cause: run.Error,
		Remark: fmt.Sprintf("Run %s has %s of %s left to write. Later files wait for it.",
			run.ID, text.Grouped(run.Remaining()), text.Count(run.Plan.Len(), "change")),
		Next: advice.ForUnfinishedRun(run.Summary),
	}
	if run.Status == ledger.Stalled {
		s.add(t)
		return nil
	}
	running, err := s.sources.Datasets.Ledger.SeemsAttended(ctx, table, s.sources.StateMachine)
	if running {
		d.conditions = append(d.conditions, writing)
	} else {
		t.Kind, t.Cause = runUnfinished, "the run was interrupted, and nothing is working on it now"
		s.add(t)
	}
	return err
}

func (s *builder) addMissingTables(ctx context.Context) error {
	missing, err := s.sources.Datasets.MissingTables(ctx, s.stored)
	for name := range missing {
		d := s.datasets[name]
		d.Stored.Rows = 0
		s.add(trouble{
			Kind: tableMissing, Subject: name, Dataset: d, Cause: "the table was deleted after the last run",
			Remark: "The next snapshot fills it again. Deltas do not.", Next: advice.ForMissingTable(name),
		})
	}
	return err
}

func (s *builder) addRefusals() {
	for _, d := range s.datasets {
		var refusals []ledger.Refusal
		for _, r := range d.Stored.Refusals {
			if r.Status == ledger.Held { // each needs a decision of its own
				s.add(trouble{Kind: fileHeld, Subject: d.Stored.Name, Dataset: d, File: r.File, refused: r.Run})
			} else {
				refusals = append(refusals, r)
			}
		}
		if len(refusals) == 0 {
			continue
		}
		earlier, newest := refusals[:len(refusals)-1], refusals[len(refusals)-1]
		t := trouble{Kind: fileRefused, Subject: d.Stored.Name, Dataset: d, File: newest.File, refused: newest.Run}
		if d.Stored.LastRun == newest.Run && d.Stored.LastStatus == ledger.Stalled {
			t.Kind = runStalled
		}
		var runs []string
		for _, refusal := range earlier {
			runs = append(runs, refusal.Run)
		}
		if len(runs) > 0 {
			t.Remark = "Earlier refused runs that also need attention: " + strings.Join(runs, ", ") + "."
		}
		s.add(t)
	}
}

func (t *trouble) explain(ctx context.Context, l *ledger.Ledger) error {
	if t.refused == "" {
		return nil
	}
	run, err := l.Run(ctx, t.refused)
	t.At, t.Cause = run.Ended, run.Masked().Error
	t.Next = []advice.Step{advice.On("see the run in full", "show", t.refused)}
	t.Next = append(t.Next, advice.ForOpenRefusal(run.Summary, t.Dataset.Active != nil)...)
	return err
}

func (s *builder) addBroken(name string, cause error) {
	s.markFedBy(name, jobFailing)
	s.add(trouble{
		Kind: jobFailing, Subject: name, Cause: ledger.Clip(cause.Error()), Remark: "The job does not run until its settings are corrected.",
		Next: []advice.Step{advice.On("see the stored settings", "job", "show", name)},
	})
}

func (s *builder) addFault(state ledger.JobState) {
	reported := slices.ContainsFunc(s.troubles, func(t *trouble) bool {
		return t.Kind == runStalled && t.refused == "" && t.Dataset.Active.Job == state.Name && strings.HasSuffix(state.Error, t.Cause)
	})
	if state.Failures == 0 || reported {
		return
	}
	s.markFedBy(state.Name, jobFailing)
	s.add(trouble{
		Kind: jobFailing, Subject: state.Name, At: state.PassedAt, Cause: state.Error,
		Remark: fmt.Sprintf("The job has failed %s in a row.", text.Count(state.Failures, "time")),
		Next:   advice.ForFailingJob(state.Name),
	})
}

// addWaits counts a wait as trouble once it is long enough for an alert. Until then it only shows in the dataset's state.
func (s *builder) addWaits(state ledger.JobState) {
	for _, wait := range state.Waits {
		d := s.datasets[wait.Dataset]
		if wait.IsLong(s.now) {
			s.add(trouble{
				Kind: fileWaiting, Subject: wait.Dataset, Dataset: d, At: wait.Since, File: wait.File,
				Cause: "the file is waiting for " + wait.For,
				Next:  []advice.Step{advice.On("see which files are there", "job", "check", state.Name)},
			})
		} else if d != nil {
			d.conditions = append(d.conditions, shortWait)
		}
	}
}

func (s *builder) addDeadlines(j *job.Job, since time.Time) {
	for _, deadline := range scheduler.Deadlines(j, since, s.stored) {
		name := deadline.Dataset
		due := deadline.At
		d := s.datasets[name]
		if d != nil && (d.Due.IsZero() || due.Before(d.Due)) {
			d.Due = due
		}
		if !s.now.Before(due) {
			s.add(trouble{
				Kind: fileOverdue, Subject: name, Dataset: d, At: due,
				Cause:  fmt.Sprintf("%s was due by %s, and none has been imported", deadline.Awaited(), stamp(due)),
				Remark: fmt.Sprintf("The deadline is expect_every in the job %s.", j.Name),
				Next:   []advice.Step{advice.On("see which files are there", "job", "check", j.Name)},
			})
		}
	}
}
