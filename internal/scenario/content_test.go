package scenario

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sluice/internal/memstore"
	"sluice/internal/storetest"
	"sluice/shared/erase"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/store"
)

const listingOfIn = `import_methods: {replace_method: {path: in, file_format: listing, include_content: true}}`

var errKilled = errors.New("killed")

// large returns content that does not fit in a record.
func large(word string) string { return word + strings.Repeat(" ", 400_000) }

func digestOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// dropLarge writes a large file into "in" for each word, which is also its name.
func (w *world) dropLarge(words ...string) {
	for _, word := range words {
		w.drop("in/"+word, large(word))
	}
}

// withLargeFiles returns a world whose dataset "d" lists ann, bob and cy, of which ann has been deleted since.
func withLargeFiles(t *testing.T) *world {
	w := newWorld(t)
	w.rules("dataset_name: d, " + listingOfIn)
	w.dropLarge("ann", "bob", "cy")
	w.pass("listing of in succeeded")
	w.remove("in/ann")
	w.pass("listing of in succeeded")
	return w
}

func (w *world) eraser() erase.Eraser { return erase.Eraser{Runner: w.Runner, Jobs: w} }

func (w *world) purge(name string) erase.Scope {
	w.t.Helper()
	scope, err := w.eraser().Purge(w.t.Context(), name)
	w.must(err)
	return scope
}

// dropDataset removes the jobs first, as a drop demands.
func (w *world) dropDataset(name string) error {
	clear(w.jobs)
	_, err := w.eraser().Drop(w.t.Context(), name)
	return err
}

// wantContent wants the dataset's large files to be those of the words, which are in order.
func (w *world) wantContent(name string, want ...string) {
	w.t.Helper()
	blobs, err := w.Store.Blobs.List(w.t.Context(), ledger.ContentFolder(name))
	w.must(err)
	var got []string
	for _, blob := range blobs {
		got = append(got, strings.TrimSpace(w.blob(blob)))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		w.t.Fatalf("large files of %s: got %q, want %q", name, got, want)
	}
}

// importListing imports the folder "in" by hand, with settings as for --set.
func (w *world) importListing(options run.Options, name string, sets ...string) run.Result {
	w.t.Helper()
	rule, err := job.ParseSet("", append(sets, "file_format=listing", "include_content=true"))
	w.must(err)
	rule.Dataset = name
	results, err := w.Import(w.t.Context(), input.Local{Path: filepath.Join(w.root, "in"), Rule: rule}, options)
	w.must(err)
	return results[0]
}

func TestPurgeRemovesTheLargeFilesThatNoRecordPointsTo(t *testing.T) {
	w := withLargeFiles(t)
	w.drop("in/bob", large("bob2"))
	w.pass("listing of in succeeded")
	w.wantContent("d", "ann", "bob", "bob2", "cy")
	scope := w.purge("d")
	w.wantContent("d", "bob2", "cy")
	if scope.LargeFiles != 4 || scope.LargeFilesKept != 2 {
		t.Errorf("got %+v", scope)
	}

	// The next listing has no earlier one to go by. It changes only what is new, and can be undone.
	w.dropLarge("ann")
	next := w.pass("listing of in succeeded")[0]
	if next.Inserted != 1 || next.Unchanged != 2 {
		t.Errorf("got %+v", next.Counts)
	}
	w.wantContent("d", "ann", "bob2", "cy")
	w.undoLatest()
	w.purge("d")
	w.wantContent("d", "bob2", "cy")
}

func TestPurgeKeepsALargeFileThatAnotherRecordOrColumnPointsTo(t *testing.T) {
	w := newWorld(t)
	w.dropLarge("ann", "bob", "cy")
	w.drop("in/copy", large("ann"))
	w.importListing(run.Options{}, "D", "columns.link.from=content_url")
	w.remove("in/ann")
	w.remove("in/bob")
	w.importListing(run.Options{Force: true}, "D", "columns.link.from=content_url")
	w.purge("D")
	w.wantContent("D", "ann", "cy")
}

