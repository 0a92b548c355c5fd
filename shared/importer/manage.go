package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/shared/schema"

	"sluice/shared/fault"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/store"
)

// Resume finishes the dataset's unfinished run, if it has one.
func (im *Importer) Resume(ctx context.Context, dataset string) ([]Result, error) {
	return im.within(ctx, func(ctx context.Context, s *session) error {
		run, err := s.Ledger.ActiveRun(ctx, dataset)
		if run == nil {
			return err
		}
		return s.unlessPostponed(ctx, s.inTurn(ctx, run.Table, func(*ledger.Lock) error { return nil }))
	})
}

// Abandon gives up the dataset's unfinished run, and leaves what it has written. If there is none,
// it gives up the files that were refused or have stalled, and returns those.
func (im *Importer) Abandon(ctx context.Context, dataset string) (results []Result, dismissed []ledger.Refusal, err error) {
	results, err = im.within(ctx, func(ctx context.Context, s *session) error {
		run, err := s.Ledger.ActiveRun(ctx, dataset)
		if err != nil {
			return err
		}
		if run == nil {
			dismissed, err = s.dismiss(ctx, dataset)
			return err
		}
		return s.holding(ctx, run.Table, func(string) bool { return true }, func(lock *ledger.Lock) error {
			if lock.Run == nil || lock.Run.ID != run.ID {
				return fmt.Errorf("run %s ended before it could be abandoned", run.ID)
			}
			if lock.Run.Ended.IsZero() {
				cause := fmt.Errorf("abandoned with up to %d of its %d changes unwritten", lock.Run.Remaining(), lock.Run.Plan.Len())
				if err := s.decide(ctx, lock, ledger.Abandoned, cause); err != nil {
					return err
				}
			}
			return s.finish(ctx, lock, nil)
		})
	})
	return results, dismissed, err
}

func (s *session) dismiss(ctx context.Context, name string) ([]ledger.Refusal, error) {
	dataset, err := s.Ledger.Dataset(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, refused := range dataset.Refusals {
		run, err := s.Ledger.EndedRun(ctx, refused.Run)
		if err == nil && run.Status == ledger.Stalled {
			err = s.reopen(ctx, run, func(f *ledger.File) { f.GiveUp(run) })
		}
		if err != nil {
			return nil, err
		}
	}
	return dataset.Refusals, s.Ledger.DismissRefusals(ctx, name, dataset.Refusals)
}

// reopen changes the records of a run's files, and has its job look at them again.
func (s *session) reopen(ctx context.Context, run ledger.Run, edit func(*ledger.File)) error {
	for _, file := range run.Origin.Files {
		if _, err := s.Ledger.UpdateFile(ctx, run.Job, file.Path, file.Version, edit); err != nil {
			return err
		}
	}
	return s.Ledger.AskForPass(ctx, run.Job)
}

// Retry imports a refused or abandoned file again from its kept copy, under its job's settings as they are now.
// The file keeps its place in the dataset's order.
func (im *Importer) Retry(ctx context.Context, id string, options Options) ([]Result, error) {
	return im.within(ctx, func(ctx context.Context, s *session) error {
		run, err := s.Ledger.Run(ctx, id)
		switch {
		case err != nil:
			return err
		case run.Ended.IsZero():
			return fault.Settingsf("run %s is unfinished; `sluice resume` finishes it", id)
		case run.Origin.Used == nil:
			return fault.Settingsf("run %s (%s, %s) has no refused file to import again", id, run.Action, run.Status)
		}
		if !slices.ContainsFunc(run.Origin.Files, func(f ledger.KeptFile) bool { return f.Blob == "" }) {
			return s.retryKept(ctx, run, options)
		}
		if run.Job == "" || options.DryRun {
			return fault.Settingsf("no copy of %s was kept with run %s; import the file itself", run.File, id)
		}
		// The file was too much for a function to fetch, so it is still where it was.
		if err := s.reopen(ctx, run, func(f *ledger.File) { f.Forget(run) }); err != nil {
			return err
		}
		return s.passes(ctx, run.Job)
	})
}

func (s *session) retryKept(ctx context.Context, run ledger.Run, options Options) error {
	d := delivery{
		parcel: &parcel{session: s, method: run.Origin.Used.Methods.All()[0], title: run.File},
		rule:   run.Origin.Used, job: run.Job, dataset: run.Dataset, sheet: run.Sheet, origin: run.Origin,
		force: options.Force, dryRun: options.DryRun, retries: run.ID,
	}
	for _, file := range run.Origin.Files {
		d.parcel.parts = append(d.parcel.parts, &part{KeptFile: file, fetch: s.keptCopy(file.Blob)})
	}
	if run.Job != "" {
		j, err := s.Job(ctx, run.Job)
		if err == nil {
			for _, t := range takersOf(j) {
				if t.slot == run.Origin.Slot {
					d.rule, d.parcel.method, d.origin.Settings = t.rule, t.method, t.settings
				}
			}
			d.parcel.secrets, err = s.Jobs.Secrets(ctx, run.Job)
		}
		if err != nil && !errors.Is(err, ErrNoJob) {
			return err
		}
	}
	if err := d.parcel.fetch(ctx); errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("the copy kept with run %s has expired; send the file again", run.ID)
	} else if err != nil && !fault.IsRefusal(err) {
		return err
	}
	return s.deliver(ctx, d)
}

