package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice/internal/memstore"
	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/schema"
	"sluice/shared/store"
)

func (w *world) undoRun(id string) run.Result {
	w.t.Helper()
	results, err := w.RollbackRun(w.t.Context(), "d", id, run.Options{})
	w.must(err)
	if len(results) != 1 || results[0].Status != ledger.Succeeded {
		w.t.Fatalf("undoing %s gave %+v", id, results)
	}
	return results[0]
}

func (w *world) undoLatest() {
	w.t.Helper()
	_, err := w.Rollback(w.t.Context(), "d", run.Options{})
	w.must(err)
}

func (w *world) wantNoUndo(id, why string) {
	w.t.Helper()
	_, err := w.RollbackRun(w.t.Context(), "d", id, run.Options{})
	wantText(w.t, err, why)
}

func (w *world) wantColumns(want ...string) {
	w.t.Helper()
	catalog, err := schema.LoadCatalog(w.t.Context(), w.Store.Blobs, w.dataset("d").Catalog)
	w.must(err)
	var got []string
	for _, column := range catalog.Columns {
		got = append(got, column.Name)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("columns: got %q, want %q", got, want)
	}
}

func TestRollbackOfAnEarlierRun(t *testing.T) {
	w := newWorld(t)
	w.load("id,iban,phone\n1,a,a\n2,b,b\n", "id_keys=id")
	bad := w.load("id,iban,junk\n1,bad,x\n2,bad,x\n3,bad,x\n", "action=upsert")
	w.load("id,iban\n2,bad\n4,d\n", "action=upsert")
	before := w.rows("d")

	results, err := w.RollbackRun(t.Context(), "d", bad.ID, run.Options{DryRun: true})
	w.must(err)
	w.wantRuns(results, "given.csv planned")
	w.wantRows("d", before...)

	rollback := w.undoRun(bad.ID)
	wantText(t, rollback.Warnings, `what later files have set stays as it is, for 1 key: "2"`)
	after := []string{`iban:"a" id:"1" phone:"a"`, `iban:"bad" id:"2" phone:"b"`, `iban:"d" id:"4"`}
	w.wantRows("d", after...)
	w.wantColumns("id", "iban", "phone")
	w.wantNoUndo(bad.ID, "has been undone already, by run "+rollback.ID)

	w.undoLatest()
	w.wantRows("d", before...)
	w.wantColumns("id", "iban", "phone", "junk")
	w.undoRun(bad.ID)
	w.wantRows("d", after...)
}

