package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/dataset"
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

// StatusColors are the colors of the statuses that stand out.
var StatusColors = map[string]terminal.Color{
	string(ledger.Succeeded): terminal.Green, string(ledger.Failed): terminal.Red, string(ledger.Stalled): terminal.Red,
	string(ledger.Applying): terminal.Yellow, string(ledger.Abandoned): terminal.Yellow, string(ledger.Held): terminal.Yellow,
}

// RunLine is a run as --json prints it.
type RunLine struct {
	ledger.Summary
	// Sample and Cost are a dry run's.
	Sample []dataset.Change `json:"sample,omitempty"`
	Cost   *float64         `json:"estimated_cost_usd,omitempty"`
}

// RunLineOf adds a dry run's sample and cost to the summary.
func RunLineOf(summary ledger.Summary, sample []store.Change) RunLine {
	line := RunLine{Summary: summary}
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

func (p Printer) Result(result run.Result) {
	p.printRun(result.Summary)
	if result.Status != ledger.Planned {
		return
	}
	p.printChanges(result.Sample)
	more := result.Inserted + result.Updated + result.Deleted - len(result.Sample)
	if more > 0 {
		p.Out.Line("  and %s", text.Count(more, "more change"))
	}
	cost := "under $0.01"
	dollars := costOf(result.Summary)
	if dollars >= 0.01 {
		cost = fmt.Sprintf("$%.2f", dollars)
	}
	p.Out.Line("  Estimated cost: %s for %s, at us-east-1 on-demand prices, not counting indexes.", cost, unitsOf(result.Summary))
	p.Out.Line("  This was a dry run: nothing has been changed.")
}

// printRun prints what a run was, and its counts.
func (p Printer) printRun(run ledger.Summary) {
	what := fmt.Sprintf("%s into %s (%s)", sourceOf(run), run.Dataset, run.Action)
	if run.Action == ledger.ActionRollback {
		what = fmt.Sprintf("rollback of %s (%s)", run.Undoes, run.File)
	}
	if run.ID != "" {
		what += ", run " + run.ID
	}
	_, _ = p.Out.WriteString(p.Out.Paint(StatusColors[string(run.Status)], string(run.Status)))
	p.Out.Line(": %s", what)
	counts := countsOf(run)
	if counts != "" {
		p.Out.Line("  %s", counts)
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
		counts = "nothing has been changed; it would import " + counts
	case run.Status != ledger.Succeeded && run.Status != ledger.Planned:
		counts = "not all of this has been written: " + counts
	case run.Action == ledger.ActionCatalog:
		return rows + " catalogued, none stored"
	}
	counts += CountIfAny(run.Filtered, "filtered") + CountIfAny(run.Skipped, "skipped")
	return counts + CountIfAny(run.Rejected, "rejected") + CountIfAny(run.LeftOut, "left out")
}

// CountIfAny returns a further item of a list, such as ", 3 skipped", or nothing for zero.
func CountIfAny(n int, what string) string {
	if n == 0 {
		return ""
	}
	return ", " + text.Grouped(n) + " " + what
}

// printChanges prints a few, by kind and key.
func (p Printer) printChanges(changes []store.Change) {
	slices.SortFunc(changes, func(a, b store.Change) int { return cmp.Or(cmp.Compare(a.Op, b.Op), cmp.Compare(a.Key, b.Key)) })
	for _, change := range changes {
		p.Out.Line("  %s", terminal.TruncateLine(changeText(change)))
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
