package storetest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sluice/shared/record"
	"sluice/shared/store"
)

func create(t *testing.T, s Subject) {
	for _, name := range []store.TableName{{Name: "create"}, {Name: "create", External: true}} {
		wantError(t, "Open", second(s.Tables.Open(t.Context(), name)), store.ErrNotFound)
	}
	wantError(t, "Create of an external table",
		second(s.Tables.Create(t.Context(), store.TableName{Name: "create", External: true}, nil)), store.ErrNotFound)

	first := Create(t, s.Store, "create")
	Put(t, first, Rows{"a": Item("n", "1")})
	again := Create(t, s.Store, "create")
	equal(t, "rows after a second Create", Scan(t, again), Rows{"a": Item("n", "1")})
	equal(t, "key", again.Info().Key, store.OwnKey())
	equal(t, "ID", again.Info().ID, first.Info().ID)
	other := Create(t, s.Store, "create2")
	if other.Info().ID == first.Info().ID || len(Scan(t, other)) > 0 {
		t.Error("two tables share their ID or their rows")
	}
}

func values(t *testing.T, s Subject) {
	number := func(text string) record.Value { return Item("n", text).Get("n") }
	bytes := record.Value{Kind: record.Binary, Text: "\x00\xff"}
	list := record.ListOf([]record.Value{number("1"), {}, record.MapOf(Item("b", "x", "a", "2").Fields()), record.ListOf(nil)})
	rows := Rows{
		"bare":                                 "",
		"März #1 \\ \"😀\"":                     Item("na.me #1", "<a & \"b\">\\\n\t\x01\x7f\u0085\u2028😀", "size", "x"),
		strings.Repeat("k", record.MaxKeySize): Item("a", "-0.000001", "b", "1234567890123456789.0123456789012345678", "c", "1e30"),
		"kinds": record.NewItem([]record.Field{
			{Name: "bool", Value: record.BoolOf(false)},
			{Name: "null", Value: record.Value{Kind: record.Null}},
			{Name: "empty", Value: record.StringOf("")},
			{Name: "bytes", Value: bytes},
			{Name: "list", Value: list},
			{Name: "map", Value: record.MapOf(nil)},
			{Name: "strings", Value: record.SetOf(record.StringSet, []record.Value{record.StringOf("b"), record.StringOf("a")})},
			{Name: "numbers", Value: record.SetOf(record.NumberSet, []record.Value{number("9"), number("10")})},
			{Name: "binaries", Value: record.SetOf(record.BinarySet, []record.Value{bytes})},
		}),
	}
	table := Create(t, s.Store, "values")
	Put(t, table, rows)
	equal(t, "Scan", Scan(t, table), rows)
	got, _ := Get(t, table, slices.Collect(maps.Keys(rows))...)
	equal(t, "Get", got, rows)
}

func write(t *testing.T, s Subject) {
	table := Create(t, s.Store, "write")
	large := Item("text", strings.Repeat("x", 5000))
	Put(t, table, Rows{"1": Item("a", "x", "b", "y"), "2": large, "3": Item("a", "z")})
	written, err := table.Write(t.Context(), []store.Change{
		{Op: store.Update, Key: "1", Before: Item("a", "x", "b", "y"), After: Item("a", "new")},
		{Op: store.Delete, Key: "2", Before: large},
		{Op: store.Delete, Key: "never"},
		{Op: store.Insert, Key: "4", After: large},
	})
	must(t, err)
	equal(t, "written", written, store.Written{Units: 1 + 5 + 1 + 5})
	equal(t, "rows", Scan(t, table), Rows{"1": Item("a", "new"), "3": Item("a", "z"), "4": large})

	got, units := Get(t, table, "4", "1", "2", "4")
	equal(t, "Get", got, Rows{"1": Item("a", "new"), "4": large})
	equal(t, "read units", units, 2+1+1)
	got, _ = Get(t, table, "", strings.Repeat("k", 3000))
	equal(t, "Get of keys that cannot be", got, nil)
	must(t, second(table.Write(t.Context(), nil)))
}

