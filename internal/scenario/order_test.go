package scenario

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/source"
)

func (w *world) approve(id string, want ...string) []run.Result {
	w.t.Helper()
	results, err := w.Approve(w.t.Context(), id, run.Options{})
	w.must(err)
	w.wantRuns(results, want...)
	return results
}

func TestFilesOfOneSecondAreInTheirNaturalOrder(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.dropAt("in/delta-9.csv", numbered(1, 1, "9"), w.clock)
	w.pass("delta-9.csv succeeded")
	w.dropAt("in/full.csv", numbered(1, 2, "0"), w.clock)
	for _, n := range []string{"8", "10", "11"} {
		w.dropAt("in/delta-"+n+".csv", numbered(1, 1, n), w.clock)
	}
	w.pass("full.csv succeeded", "delta-8.csv succeeded", "delta-10.csv succeeded", "delta-11.csv succeeded")
	w.wantRows("d", `id:"1" name:11`, `id:"2" name:0`)
}

func TestTimeThatCannotBeTrueCountsAsFirstSeen(t *testing.T) {
	for name, c := range map[string]struct{ first, next func() time.Time }{
		"ahead": {func() time.Time { return time.Now().Add(11 * time.Hour) }, time.Now},
		"epoch": {func() time.Time { return time.Unix(0, 0) }, func() time.Time { return time.Unix(0, 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.rules(fullAndDelta + tidied)
			w.dropAt("in/full-b.csv", numbered(1, 1, "a"), c.first())
			w.pass("full-b.csv succeeded")
			w.dropAt("in/delta.csv", numbered(1, 1, "b"), c.next())
			w.pass("delta.csv succeeded")
			w.dropAt("in/full-a.csv", numbered(1, 1, "c"), c.next())
			w.pass("full-a.csv succeeded")
			w.wantRows("d", `id:"1" name:"c"`)
		})
	}
}

func TestFileThatArrivesAfterASnapshotAndIsDatedBeforeIsHeld(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/full-1.csv", numbered(1, 1, "a"))
	w.pass("full-1.csv succeeded")
	earlier := w.clock.Add(-10 * time.Minute)

	w.dropAt("in/delta.csv", numbered(1, 1, "a"), earlier)
	w.pass("delta.csv superseded") // it would change nothing

	w.dropAt("in/full-2.csv", numbered(1, 1, "b"), earlier)
	held := w.pass("full-2.csv held")[0]
	w.wantFiles("in/full-2.csv")
	w.wantRows("d", `id:"1" name:"a"`)
	wantText(t, w.alerts, "file held")
	w.approve(held.ID, "full-2.csv succeeded")
	w.wantRows("d", `id:"1" name:"b"`)

	w.dropAt("in/full-3.csv", numbered(1, 1, "c"), earlier.Add(time.Minute))
	w.pass("full-3.csv succeeded") // its sender is held once
	w.wantFiles()
}

func TestDeltaThatWaitsDuringAnImportByHandIsNotDropped(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/delta.csv", numbered(2, 2, "delta"))
	w.load(numbered(1, 1, "a"), "id_keys=id", "action=replace")
	w.approve(w.pass("delta.csv held")[0].ID, "delta.csv succeeded")
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"delta"`)
}

func TestDayFirstNames(t *testing.T) {
	const rule = `dataset_name: d, import_methods: {replace_method: {path: in, id_keys: [id], %s}}`
	for setting, want := range map[string][]string{
		"order_by: name":      {"full_31122026.csv succeeded", "full_01012027.csv held"},
		"name_date: DDMMYYYY": {"full_01012027.csv succeeded", "full_31122026.csv superseded"},
	} {
		w := newWorld(t)
		w.rules(fmt.Sprintf(rule, setting))
		w.drop("in/full_31122026.csv", numbered(1, 1, "old"))
		w.drop("in/full_01012027.csv", numbered(1, 1, "new"))
		w.pass(want...)
	}
}

func TestOrderByNameHoldsForAllMethods(t *testing.T) {
	w := newWorld(t)
	w.rules(strings.Replace(fullAndDelta, "id_keys", "order_by: name, id_keys", 1))
	w.drop("in/delta-20270103.csv", numbered(1, 1, "third"))
	w.drop("in/full-2027-01-02.csv", numbered(1, 2, "second"))
	w.drop("in/delta-20270101.csv", numbered(2, 2, "first"))
	w.pass("full-2027-01-02.csv succeeded", "delta-20270101.csv superseded", "delta-20270103.csv succeeded")

	// A name without a number goes by its time.
	w.drop("in/delta-20270104.csv", numbered(1, 1, "fourth"))
	w.drop("in/full.csv", numbered(1, 2, "fifth"))
	w.drop("in/delta-20270106.csv", numbered(2, 2, "sixth"))
	w.pass("full.csv succeeded", "delta-20270104.csv superseded", "delta-20270106.csv succeeded")
	w.wantRows("d", `id:"1" name:"fifth"`, `id:"2" name:"sixth"`)
}

func TestFilesOfOneNameInTwoFoldersAreNotVersions(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: "{file}", import_methods: {replace_method: {path: "in/*", id_keys: [id]}}` + tidied)
	w.drop("in/eu/prices.csv", numbered(1, 2, "eu"))
	w.drop("in/us/prices.csv", numbered(1, 2, "us"))
	wantText(t, w.pass("prices.csv succeeded", "prices.csv held")[1].Error, "{folder}")
	w.drop("in/asia/prices.csv", numbered(1, 2, "asia"))
	w.pass("prices.csv held")
	w.wantFiles("in/asia/prices.csv", "in/eu/prices.csv")
}

