package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"sluice/shared/document"
)

// ErrNoRun means that there is no run with that name.
var ErrNoRun = errors.New("there is no such run")

func (l *Ledger) runDocument(slug string, number int) *document.Document[Run] {
	return documentAt[Run](l, runPartitionPrefix+slug, fmt.Sprintf("%010d", number))
}

// Record writes an ended run into the dataset, its files and the history. It can be repeated, however late.
func (l *Ledger) Record(ctx context.Context, run Run) error {
	datasetDocument := l.datasetDocument(run.Dataset)
	dataset, err := datasetDocument.Load(ctx)
	if err != nil {
		return err
	}
	// Held and stalled files come first, since the dataset's entry is the only way to find them.
	for _, entry := range dataset.Refusals {
		if err := l.actOn(ctx, entry, run); err != nil {
			return err
		}
	}
	dataset, err = datasetDocument.Update(ctx, func(d *Dataset) error { return d.record(run) })
	if err != nil {
		return err
	}
	if err := l.recordFreshness(ctx, run, dataset.Arrived); err != nil {
		return err
	}
	if err := l.recordInFiles(ctx, run); err != nil {
		return err
	}
	if run.Status == Succeeded {
		run.Origin.RuleJSON = nil
	}
	return l.runDocument(Slug(run.Dataset), run.Number).Create(ctx, run)
}

func (l *Ledger) recordInFiles(ctx context.Context, run Run) error {
	if run.Job == "" {
		return nil
	}
	for _, file := range run.Origin.Files {
		_, err := l.UpdateFile(ctx, run.Job, file.Path, file.Version, func(f *File) { f.record(run, file) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Run returns a run, ended or active.
func (l *Ledger) Run(ctx context.Context, id string) (Run, error) {
	// The active runs come first, since a run leaves them only after it is in the history.
	active, err := l.ActiveTables(ctx)
	if err != nil {
		return Run{}, err
	}
	for _, state := range active {
		if state.Run.ID == id {
			return *state.Run, nil
		}
	}
	return l.EndedRun(ctx, id)
}

// EndedRun returns a run from the history.
func (l *Ledger) EndedRun(ctx context.Context, id string) (Run, error) {
	slug, number, ok := parseRunID(id)
	if ok {
		run, err := l.runDocument(slug, number).Load(ctx)
		if err != nil || run.ID != "" {
			return run, err
		}
	}
	return Run{}, fmt.Errorf("%w as %q; `sluice runs` lists them", ErrNoRun, id)
}

// Runs yields a dataset's runs, the newest first, the active one included.
func (l *Ledger) Runs(ctx context.Context, dataset string) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		active, err := l.ActiveRun(ctx, dataset)
		if err != nil {
			yield(Run{}, err)
			return
		}
		if active != nil && !yield(*active, nil) {
			return
		}
		for run, err := range l.EndedRuns(ctx, dataset) {
			if active != nil && run.ID == active.ID {
				continue
			}
			if !yield(run, err) {
				return
			}
		}
	}
}

// EndedRuns yields a dataset's history, the newest run first.
func (l *Ledger) EndedRuns(ctx context.Context, dataset string) iter.Seq2[Run, error] {
	return document.List[Run](ctx, l.Entries, runPartitionPrefix+Slug(dataset), true)
}

// ActiveRun returns the dataset's unfinished run, or nil.
func (l *Ledger) ActiveRun(ctx context.Context, dataset string) (*Run, error) {
	active, err := l.ActiveTables(ctx)
	for _, state := range active {
		if state.Run.Dataset == dataset {
			return state.Run, nil
		}
	}
	return nil, err
}

// ReopenFiles changes the records of a run's files, and has its job look at them again.
func (l *Ledger) ReopenFiles(ctx context.Context, run Run, edit func(*File)) error {
	for _, file := range run.Origin.Files {
		if _, err := l.UpdateFile(ctx, run.Job, file.Path, file.Version, edit); err != nil {
			return err
		}
	}
	return l.RequestPass(ctx, run.Job)
}
