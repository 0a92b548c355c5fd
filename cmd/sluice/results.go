package main

import (
	"strings"

	"sluice/cmd/sluice/internal/view"
	"sluice/shared/advice"
	"sluice/shared/finding"
	"sluice/shared/ledger"
	"sluice/shared/run"
)

// reportResults prints the runs that a command made, sets the exit status by them, and passes its error on.
func (a *app) reportResults(results []run.Result, err error) error {
	for _, result := range results {
		if a.json {
			_ = a.out.JSON(view.RunLineOf(result.Summary, result.Sample))
		} else {
			a.view.Result(result)
		}
		_ = a.out.Flush() // so that each run's warnings follow it
		for _, warning := range result.Warnings {
			a.console.Warn("%s", warning)
		}
		a.reportOutcome(result.Summary, err)
	}
	return err
}

// reportOutcome says what went wrong with a run, unless the command's error will, and what to do about it.
func (a *app) reportOutcome(run ledger.Summary, final error) {
	if run.WasRejected() { // which is what the person asked for
		return
	}
	if len(run.ValuesChanged) > 0 {
		a.console.WarnLines(finding.Describe(run.ValuesChanged))
	}
	switch run.Status {
	case ledger.Failed, ledger.Stalled, ledger.Applying, ledger.Held:
		a.status = exitFailed
		if run.Error != "" && (final == nil || !strings.Contains(final.Error(), run.Error)) {
			a.console.Fail(run.Error)
		}
	case ledger.Succeeded, ledger.Planned:
		if run.Rejected > 0 && a.status == exitDone {
			a.status = exitRejected
		}
	}
	if run.ID == "" {
		return
	}
	if run.Rejected > run.Conflicts {
		a.suggest(advice.On("see the rejected rows", "show", run.ID))
	}
	if run.Status == ledger.Held {
		a.suggest(advice.ForHold(run)...)
	}
	if run.Status == ledger.Failed {
		a.suggest(advice.Retries(run)...)
	}
}
