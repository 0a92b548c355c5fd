// Package memstore is a store for tests. It starts no goroutines, waits for nothing and yields in key order,
// so it suits seeded simulations. It refuses what DynamoDB refuses, and counts units as DynamoDB does.
package memstore

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"sluice/shared/store"
)

// New returns an empty store.
func New() store.Store {
	return store.Store{
		Entries: &entries{partitions: map[string]map[string]store.Entry{}},
		Blobs:   &blobs{contents: map[string]string{}, retired: map[string]bool{}},
		Tables:  &tables{byName: map[store.TableName]*contents{}},
	}
}

type entries struct {
	mu         sync.Mutex
	partitions map[string]map[string]store.Entry
}

func (e *entries) Get(ctx context.Context, partition, key string) (store.Entry, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	stored := e.partitions[partition][key]
	return store.Entry{Partition: partition, Key: key, Version: stored.Version, Body: bytes.Clone(stored.Body)}, ctx.Err()
}

func (e *entries) List(ctx context.Context, partition string, descending bool) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		if err := ctx.Err(); err != nil {
			yield(store.Entry{}, err)
			return
		}
		e.mu.Lock()
		keys := slices.Sorted(maps.Keys(e.partitions[partition]))
		e.mu.Unlock()
		if descending {
			slices.Reverse(keys)
		}
		for _, key := range keys {
			entry, err := e.Get(ctx, partition, key)
			if entry.Version != "" && (!yield(entry, err) || err != nil) {
				return
			}
		}
	}
}

func (e *entries) CompareAndSwap(ctx context.Context, entry store.Entry, old string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(entry.Body) > store.MaxBody {
		return store.EntryTooLarge(entry)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.partitions[entry.Partition] == nil {
		e.partitions[entry.Partition] = map[string]store.Entry{}
	}
	partition := e.partitions[entry.Partition]
	stored := partition[entry.Key].Version
	switch {
	case stored != old && stored != entry.Version:
		return store.ErrConflict
	case entry.Version == "":
		delete(partition, entry.Key)
	default:
		entry.Body = bytes.Clone(entry.Body)
		partition[entry.Key] = entry
	}
	return nil
}

type blobs struct {
	mu       sync.Mutex
	contents map[string]string
	retired  map[string]bool
}

// ExpireRetired removes the retired blobs of a store from New, as time would, and returns the names of the rest.
func ExpireRetired(s store.Store) []string {
	b := s.Blobs.(*blobs)
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.contents, func(name, _ string) bool { return b.retired[name] })
	return slices.Sorted(maps.Keys(b.contents))
}

func (b *blobs) Put(ctx context.Context, name string, content *io.SectionReader) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var whole strings.Builder
	if _, err := io.CopyN(&whole, io.NewSectionReader(content, 0, content.Size()), content.Size()); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.contents[name], b.retired[name] = whole.String(), false
	return nil
}

func (b *blobs) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	content, ok := b.contents[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w", name, store.ErrNotFound)
	}
	if length < 0 {
		length = int64(len(content))
	}
	return io.NopCloser(io.NewSectionReader(strings.NewReader(content), offset, length)), nil
}

func (b *blobs) MarkForExpiry(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.retired[name] = true
	return nil
}

func (b *blobs) URL(name string) string { return "memory:" + name }

func (b *blobs) Delete(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.contents, name)
	return nil
}

func (b *blobs) List(ctx context.Context, folder string) ([]string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var names []string
	for name := range b.contents {
		rest, isBelow := strings.CutPrefix(name, folder)
		if isBelow && !strings.Contains(rest, "/") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, ctx.Err()
}
