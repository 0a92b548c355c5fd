package index

import (
	"context"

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

func (f *fingerprint) hash(key string, projected record.Item) uint64 {
	f.buffer = append(record.AppendText(f.buffer[:0], key), projected...)
	return xxh3.Hash(f.buffer)
}

func (f *fingerprint) add(key string, projected record.Item) { f.sum += f.hash(key, projected) }

func (f *fingerprint) apply(steps Steps, c store.Change) {
	if c.Op != store.Insert {
		f.sum -= f.hash(c.Key, steps.project(c.Before))
	}
	if c.Op != store.Delete {
		f.add(c.Key, steps.project(c.After))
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
		seen.add(row.Key, t.Steps.project(row.Item))
		return each(row)
	})
	if err == nil {
		t.Fingerprint = &seen.sum
	}
	return units, err
}
