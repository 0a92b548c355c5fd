package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sluice/shared/dataset"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

func numbered(rows int, amount string) string {
	return csv("id,amount", rows, func(i int) string { return fmt.Sprintf("k%d,%s", i, amount) })
}

func TestSample(t *testing.T) {
	plain, withValues := samplePages(t)
	wantInOrder(t, textOf(plain), "sluice report --values shows them")
	wantNone(t, plain, "on request", "Hex bolt", "Currency")
	wantInOrder(t, textOf(withValues),
		"(3) Sluice status", "As of 2026-03-11 09:12 UTC", "Needs attention 3",
		"treasury job failing 12 min ago", "connection refused", "failed 3 times", "sluice job check treasury",
		"price_list file refused 3 h ago", "max_rejects is 2", "sluice show price_list-21", "sluice retry price_list-21", "sluice abandon price_list",
		"gl_codes file overdue 27 h ago", "due by 2026-03-10 06:00", "sluice job check erp",
		"Datasets 4", "suppliers on time 442 3 h ago in 23 h erp suppliers-21",
		"Properties Currency EUR Valid from 2026-03-10", "are cut off", "× refused", "△ rows rejected",
		"Recent failures 3", "price_list-21 refused", "max_rejects is 2: Rejected row Reason Cells line 316", "on request", "price_list-15 1 row rejected",
		"Columns 4", "sku key string 0 ≈", "pack_size number 0 3 10 100 53.33 ≈50", "≈ marks an estimate",
		"Runs 21", "price_list-1 2026-02-19 06:00 replace succeeded 9,420 9,420 0 0 0",
	)
}

func TestEmpty(t *testing.T) {
	w := newWorld(t)
	w.Jobs = nil
	w.must(w.Ledger.AssignID(t.Context(), &ledger.Run{Summary: ledger.Summary{Dataset: "never_committed"}}))
	text := textOf(w.html(time.Now(), "--dir", "my data"))
	wantInOrder(t, text, "No datasets yet", "sluice --dir 'my data' import FILE")
	wantNone(t, text, "never_committed", "attention")
}

func TestDatasetsWithoutRows(t *testing.T) {
	w := newWorld(t)
	w.job("feed", `dataset_name: described, import_methods: {catalog_method: {path: in}}`)
	w.deliver("feed", "in/a.csv", numbered(2, "5"))
	w.load("refused", "id,amount\n1,a\n1,b\n", "id_keys=[id]")
	wantInOrder(t, w.text(), "refused file refused – – –", "described catalogued 2",
		"Last import never", "No file has been imported yet", "Rows in file 2", "Only catalogued", "amount number")
	wantNone(t, w.html(time.Now()), "<svg")

	_, _, err := w.Abandon(t.Context(), "refused")
	w.must(err)
	wantInOrder(t, w.text(), "Nothing needs attention", "refused no data", "Recent failures 1")
}

func TestPartsThatWaitAreShownUntilTheSetIsWhole(t *testing.T) {
	w := newWorld(t)
	w.load("d", "id\n1\n2\n", "id_keys=[id]")
	w.job("feed", `dataset_name: d, import_methods: {replace_method: {path: in, combine: {expect_files: 2}}}`)
	w.deliver("feed", "in/part-1.csv", "id\n1\n")
	wantInOrder(t, w.text(), "Nothing needs attention", "d file waiting 2")

	later := time.Now().Add(2 * time.Hour)
	wantInOrder(t, textOf(w.html(later)),
		"Needs attention 1", "d file waiting 2 h ago", "waiting for the rest of the snapshot's parts", "in/part-1.csv", "sluice job check feed")

	w.deliver("feed", "in/part-2.csv", "id\n2\n")
	wantNone(t, textOf(w.html(later)), "file waiting")
}

