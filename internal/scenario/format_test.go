package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/changeset"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// testdata/format1 is a store as format 1 left it: d-1 loaded a snapshot, d-2 was refused, and the process died in d-3.
// Never write it again. A new format gets a sample of its own, and must still open this one.
var format1 = os.DirFS("testdata/format1")

type sampleEntry struct {
	Partition, Key string
	Body           json.RawMessage
}

// restore fills the store with the sample, each text passed through edit, and returns the ledger's entries.
func (w *world) restore(edit *strings.Replacer) []sampleEntry { return w.restoreFrom(format1, edit) }

func (w *world) restoreFrom(sample fs.FS, edit *strings.Replacer) (entries []sampleEntry) {
	read := func(name string) string {
		text, err := fs.ReadFile(sample, name)
		w.must(err)
		return edit.Replace(string(text))
	}
	for line := range strings.Lines(read("ledger.jsonl")) {
		var e sampleEntry
		w.must(json.Unmarshal([]byte(line), &e))
		w.must(w.Store.Entries.CompareAndSwap(w.t.Context(), store.Entry{Partition: e.Partition, Key: e.Key, Version: "1", Body: e.Body}, ""))
		entries = append(entries, e)
	}
	w.must(fs.WalkDir(sample, "blobs", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text := strings.NewReader(read(name))
		return w.Store.Blobs.Put(w.t.Context(), strings.TrimPrefix(name, "blobs/"), io.NewSectionReader(text, 0, text.Size()))
	}))
	return entries
}

// wantWhole checks that what was read still says all that the stored JSON does. It may say more.
func wantWhole[T any](t *testing.T, stored []byte, read T) {
	t.Helper()
	var want, got any
	again, err := json.Marshal(read)
	if err != nil || json.Unmarshal(stored, &want) != nil || json.Unmarshal(again, &got) != nil {
		t.Fatalf("not JSON: %s, %v", stored, err)
	}
	added := cmp.FilterPath(func(path cmp.Path) bool {
		before, _ := path.Last().Values()
		_, inMap := path.Last().(cmp.MapIndex)
		return inMap && !before.IsValid()
	}, cmp.Ignore())
	diff := cmp.Diff(want, got, added)
	if diff != "" {
		t.Errorf("%T (-stored +read):\n%s", read, diff)
	}
}

func TestFormat1Ledger(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	entries := w.restore(strings.NewReplacer())
	active, err := w.Ledger.ActiveTables(ctx)
	w.must(err)
	state, err := w.Ledger.Job(ctx, "feed")
	w.must(err)
	for _, e := range entries {
		var stored struct{ Data json.RawMessage }
		var names struct{ Run, Path string }
		w.must(json.Unmarshal(e.Body, &stored))
		switch e.Partition {
		case "datasets":
			wantWhole(t, stored.Data, w.dataset("d"))
		case "jobs":
			wantWhole(t, stored.Data, state)
		case "tables":
			wantWhole(t, stored.Data, active[0])
		case "runs#d":
			w.must(json.Unmarshal(stored.Data, &names))
			run, err := w.Ledger.Run(ctx, names.Run)
			w.must(err)
			wantWhole(t, stored.Data, run)
		case "files#feed":
			w.must(json.Unmarshal(stored.Data, &names))
			file, err := w.Ledger.File(ctx, "feed", names.Path)
			w.must(err)
			wantWhole(t, stored.Data, file)
		}
	}
}

func TestFormat1RunIsFinished(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.restore(strings.NewReplacer())
	w.must(w.Ledger.Holders().RemoveAll(ctx)) // which reads the heartbeat
	_, err := w.Store.Tables.Create(ctx, store.TableName{Name: "d"}, nil)
	w.must(err)
	results, err := w.Resume(ctx, "d")
	w.must(err)
	w.wantRuns(results, "delta-2.csv succeeded")
	want := []string{`id:"001" name:"Åsa" price:12345678901234567.89 since:"2024-03-25"`, `id:"005" name:"Ed" price:5`}
	diff := cmp.Diff(want, w.rows("d"))
	if diff != "" {
		t.Error(diff)
	}
}