// Rollback undoes the last run that changed the dataset, schema included, as a run of its own.
// After an interrupted rollback it only finishes that, since a second one would bring the bad file back.
func (im *Importer) Rollback(ctx context.Context, name string, options Options) ([]Result, error) {
	return im.within(ctx, func(ctx context.Context, s *session) error {
		last, err := s.Ledger.ActiveRun(ctx, name)
		interrupted := last != nil && last.Action == ledger.Rollback
		if err == nil && last == nil {
			last, err = s.lastChange(ctx, name)
		}
		if err != nil {
			return err
		}
		prepare := func() (*draft, error) { return s.prepareRollback(ctx, name, last.Table) }
		if options.DryRun && interrupted {
			s.results = append(s.results, Result{Summary: last.Summary})
			return nil
		} else if options.DryRun {
			return s.rehearse(ctx, prepare)
		}
		return s.inTurn(ctx, last.Table, func(lock *ledger.Lock) error {
			if interrupted {
				return nil
			}
			return s.perform(ctx, lock, prepare)
		})
	})
}

func (s *session) lastChange(ctx context.Context, name string) (*ledger.Run, error) {
	dataset, err := s.Ledger.Dataset(ctx, name)
	if err != nil {
		return nil, err
	}
	if dataset.LastChange == "" {
		return nil, fmt.Errorf("no run has changed the dataset %q, so there is nothing to roll back", name)
	}
	run, err := s.Ledger.EndedRun(ctx, dataset.LastChange)
	return &run, err
}

func (s *session) prepareRollback(ctx context.Context, name string, table store.TableName) (*draft, error) {
	undone, err := s.lastChange(ctx, name)
	if err != nil {
		return nil, err
	}
	d, err := s.newDraft(ctx, ledger.Summary{Dataset: name, File: undone.File, Action: ledger.Rollback, Undoes: undone.ID}, table)
	if err != nil {
		return nil, err
	}
	if undone.Table != table {
		return d, fmt.Errorf("the dataset %q has moved to another table meanwhile; look at `sluice runs` and try again", name)
	}
	d.run.After, d.run.MaxWriteUnits = undone.Before, undone.MaxWriteUnits
	if undone.After.Table.Name == "" { // only catalogued
		return d, nil
	}
	if err := d.openTable(ctx); err != nil {
		return d, err
	}
	if d.table == nil || d.table.Info().ID != undone.After.TableID {
		return d, fmt.Errorf("the table that run %s changed has been deleted, so the run cannot be undone", undone.ID)
	}
	changes := &plan.ChangeSet{}
	if undone.Plan.Blob != "" {
		if changes, err = plan.Open(ctx, s.Store.Blobs, undone.Plan); errors.Is(err, store.ErrNotFound) {
			return d, fmt.Errorf("the plan of run %s has expired, so the run cannot be undone; import an earlier file instead", undone.ID)
		} else if err != nil {
			return d, err
		}
	}
	restored, err := schema.LoadCatalog(ctx, s.Store.Blobs, undone.Before.Catalog)
	if err != nil {
		return d, err
	}
	target, err := d.target(undone.After.Shared, restored)
	if err != nil {
		return d, err
	}
	after := &d.run.After
	after.Table, after.Shared = undone.After.Table, undone.After.Shared
	s.show(Progress{Phase: Planning, Subject: "the table with run " + undone.ID})
	d.plan = plan.New(s.dir, target)
	err = d.plan.Undo(ctx, changes)
	if d.account(); fault.IsRefusal(err) {
		d.end(ledger.Failed, err)
		return d, nil
	}
	return d, err
}
