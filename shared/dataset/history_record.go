package dataset

import (
	"context"
	"errors"
	"time"

	"sluice/shared/changeset"
	"sluice/shared/internal/parallel"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

// History is what the kept plans say of one record.
type History struct {
	// Key is the record's key as it is stored.
	Key string
	// Changes are the newest first.
	Changes []RecordChange
	// Oldest is the oldest run that was searched, and Expired the newest whose plan is no longer kept. Either may be nil.
	Oldest, Expired *ledger.Summary
}

// RecordChange is what one run did to a record.
type RecordChange struct {
	Run    ledger.Summary
	Change store.Change
}

// When returns the time at which the run ended, or else that at which it started.
func (c RecordChange) When() time.Time {
	if c.Run.Ended.IsZero() {
		return c.Run.Started
	}
	return c.Run.Ended
}

// Doubt says why the change may not have been written, and is empty if it surely was.
func (c RecordChange) Doubt() string {
	switch {
	case c.Run.Status == ledger.Abandoned:
		return "the run was abandoned"
	case c.Run.Status != ledger.Succeeded:
		return "the run is unfinished"
	case c.Run.Conflicts > 0:
		return "the run left some records as another writer had changed them"
	default:
		return ""
	}
}

// History returns the changes of the record whose key columns have those values, as a person typed them.
func (r Reader) History(ctx context.Context, d *Dataset, values []string) (History, error) {
	parts, err := d.keyParts(values)
	if err != nil {
		return History{}, err
	}
	history := History{Key: record.JoinKey(parts...)}
	var batch []ledger.Run
	for run, err := range r.Ledger.Runs(ctx, d.Stored.Name) {
		if err != nil {
			return History{}, err
		}
		if !run.Wrote() && !run.Ended.IsZero() { // one that is unfinished may have written
			continue
		}
		batch = append(batch, run)
		if len(batch) < parallel.Calls {
			continue
		}
		if err := history.search(ctx, r.Store.Blobs, batch); err != nil || history.Expired != nil {
			return history, err
		}
		batch = nil
	}
	err = history.search(ctx, r.Store.Blobs, batch)
	return history, err
}

// search adds what the runs did to the record, up to the first whose plan has expired.
func (h *History) search(ctx context.Context, blobs store.Blobs, runs []ledger.Run) error {
	type searched struct {
		change    *store.Change
		isExpired bool
	}
	results, err := parallel.Map(ctx, runs, func(ctx context.Context, run ledger.Run) (searched, error) {
		change, err := findChange(ctx, blobs, run.Plan, h.Key)
		if errors.Is(err, store.ErrNotFound) {
			return searched{isExpired: true}, nil
		}
		return searched{change: change}, err
	})
	if err != nil {
		return err
	}
	for i, run := range runs {
		if results[i].isExpired {
			h.Expired = &run.Summary
			return nil
		}
		h.Oldest = &run.Summary
		if results[i].change != nil {
			h.Changes = append(h.Changes, RecordChange{Run: run.Summary, Change: *results[i].change})
		}
	}
	return nil
}

// findChange returns nil if the plan does not change that key.
func findChange(ctx context.Context, blobs store.Blobs, ref changeset.Ref, key string) (*store.Change, error) {
	if ref.Len() == 0 {
		return nil, nil
	}
	changes, err := changeset.Open(ctx, blobs, ref)
	if err != nil {
		return nil, err
	}
	return changes.Find(ctx, key)
}
