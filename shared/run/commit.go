package run

import (
	"context"

	"golang.org/x/sync/errgroup"

	"sluice/shared/changeset"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// commit stores all that the run needs, and then makes it the table's active run.
func commit(ctx context.Context, r *Runner, lock *ledger.TableLock, p *prepared) error {
	run := &p.run
	run.By = r.By
	run.Reason = ledger.Clip(r.Reason)
	if err := expireUnusedPlan(ctx, r.Store.Blobs, lock, p.dataset); err != nil {
		return err
	}
	if err := r.Ledger.AssignID(ctx, run); err != nil {
		return err
	}
	if err := save(ctx, r.Store, p); err != nil {
		return err
	}
	if err := lock.Commit(ctx, *run); err != nil {
		return err
	}
	r.Log.Info("run committed", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "file", run.File, "changes", run.Plan.Len())
	return nil
}

// expireUnusedPlan sees to the plan of a run that died before its commit point, which would otherwise never expire.
// Each run does so before it takes a number, so there is never more than one.
func expireUnusedPlan(ctx context.Context, blobs store.Blobs, lock *ledger.TableLock, dataset ledger.Dataset) error {
	if dataset.LastRunNumber == dataset.LastRecordedRun {
		return nil
	}
	// Had the lock been lost when the dataset was read, that number could be a live run's.
	if err := lock.Lease.Await(ctx); err != nil {
		return err
	}
	return blobs.MarkForExpiry(ctx, store.PlanBlobs+ledger.RunID(dataset.Name, dataset.LastRunNumber))
}

// save stores the run's catalog, notes and changes, and makes its table, all at once.
func save(ctx context.Context, to store.Store, p *prepared) error {
	run := &p.run
	saving, ctx := errgroup.WithContext(ctx)
	if p.nextCatalog != nil {
		run.After.Catalog = store.CatalogBlobs + run.ID
		run.After.Run = run.ID
		saving.Go(func() error { return p.nextCatalog.Save(ctx, to.Blobs, run.After.Catalog) })
	}
	if p.plan != nil && !p.plan.Notes.Empty() {
		run.Notes = store.NoteBlobs + run.ID
		saving.Go(func() error { return p.plan.Notes.Save(ctx, to.Blobs, run.Notes) })
	}
	if p.plan == nil || run.Status != ledger.Applying && run.Status != ledger.Held {
		return saving.Wait()
	}
	var ref changeset.Ref
	saving.Go(func() (err error) {
		ref, err = p.plan.SaveChanges(ctx, to.Blobs, store.PlanBlobs+run.ID)
		return err
	})
	if run.Status == ledger.Held { // its plan is only for showing
		err := saving.Wait()
		run.Plan = ref
		return err
	}
	var table store.Table
	saving.Go(func() (err error) {
		table, err = createTable(ctx, to.Tables, p)
		return err
	})
	if err := saving.Wait(); err != nil {
		return err
	}
	p.table = table
	run.After.TableID = table.Info().ID
	run.Plan = ref
	run.Todo = []ledger.Span{{From: 0, To: ref.Puts}, {From: ref.Puts, To: ref.Len()}}
	return nil
}

// createTable makes the run's table if need be. One that the dataset does not know may be one whose maker died before it was set up.
func createTable(ctx context.Context, tables store.Tables, p *prepared) (store.Table, error) {
	if p.run.Table.External || p.isKnownTable() {
		return p.table, nil
	}
	table, err := tables.Create(ctx, p.run.Table, p.run.Indexes)
	if err == nil && p.table != nil && p.table.Info().ID != table.Info().ID {
		return nil, errTableRecreated
	}
	return table, err
}
