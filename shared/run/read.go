package run

import (
	"context"
	"time"

	"sluice/shared/dryrun"
	"sluice/shared/guard"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/progress"
	"sluice/shared/scratch"
	"sluice/shared/table"
)

// Read checks and types a file as for a new dataset and, unless it is refused, yields its records in file order.
// It needs no store.
func Read(ctx context.Context, file input.Local, report progress.Func, yield func(*table.Table, *table.Row) error) (ledger.Summary, error) {
	var summary ledger.Summary
	folder, err := scratch.New("")
	if err != nil {
		return summary, err
	}
	defer func() { _ = folder.Remove() }() // the next call removes what is left
	workspace := input.Workspace{Dir: folder.Path, Limits: input.CommandLineLimits, Progress: report}
	files, err := file.InPlace(ctx, workspace, &dryrun.Blobs{})
	if err != nil {
		return summary, err
	}
	defer files.Close()
	method, err := withAction(withListingDefaults(*file.Method()))
	if err != nil {
		return summary, err
	}
	summary = ledger.Summary{File: files.Name(), Action: ledger.Action(method.Action), Started: time.Now().UTC()}
	t, err := files.Read(ctx, "", table.Options{Shape: method.Shape, KeysOnly: method.Action == job.Delete})
	if err != nil {
		return summary, err
	}
	defer t.Close()
	preview, err := plan.NewPreview(ctx, folder.Path, t, method)
	summary.Counts = preview.Counts
	summary.Warnings = append(t.Warnings, guard.RejectWarnings(&preview.Result)...)
	if err != nil {
		return summary, err
	}
	if err := guard.CheckRows(method, &preview.Result); err != nil {
		return summary, err
	}
	return summary, preview.Records(ctx, func(row *table.Row) error { return yield(t, row) })
}
