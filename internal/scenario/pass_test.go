package scenario

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/notify"
	"sluice/shared/run"
)

func TestPassTakesFilesInOrder(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/full-0.csv", numbered(1, 2, "oldest"))
	w.drop("in/delta-0.csv", numbered(1, 1, "old"))
	w.drop("in/full-1.csv", numbered(1, 2, "a"))
	w.drop("in/delta-2.csv", numbered(2, 3, "b"))
	w.drop("in/delta-1.csv", numbered(3, 3, "c"))
	w.drop("in/full-2.csv", "id,name\n1,\"cut")
	w.drop("in/other.csv", "")
	w.pass("full-2.csv failed", "full-1.csv succeeded", "full-0.csv superseded", "delta-0.csv superseded", "delta-2.csv succeeded", "delta-1.csv succeeded")
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"b"`, `id:"3" name:"c"`)
	w.wantFiles("failed/full-2.csv", "in/other.csv")
	if len(w.alerts) != 1 || w.alerts[0].Kind != notify.FileRefused || w.alerts[0].Next[1].Command() != "sluice retry d-1" {
		t.Errorf("got the alerts %+v", w.alerts)
	}
	w.pass()
}

func TestOldDataNeverOverwritesNewer(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	w.drop("in/full-1.csv", numbered(1, 3, "a"))
	between := w.clock.Add(time.Second)
	w.drop("in/delta-2.csv", "id,name\n1,new\n2,a\n")
	w.pass("full-1.csv succeeded", "delta-2.csv succeeded")

	w.dropAt("in/delta-1.csv", numbered(1, 3, "late"), between)
	wantText(t, w.pass("delta-1.csv succeeded")[0].Warnings, `"1", "2"`)
	w.wantRows("d", `id:"1" name:"new"`, `id:"2" name:"a"`, `id:"3" name:"late"`)

	w.dropAt("in/full-2.csv", numbered(1, 4, "stale"), between.Add(time.Second))
	w.pass("full-2.csv succeeded")
	w.wantRows("d", `id:"1" name:"new"`, `id:"2" name:"a"`, `id:"3" name:"stale"`, `id:"4" name:"stale"`)
}

func TestOrderByName(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: d, import_methods: {update_method: {path: in, id_keys: [id], order_by: name}}`)
	w.drop("in/10.csv", numbered(1, 1, "ten"))
	w.drop("in/9.csv", numbered(1, 1, "nine"))
	w.pass("9.csv succeeded", "10.csv succeeded")
}

func TestFilesAreRememberedByVersion(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	for _, name := range []string{"a", "b", "a"} {
		w.drop("in/full.csv", numbered(1, 1, name))
		w.pass("full.csv succeeded")
		w.pass()
		w.wantRows("d", `id:"1" name:"`+name+`"`)
	}
	w.drop("in/delta.csv", "id,name\n,x\n2,y\n")
	w.pass("delta.csv failed")
	w.pass()
	w.rules(strings.Replace(fullAndDelta, "id_keys", "max_rejects: 1, id_keys", 1))
	w.pass("delta.csv succeeded")
}

func TestFileOfTheSameSizeAndTimeIsNotDeletedUnread(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	for _, name := range []string{"a", "b"} {
		w.dropAt("in/delta.csv", numbered(1, 1, name), w.clock)
		w.pass("delta.csv succeeded")
	}
	w.dropAt("in/delta.csv", numbered(1, 1, "b"), w.clock)
	w.pass()
	w.wantFiles()
	w.wantRows("d", `id:"1" name:"b"`)
}

