package scenario

import (
	"os"
	"strings"
	"testing"
	"time"

	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/store"
)

// withFormat1Feed returns a world as format 1 left it, with its three files still in place: d-1 loaded a snapshot,
// d-2 was refused and d-3 was a delta. Never write testdata/format1-feed again.
func withFormat1Feed(t *testing.T) *world {
	w := newWorld(t)
	w.restoreFrom(os.DirFS("testdata/format1-feed"), strings.NewReplacer())
	table, err := w.Store.Tables.Create(t.Context(), store.TableName{Name: "d"}, nil)
	w.must(err)
	for id, name := range map[string]string{"1": "a", "2": "bad", "3": "a", "5": "bad"} {
		item := record.NewItem([]record.Field{{Name: "id", Value: record.StringOf(id)}, {Name: "name", Value: record.StringOf(name)}})
		_, err := table.Write(t.Context(), []store.Change{{Op: store.Insert, Key: id, After: item}})
		w.must(err)
	}
	w.clock = time.Date(2024, 3, 25, 6, 0, 0, 0, time.UTC)
	w.drop("in/full.csv", "id,name\n1,a\n2,a\n3,a\n")
	w.drop("in/delta-1.csv", "id,name\n4,kept\n,no key\n")
	w.drop("in/delta-2.csv", "id,name\n2,bad\n5,bad\n")
	w.rules(fullAndDelta)
	return w
}

func TestFormat1FilesStayHandled(t *testing.T) {
	w := withFormat1Feed(t)
	w.pass()
	w.drop("in/delta-3.csv", "id,name\n6,new\n")
	w.pass("delta-3.csv succeeded")

	renamed := withFormat1Feed(t)
	clear(renamed.jobs)
	renamed.job("renamed", bucket, fullAndDelta)
	renamed.passOf("renamed")
}

func TestFormat1RunIsRolledBack(t *testing.T) {
	w := withFormat1Feed(t)
	_, err := w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	w.pass()
	w.wantNames("a a a")
}

func TestFormat1KeptFileIsRetriedInItsPlace(t *testing.T) {
	w := withFormat1Feed(t)
	w.rules(strings.Replace(fullAndDelta, "id_keys", "max_rejects: 1, id_keys", 1))
	w.must(os.RemoveAll(w.root))
	results, err := w.Retry(t.Context(), "d-2", run.Options{})
	w.must(err)
	w.wantRuns(results, "delta-1.csv succeeded")
	w.wantNames("a bad a kept bad")
	w.wantNoOpenFile()
}
