package run

import (
	"context"
	"errors"
	"fmt"

	"sluice/shared/changeset"
	"sluice/shared/guard"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/progress"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// Rollback undoes the last run that changed the dataset, schema included, as a run of its own.
// After an interrupted rollback it only finishes that, since a second one would bring the bad file back.
func (r *Runner) Rollback(ctx context.Context, dataset string, options Options) ([]Result, error) {
	return r.Do(ctx, options.DryRun, func(ctx context.Context, s *Session) error {
		last, err := s.Runner.Ledger.ActiveRun(ctx, dataset)
		if last != nil && last.Action == ledger.ActionRollback {
			return s.FinishActiveRun(ctx, last.Table)
		}
		if err == nil && last == nil {
			last, err = lastChange(ctx, s.Runner.Ledger, dataset)
		}
		if err != nil {
			return err
		}
		return s.execute(ctx, last.Table, func() (*prepared, error) { return prepareRollback(ctx, s, dataset, last.Table) })
	})
}

func lastChange(ctx context.Context, l *ledger.Ledger, name string) (*ledger.Run, error) {
	dataset, err := l.Dataset(ctx, name)
	if err != nil {
		return nil, err
	}
	if dataset.LastChange == "" {
		return nil, fmt.Errorf("no run has changed the dataset %q, so there is nothing to roll back", name)
	}
	run, err := l.EndedRun(ctx, dataset.LastChange)
	return &run, err
}

func prepareRollback(ctx context.Context, s *Session, dataset string, table store.TableName) (*prepared, error) {
	undone, err := lastChange(ctx, s.Runner.Ledger, dataset)
	if err != nil {
		return nil, err
	}
	if undone.Table != table {
		return nil, fmt.Errorf("the dataset %q has moved to another table meanwhile; look at `sluice runs` and try again", dataset)
	}
	summary := ledger.Summary{Dataset: dataset, File: undone.File, Action: ledger.ActionRollback, Undoes: undone.ID}
	p, err := newPrepared(ctx, s.Runner, summary, table)
	if err != nil {
		return nil, err
	}
	p.run.After = undone.Before
	p.run.MaxWriteUnits = undone.MaxWriteUnits
	if undone.After.Table.Name == "" { // only catalogued
		return p, nil
	}
	p.run.After.Table = undone.After.Table
	p.run.After.Shared = undone.After.Shared
	return p, p.endIfRefused(planUndo(ctx, s, p, undone))
}

func planUndo(ctx context.Context, s *Session, p *prepared, undone *ledger.Run) error {
	r := s.Runner
	if err := p.openTable(ctx, r.Store.Tables); err != nil {
		return err
	}
	if p.table == nil || p.table.Info().ID != undone.After.TableID {
		return fmt.Errorf("the table that run %s changed has been deleted, so the run cannot be undone", undone.ID)
	}
	changes, err := changeset.Open(ctx, r.Store.Blobs, undone.Plan)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("the plan of run %s has expired, so the run cannot be undone; import an earlier file instead", undone.ID)
	}
	if err != nil {
		return err
	}
	restored, err := schema.LoadCatalog(ctx, r.Store.Blobs, undone.Before.Catalog)
	if err != nil {
		return err
	}
	if err := p.configureTable(restored); err != nil {
		return err
	}
	target := p.target(restored, r.Runtime.Limits)
	r.Progress.Begin(progress.Planning, "the table with run "+undone.ID)
	made, err := plan.Undo(ctx, s.Workspace.Dir, target, plan.Rollback{Undone: changes, Keys: p.catalog.Keys})
	p.setPlan(made, target)
	if err != nil {
		return err
	}
	return guard.CheckRows(job.Method{}, &made.Result)
}
