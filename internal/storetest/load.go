package storetest

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"sluice/shared/record"
	"sluice/shared/store"
)

// Load fills a table "load" as an import does: rows of ten columns and
// about 160 bytes, in no order, from 128 writers.
func Load(b testing.TB, s store.Store, rows int) store.Table {
	b.Helper()
	table, err := s.Tables.Create(b.Context(), store.TableName{Name: "load"}, nil)
	if err != nil {
		b.Fatal(err)
	}
	var pairs []string
	for i := range 9 {
		pairs = append(pairs, fmt.Sprint("column", i), []string{"some words", "1234.56"}[i%2])
	}
	common := Item(pairs...)
	var taken atomic.Int64
	var writers errgroup.Group
	for range 128 {
		writers.Go(func() error {
			for batch := make([]store.Change, 0, store.MaxBatch); ; batch = batch[:0] {
				end := int(taken.Add(store.MaxBatch))
				for n := end - store.MaxBatch; n < min(end, rows); n++ {
					key := strconv.FormatUint(uint64(uint32(n)*2654435761), 10) // odd, so no two are alike
					item := record.AppendField([]byte(common), "id", record.StringOf(key))
					batch = append(batch, store.Change{Op: store.Insert, Key: key, After: record.Item(item)})
				}
				if _, err := table.Write(b.Context(), batch); err != nil || end >= rows {
					return err
				}
			}
		})
	}
	if err := writers.Wait(); err != nil {
		b.Fatal(err)
	}
	return table
}