func TestErasingLeavesAnotherDatasetsLargeFiles(t *testing.T) {
	w := newWorld(t)
	w.rules("dataset_name: d, "+listingOfIn, "dataset_name: d-2, "+listingOfIn)
	w.dropLarge("ann", "bob", "cy")
	w.passStatuses(ledger.Succeeded, ledger.Succeeded)
	w.remove("in/ann")
	w.passStatuses(ledger.Succeeded, ledger.Succeeded)
	w.purge("d")
	w.must(w.dropDataset("d"))
	w.wantContent("d")

	_, err := w.Rollback(t.Context(), "d-2", run.Options{})
	w.must(err)
	wantText(t, w.rows("d-2")[0]+w.rows("d-2")[1]+w.rows("d-2")[2], ledger.ContentFolder("d-2")+digestOf(large("ann")))
	w.wantContent("d-2", "ann", "bob", "cy")
}

func TestLargeFilesStayWhileAnotherDatasetInTheTableNeedsThem(t *testing.T) {
	w := newWorld(t)
	memstore.AddExternal(w.Store, store.TableInfo{Name: "files", Key: []store.Attribute{{Name: "name", Kind: record.String}}})
	w.dropLarge("ann")
	w.importListing(run.Options{}, "scans", "table.name=files", "action=upsert", "id_keys=name")
	w.load("name,note\nother,x\n", "table.name=files")
	wantText(t, w.dropDataset("scans"), `also holds "d", whose records or plans point to 1 large file`)

	// A rollback of "d" would bring the record back.
	w.load("name\nann\n", "table.name=files", "action=delete")
	w.purge("scans")
	w.wantContent("scans", "ann")
	w.purge("d")
	w.must(w.dropDataset("scans"))
	w.wantContent("scans")
}

func TestTheFirstReleasesLargeFilesStay(t *testing.T) {
	w := newWorld(t)
	old := store.ContentBlobs + digestOf(large("ann"))
	storetest.PutBlob(t, w.Store.Blobs, old, large("ann"))
	w.load("path,content_url\nin/ann,"+w.Store.Blobs.URL(old)+"\n", "id_keys=path")
	wantText(t, w.purge("d").OldLargeFiles, "1")
	w.must(w.dropDataset("d"))
	wantText(t, w.blob(old), "ann")
}

func TestLargeFilesBelongToTheDatasetThatPlaceholdersName(t *testing.T) {
	w := newWorld(t)
	w.dropLarge("ann")
	w.rules(`dataset_name: "job-{folder}-{sheet}", ` + listingOfIn)
	w.wantContent(w.passStatuses(ledger.Succeeded)[0].Dataset, "ann")
	w.wantContent(w.importListing(run.Options{}, "hand-{file}-{sheet}").Dataset, "ann")
}

func TestDryRunStoresNoLargeFile(t *testing.T) {
	w := newWorld(t)
	w.dropLarge("ann")
	wantText(t, w.importListing(run.Options{DryRun: true}, "d").Inserted, "1")
	w.wantContent("d")
}

// dyingBlobs fails each Put of a plan, and each Delete after the first few.
type dyingBlobs struct {
	store.Blobs
	deletesLeft atomic.Int64
}

func (b *dyingBlobs) Put(ctx context.Context, name string, content *io.SectionReader) error {
	if strings.HasPrefix(name, store.PlanBlobs) {
		return errKilled
	}
	return b.Blobs.Put(ctx, name, content)
}

func (b *dyingBlobs) Delete(ctx context.Context, name string) error {
	if b.deletesLeft.Add(-1) < 0 {
		return errKilled
	}
	return b.Blobs.Delete(ctx, name)
}

// dies does the work on dyingBlobs, and reports whether that cut it short.
func (w *world) dies(deletes int64, work func() error) bool {
	w.t.Helper()
	dying := &dyingBlobs{Blobs: w.Store.Blobs}
	dying.deletesLeft.Store(deletes)
	w.Store.Blobs = dying
	err := work()
	w.Store.Blobs = dying.Blobs
	if errors.Is(err, errKilled) {
		return true
	}
	w.must(err)
	return false
}

