package dryrun

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"sluice/shared/lease"
	"sluice/shared/store"
)

// Entries keeps writes in memory, over the entries of a real ledger.
// It hides the real heartbeats, so that every lock is free.
type Entries struct {
	base store.Entries

	mutex sync.Mutex
	// written is by partition and key. An entry without a version has been deleted.
	written map[string]map[string]store.Entry
}

// NewEntries returns entries that read through to base.
func NewEntries(base store.Entries) *Entries {
	return &Entries{base: base, written: map[string]map[string]store.Entry{}}
}

// Get implements store.Entries.
func (e *Entries) Get(ctx context.Context, partition, key string) (store.Entry, error) {
	e.mutex.Lock()
	entry, written := e.written[partition][key]
	e.mutex.Unlock()
	switch {
	case written:
		return entry, nil
	case partition == lease.Partition:
		return store.Entry{Partition: partition, Key: key}, nil
	default:
		return e.base.Get(ctx, partition, key)
	}
}

// List implements store.Entries.
func (e *Entries) List(ctx context.Context, partition string, descending bool) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		entries := map[string]store.Entry{}
		for entry, err := range e.base.List(ctx, partition, descending) {
			if err != nil {
				yield(entry, err)
				return
			}
			entries[entry.Key] = entry
		}
		e.mutex.Lock()
		maps.Copy(entries, e.written[partition])
		e.mutex.Unlock()
		keys := slices.Sorted(maps.Keys(entries))
		if descending {
			slices.Reverse(keys)
		}
		for _, key := range keys {
			if entries[key].Version != "" && !yield(entries[key], nil) {
				return
			}
		}
	}
}

// CompareAndSwap implements store.Entries. It takes the caller's word for a version that only the real ledger has.
func (e *Entries) CompareAndSwap(_ context.Context, entry store.Entry, old string) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	current, written := e.written[entry.Partition][entry.Key]
	if written && current.Version != old && current.Version != entry.Version {
		return store.ErrConflict
	}
	if e.written[entry.Partition] == nil {
		e.written[entry.Partition] = map[string]store.Entry{}
	}
	e.written[entry.Partition][entry.Key] = entry
	return nil
}
