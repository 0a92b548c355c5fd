// Package notify tells other systems of runs that have ended, and people of trouble.
package notify

import (
	"context"
	"fmt"
	"log/slog"

	"sluice/shared/advice"
	"sluice/shared/finding"
	"sluice/shared/ledger"
	"sluice/shared/text"
)

// Alert is a trouble that needs a person.
type Alert struct {
	Kind AlertKind `json:"kind"`
	Job  string    `json:"job,omitempty"`
	// Owner is the job's. The Publisher fills it in.
	Owner   string `json:"owner,omitempty"`
	Dataset string `json:"dataset,omitempty"`
	Run     string `json:"run,omitempty"`
	File    string `json:"file,omitempty"`
	Cause   string `json:"cause"`
	// Next are the steps to take.
	Next []advice.Step `json:"next"`
}

// AlertKind is the kind of trouble.
type AlertKind string

// The kinds of trouble.
const (
	FileRefused   AlertKind = "file refused"
	FileHeld      AlertKind = "file held"
	FileWaiting   AlertKind = "file waiting"
	ValuesChanged AlertKind = "values changed"
	RowsRejected  AlertKind = "rows rejected"
	RunStalled    AlertKind = "run stalled"
	JobFailing    AlertKind = "job failing"
	FileOverdue   AlertKind = "file overdue"
)

// RunAlert returns an alert about a run, with the run's error as its cause.
func RunAlert(kind AlertKind, run ledger.Summary, next []advice.Step) Alert {
	return Alert{Kind: kind, Job: run.Job, Dataset: run.Dataset, Run: run.ID, File: run.File, Cause: run.Error, Next: next}
}

// Publisher sends events and alerts.
type Publisher interface {
	// RunEnded is called for each run, and again if the caller dies straight after.
	RunEnded(context.Context, ledger.Summary) error
	// Alert is called once for each trouble, and for a lasting one until it succeeds.
	Alert(context.Context, Alert) error
}

// Notifier logs what its Publisher fails to send, since that must not stop an import.
type Notifier struct {
	// Publisher is optional.
	Publisher Publisher
	Log       *slog.Logger
}

// Alert reports whether the alert went out.
func (n Notifier) Alert(ctx context.Context, alert Alert) bool {
	if n.Publisher == nil {
		return false
	}
	err := n.Publisher.Alert(ctx, alert)
	if err != nil {
		n.Log.Error("the alert was not sent", "kind", alert.Kind, "job", alert.Job, "dataset", alert.Dataset, "run", alert.Run, "error", err)
	}
	return err == nil
}

// RunEnded sends the run's event, and an alert if its file was not imported whole or changed a watched value.
func (n Notifier) RunEnded(ctx context.Context, run ledger.Summary) {
	run = run.Masked()
	n.Log.Info("run ended", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "file", run.File, "status", run.Status,
		"rows", run.Rows, "inserted", run.Inserted, "updated", run.Updated, "deleted", run.Deleted, "rejected", run.Rejected,
		"warnings", run.Warnings, "error", run.Error)
	if n.Publisher == nil {
		return
	}
	if err := n.Publisher.RunEnded(ctx, run); err != nil {
		n.Log.Error("the run's event was not sent", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "error", err)
	}
	if len(run.ValuesChanged) > 0 {
		alert := RunAlert(ValuesChanged, run, advice.ForChangedValues(run))
		alert.Cause = finding.Describe(run.ValuesChanged)
		n.Alert(ctx, alert)
	}
	switch {
	case run.Job == "" || run.Retries != "" || run.WasRejected(): // whoever ran the command has seen it
	case run.Status == ledger.Succeeded && run.Rejected > 0:
		n.Alert(ctx, rejectedRowsAlert(run))
	case run.Status == ledger.Held:
		n.Alert(ctx, RunAlert(FileHeld, run, advice.ForHold(run)))
	case run.Status == ledger.Failed:
		n.Alert(ctx, RunAlert(FileRefused, run, advice.ForNewRefusal(run)))
	case run.Status == ledger.Stalled:
		n.Alert(ctx, RunAlert(RunStalled, run, advice.ForOpenRefusal(run, false)))
	}
}

func rejectedRowsAlert(run ledger.Summary) Alert {
	alert := RunAlert(RowsRejected, run, advice.ForRejectedRows(run))
	alert.Cause = fmt.Sprintf("the file was imported without %s of its %s", text.Grouped(run.Rejected), text.Count(run.Rows, "row"))
	if run.Conflicts > 0 {
		alert.Cause += fmt.Sprintf("; another writer had just changed %s of them", text.Grouped(run.Conflicts))
	}
	return alert
}

// JobFailed alerts of a job that cannot make its pass, and notes in the ledger that it has done so.
func (n Notifier) JobFailed(ctx context.Context, states *ledger.Ledger, job string, cause error) {
	n.Log.Error("job failing", "job", job, "error", cause)
	if !n.Alert(ctx, Alert{Kind: JobFailing, Job: job, Cause: cause.Error(), Next: advice.ForFailingJob(job)}) {
		return
	}
	_, err := states.UpdateJob(ctx, job, func(state *ledger.JobState) bool {
		state.SetError(cause)
		state.Alerted = true
		return true
	})
	if err != nil {
		n.Log.Warn("could not record the alert", "error", err)
	}
}