func TestPartsAreNotTakenForVersions(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	for i, name := range []string{"a", "b", "c"} {
		w.drop("in/full-"+name+".csv", numbered(10*i, 10*i+9, name))
	}
	refusals := []string{"full-c.csv failed", "full-b.csv failed", "full-a.csv failed"}
	planned, err := w.DryPass(t.Context(), "feed")
	w.must(err)
	w.wantRuns(planned, refusals...)
	wantText(t, w.pass(refusals...)[2].Error, "combine")

	w.rules(`dataset_name: d, import_methods: {replace_method: {path: in, id_keys: [id], combine: {expect_files: 3}}}`)
	results := w.pass("full-c.csv succeeded")
	if results[0].Inserted != 30 {
		t.Errorf("got %+v", results[0].Counts)
	}
}

func TestCombineWaitsForTheWhole(t *testing.T) {
	for last, combine := range map[string]string{"in/c.csv": "expect_files: 3", "in/READY": "ready_file: READY"} {
		t.Run(combine, func(t *testing.T) {
			w := newWorld(t)
			w.rules(`dataset_name: d, import_methods: {replace_method: {path: in, id_keys: [id], combine: {` + combine + `}}}` + tidied)
			w.drop("in/a.csv", numbered(1, 1, "a"))
			w.drop("in/b.csv", "name,id\nb,2\n")
			w.pass()
			w.drop(last, "id,name\n")
			results, err := w.Pass(t.Context(), "feed")
			w.must(err)
			if len(results) != 1 {
				t.Fatalf("got %+v", results)
			}
			w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"b"`)
			w.wantFiles()
		})
	}
}

func TestUnchangedPartStaysInTheSnapshot(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: d, import_methods: {replace_method: {path: in, id_keys: [id], combine: {ready_file: READY}}}`)
	w.drop("in/a.csv", numbered(1, 1, "a"))
	for _, name := range []string{"b", "c"} {
		w.drop("in/b.csv", numbered(2, 2, name))
		w.pass()
		w.drop("in/READY", "")
		w.pass("b.csv succeeded")
		w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"`+name+`"`)
	}
}

func TestDatasetForEachSheet(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: "{folder}_{sheet}", import_methods: {replace_method: {path: "in/*", id_keys: [id]}}` + tidied)
	w.drop("in/eu/book.xlsx", "not a workbook")
	w.pass("book.xlsx failed")
	w.must(os.RemoveAll(filepath.Join(w.root, "failed")))

	w.drop("in/eu/book.xlsx", w.workbook("Löhne 1\nid,name\n1,a", "Bad\ncode,name\n1,a", "Blank"))
	results := w.pass("book.xlsx succeeded", "book.xlsx failed")
	wantText(t, results[0].Warnings, `"Blank"`)
	w.wantRows("eu_Löhne 1", `id:"1" name:"a"`)
	w.wantFiles("failed/book.xlsx")
	refusals := w.dataset("eu_{sheet}").Refusals
	if len(refusals) > 0 {
		t.Errorf("the refusal of the broken workbook stayed: %v", refusals)
	}
}

func TestCatalogStoresNoRows(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: "{file}", import_methods: {catalog_method: {path: in}}`)
	w.drop("in/book.xlsx", w.workbook("A\nid,name\n1,a\n2,b", "B\nx,y\n1,2"))
	w.pass("book.xlsx succeeded", "book.xlsx succeeded")
	dataset := w.dataset("book.A")
	if dataset.Rows != 2 || dataset.Table.Name != "" || dataset.Catalog == "" {
		t.Errorf("got %+v", dataset)
	}
	w.pass()
}

func TestListingDownloadsOnlyWhatChanged(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: d, import_methods: {replace_method: {path: in, file_format: listing, include_content: true}}`)
	w.dropAt("in/0042.txt", "hi", time.Date(2024, 3, 25, 11, 30, 0, 0, time.UTC))
	w.drop("in/large.bin", strings.Repeat("x", 400_000))
	w.pass("listing of in succeeded")
	wantText(t, w.rows("d")[1], `content_url:"memory:content/`)
	w.pass()

	w.fetched = nil
	w.must(os.Remove(filepath.Join(w.root, "in/large.bin")))
	w.pass("listing of in succeeded")
	w.wantRows("d", `content:"aGk=" extension:"txt" modified:"2024-03-25T11:30:00Z" name:"0042.txt" path:"in/0042.txt" `+
		`sha256:"8f434346648f6b96df89dda901c5176b10a6d83961dd3c1ac88b59b2dc327aa4" size:2`)
	if len(w.fetched) > 0 {
		t.Errorf("downloaded %q again", w.fetched)
	}
}

func TestActionWaitsForEveryRuleAndIsRetriedAlone(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta+tidied, strings.Replace(fullAndDelta, ": d,", ": e,", 1))
	w.drop("in/full.csv", numbered(1, 1, "a"))
	w.beforeAction = func(context.Context) error { return errors.New("permission denied") }
	for _, want := range [][]string{{"full.csv succeeded", "full.csv succeeded"}, nil} {
		results, err := w.Pass(t.Context(), "feed")
		wantText(t, err, "permission denied")
		w.wantRuns(results, want...)
	}
	if len(w.alerts) != 1 || w.alerts[0].Kind != notify.JobFailing {
		t.Errorf("got the alerts %+v, want one of a failing job", w.alerts)
	}
	w.beforeAction = nil
	w.pass()
	w.wantFiles()
}