func TestRollbackOfAnEarlierRollback(t *testing.T) {
	w := newWorld(t)
	w.load("id,name\n1,a\n", "id_keys=id")
	w.load("id,name\n1,b\n", "action=upsert")
	w.undoLatest()
	w.load("id,name\n2,c\n", "action=upsert")
	w.undoRun("d-3")
	w.wantRows("d", `id:"1" name:"b"`, `id:"2" name:"c"`)
	w.undoRun("d-2")
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"c"`)
}

func TestValuesOfAnUndoneRunThatComeBackCanBeUndone(t *testing.T) {
	w := newWorld(t)
	w.load("id,name\n1,good\n", "id_keys=id")
	w.load("id,name\n1,bad\n", "action=upsert")
	w.load("id,name\n1,worse\n", "action=upsert")
	w.undoRun("d-2")
	wantText(t, w.undoRun("d-3").Warnings, "roll d-2 back again")
	w.undoRun("d-2")
	w.wantRows("d", `id:"1" name:"good"`)
	w.wantNoUndo("d-2", "undone already")
}

func TestRunsThatCannotBeUndone(t *testing.T) {
	w := newWorld(t)
	w.load("id,code\n1,5\n", "id_keys=id", "columns.code.type=number")
	w.load("id,code\n1,6\n", "action=upsert")
	w.load("id,code\n1,6\n", "action=upsert")
	w.wantNoUndo("d-3", "changed no record")
	w.wantNoUndo("d-9", "no such run")
	_, err := w.RollbackRun(t.Context(), "other", "d-2", run.Options{})
	wantText(t, err, `is of the dataset "d"`)
	w.load("id,code\n2,7\n", "action=upsert", "columns.code.type=string")
	w.wantNoUndo("d-2", `the column "code" has changed from number to string`)
	_, err = w.try(run.Options{Force: true}, "id,code\n1,6\n2,7\n", "action=replace", "id_keys=code")
	w.must(err)
	w.wantNoUndo("d-4", "key has changed")
	memstore.ExpireRetired(w.Store)
	w.wantNoUndo("d-4", "has expired")
}

func TestLateFileDoesNotGiveWayToAnUndoneRun(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	w.drop("in/delta-1.csv", "id,name\n1,a\n2,a\n")
	late := w.clock.Add(time.Second)
	w.drop("in/delta-3.csv", "id,name\n1,bad\n")
	w.drop("in/delta-4.csv", "id,name\n2,new\n")
	w.pass("delta-1.csv succeeded", "delta-3.csv succeeded", "delta-4.csv succeeded")
	w.undoRun("d-2")
	w.dropAt("in/delta-2.csv", "id,name\n1,late\n2,late\n", late)
	w.pass("delta-2.csv succeeded")
	w.wantRows("d", `id:"1" name:"late"`, `id:"2" name:"new"`)
}

func TestRollbackOfAnEarlierSnapshot(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	w.drop("in/delta-1.csv", "id,name\n1,a\n2,a\n")
	late := w.clock.Add(time.Second)
	w.drop("in/delta-3.csv", "id,name\n2,new\n")
	w.pass("delta-1.csv succeeded", "delta-3.csv succeeded")
	w.drop("in/full-4.csv", "id,name\n1,c\n2,c\n")
	w.drop("in/full-5.csv", "id,name\n1,bad\n2,new\n")
	w.pass("full-5.csv succeeded", "full-4.csv superseded")
	w.drop("in/delta-6.csv", "id,name\n3,d\n")
	w.pass("delta-6.csv succeeded")

	wantText(t, w.undoRun("d-3").Warnings, "had superseded 1 file, which `sluice retry RUN` can import: in/full-4.csv (run d-4)")
	// The deltas before the snapshot count again.
	w.dropAt("in/delta-2.csv", "id,name\n1,late\n2,late\n", late)
	w.pass("delta-2.csv succeeded")
	w.wantRows("d", `id:"1" name:"late"`, `id:"2" name:"new"`, `id:"3" name:"d"`)
}

func TestRollbackKeepsWhatAnApplicationHasAddedToAnInsertedRow(t *testing.T) {
	w := newWorld(t)
	memstore.AddExternal(w.Store, store.TableInfo{Name: "vendors", Key: []store.Attribute{{Name: "pk", Kind: record.String}}})
	w.load("no,name\na,x\nb,x\nc,x\n", "table.name=vendors", "id_keys=no")
	table, err := w.Store.Tables.Open(t.Context(), w.dataset("d").Table)
	w.must(err)
	for key, attributes := range map[string][]string{"a": {"name", "x", "note", "theirs"}, "b": {"name", "theirs"}} {
		var fields []record.Field
		for pair := range slices.Chunk(append(attributes, "pk", key, "no", key), 2) {
			fields = append(fields, record.Field{Name: pair[0], Value: record.StringOf(pair[1])})
		}
		_, err = table.Write(t.Context(), []store.Change{{Op: store.Update, Key: key, After: record.NewItem(fields)}})
		w.must(err)
	}
	results, err := w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	wantText(t, results[0].Warnings, "what another writer has set since stays as it is, for 2 keys")
	w.wantRows("d", `name:"theirs" no:"b" pk:"b"`, `note:"theirs" pk:"a"`)
}

func (w *world) historyOf(key ...string) (dataset.History, string) {
	w.t.Helper()
	reader := dataset.Reader{Store: w.Store, Ledger: w.Ledger}
	opened, err := reader.Open(w.t.Context(), "d")
	w.must(err)
	history, err := reader.History(w.t.Context(), opened, key)
	w.must(err)
	var lines []string
	for _, c := range history.Changes {
		lines = append(lines, fmt.Sprintf("%s %s>%s %s", c.Run.ID, c.Change.Before.Get("name"), c.Change.After.Get("name"), c.Doubt()))
	}
	return history, strings.Join(lines, "|")
}

func TestHistoryOfARecordOverManyRuns(t *testing.T) {
	w := newWorld(t)
	for i := 1; i <= 40; i++ {
		w.load(fmt.Sprintf("id,name\n1,n%d\n2,m%d\n", i/15, i), "id_keys=id", "action=upsert")
	}
	history, changes := w.historyOf("1")
	if changes != "d-30 n1>n2 |d-15 n0>n1 |d-1 >n0 " || history.Oldest.ID != "d-1" || history.Expired != nil {
		t.Errorf("got %q and %+v", changes, history)
	}
	memstore.ExpireRetired(w.Store)
	w.load("id\n1\n", "action=delete")
	history, changes = w.historyOf("1")
	if changes != "d-41 n2> " || history.Expired.ID != "d-40" {
		t.Errorf("got %q and %+v", changes, history)
	}
}

func TestFormat1PlansServeHistoryAndRollback(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	w.restore(strings.NewReplacer())
	w.must(w.Ledger.Holders().RemoveAll(ctx))
	table, err := w.Store.Tables.Create(ctx, store.TableName{Name: "d"}, nil)
	w.must(err)
	_, changes := w.historyOf("005")
	wantText(t, changes, "d-3 >Ed the run is unfinished")
	_, _, err = w.Abandon(ctx, "d")
	w.must(err)
	_, changes = w.historyOf("005")
	wantText(t, changes, "d-3 >Ed the run was abandoned")

	// A plan of format 1 does not say which columns its file had, so it counts as having set the whole row.
	sample, err := changeset.Open(ctx, w.Store.Blobs, samplePlan)
	w.must(err)
	for change, err := range sample.All(ctx) {
		w.must(err)
		_, err = table.Write(ctx, []store.Change{change})
		w.must(err)
	}
	rollback := plan.Rollback{Undone: sample, Later: []plan.Later{{Plan: sample}}, Keys: []string{"id"}}
	target := plan.Target{Table: table, Mode: store.OwnTable, ScanLimit: store.Size{Rows: 100, Bytes: 1 << 20}}
	made, err := plan.Undo(ctx, t.TempDir(), target, rollback)
	w.must(err)
	defer made.Close()
	if made.Skipped != 3 || made.Changes.Ref.Len() != 0 {
		t.Errorf("got %+v, want the three rows to stay", made.Counts)
	}
	w.undoLatest()
	wantText(t, w.rows("d"), `id:"003" name:"Cy"`)
}

func TestASnapshotWhoseTableWasRecreatedCountsForNothingInARollback(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	w.drop("in/full-1.csv", numbered(1, 2, "a"))
	w.pass("full-1.csv succeeded")
	w.dropAt("in/full-0.csv", numbered(1, 2, "b"), w.clock.Add(-time.Minute))
	w.pass("full-0.csv held")

	void, err := w.Ledger.Run(t.Context(), "d-1")
	w.must(err)
	void.Job = ""
	void.Status = ledger.Abandoned
	void.TableRecreated = true
	w.must(w.Ledger.AssignID(t.Context(), &void))
	w.must(w.Ledger.Record(t.Context(), void))
	w.drop("in/full-2.csv", numbered(1, 2, "c"))
	w.pass("full-2.csv succeeded")

	_, err = w.RollbackRun(t.Context(), "d", void.ID, run.Options{})
	wantText(t, err, "changed no record")
	wantText(t, w.undoRun("d-4").Warnings, "had superseded 1 file, which `sluice retry RUN` can import: in/full-0.csv (run d-2)")
}
