package run

import (
	"context"
	"io"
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

// Output says how Read writes records.
type Output struct {
	// Writer should buffer.
	Writer io.Writer
	// NewEncoder returns the function that encodes a table's records. Its result need only last until its next call.
	NewEncoder func(*table.Table) func(*table.Row) []byte
}

// Read checks and types a file as for a new dataset and, unless it is refused, writes its records in file order.
// It needs no store.
func Read(ctx context.Context, file input.Local, report progress.Func, output Output) (ledger.Summary, error) {
	return read(ctx, file, report, output, maxSavedOutput)
}

func read(ctx context.Context, file input.Local, report progress.Func, output Output, maxSaved int) (ledger.Summary, error) {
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
	saved, err := newSavedOutput(folder.Path, maxSaved)
	if err != nil {
		return summary, err
	}
	defer saved.file.Close()
	encode := output.NewEncoder(t)
	preview, err := plan.NewPreview(ctx, folder.Path, t, method, func(row *table.Row) error {
		if saved.isFull() {
			return nil
		}
		return saved.add(encode(row))
	})
	summary.Counts = preview.Counts
	summary.Warnings = append(t.Warnings, guard.RejectWarnings(&preview.Result)...)
	if err != nil {
		return summary, err
	}
	if err := guard.CheckRows(method, &preview.Result); err != nil {
		return summary, err
	}
	written := 0
	if !preview.DropsRecords() {
		err := saved.copyTo(ctx, output.Writer)
		if err != nil || !saved.isFull() {
			return summary, err
		}
		written = saved.records
	}
	seen := 0
	return summary, preview.Records(ctx, func(row *table.Row) error {
		seen++
		if seen <= written {
			return nil
		}
		_, err := output.Writer.Write(encode(row))
		return err
	})
}
