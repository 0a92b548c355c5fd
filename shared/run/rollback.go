package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/guard"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/progress"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/text"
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
		return s.execute(ctx, last.Table, func() (*prepared, error) {
			undone, err := lastChange(ctx, s.Runner.Ledger, dataset)
			if err != nil {
				return nil, err
			}
			if undone.Table != last.Table {
				return nil, fmt.Errorf("the dataset %q has moved to another table meanwhile; look at `sluice runs` and try again", dataset)
			}
			return prepareRollback(ctx, s, *undone, nil)
		})
	})
}

// RollbackRun undoes one of the dataset's runs, as a run of its own. What later files have set stays.
func (r *Runner) RollbackRun(ctx context.Context, dataset, id string, options Options) ([]Result, error) {
	return r.Do(ctx, options.DryRun, func(ctx context.Context, s *Session) error {
		l := s.Runner.Ledger
		named, err := l.Run(ctx, id)
		if err != nil {
			return err
		}
		if named.Dataset != dataset {
			return fault.Settingsf("run %s is of the dataset %q, not of %q", id, named.Dataset, dataset)
		}
		active, err := l.ActiveRun(ctx, dataset)
		if err != nil {
			return err
		}
		if active != nil && active.Undoes == named.ID {
			return s.FinishActiveRun(ctx, active.Table)
		}
		return s.execute(ctx, named.Table, func() (*prepared, error) {
			undone, err := l.EndedRun(ctx, id) // it may have ended only now
			if err != nil {
				return nil, err
			}
			later, err := runsSince(ctx, s, undone)
			if err != nil {
				return nil, err
			}
			return prepareRollback(ctx, s, undone, later)
		})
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

// rollbackPlanner prepares the run that undoes another.
type rollbackPlanner struct {
	session *Session
	undone  ledger.Run
	// later are the runs in effect since, the latest first. Without any, the dataset goes back to its state before the undone run.
	later    []ledger.Run
	prepared *prepared
}

func prepareRollback(ctx context.Context, s *Session, undone ledger.Run, later []ledger.Run) (*prepared, error) {
	summary := ledger.Summary{Dataset: undone.Dataset, File: undone.File, Action: ledger.ActionRollback, Undoes: undone.ID}
	p, err := newPrepared(ctx, s.Runner, summary, undone.Table)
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
	planner := &rollbackPlanner{session: s, undone: undone, later: later, prepared: p}
	return p, p.endIfRefused(planner.plan(ctx))
}

func (rp *rollbackPlanner) plan(ctx context.Context) error {
	r, p := rp.session.Runner, rp.prepared
	if err := p.openTable(ctx, r.Store.Tables); err != nil {
		return err
	}
	if p.table == nil || p.table.Info().ID != rp.undone.After.TableID {
		return fmt.Errorf("the table that run %s changed has been deleted, so the run cannot be undone", rp.undone.ID)
	}
	rollback, err := rp.openPlans(ctx)
	if err != nil {
		return err
	}
	catalog, err := schema.LoadCatalog(ctx, r.Store.Blobs, rp.undone.Before.Catalog)
	if err != nil {
		return err
	}
	if len(rp.later) > 0 {
		catalog, err = rp.catalogWithout(ctx, catalog, rollback.Later)
		if err != nil {
			return err
		}
		p.nextCatalog = &catalog
		rp.placeAfterLaterRuns()
	}
	if err := p.configureTable(catalog); err != nil {
		return err
	}
	target := p.target(catalog, r.Runtime.Limits)
	r.Progress.Begin(progress.Planning, "the table with run "+rp.undone.ID)
	made, err := plan.Undo(ctx, rp.session.Workspace.Dir, target, rollback)
	p.setPlan(made, target)
	if err != nil {
		return err
	}
	if err := guard.CheckRows(job.Method{}, &made.Result); err != nil {
		return err
	}
	p.run.Warn(made.RollbackWarnings()...)
	if err := rp.warnOfEarlierRollbacks(ctx); err != nil {
		return err
	}
	return rp.warnOfSupersededFiles(ctx)
}

func (rp *rollbackPlanner) openPlans(ctx context.Context) (plan.Rollback, error) {
	undone, err := changeset.Open(ctx, rp.session.Runner.Store.Blobs, rp.undone.Plan)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("the plan of run %s has expired or was purged, so the run cannot be undone; "+
			"import an earlier file instead", rp.undone.ID)
	}
	if err != nil {
		return plan.Rollback{}, err
	}
	files := rp.laterFiles()
	later, expired, err := rp.session.chainOf(rp.undone.Dataset).plansOf(ctx, files)
	if expired != nil {
		err = fmt.Errorf("run %s cannot be undone: the plan of the later run %s has expired or was purged, "+
			"so the values that it set are not known", rp.undone.ID, expired.ID)
	}
	for i := range later {
		later[i].Snapshot = files[i].Origin.Snapshot
	}
	return plan.Rollback{Undone: undone, IsLatest: len(rp.later) == 0, Later: later, Keys: rp.prepared.catalog.Keys}, err
}

// laterFiles leaves out the rollbacks, which set nothing of their own.
func (rp *rollbackPlanner) laterFiles() []ledger.Run {
	return slices.DeleteFunc(slices.Clone(rp.later), func(run ledger.Run) bool { return run.Action == ledger.ActionRollback })
}

// warnOfSupersededFiles names the files that were not imported because of the undone snapshot.
func (rp *rollbackPlanner) warnOfSupersededFiles(ctx context.Context) error {
	undone := rp.undone
	if !undone.Origin.Snapshot {
		return nil
	}
	var superseded []string
	for run, err := range rp.session.Runner.Ledger.Runs(ctx, undone.Dataset) {
		if err != nil {
			return err
		}
		isSnapshot := run.Origin.Snapshot && run.Wrote()
		if isSnapshot && run.Number < undone.Number {
			break
		}
		cameAfter := run.FollowedBy == "" && run.Number > undone.Number
		switch {
		case isSnapshot && run.Number > undone.Number:
			superseded = nil // those were that snapshot's
		case run.Status == ledger.Superseded && (cameAfter || run.FollowedBy == undone.ID):
			superseded = append(superseded, fmt.Sprintf("%s (run %s)", run.File, run.ID))
		}
	}
	// A warning's length is limited, and so is their number.
	for some := range slices.Chunk(superseded, 10) {
		rp.prepared.run.Warn(fmt.Sprintf("the undone snapshot had superseded %s, which `sluice retry RUN` can import: %s",
			text.Count(len(superseded), "file"), strings.Join(some, ", ")))
	}
	return nil
}