func refusedWrites(t *testing.T, s Subject) {
	table := Create(t, s.Store, "refused", indexOn("city", record.String))
	filling := func(size int) record.Item { return Item("a", strings.Repeat("x", size-len("_id"+"k"+"a"))) }
	var many []store.Change
	for i := range store.MaxBatch {
		many = append(many, store.Change{Op: store.Insert, Key: fmt.Sprint(i)})
	}
	for name, changes := range map[string][]store.Change{
		"too many":         many,
		"a key twice":      {{Op: store.Delete, Key: "good"}},
		"an empty key":     {{Op: store.Insert}},
		"a long key":       {{Op: store.Delete, Key: strings.Repeat("é", record.MaxKeySize/2+1)}},
		"a large item":     {{Op: store.Insert, Key: "k", After: filling(record.MaxItemSize + 1)}},
		"a second _id":     {{Op: store.Insert, Key: "k", After: Item(record.ID, "other")}},
		"an index's kind":  {{Op: store.Insert, Key: "k", After: Item("city", "7")}},
		"an empty indexed": {{Op: store.Insert, Key: "k", After: Item("city", "")}},
	} {
		_, err := table.Write(t.Context(), append(changes, store.Change{Op: store.Insert, Key: "good"}))
		if err == nil || errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrUnanswered) || !strings.Contains(err.Error(), "refused") {
			t.Errorf("%s: got %v, want a lasting error that names the table", name, err)
		}
	}
	equal(t, "rows", Scan(t, table), nil)
}

func manyRows(t *testing.T, s Subject) {
	table, rows := Create(t, s.Store, "many"), Rows{}
	for i := range 330 {
		rows[fmt.Sprint("key", i)] = Item("n", fmt.Sprint(i), "text", strings.Repeat("x", 4000))
	}
	Put(t, table, rows)
	equal(t, "parallel Scan", Scan(t, table), rows)
	got, units := collect(t, func(each func(store.Row) error) (float64, error) { return table.Scan(t.Context(), 0, each) })
	equal(t, "Scan of several pages", got, rows)
	if units < 323 || units > 330 {
		t.Errorf("a Scan of 1.3 MB took %v units", units)
	}
	keys := slices.Collect(maps.Keys(rows))
	got, units = Get(t, table, append(keys, keys...)...)
	equal(t, "Get", got, rows)
	equal(t, "units of Get", units, 330)

	enough, calls := errors.New("enough"), 0
	stop := func(store.Row) error {
		calls++
		return enough
	}
	wantError(t, "Scan", second(table.Scan(t.Context(), 1<<30, stop)), enough)
	wantError(t, "Get", second(table.Get(t.Context(), keys, stop)), enough)
	equal(t, "calls", calls, 2)
}

func findRows(t *testing.T, table store.Table, where record.Item) Rows {
	t.Helper()
	rows, _ := collect(t, func(each func(store.Row) error) (float64, error) {
		return table.Find(t.Context(), store.Query{Where: where.Fields()[0]}, each)
	})
	return rows
}

func wantNoIndex(t *testing.T, table store.Table, where record.Item) {
	t.Helper()
	_, err := table.Find(t.Context(), store.Query{Where: where.Fields()[0]}, func(store.Row) error { return errors.New("a row came") })
	wantError(t, "Find without an index", err, store.ErrNotFound)
}

func find(t *testing.T, s Subject) {
	indexes := []store.Attribute{{Name: "city", Kind: record.String}, {Name: "n", Kind: record.Number}}
	table := Create(t, s.Store, "find", store.Index{Attribute: indexes[0]}, store.Index{Attribute: indexes[1]})
	got := slices.SortedFunc(slices.Values(table.Info().IndexKeys), func(a, b store.Attribute) int { return strings.Compare(a.Name, b.Name) })
	equal(t, "index keys", got, indexes)
	a, b := Item("city", "Köln", "n", "1.5", "other", "x"), Item("city", "Köln", "n", "2")
	Put(t, table, Rows{"a": a, "b": b, "c": Item("city", "Bonn"), "d": ""})
	wantNoIndex(t, table, Item("other", "x"))
	wantNoIndex(t, table, Item("n", "text"))
	if s.NoIndexes {
		wantNoIndex(t, table, Item("n", "2"))
		return
	}
	equal(t, "by text", findRows(t, table, Item("city", "Köln")), Rows{"a": a, "b": b})
	equal(t, "by number", findRows(t, table, Item("n", "1.5")), Rows{"a": a})
	equal(t, "by nothing", findRows(t, table, Item("city", "")), nil)
}

