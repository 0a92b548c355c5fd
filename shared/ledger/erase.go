package ledger

import (
	"context"
	"maps"
	"slices"

	"sluice/shared/document"
	"sluice/shared/finding"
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
	for _, job := range slices.Sorted(maps.Keys(jobs)) {
		if err := l.removeOutcomes(ctx, job, name); err != nil {
			return err
		}
	}
	for run, err := range l.Runs(ctx, name) {
		if err != nil {
			return err
		}
		if _, err := l.runDocument(Slug(name), run.Number).Update(ctx, func(*Run) error { return document.ErrRemove }); err != nil {
			return err
		}
	}
	_, err = l.datasetDocument(name).Update(ctx, func(d *Dataset) error {
		*d = Dataset{Name: name, LastRunNumber: d.LastRunNumber}
		return nil
	})
	return err
}

func (l *Ledger) removeOutcomes(ctx context.Context, job, dataset string) error {
	files, err := l.Files(ctx, job)
	if err != nil {
		return err
	}
	isOfDataset := func(o Outcome) bool { return o.Dataset == dataset }
	for _, file := range files {
		if !slices.ContainsFunc(file.Outcomes, isOfDataset) {
			continue
		}
		// Otherwise the job, if it is stored again, would take an unchanged folder for one with nothing to do.
		_, err := l.UpdateJob(ctx, job, func(state *JobState) bool {
			wasIdle := state.IdleDigest != ""
			state.IdleDigest = ""
			return wasIdle
		})
		if err != nil {
			return err
		}
		_, err = l.UpdateFile(ctx, job, file.Path, file.Version, func(f *File) {
			for _, outcome := range slices.Clone(f.Outcomes) {
				if isOfDataset(outcome) {
					f.removeOutcome(outcome)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
