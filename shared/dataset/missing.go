package dataset

import (
	"context"
	"errors"

	"sluice/shared/internal/parallel"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// MissingTables returns the names of the datasets whose table has been deleted since their last run, even if another now has its name.
func (r Reader) MissingTables(ctx context.Context, datasets []ledger.Dataset) (map[string]bool, error) {
	isMissing, err := parallel.Map(ctx, datasets, r.isTableMissing)
	if err != nil {
		return nil, err
	}
	missing := map[string]bool{}
	for i, d := range datasets {
		if isMissing[i] {
			missing[d.Name] = true
		}
	}
	return missing, nil
}

func (r Reader) isTableMissing(ctx context.Context, d ledger.Dataset) (bool, error) {
	if !d.HoldsRows() {
		return false, nil
	}
	table, err := r.Store.Tables.Open(ctx, d.Table)
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return table.Info().ID != d.TableID, nil
}
