package dataset

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/scheduler"
)

// Status is how a dataset is doing. Its JSON is part of the command line's contract.
type Status struct {
	Dataset string `json:"dataset"`
	Rows    int    `json:"rows"`
	// Catalogued means that Rows are those of a file, and none is stored.
	Catalogued bool          `json:"catalogued"`
	Job        string        `json:"job,omitempty"`
	LastRun    string        `json:"last_run,omitempty"`
	LastStatus ledger.Status `json:"last_status,omitempty"`
	// Imported is when a file last was, and Due when the next is by expect_every.
	Imported   time.Time   `json:"imported,omitzero"`
	Due        time.Time   `json:"due,omitzero"`
	Overdue    bool        `json:"overdue"`
	Unfinished *Unfinished `json:"unfinished,omitempty"`
	// TableMissing means that the table was deleted after the last run.
	TableMissing bool `json:"table_missing,omitempty"`
	// FailingJob feeds the dataset, and has wrong settings or failed in its last pass.
	FailingJob string `json:"failing_job,omitempty"`
	// Refusals are those that nobody has dealt with.
	Refusals []Refusal `json:"refusals"`
	// Held are the files that wait for a person to approve or reject them.
	Held []Refusal `json:"held,omitempty"`
	// Waiting are the files that lack a part, a marker or a checksum.
	Waiting []ledger.Wait `json:"waiting,omitempty"`
}

// Unfinished is a run that has changes left to write.
type Unfinished struct {
	Run       string        `json:"run"`
	Status    ledger.Status `json:"status"`
	Remaining int           `json:"remaining"`
	Error     string        `json:"error,omitempty"`
}

// Refusal is a file that was not imported.
type Refusal struct {
	Run  string `json:"run"`
	File string `json:"file"`
}

// Statuses returns, by name, the datasets that have had a run and those whose first file is overdue or waiting.
func (r Reader) Statuses(ctx context.Context, jobStore jobstore.Reader, now time.Time) ([]Status, error) {
	datasets, active, err := r.Visible(ctx)
	if err != nil {
		return nil, err
	}
	jobs, err := r.Jobs(ctx, jobStore, now)
	if err != nil {
		return nil, err
	}
	missing, err := r.MissingTables(ctx, datasets)
	if err != nil {
		return nil, err
	}
	statuses := map[string]Status{}
	for _, dataset := range datasets {
		status := statusOf(dataset, active[dataset.Name].Run)
		if missing[dataset.Name] {
			status.TableMissing = true
			status.Rows = 0
		}
		statuses[dataset.Name] = status
	}
	for _, j := range jobs {
		if j.settings == nil || j.Paused {
			continue
		}
		for _, wait := range j.waits {
			status, known := statuses[wait.Dataset]
			if !known {
				status = statusOf(ledger.Dataset{Name: wait.Dataset, Job: j.Job}, nil)
			}
			status.Waiting = append(status.Waiting, wait)
			statuses[wait.Dataset] = status
		}
		for _, deadline := range scheduler.Deadlines(j.settings, j.since, datasets) {
			name := deadline.Dataset
			status, known := statuses[name]
			if !known {
				status = statusOf(ledger.Dataset{Name: name}, nil)
			}
			if status.Due.IsZero() || deadline.At.Before(status.Due) {
				status.Job = j.Job
				status.Due = deadline.At
				status.Overdue = !now.Before(deadline.At)
			}
			if known || status.Overdue {
				statuses[name] = status
			}
		}
	}
	for name, status := range statuses {
		for _, j := range jobs {
			if j.Error != "" && !j.Paused && (j.Job == status.Job || slices.Contains(j.Datasets, name)) {
				status.FailingJob = j.Job
				statuses[name] = status
			}
		}
	}
	return slices.SortedFunc(maps.Values(statuses), func(a, b Status) int { return strings.Compare(a.Dataset, b.Dataset) }), nil
}

func statusOf(d ledger.Dataset, active *ledger.Run) Status {
	status := Status{
		Dataset: d.Name, Rows: d.Rows, Catalogued: d.Catalog != "" && d.Table.Name == "", Job: d.Job,
		LastRun: d.LastRun, LastStatus: d.LastStatus, Imported: d.Arrived, Refusals: []Refusal{},
	}
	for _, refused := range d.Refusals {
		file := Refusal{Run: refused.Run, File: refused.File}
		if refused.Status == ledger.Held {
			status.Held = append(status.Held, file)
		} else {
			status.Refusals = append(status.Refusals, file)
		}
	}
	if active != nil {
		status.LastRun, status.LastStatus = active.ID, active.Status
		status.Unfinished = &Unfinished{Run: active.ID, Status: active.Status, Remaining: active.Remaining(), Error: active.Error}
	}
	return status
}

// JobStatus is how a stored job is doing. Its JSON is part of the command line's contract.
type JobStatus struct {
	Job      string    `json:"job"`
	Source   string    `json:"source"`
	Datasets []string  `json:"datasets"`
	Schedule string    `json:"schedule,omitempty"`
	Paused   bool      `json:"paused"`
	NextRun  time.Time `json:"next_run,omitzero"`
	LastPass time.Time `json:"last_pass,omitzero"`
	// Error is what is wrong with its settings, or why its last pass failed.
	Error string `json:"error,omitempty"`

	// settings are nil if they are wrong.
	settings *job.Job
	since    time.Time
	waits    []ledger.Wait
}

// Jobs returns the stored jobs, by name.
func (r Reader) Jobs(ctx context.Context, jobStore jobstore.Reader, now time.Time) ([]JobStatus, error) {
	texts, err := jobStore.Texts(ctx)
	if err != nil {
		return nil, err
	}
	states, err := r.Ledger.Jobs(ctx)
	if err != nil {
		return nil, err
	}
	var jobs []JobStatus
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		state := states[name]
		status := JobStatus{Job: name, Datasets: []string{}, LastPass: state.PassedAt, Error: state.Error, since: state.Since, waits: state.Waits}
		j, err := job.Parse(name, texts[name])
		if err != nil {
			status.Error = err.Error()
		} else {
			status.describe(j, now)
		}
		jobs = append(jobs, status)
	}
	return jobs, nil
}

func (s *JobStatus) describe(j *job.Job, now time.Time) {
	s.settings = j
	s.Schedule = j.Schedule
	s.Paused = j.Paused()
	if !s.Paused {
		s.NextRun = j.Next(now)
	}
	c := j.Credentials
	switch c.Type {
	case job.SFTP:
		s.Source = "sftp://" + c.Username + "@" + c.Host
	case job.S3:
		s.Source = "s3://" + c.Bucket
	default:
		s.Source = string(c.Type)
	}
	for _, rule := range j.Rules {
		if !slices.Contains(s.Datasets, rule.Dataset) {
			s.Datasets = append(s.Datasets, rule.Dataset)
		}
	}
}