func TestSupersededFileIsFetchedOnlyForAnActionAndCanBeRetried(t *testing.T) {
	for _, actions := range []string{"", tidied} {
		w := newWorld(t)
		w.rules(fullAndDelta + actions)
		w.drop("in/delta.csv", numbered(2, 2, "delta"))
		w.drop("in/full.csv", numbered(1, 1, "full"))
		superseded := w.pass("full.csv succeeded", "delta.csv superseded")[1]
		if strings.Contains(fmt.Sprint(w.fetched), "delta") != (actions != "") {
			t.Errorf("with the actions %q it fetched %q", actions, w.fetched)
		}
		results, err := w.Retry(t.Context(), superseded.ID, run.Options{})
		w.must(err)
		w.wantRuns(results, "delta.csv succeeded")
		w.wantRows("d", `id:"1" name:"full"`, `id:"2" name:"delta"`)
	}
}

func TestArchivedFileBlocksNothing(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/full-old.csv", numbered(1, 1, "a"))
	w.drop("in/full.csv", numbered(1, 1, "b"))
	w.drop("in/delta-old.csv", numbered(2, 2, "c"))
	w.drop("in/delta.csv", numbered(3, 3, "d"))
	w.beforeFetch = func(context.Context) error {
		if strings.Contains(w.fetched[len(w.fetched)-1], "old") {
			return source.ErrUnreadable
		}
		return nil
	}
	w.pass("full.csv succeeded", "full-old.csv superseded", "delta-old.csv failed", "delta.csv succeeded")
	w.wantFiles("in/delta-old.csv", "in/full-old.csv")
}

func TestFileThatIsNeverAsListedIsAFault(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	w.drop("in/full.csv", numbered(1, 1, "a"))
	w.beforeFetch = func(context.Context) error { return source.File{Version: "v1"}.ChangedTo("v2") }
	_, err := w.Pass(t.Context(), "feed")
	wantText(t, err, "listed: v1; found: v2")
	wantText(t, w.alerts, "job failing")
}

func TestFolderThatGoesWithItsLastFileIsEmpty(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	_, err := w.Pass(t.Context(), "feed")
	wantText(t, err, "folder")
	w.drop("in/full.csv", numbered(1, 1, "a"))
	w.pass("full.csv succeeded")
	w.must(os.Remove(filepath.Join(w.root, "in")))
	w.pass()
}

func TestLatin1NameGetsItsResultAction(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/delta-M\xfcller.csv", numbered(1, 1, "a"))
	w.pass("delta-M%FCller.csv succeeded")
	w.wantFiles()
}

func TestTwoWaitingDaysOfAKeylessFeed(t *testing.T) {
	for _, names := range [][2]string{{"rates-2027-01-03.csv", "rates-2027-01-04.csv"}, {"monday.csv", "tuesday.csv"}} {
		w := newWorld(t)
		w.rules(`dataset_name: d, import_methods: {replace_method: {path: in}}`)
		w.drop("in/"+names[0], "currency,rate\nUSD,1.11\nGBP,0.81\nCZK,25.1\n")
		w.drop("in/"+names[1], "currency,rate\nUSD,1.12\nGBP,0.82\nCZK,25.2\n")
		w.pass(names[1]+" succeeded", names[0]+" superseded")
	}
}

func TestClearedSheetAndEmptiedFolderAreRefused(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: "{sheet}", import_methods: {replace_method: {path: in, id_keys: [id]}}`,
		`dataset_name: "docs_{folder}", import_methods: {replace_method: {path: "docs/*", file_format: listing}}`)
	w.drop("in/book.xlsx", w.workbook("A\nid,name\n1,a", "B\nid,name\n2,b"))
	w.drop("docs/eu/a.txt", "a")
	w.drop("docs/us/b.txt", "b")
	w.pass("* succeeded", "* succeeded", "book.xlsx succeeded", "book.xlsx succeeded")

	w.drop("in/book.xlsx", w.workbook("A\nid,name\n1,a", "B"))
	w.must(os.Remove(filepath.Join(w.root, "docs/us/b.txt")))
	results := w.pass("* failed", "book.xlsx succeeded", "book.xlsx failed")
	wantText(t, results[0].Dataset+results[2].Dataset, "docs_usB")
}

func TestFileThatFillsTheDiskHasARunToAbandon(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	w.drop("in/delta-1.csv", numbered(1, 1, "a"))
	w.drop("in/delta-2.csv", numbered(2, 2, "b"))
	w.beforeFetch = func(context.Context) error { return &os.PathError{Op: "write", Path: "file", Err: syscall.ENOSPC} }
	w.call(15*time.Minute, "delta-1.csv "+string(ledger.Stalled))
	w.beforeFetch = nil
	w.call(15 * time.Minute)
	_, dismissed, err := w.Abandon(t.Context(), "d")
	w.must(err)
	wantText(t, dismissed, "delta-1.csv")
	w.call(15*time.Minute, "delta-2.csv succeeded")
}

func TestFolderOfOldFilesMakesOneHold(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	for _, name := range []string{"full-1", "delta-1", "full-2"} {
		w.drop("in/"+name+".csv", numbered(1, 1, name))
	}
	w.load(numbered(1, 1, "by hand"), "id_keys=id", "action=replace")
	held := w.pass("full-2.csv held")[0]
	w.pass()
	w.approve(held.ID, "full-2.csv succeeded")
	w.pass("full-1.csv superseded", "delta-1.csv superseded")
	w.wantFiles("given.csv")
}
