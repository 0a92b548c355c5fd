// Package document keeps typed JSON documents in a store's entries, and changes them by compare-and-swap.
package document

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/store"
)

// formatVersion 2 added held runs and the order of files. Format 1 lacks only fields, so it reads as it is.
const formatVersion = 2

// What an edit can return to ask for something other than a write.
var (
	ErrUnchanged = errors.New("leave the document as it is")
	ErrRemove    = errors.New("remove the document")
)

type envelope[T any] struct {
	Format int `json:"format"`
	Data   T   `json:"data"`
}

// Encode returns the data as an entry with a new version.
func Encode[T any](partition, key string, data T) (store.Entry, error) {
	body, err := json.Marshal(envelope[T]{Format: formatVersion, Data: data})
	return store.Entry{Partition: partition, Key: key, Version: rand.Text(), Body: body}, err
}

// Decode returns an entry's data, or the zero value if there is no entry.
func Decode[T any](entry store.Entry) (T, error) {
	var stored envelope[T]
	if entry.Version == "" {
		return stored.Data, nil
	}
	err := json.Unmarshal(entry.Body, &stored)
	if stored.Format > formatVersion {
		err = store.NewerFormat(stored.Format)
	}
	if err != nil {
		return stored.Data, fmt.Errorf("ledger entry %s/%s: %w", entry.Partition, entry.Key, err)
	}
	return stored.Data, nil
}

// List yields a partition's documents in key order, or the reverse.
func List[T any](ctx context.Context, entries store.Entries, partition string, descending bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for entry, err := range entries.List(ctx, partition, descending) {
			var data T
			if err == nil {
				data, err = Decode[T](entry)
			}
			if !yield(data, err) || err != nil {
				return
			}
		}
	}
}

// All returns a partition's documents in key order.
func All[T any](ctx context.Context, entries store.Entries, partition string) ([]T, error) {
	var all []T
	for data, err := range List[T](ctx, entries, partition, false) {
		if err != nil {
			return nil, err
		}
		all = append(all, data)
	}
	return all, nil
}

// Document is one entry. It caches what it last saw, which saves a read before most writes.
type Document[T any] struct {
	Entries        store.Entries
	Jitter         backoff.Jitter
	Partition, Key string

	cached *store.Entry
}

// Load returns the stored data, or the zero value if there is none.
func (d *Document[T]) Load(ctx context.Context) (T, error) {
	d.cached = nil
	entry, err := d.Entries.Get(ctx, d.Partition, d.Key)
	if err != nil {
		var none T
		return none, fmt.Errorf("read the ledger: %w", err)
	}
	d.cached = &entry
	return Decode[T](entry)
}

// Create stores the data unless the document exists.
func (d *Document[T]) Create(ctx context.Context, data T) error {
	entry, err := Encode(d.Partition, d.Key, data)
	if err != nil {
		return err
	}
	err = d.Entries.CompareAndSwap(ctx, entry, "")
	if err != nil && !errors.Is(err, store.ErrConflict) {
		return fmt.Errorf("write the ledger: %w", err)
	}
	return nil
}

// Update applies edit to the stored data, or to a zero value, until no other writer comes between.
// An edit may be applied again after it has taken effect.
func (d *Document[T]) Update(ctx context.Context, edit func(*T) error) (T, error) {
	retries := backoff.Exponential{First: time.Millisecond, Max: 256 * time.Millisecond, Jitter: d.Jitter}
	for attempt := 0; ; attempt++ {
		fromCache := d.cached != nil
		data, err := d.current(ctx)
		if err != nil {
			return data, err
		}
		next := store.Entry{Partition: d.Partition, Key: d.Key}
		err = edit(&data)
		switch {
		case err == nil:
			next, err = Encode(d.Partition, d.Key, data)
			if err != nil {
				return data, err
			}
		case errors.Is(err, ErrRemove):
		case fromCache: // only a write would prove that the cache is current
			d.cached = nil
			continue
		case errors.Is(err, ErrUnchanged):
			return data, nil
		default:
			return data, err
		}
		err = d.write(ctx, next)
		if !errors.Is(err, store.ErrConflict) {
			return data, err
		}
		if err := retries.Wait(ctx, attempt); err != nil {
			return data, err
		}
	}
}

func (d *Document[T]) current(ctx context.Context) (T, error) {
	if d.cached != nil {
		return Decode[T](*d.cached)
	}
	return d.Load(ctx)
}

func (d *Document[T]) write(ctx context.Context, next store.Entry) error {
	old := d.cached.Version
	d.cached = nil
	if err := d.Entries.CompareAndSwap(ctx, next, old); err != nil {
		return fmt.Errorf("write the ledger: %w", err)
	}
	d.cached = &next
	return nil
}
