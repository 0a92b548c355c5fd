package erase

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sluice/shared/anomaly"
	"sluice/shared/fault"
	"sluice/shared/internal/parallel"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/match/index"
	"sluice/shared/run"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// Purge removes all that is kept about a dataset but its table, the large files that this points to, and its runs' counts.
// A kept file goes even if other datasets share it, since it holds this one's records.
func (e Eraser) Purge(ctx context.Context, name string) (Scope, error) {
	var largeFilesKept int
	scope, err := e.locked(ctx, name, func(ctx context.Context, session *run.Session, scope Scope) error {
		stores, l := e.Runner.Store, e.Runner.Ledger
		if scope.Runs == 0 { // its first import may be under way, with a lock that nothing names yet
			return fault.Settingsf("the dataset %q has had no run; `sluice drop` removes what an interrupted import has left", name)
		}
		blobs := slices.Concat(slices.Collect(maps.Keys(scope.isShared)), scope.blobsIn(store.PlanBlobs), scope.blobsIn(store.NoteBlobs))
		if err := forEach(ctx, session, blobs, stores.Blobs.Delete); err != nil {
			return err
		}
		// The catalogs stay, since each run's state points to one.
		if err := forEach(ctx, session, scope.blobsIn(store.CatalogBlobs), e.purgeCatalog); err != nil {
			return err
		}
		if err := forEach(ctx, session, scope.runs, l.PurgeRun); err != nil {
			return err
		}
		// Only now can no rollback, approval or later listing bring back a record that points to one of these.
		unused, err := e.unusedContent(ctx, session, scope)
		if err != nil {
			return err
		}
		if err := forEach(ctx, session, unused, stores.Blobs.Delete); err != nil {
			return err
		}
		largeFilesKept = scope.LargeFiles - len(unused)
		if err := e.maskJobErrors(ctx); err != nil {
			return err
		}
		if err := session.RebuildIndex(ctx, scope.stored); err != nil {
			return err
		}
		return index.DeleteUnused(ctx, stores, name)
	})
	scope.LargeFilesKept = largeFilesKept
	return scope, err
}

func (e Eraser) purgeCatalog(ctx context.Context, blob string) error {
	catalog, err := schema.LoadCatalog(ctx, e.Runner.Store.Blobs, blob)
	if errors.Is(err, store.ErrNotFound) { // the run changed nothing
		return nil
	}
	if err != nil {
		return err
	}
	catalog = catalog.WithoutValuesOf(func(string) bool { return true })
	catalog.Properties = map[string]json.RawMessage{}
	if catalog.LastFile != nil {
		catalog.LastFile.Properties = nil
	}
	catalog.Usual = anomaly.WithoutRecords(catalog.Usual)
	return catalog.Save(ctx, e.Runner.Store.Blobs, blob)
}