func (w *world) passThatDiesBeforeItsCommit() {
	w.t.Helper()
	died := w.dies(0, func() error {
		_, err := w.Pass(w.t.Context(), "feed")
		return err
	})
	if !died {
		w.t.Fatal("the pass stored no plan")
	}
}

func TestErasingFindsTheLargeFilesOfARunThatDied(t *testing.T) {
	w := withLargeFiles(t)
	w.dropLarge("di")
	w.passThatDiesBeforeItsCommit()
	w.wantContent("d", "ann", "bob", "cy", "di")
	w.purge("d")
	w.wantContent("d", "bob", "cy")
	w.pass("listing of in succeeded")
	w.wantContent("d", "bob", "cy", "di")

	w.rules("dataset_name: first, " + listingOfIn)
	w.passThatDiesBeforeItsCommit()
	_, err := w.eraser().Purge(t.Context(), "first")
	wantText(t, err, "`sluice drop` removes")
	w.must(w.dropDataset("first"))
	w.wantContent("first")
	wantText(t, w.dropDataset("first"), "no dataset")
}

func TestListingAfterAPurgeStoresItsLargeFilesAgain(t *testing.T) {
	w := newWorld(t)
	w.rules("dataset_name: d, " + strings.Replace(listingOfIn, "path: in", "path: in, only_listed_columns: true, columns: {size: {}}", 1))
	w.dropLarge("ann")
	w.pass("listing of in succeeded")
	w.purge("d")
	w.wantContent("d")

	// The run that dies keeps the very listing that the purged run had.
	w.rules("dataset_name: d, " + listingOfIn)
	w.passThatDiesBeforeItsCommit()
	w.purge("d")
	w.pass("listing of in succeeded")
	w.wantContent("d", "ann")
}

func TestPurgeThatIsCutShortLeavesNoRecordWithoutItsLargeFile(t *testing.T) {
	for deletes, died := int64(0), true; died; deletes++ {
		w := withLargeFiles(t)
		died = w.dies(deletes, func() error {
			_, err := w.eraser().Purge(t.Context(), "d")
			return err
		})
		_, err := w.Rollback(t.Context(), "d", run.Options{})
		want := []string{"bob", "cy"}
		if err == nil {
			want = []string{"ann", "bob", "cy"}
		}
		w.purge("d")
		w.wantContent("d", want...)
	}
}

func TestDropThatIsCutShortCanBeRepeated(t *testing.T) {
	for deletes, died := int64(0), true; died; deletes++ {
		w := withLargeFiles(t)
		died = w.dies(deletes, func() error { return w.dropDataset("d") })
		if died {
			w.must(w.dropDataset("d"))
		}
		w.wantContent("d")
	}
}

// blobsWithHook calls afterOpen once, when a kept file has been opened.
type blobsWithHook struct {
	store.Blobs
	afterOpen func()
}

func (b *blobsWithHook) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	body, err := b.Blobs.Open(ctx, name, offset, length)
	if strings.HasPrefix(name, store.FileBlobs) && b.afterOpen != nil {
		hook := b.afterOpen
		b.afterOpen = nil
		hook()
	}
	return body, err
}

func TestPurgeStopsARetryOrApprovalThatHasFetchedItsCopy(t *testing.T) {
	for _, name := range []string{"retry", "approve"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.dropLarge("ann")
			w.importListing(run.Options{}, "d")
			w.drop("in/ann", large("ann2"))
			held := w.importListing(run.Options{}, "d", "columns.sha256.on_change=hold")
			w.wantStatus(held.ID, ledger.Held)
			w.Store.Blobs = &blobsWithHook{Blobs: w.Store.Blobs, afterOpen: func() { w.purge("d") }}
			importAgain := w.Retry
			if name == "approve" {
				importAgain = w.Approve
			}
			_, err := importAgain(t.Context(), held.ID, run.Options{})
			wantText(t, err, "was purged")
			w.wantContent("d", "ann")
		})
	}
}