func TestUnfinishedRuns(t *testing.T) {
	t.Run("stalled", func(t *testing.T) {
		w := newWorld(t)
		w.job("feed", `dataset_name: d, import_methods: {replace_method: {path: in}}`)
		w.load("d", "")
		w.beforeWrites(func() error { return errors.New("access denied") })
		w.drop("in/a.csv", numbered(3, "1"))
		if _, err := w.Pass(t.Context(), "feed"); err == nil {
			t.Fatal("the pass did not fail")
		}
		text := w.text()
		wantInOrder(t, text, "Needs attention 2", "d run stalled", "access denied", "3 of 3 changes left", "sluice resume d", "sluice abandon d", "file refused")
		wantNone(t, text, "job failing", "give the file up")
	})
	t.Run("before it wrote", func(t *testing.T) {
		w := newWorld(t)
		run := ledger.Run{Summary: ledger.Summary{Dataset: "d", Job: "feed", Status: ledger.Stalled, Error: "out of memory", Ended: time.Now()}}
		w.must(w.Ledger.AssignID(t.Context(), &run))
		w.must(w.Ledger.Record(t.Context(), run))
		wantInOrder(t, w.text(), "d run stalled", "out of memory", "sluice run feed", "sluice abandon d")
	})
	t.Run("at work, then interrupted", func(t *testing.T) {
		w := newWorld(t)
		ctx, interrupt := context.WithCancel(t.Context())
		var meanwhile strings.Builder
		w.beforeWrites(func() error {
			defer interrupt()
			return errors.Join(Write(ctx, &meanwhile, w.sources(), time.Now()), context.Canceled)
		})
		if err := w.try(ctx, "d", numbered(3, "1")); err == nil {
			t.Fatal("the import was not interrupted")
		}
		wantInOrder(t, textOf(meanwhile.String()), "Nothing needs attention", "d writing", "Active run d-1 3 of 3 changes left", "› unfinished")
		wantInOrder(t, w.text(), "d run unfinished", "nothing is working on it", "sluice resume d")
	})
}

func TestJobs(t *testing.T) {
	w := newWorld(t)
	w.job("feed", `dataset_name: d, expect_every: 1h, import_methods: {replace_method: {path: in}}`)
	later := func() string { return textOf(w.html(time.Now().Add(3 * time.Hour))) }
	wantInOrder(t, later(), "d file overdue 2 h ago", "No datasets yet")

	w.deliver("feed", "in/a.csv", numbered(2, "1"))
	wantInOrder(t, w.text(), "Nothing needs attention", "d on time 2 now in 60 min")
	w.connectFault = errors.New("wrong password")
	if _, err := w.Pass(t.Context(), "feed"); err == nil {
		t.Fatal("the pass did not fail")
	}
	wantInOrder(t, later(), "feed job failing", "wrong password", "d file overdue", "Datasets 1", "d job failing")

	w.jobs["feed"] = append([]byte("{enabled: false, "), w.jobs["feed"][1:]...)
	wantInOrder(t, later(), "Nothing needs attention", "d job paused")
	w.jobs["feed"] = []byte("{shedule: daily}")
	wantInOrder(t, later(), "feed job failing", "shedule", "sluice job show feed")
	delete(w.jobs, "feed")
	wantInOrder(t, later(), "Nothing needs attention", "d imported")
	w.Jobs = nil
	wantInOrder(t, later(), "feed job failing", "wrong password")
}

type failingBlobs struct {
	store.Blobs
	prefix string
	fault  error
}

func (b failingBlobs) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if strings.HasPrefix(name, b.prefix) {
		return nil, b.fault
	}
	return b.Blobs.Open(ctx, name, offset, length)
}

func TestUnreadableBlobsAreSaidSo(t *testing.T) {
	w := newWorld(t)
	w.load("d", numbered(2, "1"), "id_keys=[id]")
	w.load("d", numbered(2, "x"))
	blobs, denied := w.Store.Blobs, errors.New("access denied")
	for want, failing := range map[string]failingBlobs{
		"The record of its 2 rejected rows has expired": {blobs, store.FileBlobs, store.ErrNotFound},
		"Its rejected rows could not be read":           {blobs, store.FileBlobs, denied},
		"The columns could not be read":                 {blobs, store.CatalogBlobs, denied},
	} {
		w.Store.Blobs = failing
		wantInOrder(t, w.text(), "d-2 refused", want)
	}
}

