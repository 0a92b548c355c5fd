package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/finding"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/store"
	"sluice/shared/text"
)

// DynamoDB's on-demand prices in us-east-1, in dollars a unit.
const (
	writeUnitPrice = 0.625e-6
	readUnitPrice  = 0.125e-6
)

var statusColors = map[string]color{
	string(ledger.Succeeded): green, string(ledger.Failed): red, string(ledger.Stalled): red,
	string(ledger.Applying): yellow, string(ledger.Abandoned): yellow, string(ledger.Held): yellow,
}

// runLine is a run as --json prints it.
type runLine struct {
	ledger.Summary
	// Sample and Cost are a dry run's.
	Sample []dataset.Change `json:"sample,omitempty"`
	Cost   *float64         `json:"estimated_cost_usd,omitempty"`
}

func lineOf(summary ledger.Summary, sample []store.Change) runLine {
	line := runLine{Summary: summary}
	line.Warnings = append([]string{}, line.Warnings...)
	for _, change := range sample {
		line.Sample = append(line.Sample, dataset.ChangeOf(change))
	}
	if line.Status == ledger.Planned {
		line.Cost = new(costOf(line.Summary))
	}
	return line
}

func costOf(run ledger.Summary) float64 {
	return run.WriteUnits*writeUnitPrice + run.ReadUnits*readUnitPrice
}

// reportResults prints the runs that a command made, sets the exit status by them, and passes its error on.
func (a *app) reportResults(results []run.Result, err error) error {
	for _, result := range results {
		if a.json {
			_ = a.out.json(lineOf(result.Summary, result.Sample))
		} else {
			a.printResult(result)
		}
		_ = a.out.Flush() // so that each run's warnings follow it
		for _, warning := range result.Warnings {
			a.console.warn("%s", warning)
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
		a.console.warnLines(finding.Describe(run.ValuesChanged))
	}
	switch run.Status {
	case ledger.Failed, ledger.Stalled, ledger.Applying, ledger.Held:
		a.status = exitFailed
		if run.Error != "" && (final == nil || !strings.Contains(final.Error(), run.Error)) {
			a.console.fail(run.Error)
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

func (a *app) printResult(result run.Result) {
	a.printRun(result.Summary)
	if result.Status != ledger.Planned {
		return
	}
	a.printChanges(result.Sample)
	more := result.Inserted + result.Updated + result.Deleted - len(result.Sample)
	if more > 0 {
		a.out.line("  and %s", text.Count(more, "more change"))
	}
	cost := "under $0.01"
	dollars := costOf(result.Summary)
	if dollars >= 0.01 {
		cost = fmt.Sprintf("$%.2f", dollars)
	}
	a.out.line("  Estimated cost: %s for %s, at us-east-1 on-demand prices, indexes aside.", cost, unitsOf(result.Summary))
	a.out.line("  This was a dry run: nothing has been changed.")
}

// printRun prints what a run was, and its counts.
func (a *app) printRun(run ledger.Summary) {
	what := fmt.Sprintf("%s into %s (%s)", sourceOf(run), run.Dataset, run.Action)
	if run.Action == ledger.ActionRollback {
		what = fmt.Sprintf("rollback of %s (%s)", run.Undoes, run.File)
	}
	if run.ID != "" {
		what += ", run " + run.ID
	}
	_, _ = a.out.WriteString(statusColors[string(run.Status)].paint(string(run.Status), a.out.colored))
	a.out.line(": %s", what)
	counts := countsOf(run)
	if counts != "" {
		a.out.line("  %s", counts)
	}
}

func unitsOf(run ledger.Summary) string {
	return text.Count(int(math.Ceil(run.WriteUnits)), "write unit") + " and " + text.Count(int(math.Ceil(run.ReadUnits)), "read unit")
}

func sourceOf(run ledger.Summary) string {
	if run.Sheet != "" {
		return fmt.Sprintf("%s, sheet %q", run.File, run.Sheet)
	}
	return run.File
}

func countsOf(run ledger.Summary) string {
	rows := text.Count(run.Rows, "row")
	counts := fmt.Sprintf("%s: %s inserted, %s updated, %s deleted, %s unchanged",
		rows, text.Grouped(run.Inserted), text.Grouped(run.Updated), text.Grouped(run.Deleted), text.Grouped(run.Unchanged))
	switch {
	case run.Status == ledger.Failed || run.Status == ledger.Superseded:
		return "nothing has been changed"
	case run.Status == ledger.Held && run.Rows == 0:
		return "nothing has been changed"
	case run.Status == ledger.Held:
		counts = "nothing has been changed; its plan is for " + counts
	case run.Status != ledger.Succeeded && run.Status != ledger.Planned:
		counts = "its plan, not all written, is for " + counts
	case run.Action == ledger.ActionCatalog:
		return rows + " catalogued, none stored"
	}
	return counts + ifAny(run.Filtered, "filtered") + ifAny(run.Skipped, "skipped") + ifAny(run.Rejected, "rejected") + ifAny(run.LeftOut, "left out")
}

func ifAny(n int, what string) string {
	if n == 0 {
		return ""
	}
	return ", " + text.Grouped(n) + " " + what
}

// printChanges prints a few, by kind and key.
func (a *app) printChanges(changes []store.Change) {
	slices.SortFunc(changes, func(a, b store.Change) int { return cmp.Or(cmp.Compare(a.Op, b.Op), cmp.Compare(a.Key, b.Key)) })
	for _, change := range changes {
		a.out.line("  %s", truncateLine(changeText(change)))
	}
}

// changeText gives a whole record for an insert or a delete, and for an update the old and new values that differ.
func changeText(change store.Change) string {
	shown := dataset.ChangeOf(change)
	switch change.Op {
	case store.Insert:
		return fmt.Sprintf("+ %s  %s", change.Key, shown.After)
	case store.Delete:
		return fmt.Sprintf("- %s  %s", change.Key, shown.Before)
	}
	var differences []string
	for _, d := range record.Diff(change.Before, change.After) {
		differences = append(differences, fmt.Sprintf("%s: %s -> %s", d.Name, valueText(d.Before), valueText(d.After)))
	}
	return fmt.Sprintf("~ %s  %s", change.Key, strings.Join(differences, ", "))
}

func valueText(value record.Value) string {
	if value.Kind == record.Absent {
		return "(empty)"
	}
	return string(value.AppendJSON(nil))
}
