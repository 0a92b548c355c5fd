// Package storetest is the contract that every store keeps.
package storetest

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sync/errgroup"

	"sluice/shared/record"
	"sluice/shared/store"
)

// Subject is an empty store, and what it can do beyond the rest.
type Subject struct {
	store.Store
	// AddExternal makes a table as a user would. A store that has none skips "external keys" and "binary keys".
	AddExternal func(*testing.T, store.TableInfo)
	// NoIndexes means that Find always returns ErrNotFound.
	NoIndexes bool
}

// Run checks the contract. Each case uses names of its own. Those named in skip are left out.
func Run(t *testing.T, s Subject, skip ...string) {
	for _, c := range []struct {
		name string
		run  func(*testing.T, Subject)
	}{
		{"swap", swap}, {"racing swaps", racingSwaps}, {"list", list}, {"large entries", largeEntries},
		{"blobs", blobs}, {"short blob", shortBlob}, {"retire", retire}, {"list blobs", listBlobs}, {"kept files", keptFiles},
		{"create", create}, {"values", values}, {"write", write}, {"refused writes", refusedWrites}, {"many rows", manyRows},
		{"patch", patch}, {"wide update", wideUpdate}, {"wide delete", wideDelete}, {"find", find}, {"changing indexes", changingIndexes},
		{"sorted index", sortedIndex}, {"sparse index", sparseIndex}, {"changing sort keys", changingSortKeys},
		{"external keys", externalKeys}, {"binary keys", binaryKeys}, {"cancelled", cancelled},
	} {
		if !slices.Contains(skip, c.name) {
			t.Run(c.name, func(t *testing.T) { c.run(t, s) })
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got error %v, want %v", what, err, want)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got, cmpopts.EquateEmpty())
	if diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// Item makes an item of names and values in turn. A value that reads as a number is one.
func Item(pairs ...string) record.Item {
	var fields []record.Field
	for pair := range slices.Chunk(pairs, 2) {
		value, err := record.ParseNumber(pair[1])
		if err != nil {
			value = record.StringOf(pair[1])
		}
		fields = append(fields, record.Field{Name: pair[0], Value: value})
	}
	return record.NewItem(fields)
}

// Rows are items by key.
type Rows map[string]record.Item

// collect gathers what a read yields, which must be each key once.
func collect(t *testing.T, read func(each func(store.Row) error) (float64, error)) (Rows, float64) {
	t.Helper()
	rows := Rows{}
	units, err := read(func(row store.Row) error {
		_, again := rows[row.Key]
		if again {
			t.Errorf("key %q came twice", row.Key)
		}
		rows[row.Key] = row.Item
		return nil
	})
	must(t, err)
	return rows, units
}

// Scan returns all of a table's rows, through several readers where the store has them.
func Scan(t *testing.T, table store.Table) Rows {
	t.Helper()
	rows, _ := collect(t, func(each func(store.Row) error) (float64, error) { return table.Scan(t.Context(), 3<<20, each) })
	return rows
}

// Get returns the rows that have those keys, and the units that they cost.
func Get(t *testing.T, table store.Table, keys ...string) (Rows, float64) {
	t.Helper()
	return collect(t, func(each func(store.Row) error) (float64, error) { return table.Get(t.Context(), keys, each) })
}

// Put writes rows, in concurrent batches, to a table that hands nothing back.
func Put(t *testing.T, table store.Table, rows Rows) {
	t.Helper()
	var changes []store.Change
	for key, item := range rows {
		changes = append(changes, store.Change{Op: store.Insert, Key: key, After: item})
	}
	var writers errgroup.Group
	writers.SetLimit(8)
	for batch := range slices.Chunk(changes, store.MaxBatch) {
		writers.Go(func() error {
			written, err := table.Write(t.Context(), batch)
			if len(written.Unprocessed) > 0 {
				return errors.New("changes were handed back")
			}
			return err
		})
	}
	must(t, writers.Wait())
}

// Create makes one of Sluice's own tables.
func Create(t *testing.T, s store.Store, name string, indexes ...store.Index) store.Table {
	t.Helper()
	table, err := s.Tables.Create(t.Context(), store.TableName{Name: name}, indexes)
	must(t, err)
	return table
}

func cancelled(t *testing.T, s Subject) {
	table := Create(t, s.Store, "cancelled")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	ignore := func(store.Row) error { return nil }
	change := store.Change{Op: store.Insert, Key: "a"}
	for name, err := range map[string]error{
		"Swap":      s.Entries.CompareAndSwap(ctx, store.Entry{Partition: "cancelled", Key: "a", Version: "1", Body: []byte("{}")}, ""),
		"Get entry": second(s.Entries.Get(ctx, "cancelled", "a")),
		"Put":       s.Blobs.Put(ctx, "files/cancelled", section("a")),
		"Open":      second(s.Tables.Open(ctx, store.TableName{Name: "cancelled"})),
		"Scan":      second(table.Scan(ctx, 0, ignore)),
		"Get":       second(table.Get(ctx, []string{"a"}, ignore)),
		"Write":     second(table.Write(ctx, []store.Change{change})),
		"Patch":     second(table.Patch(ctx, change)),
	} {
		wantError(t, name, err, context.Canceled)
	}
	equal(t, "rows", Scan(t, table), nil)
}

func second[T any](_ T, err error) error { return err }
