package dataset

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/shared/changeset"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

// plansAtOnce is how many plans are searched in parallel. Each takes a few megabytes meanwhile.
const plansAtOnce = 16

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
		mayHaveWritten := run.Status == ledger.Succeeded || run.Status == ledger.Abandoned || run.Ended.IsZero()
		if !mayHaveWritten || run.TableRecreated {
			continue
		}
		batch = append(batch, run)
		if len(batch) < plansAtOnce {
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
	changes := make([]*store.Change, len(runs))
	isExpired := make([]bool, len(runs))
	searches, ctx := errgroup.WithContext(ctx)
	for i, run := range runs {
		searches.Go(func() (err error) {
			changes[i], err = findChange(ctx, blobs, run.Plan, h.Key)
			if errors.Is(err, store.ErrNotFound) {
				isExpired[i] = true
				return nil
			}
			return err
		})
	}
	if err := searches.Wait(); err != nil {
		return err
	}
	for i, run := range runs {
		if isExpired[i] {
			h.Expired = &run.Summary
			return nil
		}
		h.Oldest = &run.Summary
		if changes[i] != nil {
			h.Changes = append(h.Changes, RecordChange{Run: run.Summary, Change: *changes[i]})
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
