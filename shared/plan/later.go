package plan

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/zeebo/xxh3"

	"sluice/shared/changeset"
	"sluice/shared/store"
)

// Later is the plan of a file whose values are to stay.
type Later struct {
	Plan *changeset.Reader
	// Snapshot says that the file has set every row of which its plan does not say otherwise.
	Snapshot bool

	// loaded are the plan's entries without their values. They are nil unless Load has kept them.
	loaded []changeset.Entry
}

// MayHaveSet reports whether the file can have given that column a value.
func (l Later) MayHaveSet(column string) bool {
	columns := l.Plan.Header().Columns
	return l.Snapshot || len(columns) == 0 && l.Plan.Ref.Blob != "" || slices.Contains(columns, column)
}

// Load keeps in memory what a comparison needs of the plan, unless that brings the bytes used to the limit.
// Each comparison then reads the plan for itself.
func (l *Later) Load(ctx context.Context, used *atomic.Int64, limit int64) error {
	if used.Load() >= limit {
		return nil
	}
	var loaded []changeset.Entry
	for entry, err := range l.Plan.Entries(ctx) {
		if err != nil {
			return err
		}
		entry, size := withoutValues(entry)
		if used.Add(int64(size)) >= limit {
			return nil
		}
		loaded = append(loaded, entry)
	}
	l.loaded = slices.Clone(loaded) // without its spare capacity
	return nil
}

// withoutValues returns a copy that lets the entry's chunk go, and its size in memory.
func withoutValues(entry changeset.Entry) (changeset.Entry, int) {
	entry.Change = store.Change{Op: entry.Op, Key: strings.Clone(entry.Key)}
	entry.Unmentioned = strings.Clone(entry.Unmentioned)
	size := int(unsafe.Sizeof(entry)) + len(entry.Key) + len(entry.Unmentioned)
	for i, name := range entry.Except {
		entry.Except[i] = strings.Clone(name)
		size += int(unsafe.Sizeof(name)) + len(name)
	}
	return entry, size
}

func (l Later) entries(ctx context.Context) iter.Seq2[changeset.Entry, error] {
	if l.loaded == nil {
		return l.Plan.Entries(ctx)
	}
	return func(yield func(changeset.Entry, error) bool) {
		for _, entry := range l.loaded {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// keyFilter is a Bloom filter with one hash. The nil filter may have any key.
type keyFilter []uint64

// filterOf returns the filter of the keys that have been staged.
func filterOf(rows *spill) (keyFilter, error) {
	const mostWords = 1 << 18
	filter := make(keyFilter, min(4*rows.count+1, mostWords))
	for partition := range partitions {
		err := rows.each(partition, func(e entry) error {
			word, bit := filter.locate(e.key)
			filter[word] |= bit
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return filter, nil
}

func (f keyFilter) locate(key string) (word int, bit uint64) {
	hash := xxh3.HashString(key)
	return int(hash / 64 % uint64(len(f))), 1 << (hash % 64)
}

func (f keyFilter) mayHave(key string) bool {
	if f == nil {
		return true
	}
	word, bit := f.locate(key)
	return f[word]&bit != 0
}
