package storetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice/shared/record"
	"sluice/shared/store"
)

func indexOn(name string, kind record.Kind) store.Index {
	return store.Index{Attribute: store.Attribute{Name: name, Kind: kind}}
}

// byOrder is an index on the text "order" with that sort key.
func byOrder(sortKey string, kind record.Kind) store.Index {
	index := indexOn("order", record.String)
	index.SortKey = store.Attribute{Name: sortKey, Kind: kind, Sort: true}
	return index
}

// setIndexes calls SetIndexes until none is waiting, and after each call puts rows that the old indexes would refuse.
func setIndexes(t *testing.T, table store.Table, rows Rows, want ...store.Index) {
	t.Helper()
	for range 10 {
		waiting, err := table.SetIndexes(t.Context(), want)
		must(t, err)
		Put(t, table, rows)
		if len(waiting) == 0 {
			return
		}
	}
	t.Fatalf("still waiting for some of %v", want)
}

func findOrder(t *testing.T, table store.Table, index store.Index, order string) Rows {
	t.Helper()
	query := store.Query{Where: record.Field{Name: "order", Value: record.StringOf(order)}, SortKey: index.SortKey}
	rows, _ := collect(t, func(each func(store.Row) error) (float64, error) { return table.Find(t.Context(), query, each) })
	return rows
}

func indexNames(table store.Table) []string {
	var names []string
	for _, index := range table.Info().Indexes {
		names = append(names, index.Name)
	}
	slices.Sort(names)
	return names
}

func sparseIndex(t *testing.T, s Subject) {
	byLine, byNote := byOrder("line", record.Number), byOrder("note", record.String)
	table := Create(t, s.Store, "sparse", byLine, byNote)
	ninth, tenth := Item("order", "A", "line", "9", "note", "x"), Item("order", "A", "line", "10")
	Put(t, table, Rows{"a": tenth, "b": ninth, "c": Item("order", "A")})
	wantNoIndex(t, table, Item("order", "A")) // either index would miss a row
	if !s.NoIndexes {
		equal(t, "by line", findOrder(t, table, byLine, "A"), Rows{"a": tenth, "b": ninth})
		equal(t, "by note", findOrder(t, table, byNote, "A"), Rows{"b": ninth})
	}
}

func sortedIndex(t *testing.T, s Subject) {
	byLine := byOrder("line", record.Number)
	table := Create(t, s.Store, "sorted", byLine, byOrder("note", record.String))
	equal(t, "names", indexNames(table), []string{"sluice.order.line", "sluice.order.note"})
	if s.NoIndexes {
		return
	}
	Put(t, table, Rows{"other": Item("order", "B", "line", "1")})
	pages := Rows{}
	for line := range 12 {
		pages[fmt.Sprint("large", line)] = Item("order", "C", "line", fmt.Sprint(line), "filler", strings.Repeat("x", 200_000))
	}
	Put(t, table, pages)
	equal(t, "rows on several pages", len(findOrder(t, table, byLine, "C")), len(pages))
}

func changingSortKeys(t *testing.T, s Subject) {
	table := Create(t, s.Store, "sort-keys", indexOn("order", record.String))
	for _, step := range []struct {
		index store.Index
		item  record.Item
		name  string
	}{
		{index: byOrder("line", record.Number), item: Item("order", "A", "line", "1"), name: "sluice.order.line"},
		{index: byOrder("line", record.String), item: Item("order", "A", "line", "1a"), name: "sluice.order.line"},
		{index: indexOn("order", record.String), item: Item("order", "A", "line", strings.Repeat("x", 1025)), name: "sluice.order"},
	} {
		rows := Rows{"a": step.item}
		setIndexes(t, table, rows, step.index)
		table = Create(t, s.Store, "sort-keys")
		equal(t, "names", indexNames(table), []string{step.name})
		equal(t, "index keys", table.Info().IndexKeys, step.index.Key())
		if !s.NoIndexes {
			equal(t, "Find", findOrder(t, table, step.index, "A"), rows)
		}
	}
}
