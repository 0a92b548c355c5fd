package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/finding"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// Input asks for the import of some files into a dataset, or into one for each of their sheets.
type Input struct {
	Files   *input.Set
	Rule    *job.Rule
	Job     string
	Dataset string
	// Sheet is set to import only that one, where each sheet has a dataset.
	Sheet string
	// Origin has no Position for a file that counts as arriving now.
	Origin ledger.Origin
	// PreviousSnapshot is the next older snapshot, if that is waiting too.
	PreviousSnapshot *input.Set

	// Findings are what the pass found amiss with a snapshot's parts.
	Findings []finding.Finding
	// Check is called once the files have been fetched, and may refuse them. It is optional.
	Check func() error
	// NeedsCopy says to keep a copy even of a superseded file, since a result action will remove it.
	NeedsCopy bool

	Force bool
	// Approved is the evidence that a person has seen and accepted.
	Approved []finding.Finding
	// AsNewest imports a file that is older than the applied snapshot all the same.
	AsNewest bool
	// Retries is the run that this one repeats.
	Retries  string
	Warnings []string
	// Preset is the outcome, if that is known without reading the files.
	Preset Outcome
	// IsHandled is asked, once the table is locked, whether the dataset has had the files meanwhile. It is optional.
	IsHandled func(ctx context.Context, dataset string) (bool, error)
}

// Outcome ends a run without a change to its dataset. The zero Outcome lets it go on.
type Outcome struct {
	Status ledger.Status
	Cause  error
}

// Refused is the outcome of a file that is at fault.
func Refused(cause error) Outcome { return Outcome{Status: ledger.Failed, Cause: cause} }

func (in *Input) table() store.TableName {
	if in.Rule.Table.Name != "" && in.Files.Method.Action != job.Catalog {
		return store.TableName{Name: in.Rule.Table.Name, External: true}
	}
	return store.TableName{Name: ledger.Slug(in.Dataset)}
}

// Import makes the input's runs: one, or one for each sheet. A refusal is recorded, and is no error.
func (s *Session) Import(ctx context.Context, in Input) error {
	defer in.Files.Close()
	if in.PreviousSnapshot != nil {
		defer in.PreviousSnapshot.Close()
	}
	if !in.Rule.TakesAllSheets(in.Files.Method) || in.Preset.Status != "" || in.Sheet != "" {
		return importOne(ctx, s, in)
	}
	// A listing has no sheets. It is fetched only under the table's lock, or a purge could take the large files that it has just stored.
	if in.Files.Method.Format == job.Listing {
		return importSheets(ctx, s, in, []string{""})
	}
	sheets, empty, err := in.Files.SheetsWithTables(ctx)
	if fault.IsRefusal(err) {
		in.Preset = Refused(err)
		return importOne(ctx, s, in)
	}
	if err != nil {
		return err
	}
	for _, sheet := range empty {
		cleared, err := isCleared(ctx, s.Runner.Ledger, in, sheet)
		if err != nil {
			return err
		}
		if cleared && !slices.Contains(sheets, sheet) {
			sheets = append(sheets, sheet)
		} else {
			in.Warnings = append(in.Warnings, fmt.Sprintf("skipped the sheet %q, which holds no table", sheet))
		}
	}
	return importSheets(ctx, s, in, sheets)
}

// isCleared reports whether a sheet without a table is an empty snapshot of a dataset that has rows, which must not go unseen.
func isCleared(ctx context.Context, l *ledger.Ledger, in Input, sheet string) (bool, error) {
	if !in.Rule.PerSheet() || !in.Files.Method.IsSnapshot() {
		return false, nil
	}
	dataset, err := l.Dataset(ctx, in.Rule.DatasetForSheet(in.Dataset, in.Files.FirstPath(), sheet))
	return dataset.HoldsRows() && dataset.Rows > 0, err
}

func importSheets(ctx context.Context, s *Session, in Input, sheets []string) error {
	usedOwnName := false
	var waiting error
	for i, sheet := range sheets {
		one := in
		one.Sheet = sheet
		if in.Rule.PerSheet() || len(sheets) > 1 {
			one.Dataset = in.Rule.DatasetForSheet(in.Dataset, in.Files.FirstPath(), sheet)
		}
		if i > 0 {
			one.Warnings = nil
		}
		err := importOne(ctx, s, one)
		if errors.Is(err, ErrBehindHold) { // the other sheets have datasets of their own
			waiting = err
		} else if err != nil {
			return err
		}
		usedOwnName = usedOwnName || one.Dataset == in.Dataset
	}
	if usedOwnName || waiting != nil {
		return waiting
	}
	// A file that could not be opened was refused under the name that stands for all its sheets.
	like := ledger.Refusal{Run: in.Retries, File: in.Files.Name(), Position: in.Origin.Position}
	return s.Runner.Ledger.ClearRefusals(ctx, in.Dataset, like, in.Origin.Order)
}

func importOne(ctx context.Context, s *Session, in Input) error {
	return s.execute(ctx, in.table(), func() (*prepared, error) {
		if in.IsHandled != nil {
			handled, err := in.IsHandled(ctx, in.Dataset)
			if handled || err != nil {
				return nil, err
			}
		}
		return prepareImport(ctx, s, in)
	})
}

// Import takes a person's file into the dataset that its rule names. The file counts as arriving now, and is always compared.
func (r *Runner) Import(ctx context.Context, file input.Local, options Options) ([]Result, error) {
	return r.Do(ctx, options.DryRun, func(ctx context.Context, s *Session) error {
		// {folder} is the file's folder, however the path was typed.
		absolute, err := filepath.Abs(file.Path)
		if err != nil {
			return err
		}
		file.Rule.Dataset = file.Rule.DatasetFor(filepath.ToSlash(absolute), "")
		files, err := file.Copy(ctx, s.Workspace, s.Runner.Store.Blobs)
		if err != nil {
			return err
		}
		rule := file.Rule
		dataset, err := s.Runner.Ledger.Dataset(ctx, rule.Dataset)
		if err != nil {
			return err
		}
		if rule.Table.Name == "" && dataset.HoldsRows() && dataset.Table.External {
			rule.Table = job.Table{Name: dataset.Table.Name, Exclusive: !dataset.Shared}
		}
		return s.Import(ctx, Input{Files: files, Rule: &rule, Dataset: rule.Dataset, Force: options.Force})
	})
}
