package scenario

import (
	"context"
	"errors"
	"testing"

	"sluice/internal/memstore"
	"sluice/shared/progress"
	"sluice/shared/run"
	"sluice/shared/store"
)

// whileWriting calls do each time that the table confirms a batch.
func (w *world) whileWriting(do func()) {
	w.Progress = func(event progress.Event) {
		if event.Phase == progress.Applying {
			do()
		}
	}
}

func TestRepeatingAnInterruptedRollbackOnlyFinishesIt(t *testing.T) {
	w := newWorld(t)
	w.load(numbered(1, 1, "good"), "id_keys=id")
	w.load(numbered(1, 1, "bad"))
	ctx, interrupt := context.WithCancel(t.Context())
	w.whileWriting(interrupt)
	if _, err := w.Rollback(ctx, "d", run.Options{}); !errors.As(err, new(*run.UnfinishedError)) {
		t.Fatalf("got %v", err)
	}
	results, err := w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	w.wantRuns(results, "given.csv succeeded")
	w.wantRows("d", `id:"1" name:"good"`)
}

func TestPartThatAwaitsItsActionIsNotInTheNextSnapshot(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: d, import_methods: {replace_method: {path: in, id_keys: [id], combine: {ready_file: READY}}}` + tidied)
	w.drop("in/a.csv", numbered(1, 1, "old"))
	w.drop("in/b.csv", numbered(2, 2, "old"))
	w.drop("in/READY", "")
	w.beforeAction = func(context.Context) error { return errors.New("connection reset") }
	_, err := w.Pass(t.Context(), "feed")
	wantText(t, err, "connection reset")

	w.beforeAction = nil
	w.drop("in/a.csv", numbered(1, 1, "new"))
	w.drop("in/READY", "")
	w.pass("a.csv succeeded")
	w.wantRows("d", `id:"1" name:"new"`)
	w.wantFiles()
}

func TestFileIsImportedAgainIfItsTableIsMadeAnewUnderIt(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/full.csv", numbered(1, 2, "a"))
	w.drop("in/delta.csv", numbered(2, 2, "b"))
	w.whileWriting(func() {
		memstore.DeleteTable(w.Store, store.TableName{Name: "d"})
		_, _ = w.Store.Tables.Create(t.Context(), store.TableName{Name: "d"}, nil)
	})
	results, err := w.Pass(t.Context(), "feed")
	wantText(t, err, "deleted and made again")
	w.wantRuns(results, "full.csv abandoned")
	w.wantFiles("in/delta.csv", "in/full.csv")

	w.Progress = nil
	w.pass("full.csv succeeded", "delta.csv succeeded")
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"b"`)
}

// unfinishedTables has a maker that dies once, after the table is there and before it is set up.
type unfinishedTables struct {
	store.Tables
	creations int
}

func (u *unfinishedTables) Create(ctx context.Context, name store.TableName, indexes []store.Index) (store.Table, error) {
	table, err := u.Tables.Create(ctx, name, indexes)
	u.creations++
	if u.creations == 1 {
		return nil, errors.New("died")
	}
	return table, err
}

func TestTableWhoseMakerDiedIsSetUpOnce(t *testing.T) {
	w := newWorld(t)
	tables := &unfinishedTables{Tables: w.Store.Tables}
	w.Store.Tables = tables
	_, err := w.try(run.Options{}, numbered(1, 1, "a"), "id_keys=id")
	wantText(t, err, "died")
	for _, name := range []string{"b", "c"} {
		w.load(numbered(1, 1, name), "id_keys=id")
		if tables.creations != 2 {
			t.Fatalf("Create was called %d times, want 2", tables.creations)
		}
	}
}
