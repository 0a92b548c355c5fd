package storetest

import (
	"fmt"
	"testing"

	"sluice/shared/record"
	"sluice/shared/store"
)

func wantPatch(t *testing.T, table store.Table, change store.Change, conflict bool) {
	t.Helper()
	written, err := table.Patch(t.Context(), change)
	must(t, err)
	if written.Conflict != conflict || len(written.Unprocessed) > 0 {
		t.Errorf("Patch of %q: conflict %v with %d handed back, want conflict %v", change.Key, written.Conflict, len(written.Unprocessed), conflict)
	}
}

// missing stands for a row that is not there.
const missing record.Item = "missing"

type patchCase struct {
	name          string
	op            store.Op
	before, after record.Item
	stored, want  record.Item
	conflict      bool
}

func checkPatches(t *testing.T, table store.Table, cases []patchCase) {
	t.Helper()
	want := Rows{}
	for _, c := range cases {
		if c.stored != missing {
			Put(t, table, Rows{c.name: c.stored})
		}
		for range 2 { // as after a lost answer
			wantPatch(t, table, store.Change{Op: c.op, Key: c.name, Before: c.before, After: c.after}, c.conflict)
		}
		if c.want != missing {
			want[c.name] = c.want
		}
	}
	equal(t, "rows", Scan(t, table), want)
}

func patch(t *testing.T, s Subject) {
	old, next := Item("name", "old", "count", "1", "same", "x"), Item("name", "new", "size", "2", "same", "x")
	edited, taken := Item("name", "theirs", "count", "1", "same", "x"), Item("name", "old", "count", "1", "size", "3")
	checkPatches(t, Create(t, s.Store, "patch"), []patchCase{
		{"insert", store.Insert, "", next, missing, next, false},
		{"insert of a bare row", store.Insert, "", "", missing, "", false},
		{"insert over another's", store.Insert, "", next, edited, edited, true},
		{"update", store.Update, old, next, old, next, false},
		{"update beside another's", store.Update, old, next, Item("name", "old", "count", "1", "same", "y", "own", "z"),
			Item("name", "new", "size", "2", "same", "y", "own", "z"), false},
		{"update that only removes", store.Update, old, "", old, "", false},
		{"update of nothing", store.Update, old, old, edited, edited, false},
		{"update of an edited value", store.Update, old, next, edited, edited, true},
		{"update of a value set meanwhile", store.Update, old, next, taken, taken, true},
		{"update of a deleted row", store.Update, "", next, missing, missing, true},
		{"delete", store.Delete, old, "", old, missing, false},
		{"delete of an edited row", store.Delete, old, "", edited, edited, true},
	})
}

func wideUpdate(t *testing.T, s Subject) { widePatch(t, s, store.Update) }

func wideDelete(t *testing.T, s Subject) { widePatch(t, s, store.Delete) }

// widePatch changes about as many attributes as one of DynamoDB's expressions can name, and more.
func widePatch(t *testing.T, s Subject, op store.Op) {
	wide := func(from, to int, value string, more ...string) record.Item {
		for i := from; i < to; i++ {
			more = append(more, fmt.Sprint("column. ", i), value)
		}
		return Item(more...)
	}
	var cases []patchCase
	for _, n := range []int{120, 149, 150, 500} {
		old, next := wide(0, n-10, "old"), wide(10, n, "new")
		edited := wide(0, n-11, "old", fmt.Sprint("column. ", n-11), "theirs")
		for _, c := range []patchCase{
			{"update", store.Update, old, next, wide(0, n-10, "old", "own", "z"), wide(10, n, "new", "own", "z"), false},
			{"fill", store.Update, "", next, "", next, false},
			{"fill of a deleted row", store.Update, "", next, missing, missing, true},
			{"update of an edited value", store.Update, old, next, edited, edited, true},
			{"delete", store.Delete, old, "", old, missing, false},
			{"delete of an edited row", store.Delete, old, "", edited, edited, true},
		} {
			c.name = fmt.Sprint(c.name, " ", n)
			if c.op == op {
				cases = append(cases, c)
			}
		}
	}
	checkPatches(t, Create(t, s.Store, fmt.Sprint("wide", op)), cases)
}
