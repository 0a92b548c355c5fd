package index

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"sluice/shared/record"
	"sluice/shared/store"
)

// fingerprint is the sum of a hash of each row's key and indexed values, so the rows' order does not count.
// If a table's differs from its index's, someone has edited the table by hand.
type fingerprint struct {
	sum    uint64
	buffer []byte
}

func (f *fingerprint) hash(steps Steps, key string, item record.Item) uint64 {
	f.buffer = record.AppendText(f.buffer[:0], key)
	for name, value := range item.All() {
		if slices.Contains(steps.columns, name) {
			f.buffer = record.AppendField(f.buffer, name, value)
		}
	}
	return xxh3.Hash(f.buffer)
}

func (f *fingerprint) add(steps Steps, key string, item record.Item) {
	f.sum += f.hash(steps, key, item)
}

func (f *fingerprint) apply(steps Steps, c store.Change) {
	if c.Op != store.Insert {
		f.sum -= f.hash(steps, c.Key, c.Before)
	}
	if c.Op != store.Delete {
		f.add(steps, c.Key, c.After)
	}
}

// WatchedTable takes a table's fingerprint while someone else scans it, which spares the index a scan of its own.
type WatchedTable struct {
	store.Table
	Steps Steps
	// Fingerprint is nil until a scan has reached its end.
	Fingerprint *uint64
}

// Scan is the table's.
func (t *WatchedTable) Scan(ctx context.Context, expectedBytes int64, each func(store.Row) error) (float64, error) {
	var seen fingerprint
	units, err := t.Table.Scan(ctx, expectedBytes, func(row store.Row) error {
		seen.add(t.Steps, row.Key, row.Item)
		return each(row)
	})
	if err == nil {
		t.Fingerprint = &seen.sum
	}
	return units, err
}