func TestFaultIsNoRefusal(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/full.csv", numbered(1, 1, "a"))
	w.beforeFetch = func(context.Context) error { return errors.New("connection reset") }
	_, err := w.Pass(t.Context(), "feed")
	wantText(t, err, "connection reset")
	w.wantFiles("in/full.csv")
	w.beforeFetch = nil
	w.pass("full.csv succeeded")
}

func TestRolledBackFileIsNotImportedAgain(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	for _, name := range []string{"a", "b"} {
		w.drop("in/full-"+name+".csv", numbered(1, 1, name))
		w.pass("full-" + name + ".csv succeeded")
	}
	_, err := w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	w.must(w.Ledger.RequestPass(t.Context(), "feed"))
	w.pass()
	w.wantRows("d", `id:"1" name:"a"`)
}

func TestFileBeingWrittenHoldsBackLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.rules(`dataset_name: d, import_methods: {update_method: {path: in, id_keys: [id], settle_seconds: 30}}`)
		w.drop("in/1.csv", numbered(1, 1, "first"))
		w.drop("in/2.csv", "id,name\n1,sec")
		w.drop("in/3.csv", numbered(2, 2, "third"))
		go func() {
			for range 6 {
				time.Sleep(20 * time.Second)
				w.drop("in/2.csv", numbered(1, 1, "second"))
			}
		}()
		w.pass("1.csv succeeded")
		time.Sleep(time.Minute)
		w.pass("3.csv succeeded", "2.csv succeeded")
	})
}

func TestFileThatTwoMethodsOfARuleTakeStopsItsDataset(t *testing.T) {
	w := newWorld(t)
	w.rules(strings.Replace(fullAndDelta, `"delta.*"`, `"[a-z]+[.]csv"`, 1) + tidied)
	w.drop("in/full.csv", numbered(1, 2, "a"))
	w.drop("in/delta.csv", numbered(1, 1, "b"))
	results, err := w.Pass(t.Context(), "feed")
	wantText(t, err, "both replace_method and update_method take in/full.csv")
	wantText(t, err, "file_match_regex")
	w.wantRuns(results)
	w.wantFiles("in/delta.csv", "in/full.csv")

	w.rules(fullAndDelta + tidied)
	w.pass("full.csv succeeded", "delta.csv succeeded")
}

func TestLongSheetIsATable(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: "{sheet}", import_methods: {replace_method: {path: in, id_keys: [id]}}`)
	w.drop("in/book.xlsx", w.workbook("Long\n"+numbered(1, 3000, "a"), "Blank"))
	results := w.pass("book.xlsx succeeded")
	if results[0].Inserted != 3000 {
		t.Errorf("got %+v", results[0].Counts)
	}
}
