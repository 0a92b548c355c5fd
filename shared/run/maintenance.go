package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/match/index"
	"sluice/shared/store"
)

// WithIdleTable does the work with the table's lock, unless the table has an unfinished run.
func (s *Session) WithIdleTable(ctx context.Context, table store.TableName, work func() error) error {
	return s.withTableLock(ctx, table, never, func(lock *ledger.TableLock) error {
		if lock.Run != nil {
			return fmt.Errorf("run %s is unfinished; `sluice resume` finishes it, and `sluice abandon` gives it up", lock.Run.ID)
		}
		return work()
	})
}

// RebuildIndex makes the dataset's index for matching from its table, so that it holds nothing of deleted records.
// The caller has the table's lock.
func (s *Session) RebuildIndex(ctx context.Context, dataset ledger.Dataset) error {
	update := &index.Update{Store: s.Runner.Store, Dir: s.Workspace.Dir, ConfirmLock: s.ConfirmLease, Dataset: dataset, Rebuild: true}
	unchanged := ledger.Run{Summary: ledger.Summary{Ended: time.Now()}, Table: dataset.Table}
	err := runUpdate(ctx, update, unchanged, nil)
	if errors.Is(err, index.ErrTooLarge) || errors.Is(err, store.ErrNotFound) {
		return update.Remove(ctx)
	}
	return err
}

// ScanTable yields every row of the dataset's table, and leaves a user's table half of its capacity.
func (s *Session) ScanTable(ctx context.Context, dataset ledger.Dataset, each func(store.Row) error) error {
	table, err := s.Runner.Store.Tables.Open(ctx, dataset.Table)
	if err != nil {
		return err
	}
	maxUnits := unitCap(dataset.Table, 0, table.Info().ReadCapacity)
	if maxUnits > 0 {
		table = table.LimitReads(maxUnits)
	}
	_, err = table.Scan(ctx, dataset.Bytes, each)
	return err
}
