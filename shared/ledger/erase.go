package ledger

import (
	"context"
	"maps"
	"slices"

	"sluice/shared/document"
	"sluice/shared/finding"
	"sluice/shared/internal/parallel"
	"sluice/shared/text"
)

// PurgeRun takes from an ended run all that may quote a file or name a person. It can be repeated.
func (l *Ledger) PurgeRun(ctx context.Context, run Run) error {
	_, err := l.runDocument(Slug(run.Dataset), run.Number).Update(ctx, func(stored *Run) error {
		if stored.ID == "" {
			return document.ErrUnchanged
		}
		stored.purge()
		return nil
	})
	return err
}

func (r *Run) purge() {
	r.Purged = true
	r.Warnings = []string{}
	r.Reason = ""
	r.Origin.RuleJSON = nil
	for _, findings := range [][]finding.Finding{r.Findings, r.ValuesChanged} {
		for i := range findings {
			findings[i].Examples = nil
		}
	}
	switch {
	case r.Status == Held:
		r.Error = finding.Describe(r.Findings)
	case r.Error != "":
		r.Error = "the message was purged"
	}
}

// MaskJobError takes the values out of the message of a job's last failed pass.
func (l *Ledger) MaskJobError(ctx context.Context, job string) error {
	_, err := l.UpdateJob(ctx, job, func(state *JobState) bool {
		before := state.Error
		state.Error = text.MaskValues(before)
		return state.Error != before
	})
	return err
}

// ResetDataset leaves the dataset as if no file had been imported, with its runs still listed.
func (l *Ledger) ResetDataset(ctx context.Context, name string) error {
	if _, err := l.freshnessDocument(name).Update(ctx, func(*Freshness) error { return document.ErrRemove }); err != nil {
		return err
	}
	_, err := l.datasetDocument(name).Update(ctx, func(d *Dataset) error {
		*d = Dataset{Name: name, LastRunNumber: d.LastRunNumber, LastRecordedRun: d.LastRecordedRun}
		return nil
	})
	return err
}

// RemoveDataset forgets a dataset, its runs and its files' outcomes. It can be repeated.
// The last run's number stays, so that a new dataset of that name gives no run's ID out again.
func (l *Ledger) RemoveDataset(ctx context.Context, name string) error {
	jobs, err := l.Jobs(ctx)
	if err != nil {
		return err
	}
	err = parallel.ForEach(ctx, slices.Sorted(maps.Keys(jobs)), func(ctx context.Context, job string) error {
		return l.removeOutcomes(ctx, job, name)
	})
	if err != nil {
		return err
	}
	var numbers []int
	for run, err := range l.Runs(ctx, name) {
		if err != nil {
			return err
		}
		numbers = append(numbers, run.Number)
	}
	err = parallel.ForEach(ctx, numbers, func(ctx context.Context, number int) error {
		_, err := l.runDocument(Slug(name), number).Update(ctx, func(*Run) error { return document.ErrRemove })
		return err
	})
	if err != nil {
		return err
	}
	_, err = l.datasetDocument(name).Update(ctx, func(d *Dataset) error {
		*d = Dataset{Name: name, LastRunNumber: d.LastRunNumber}
		return nil
	})
	return err
}

func (l *Ledger) removeOutcomes(ctx context.Context, job, dataset string) error {
	byPath, err := l.Files(ctx, job)
	if err != nil {
		return err
	}
	isOfDataset := func(o Outcome) bool { return o.Dataset == dataset }
	maps.DeleteFunc(byPath, func(_ string, f File) bool { return !slices.ContainsFunc(f.Outcomes, isOfDataset) })
	if len(byPath) == 0 {
		return nil
	}
	// Otherwise the job, if it is stored again, would take an unchanged folder for one with nothing to do.
	if err := l.NoteChangedRecords(ctx, job); err != nil {
		return err
	}
	return parallel.ForEach(ctx, slices.Sorted(maps.Keys(byPath)), func(ctx context.Context, path string) error {
		_, err := l.UpdateFile(ctx, job, path, byPath[path].Version, func(f *File) {
			for _, outcome := range slices.Clone(f.Outcomes) {
				if isOfDataset(outcome) {
					f.removeOutcome(outcome)
				}
			}
		})
		return err
	})
}