// maskJobErrors sees to every job, since a pass that failed has left no run to say which dataset its message is about.
func (e Eraser) maskJobErrors(ctx context.Context) error {
	states, err := e.Runner.Ledger.Jobs(ctx)
	if err != nil {
		return err
	}
	for name, state := range states {
		if state.Error == "" {
			continue
		}
		if err := e.Runner.Ledger.MaskJobError(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// Drop removes a dataset and the table that Sluice made for it. A kept file that another dataset shares stays.
func (e Eraser) Drop(ctx context.Context, name string) (Scope, error) {
	return e.locked(ctx, name, func(ctx context.Context, session *run.Session, scope Scope) error {
		stores, l := e.Runner.Store, e.Runner.Ledger
		if err := e.CheckNotFed(ctx, scope); err != nil {
			return err
		}
		if err := e.checkContentUnshared(ctx, session, scope); err != nil {
			return err
		}
		if err := session.ConfirmLease(ctx); err != nil {
			return err
		}
		if err := stores.Tables.Delete(ctx, ledger.Slug(name)); err != nil {
			return err
		}
		// From here on nothing points to a catalog, so a drop that is cut short leaves a dataset that still opens.
		if err := l.ResetDataset(ctx, name); err != nil {
			return err
		}
		if err := session.RebuildIndex(ctx, ledger.Dataset{Name: name}); err != nil {
			return err
		}
		if err := index.DeleteUnused(ctx, stores, name); err != nil {
			return err
		}
		blobs := slices.Concat(scope.blobsIn(store.PlanBlobs), scope.blobsIn(store.NoteBlobs), scope.blobsIn(store.CatalogBlobs))
		for blob, isShared := range scope.isShared {
			if !isShared {
				blobs = append(blobs, blob)
			}
		}
		if err := forEach(ctx, session, blobs, stores.Blobs.Delete); err != nil {
			return err
		}
		// These go after the kept listings, which could otherwise still be approved or retried without them.
		if err := forEach(ctx, session, scope.content, stores.Blobs.Delete); err != nil {
			return err
		}
		if err := e.maskJobErrors(ctx); err != nil {
			return err
		}
		return l.RemoveDataset(ctx, name)
	})
}

// CheckNotFed returns an error if a stored job, even a paused one, would bring a dropped dataset back.
func (e Eraser) CheckNotFed(ctx context.Context, scope Scope) error {
	texts, err := e.Jobs.Texts(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if scope.isFedBy(name, texts[name]) {
			return fault.Settingsf("the job %q feeds the dataset %q; remove the job or its rule first", name, scope.Dataset)
		}
	}
	return nil
}

// isFedBy knows a rule whose dataset_name has placeholders by the runs that it has made.
func (s Scope) isFedBy(jobName string, settings []byte) bool {
	j, err := job.Parse(jobName, settings)
	if err != nil {
		return slices.ContainsFunc(s.runs, func(one ledger.Run) bool { return one.Job == jobName })
	}
	return slices.ContainsFunc(j.Rules, func(rule job.Rule) bool {
		return rule.Dataset == s.Dataset || slices.ContainsFunc(s.runs, func(one ledger.Run) bool { return one.Origin.Rule == rule.Dataset })
	})
}

// locked does the work while no run of the dataset can start, and then has the store overwrite what was deleted.
func (e Eraser) locked(ctx context.Context, name string, work func(context.Context, *run.Session, Scope) error) (Scope, error) {
	var scope Scope
	_, err := e.Runner.Do(ctx, false, func(ctx context.Context, session *run.Session) error {
		return session.WithIdleTable(ctx, store.TableName{Name: ledger.Slug(name)}, func() error {
			stored, err := e.Runner.Ledger.Dataset(ctx, name)
			if err != nil {
				return err
			}
			lookAndWork := func() (err error) {
				scope, err = e.Scope(ctx, name)
				if err != nil {
					return err
				}
				// A first run into a user's table has a lock that the dataset does not name yet.
				if scope.stored.Table != stored.Table || len(scope.runs) > 0 && scope.runs[0].Ended.IsZero() {
					return fmt.Errorf("a run of the dataset %q is under way; try again once it has ended", name)
				}
				return work(ctx, session, scope)
			}
			table, err := e.tableToLock(ctx, stored)
			if err != nil {
				return err
			}
			if table.External {
				return session.WithIdleTable(ctx, table, lookAndWork)
			}
			return lookAndWork()
		})
	})
	wiper, needsWiping := e.Runner.Store.Tables.(store.Wiper)
	if err == nil && needsWiping {
		err = wiper.Wipe(ctx, ledger.Slug(name))
	}
	return scope, err
}

// tableToLock returns the dataset's table or, if no file has been accepted yet, the one that its last run was meant for.
func (e Eraser) tableToLock(ctx context.Context, stored ledger.Dataset) (store.TableName, error) {
	if stored.Table.Name != "" || stored.LastRun == "" {
		return stored.Table, nil
	}
	last, err := e.Runner.Ledger.EndedRun(ctx, stored.LastRun)
	return last.Table, err
}

// blobsIn names a blob for each number given out, so that those of a run that died before its commit point are among them.
func (s Scope) blobsIn(folder string) []string {
	var names []string
	for number := 1; number <= s.stored.LastRunNumber; number++ {
		names = append(names, folder+ledger.RunID(s.Dataset, number))
	}
	return names
}

// forEach does several at once, each only while the lock is still held.
func forEach[T any](ctx context.Context, session *run.Session, all []T, do func(context.Context, T) error) error {
	return parallel.ForEach(ctx, all, func(ctx context.Context, one T) error {
		if err := session.ConfirmLease(ctx); err != nil {
			return err
		}
		return do(ctx, one)
	})
}
