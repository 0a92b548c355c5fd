// Package ledger remembers datasets, runs, files and who may write, on nothing
// more than get, list and compare-and-swap.
package ledger

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	mathrand "math/rand/v2"
	"strings"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/lease"
	"sluice/shared/store"
)

const formatVersion = 1

// The partitions. Runs and files have one for each dataset and job.
const (
	datasets = "datasets"
	holders  = "holders"
	jobs     = "jobs"
	tables   = "tables"
	runsOf   = "runs#"
	filesOf  = "files#"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	entries store.Entries
	Timing  lease.Timing
	// Jitter picks a pause of up to that length, so that rivals do not try again in step.
	Jitter func(time.Duration) time.Duration
}

// New returns the ledger kept in those entries.
func New(entries store.Entries) *Ledger {
	timing := lease.Timing{Renew: 2500 * time.Millisecond, Valid: 8 * time.Second, Request: 5 * time.Second, Margin: 2 * time.Second}
	return &Ledger{entries, timing, mathrand.N[time.Duration]}
}

type document[T any] struct {
	Format int `json:"format"`
	Data   T   `json:"data"`
}

func decode[T any](entry store.Entry) (T, error) {
	var doc document[T]
	if entry.Version == "" {
		return doc.Data, nil
	}
	err := json.Unmarshal(entry.Body, &doc)
	if doc.Format > formatVersion {
		err = fmt.Errorf("its format %d is from a newer Sluice: upgrade this one", doc.Format)
	}
	if err != nil {
		return doc.Data, fmt.Errorf("ledger entry %s/%s: %w", entry.Partition, entry.Key, err)
	}
	return doc.Data, nil
}

func encode[T any](partition, key string, data T) (store.Entry, error) {
	body, err := json.Marshal(document[T]{formatVersion, data})
	return store.Entry{Partition: partition, Key: key, Version: rand.Text(), Body: body}, err
}

func list[T any](ctx context.Context, l *Ledger, partition string, descending bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for entry, err := range l.entries.List(ctx, partition, descending) {
			var data T
			if err == nil {
				data, err = decode[T](entry)
			}
			if !yield(data, err) || err != nil {
				return
			}
		}
	}
}

func collect[T any](all iter.Seq2[T, error]) ([]T, error) {
	var found []T
	for one, err := range all {
		if err != nil {
			return nil, err
		}
		found = append(found, one)
	}
	return found, nil
}

// cell is one document. It remembers what it last saw, which saves a read before most writes.
type cell[T any] struct {
	ledger         *Ledger
	partition, key string
	seen           *store.Entry
}

func cellAt[T any](l *Ledger, partition, key string) *cell[T] {
	return &cell[T]{ledger: l, partition: partition, key: key}
}

func (c *cell[T]) load(ctx context.Context) (data T, err error) {
	c.seen = nil
	entry, err := c.ledger.entries.Get(ctx, c.partition, c.key)
	if err != nil {
		return data, fmt.Errorf("read the ledger: %w", err)
	}
	c.seen = &entry
	return decode[T](entry)
}

// What an edit can ask for instead of a write.
var (
	errUnchanged = errors.New("leave the document as it is")
	errRemove    = errors.New("remove the document")
)

// update applies edit to the stored document, or to a zero one, until no other writer comes between.
// An edit may be applied again after it has taken effect.
func (c *cell[T]) update(ctx context.Context, edit func(*T) error) (data T, err error) {
	for attempt := 0; ; attempt++ {
		remembered := c.seen != nil
		if remembered {
			data, err = decode[T](*c.seen)
		} else {
			data, err = c.load(ctx)
		}
		if err != nil {
			return data, err
		}
		next := store.Entry{Partition: c.partition, Key: c.key}
		switch err = edit(&data); {
		case err == nil:
			if next, err = encode(c.partition, c.key, data); err != nil {
				return data, err
			}
		case errors.Is(err, errRemove):
		case remembered: // only a write would prove that the memory is current
			c.seen = nil
			continue
		case errors.Is(err, errUnchanged):
			return data, nil
		default:
			return data, err
		}
		old := c.seen.Version
		c.seen = nil
		if err = c.ledger.entries.Swap(ctx, next, old); err == nil {
			c.seen = &next
			return data, nil
		}
		if !errors.Is(err, store.ErrConflict) {
			return data, fmt.Errorf("write the ledger: %w", err)
		}
		if err = backoff.Sleep(ctx, c.ledger.Jitter(time.Millisecond<<min(attempt, 8))); err != nil {
			return data, err
		}
	}
}

// Clip shortens a message to what is worth keeping in the ledger, where an entry's size is limited.
func Clip(message string) string {
	const longest = 3000
	if len(message) <= longest {
		return message
	}
	return strings.ToValidUTF8(message[:longest], "") + "…"
}
