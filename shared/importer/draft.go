package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice/shared/schema"

	"golang.org/x/sync/errgroup"

	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/store"
)

// draft is a run before its commit point. Nothing of it shows if it is dropped.
type draft struct {
	*session
	run     ledger.Run
	dataset ledger.Dataset
	// known is the catalog before the run, and next the one to store, if any.
	known schema.Catalog
	next  *schema.Catalog
	// table is nil if there is none yet.
	table store.Table
	plan  *plan.Plan
}

// newDraft starts a run from the dataset as it stands.
func (s *session) newDraft(ctx context.Context, summary ledger.Summary, table store.TableName) (d *draft, err error) {
	summary.Status, summary.Started, summary.Warnings = ledger.Applying, time.Now().UTC(), []string{}
	d = &draft{session: s, run: ledger.Run{Summary: summary, Table: table}}
	if d.dataset, err = s.Ledger.Dataset(ctx, summary.Dataset); err != nil {
		return nil, err
	}
	d.run.Before = d.dataset.State
	d.known, err = schema.LoadCatalog(ctx, s.Store.Blobs, d.dataset.Catalog)
	return d, err
}

func (d *draft) close() {
	if d != nil && d.plan != nil {
		d.plan.Close()
	}
}

func (d *draft) warn(warnings ...string) { d.run.Warn(warnings...) }

// end gives the run an outcome that changes nothing in the dataset.
func (d *draft) end(status ledger.Status, cause error) {
	run := &d.run
	run.Status, run.Ended, run.Before, run.After, d.next = status, time.Now().UTC(), ledger.State{}, ledger.State{}, nil
	run.Counts = plan.Counts{Rows: run.Rows, Rejected: run.Rejected, LeftOut: run.LeftOut}
	if cause != nil {
		run.Error = ledger.Clip(cause.Error())
	}
}

// openTable leaves table nil if Sluice is yet to make it.
func (d *draft) openTable(ctx context.Context) error {
	table, err := d.Store.Tables.Open(ctx, d.run.Table)
	switch {
	case err == nil:
		d.table = table
	case !errors.Is(err, store.ErrNotFound):
		return err
	case d.run.Table.External:
		return fmt.Errorf("table.name: there is no table %s in this account and region: %w", d.run.Table.Name, err)
	}
	return nil
}

// target describes the table to the planner. Its indexes are to be those of the catalog.
func (d *draft) target(shared bool, indexed schema.Catalog) (target plan.Target, err error) {
	before := d.run.Before
	target = plan.Target{Table: d.table, External: d.run.Table.External, Shared: shared}
	if d.run.Indexes, err = indexed.IndexKeys(); err != nil {
		return target, err
	}
	target.Constraints = slices.Clone(d.run.Indexes)
	var info store.TableInfo
	if d.table != nil {
		info = d.table.Info()
	}
	same := d.table != nil && info.ID == before.TableID
	if !same && before.TableID != "" && before.Rows > 0 {
		d.warn(fmt.Sprintf("the table that held the dataset's %d rows has been deleted; this run starts from what its successor holds", before.Rows))
	}
	for _, key := range info.IndexKeys {
		// Indexes that Sluice did not make stay as they are.
		if !d.known.Indexed(key.Name) && !indexed.Indexed(key.Name) {
			target.Constraints = append(target.Constraints, key)
		}
	}
	switch {
	case target.External && (!same || shared && info.Rows > int64(before.Rows)):
		target.Size = plan.Size{Rows: int(info.Rows), Bytes: info.Bytes}
	case same:
		target.Size, target.Recount = before.Size, before.Recount && !shared
	default:
		target.Recount = true
	}
	if target.External {
		target.Constraints = append(target.Constraints, info.Key...)
		if d.run.MaxWriteUnits == 0 {
			d.run.MaxWriteUnits = (info.WriteCapacity + 1) / 2
		}
	}
	d.run.Reindex = !target.External && len(info.IndexKeys)+len(d.run.Indexes) > 0
	return target, nil
}

// account copies what the planner found into the run, whether or not it refused.
func (d *draft) account() {
	d.run.Counts = d.plan.Counts
	d.run.ReadUnits += d.plan.ReadUnits
	d.warn(d.plan.Warnings...)
	d.run.After.Size, d.run.After.Recount = d.plan.Size, false
}

// commit stores all that the run needs, makes it the table's active run, and finishes it.
func (d *draft) commit(ctx context.Context, lock *ledger.Lock) error {
	run := &d.run
	if err := d.Ledger.Number(ctx, run); err != nil {
		return err
	}
	if err := d.save(ctx); err != nil {
		return err
	}
	if err := lock.Commit(ctx, *run); err != nil {
		return err
	}
	d.Log.Info("run committed", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "file", run.File, "changes", run.Plan.Len())
	// The plan of a run that died before its commit point would otherwise never expire.
	if lost := run.Number - 1; lost > d.dataset.Settled {
		d.tidy(ctx, "retire a plan", func(ctx context.Context) error {
			return d.Store.Blobs.Retire(ctx, store.PlanBlobs+ledger.RunID(run.Dataset, lost))
		})
	}
	if d.plan == nil || d.plan.Changes == nil {
		return d.finish(ctx, lock, nil)
	}
	return d.finish(ctx, lock, &work{d.table, d.plan.Changes})
}

func (d *draft) save(ctx context.Context) error {
	run, blobs := &d.run, d.Store.Blobs
	saving, ctx := errgroup.WithContext(ctx)
	if d.next != nil {
		run.After.Catalog, run.After.Run = store.CatalogBlobs+run.ID, run.ID
		saving.Go(func() error { return d.next.Save(ctx, blobs, run.After.Catalog) })
	}
	if d.plan == nil {
		return saving.Wait()
	}
	saving.Go(func() error {
		name := store.FileBlobs + "notes/" + run.ID
		saved, err := d.plan.SaveNotes(ctx, blobs, name)
		if saved {
			run.Notes = name
		}
		return err
	})
	if run.Status != ledger.Applying {
		return saving.Wait()
	}
	saving.Go(func() (err error) {
		run.Plan, err = d.plan.SaveChanges(ctx, blobs, store.PlanBlobs+run.ID)
		run.Todo = []ledger.Span{{From: 0, To: run.Plan.Puts}, {From: run.Plan.Puts, To: run.Plan.Len()}}
		return err
	})
	saving.Go(func() (err error) {
		// A table that the dataset does not know may be one whose maker died before it was set up.
		if d.table == nil || !run.Table.External && d.table.Info().ID != run.Before.TableID {
			planned := d.table
			if d.table, err = d.Store.Tables.Create(ctx, run.Table, run.Indexes); err != nil {
				return err
			}
			if planned != nil && planned.Info().ID != d.table.Info().ID {
				return errVoid
			}
		}
		run.After.TableID = d.table.Info().ID
		return nil
	})
	return saving.Wait()
}