func changingIndexes(t *testing.T, s Subject) {
	table := Create(t, s.Store, "indexes", indexOn("zip", record.Number), indexOn("gone", record.Number))
	want := []store.Attribute{{Name: "Ort / Städte", Kind: record.String}, {Name: "zip", Kind: record.String}}
	rows := Rows{"a": Item("zip", "D-50667", "gone", "text", "Ort / Städte", "Köln")}
	setIndexes(t, table, rows, store.Index{Attribute: want[0]}, store.Index{Attribute: want[1]})
	table = Create(t, s.Store, "indexes")
	equal(t, "index keys", table.Info().IndexKeys, want)
	if !s.NoIndexes {
		equal(t, "Find", findRows(t, table, Item("Ort / Städte", "Köln")), rows)
	}
	must(t, second(table.SetIndexes(t.Context(), nil)))
	wantNoIndex(t, table, Item("Ort / Städte", "Köln"))
}

func externalKeys(t *testing.T, s Subject) {
	checkKeys(t, s, [][]record.Kind{{record.String}, {record.Number}, {record.String, record.Number}, {record.Number, record.String}})
}

func binaryKeys(t *testing.T, s Subject) {
	checkKeys(t, s, [][]record.Kind{{record.Binary}, {record.Number, record.Binary}, {record.Binary, record.String}})
}

func checkKeys(t *testing.T, s Subject, keys [][]record.Kind) {
	examples := map[record.Kind][2]string{record.String: {`a#b\`, "é"}, record.Number: {"-1.5", "20"}, record.Binary: {"\x00#\xff", "\\"}}
	for _, kinds := range keys {
		info := store.TableInfo{Name: "external", WriteCapacity: 50, IndexKeys: []store.Attribute{{Name: "city", Kind: record.String}}}
		for j, kind := range kinds {
			info.Key = append(info.Key, store.Attribute{Name: []string{"key", "order"}[j], Kind: kind, Sort: j == 1})
			info.Name += fmt.Sprint("-", kind)
		}
		s.AddExternal(t, info)
		table, err := s.Tables.Open(t.Context(), store.TableName{Name: info.Name, External: true})
		must(t, err)
		got := table.Info()
		equal(t, "info", store.TableInfo{Name: got.Name, Key: got.Key, IndexKeys: got.IndexKeys, WriteCapacity: got.WriteCapacity}, info)

		row := func(n int, city string) (string, record.Item) {
			fields := Item("city", city, "other", "x").Fields()
			for _, attribute := range info.Key {
				fields = append(fields, record.Field{Name: attribute.Name, Value: record.Value{Kind: attribute.Kind, Text: examples[attribute.Kind][n]}})
			}
			item := record.NewItem(fields)
			return info.KeyOf(item), item
		}
		key, bonn := row(0, "Bonn")
		_, ulm := row(0, "Ulm")
		otherKey, other := row(1, "Kiel")
		Put(t, table, Rows{key: bonn})
		wantPatch(t, table, store.Change{Op: store.Insert, Key: otherKey, After: other}, false)
		wantPatch(t, table, store.Change{Op: store.Update, Key: key, Before: bonn, After: ulm}, false)
		equal(t, "Scan", Scan(t, table), Rows{key: ulm, otherKey: other})
		rows, _ := Get(t, table, key)
		equal(t, "Get", rows, Rows{key: ulm})
		equal(t, "Find by the user's index", findRows(t, table, Item("city", "Ulm")), Rows{key: ulm})
		equal(t, "Find by partition", findRows(t, table, record.NewItem([]record.Field{{Name: "key", Value: ulm.Get("key")}})), Rows{key: ulm})
		if second(table.Write(t.Context(), []store.Change{{Op: store.Insert, Key: key, After: other}})) == nil {
			t.Error("Write took an item under another's key")
		}
		wantPatch(t, table, store.Change{Op: store.Delete, Key: key, Before: ulm}, false)
		must(t, second(table.Write(t.Context(), []store.Change{{Op: store.Delete, Key: otherKey}})))
		equal(t, "after the deletes", Scan(t, table), nil)
	}
}