// watchedEntries counts the calls and the entries listed, and fails the lists of runs with fault.
type watchedEntries struct {
	store.Entries
	fault       error
	lists, runs atomic.Int64
}

func (e *watchedEntries) List(ctx context.Context, partition string, descending bool) iter.Seq2[store.Entry, error] {
	e.lists.Add(1)
	return func(yield func(store.Entry, error) bool) {
		for entry, err := range e.Entries.List(ctx, partition, descending) {
			if strings.HasPrefix(partition, "runs") {
				e.runs.Add(1)
				err = errors.Join(err, e.fault)
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

func TestNoPageWithoutTheLedger(t *testing.T) {
	w := newWorld(t)
	w.load("d", numbered(2, "1"))
	entries := &watchedEntries{Entries: w.Store.Entries, fault: errors.New("throttled")}
	var page strings.Builder
	err := Write(t.Context(), &page, Sources{Datasets: dataset.Reader{Store: w.Store, Ledger: ledger.New(entries)}}, time.Now())
	if !errors.Is(err, entries.fault) || page.Len() > 0 {
		t.Fatalf("got %d bytes and %v, want none and the fault", page.Len(), err)
	}
}

func TestBounds(t *testing.T) {
	w := newWorld(t)
	wide := func(prefix string) string {
		cells := make([]string, 16384)
		for i := range cells {
			cells[i] = fmt.Sprint(prefix, i)
		}
		return strings.Join(cells, ",") + "\n"
	}
	w.load("a", wide("c")+wide("v"))
	w.load("a", "")
	for i := range 2 * maxRuns {
		w.load("b", numbered(30, fmt.Sprint(i)), "id_keys=[id]")
	}
	for range 5 {
		w.load("b", numbered(30, "x"))
	}
	for i := range maxListed + 10 {
		run := ledger.Run{Summary: ledger.Summary{Dataset: fmt.Sprint("d", i), Status: ledger.Failed, Error: "no records"}}
		w.must(w.Ledger.AssignID(t.Context(), &run))
		w.must(w.Ledger.Record(t.Context(), run))
	}
	entries := &watchedEntries{Entries: w.Store.Entries}
	w.Ledger = ledger.New(entries)
	page := w.html(time.Now())
	wantInOrder(t, textOf(page), "Needs attention 1,012", "Left off: 962 more", "Datasets 1,012", "the details of 972 datasets, and the lines of 12",
		"Columns 16,384", "Left off: 16,284 columns. See sluice describe a",
		"Left off: 20 rejected rows. See sluice show b-53", "Left off: 2 earlier failures", "Latest runs 24", "Left off: older runs. See sluice runs b")
	lists, runs := entries.lists.Load(), entries.runs.Load()
	if len(page) > 1<<20 || lists > 3+2*maxDetailed+maxTroubles || runs > 1+maxRuns+maxDetailed {
		t.Errorf("%d bytes, from %d lists and %d runs", len(page), lists, runs)
	}
	t.Logf("%d bytes, from %d lists and %d runs", len(page), lists, runs)
}

func TestUsersTextStaysText(t *testing.T) {
	page := hostilePage(t)
	wantNone(t, page, "<script", "<img", "<link", "<i>", "<u>", "\u202e", "\x1b")
	wantInOrder(t, page, `content="default-src 'none'; style-src 'sha256-`)
	wantInOrder(t, textOf(page), `-it's <i>$(x)\u202e\x1b file refused`, "sluice abandon -- '-it", "Properties <b>Note "+hostileMarkup, `pay\u202e001\x1b[2J`)
}