var samplePlan = changeset.Ref{Blob: "plans/d-3", Manifest: 206, Puts: 2, Deletes: 1}

func TestFormat1Plan(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.restore(strings.NewReplacer())
	changes, err := changeset.Open(ctx, w.Store.Blobs, samplePlan)
	w.must(err)
	var got bytes.Buffer
	for change, err := range changes.Between(ctx, 0, math.MaxInt) {
		w.must(err)
		fmt.Fprintln(&got, change.Op, change.Key, change.Before.Fields(), change.After.Fields())
	}
	for _, run := range []string{"d-1", "d-3"} {
		for note, err := range changeset.Notes(ctx, w.Store.Blobs, "files/notes/"+run) {
			w.must(err)
			fmt.Fprintf(&got, "%s, %s, %.20s, %s %q\n", note.Kind, note.Place, note.Reason, note.Key, note.Cells)
		}
	}
	const want = `1 005 [] [{id 005} {name Ed} {price 5}]
2 001 [{id 001} {name Åsa} {price 1.5} {since 2024-03-25}] [{id 001} {name Åsa} {price 12345678901234567.89} {since 2024-03-25}]
3 003 [{id 003} {name Cy} {price 3} {since 2024-03-27}] []
128 009 [] []
128 002 [] []
left out, full.csv, line 1, a label and its valu, Currency: ["Currency:" "EUR"]
left out, full.csv, line 7, a totals row, Total ["Total" "" "6.50" ""]
rejected, delta-2.csv, line 5, column "price": "che, 004 ["004" "Di" "cheap"]
skipped, delta-2.csv, line 6, the key is not in th, 009 []
`
	diff := cmp.Diff(want, got.String())
	if diff != "" {
		t.Error(diff)
	}
}

func TestFormat1Catalog(t *testing.T) {
	w := newWorld(t)
	w.restore(strings.NewReplacer())
	for _, name := range []string{"catalogs/d-1", "catalogs/d-3"} {
		stored, err := fs.ReadFile(format1, "blobs/"+name)
		w.must(err)
		read, err := schema.LoadCatalog(t.Context(), w.Store.Blobs, name)
		w.must(err)
		wantWhole(t, stored, read)
		var columns []string
		for _, column := range read.Columns {
			columns = append(columns, fmt.Sprintf("{%s %s %s}", column.Name, column.Type, column.Notation))
		}
		wantText(t, columns, "[{id string } {name string } {price number decimal point} {since date day first}]")
	}
}

func TestLaterFormatIsRefused(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	// The later format also gives some fields another shape, which must not hide the reason.
	w.restore(strings.NewReplacer(`"format":1`, `"format":99`, `"version":1,`, `"version":99,`, `"count":1`, `"count":[]`, `"rows":3`, `"rows":[]`, `"file_rows":3`, `"file_rows":[]`))
	for what, err := range map[string]error{
		"dataset":   errorOf(w.Ledger.Dataset(ctx, "d")),
		"job":       errorOf(w.Ledger.Job(ctx, "feed")),
		"table":     errorOf(w.Ledger.ActiveTables(ctx)),
		"heartbeat": w.Ledger.Holders().RemoveAll(ctx),
		"run":       errorOf(w.Ledger.EndedRun(ctx, "d-1")),
		"file":      errorOf(w.Ledger.Files(ctx, "feed")),
		"write":     w.Ledger.RequestPass(ctx, "feed"),
		"plan":      errorOf(changeset.Open(ctx, w.Store.Blobs, samplePlan)),
		"catalog":   errorOf(schema.LoadCatalog(ctx, w.Store.Blobs, "catalogs/d-1")),
	} {
		t.Run(what, func(t *testing.T) { wantText(t, err, "its format 99 is from a newer Sluice: upgrade Sluice") })
	}
}

func errorOf[T any](_ T, err error) error { return err }
