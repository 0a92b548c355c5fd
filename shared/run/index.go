package run

import (
	"context"
	"errors"
	"fmt"

	"sluice/shared/changeset"
	"sluice/shared/ledger"
	"sluice/shared/match/index"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// startIndex starts on the index of a first load, which is then ready when its rows are written.
func startIndex(ctx context.Context, s *Session, lock *ledger.TableLock, own *prepared) {
	_, isDryRun := s.applier.(dryApplier)
	if isDryRun || own == nil || own.nextCatalog == nil || own.plan == nil {
		return
	}
	if !needsIndex(*own.nextCatalog, lock.Run.After) || !isWholeTable(*lock.Run, own) {
		return
	}
	update := &index.Update{
		Store:       s.Runner.Store,
		Dir:         s.Workspace.Dir,
		ConfirmLock: lock.Lease.Await,
		Dataset:     ledger.Dataset{Name: lock.Run.Dataset},
		Steps:       index.Compile(*own.nextCatalog),
		Plan:        own.plan.Changes,
	}
	own.earlyBase = update.StartBase(ctx)
}

func needsIndex(catalog schema.Catalog, state ledger.State) bool {
	return len(catalog.Match) > 0 && state.HoldsRows() && !state.Shared
}

// updateIndex lets matching see the table as the active run leaves it. The run has ended, or has written all its changes.
// Own is nil unless this session prepared the run.
func updateIndex(ctx context.Context, s *Session, lock *ledger.TableLock, own *prepared) error {
	_, isDryRun := s.applier.(dryApplier)
	neverMatched := own != nil && own.nextCatalog != nil && len(own.catalog.Match)+len(own.nextCatalog.Match) == 0
	if isDryRun || neverMatched {
		return nil
	}
	run := *lock.Run
	dataset, err := s.Runner.Ledger.Dataset(ctx, run.Dataset)
	if err != nil {
		return err
	}
	update := &index.Update{Store: s.Runner.Store, Dir: s.Workspace.Dir, ConfirmLock: lock.Lease.Await, Dataset: dataset}
	err = runUpdate(ctx, update, run, own)
	if errors.Is(err, index.ErrTooLarge) {
		if err := lock.UpdateRun(ctx, func(run *ledger.Run) { run.Warn(fmt.Sprintf("matching will fail: %v", index.ErrTooLarge)) }); err != nil {
			return err
		}
		return update.Remove(ctx)
	}
	if err != nil {
		return fmt.Errorf("update the index for matching: %w", err)
	}
	if update.ReadUnits == 0 || !run.Ended.IsZero() {
		return nil
	}
	return lock.UpdateRun(ctx, func(active *ledger.Run) { active.ReadUnits = run.ReadUnits + update.ReadUnits })
}

func runUpdate(ctx context.Context, update *index.Update, run ledger.Run, own *prepared) error {
	state := run.After
	update.Next = index.Manifest{Run: run.ID, RunNumber: max(run.Number, update.Dataset.LastRecordedRun)}
	if !mayHaveWritten(run) {
		state = update.Dataset.State
		update.Next.Run = state.Run
	}
	if state.HoldsRows() && state.Table != run.Table {
		return nil // the lock is that of another table
	}
	catalog, err := schema.LoadCatalog(ctx, update.Store.Blobs, state.Catalog)
	if err != nil {
		return err
	}
	if !needsIndex(catalog, state) {
		return update.Remove(ctx)
	}
	if state.Rows > index.MaxRecords {
		return index.ErrTooLarge
	}
	table, err := update.Store.Tables.Open(ctx, state.Table)
	if err != nil {
		return err
	}
	update.Table = table
	maxUnits := unitCap(run.Table, run.MaxReadUnits, table.Info().ReadCapacity)
	if maxUnits > 0 {
		update.Table = table.LimitReads(maxUnits)
	}
	update.Size = state.Size
	update.Steps = index.Compile(catalog)
	update.Next.Catalog = state.Catalog
	update.Next.TableID = table.Info().ID
	update.Next.Steps = update.Steps.Digest
	update.PlanIsWhole = isWholeTable(run, own)
	if own != nil {
		update.Early = own.earlyBase
		update.Scanned = own.scannedFingerprint()
	}
	update.Plan, err = planForIndex(ctx, update.Store.Blobs, run, own)
	if err != nil {
		return err
	}
	return update.Run(ctx)
}

func mayHaveWritten(run ledger.Run) bool {
	return run.Ended.IsZero() || run.Status == ledger.Abandoned && !run.TableRecreated
}

// isWholeTable reports whether the run has written every row that the table has, as a first load does.
func isWholeTable(run ledger.Run, own *prepared) bool {
	isNewTable := run.Before.TableID != run.After.TableID && !run.Table.External && !run.After.Recount
	isCounted := isNewTable || own != nil && own.plan != nil && own.plan.Scanned
	return run.Ended.IsZero() && isCounted && run.Plan.Puts == run.After.Rows
}

// watchScans returns the table for the planner, which also takes its fingerprint if the catalog has match steps.
func (p *prepared) watchScans(catalog schema.Catalog) store.Table {
	if p.table == nil || len(catalog.Match) == 0 {
		return p.table
	}
	p.watched = &index.WatchedTable{Table: p.table, Steps: index.Compile(catalog)}
	return p.watched
}

// scannedFingerprint returns nil unless this session has scanned the table to prepare the run.
func (p *prepared) scannedFingerprint() *uint64 {
	if p.watched == nil {
		return nil
	}
	return p.watched.Fingerprint
}

// planForIndex returns nil if the index is to be made from a scan. That is so for an abandoned run, since not all of its plan
// is written, and for a snapshot that another session compared, since what people have edited by hand is then not known.
func planForIndex(ctx context.Context, blobs store.Blobs, run ledger.Run, own *prepared) (*changeset.Reader, error) {
	switch {
	case !mayHaveWritten(run):
		return &changeset.Reader{}, nil
	case run.Status == ledger.Abandoned:
		return nil, nil
	case own != nil && own.plan != nil:
		return own.plan.Changes, nil
	case run.Origin.Snapshot && !isWholeTable(run, own):
		return nil, nil
	default:
		return changeset.Open(ctx, blobs, run.Plan)
	}
}
