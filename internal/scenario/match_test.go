package scenario

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"sluice/shared/dataset"
	"sluice/shared/match"
	"sluice/shared/match/index"
	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/store"
)

const (
	vatThenName  = `match=[{exact: {vat: vat}, where: {blocked: null}}, {fuzzy: [name]}]`
	vendorHeader = "id,name,vat,blocked\n"
	twoVendors   = vendorHeader + "a,Müritz Werkzeuge GmbH,DE811111111,\nb,Vltava Packaging,CZ12345678,\n"
)

// vendors returns that many records, no two of which are alike.
func vendors(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "v%d,Vendor %[1]d,DE%09[1]d,\n", i)
	}
	return text.String()
}

// asker matches in the dataset "d" as a warm function does: it keeps its files, and never scans.
type asker struct {
	w       *world
	matcher *match.Matcher
}

func (w *world) asker() asker {
	matcher := &match.Matcher{Datasets: dataset.Reader{Store: w.Store, Ledger: w.Ledger}, Dir: w.t.TempDir()}
	w.t.Cleanup(matcher.Close)
	return asker{w: w, matcher: matcher}
}

// ask takes a query as "column=value;column=value", and returns the result and the records' ids, or the error.
func (a asker) ask(values string) string {
	query := match.Query{}
	for pair := range strings.SplitSeq(values, ";") {
		column, value, _ := strings.Cut(pair, "=")
		query[column] = value
	}
	response, err := a.matcher.Match(a.w.t.Context(), match.Request{Dataset: "d", Queries: []match.Query{query}})
	if err != nil {
		return err.Error()
	}
	got := string(response.Answers[0].Result)
	for _, found := range response.Answers[0].Matches {
		var fields struct{ ID string }
		a.w.must(json.Unmarshal(found.Record, &fields))
		got += " " + fields.ID
	}
	return got
}

func (a asker) want(query, want string) {
	a.w.t.Helper()
	got := a.ask(query)
	if got != want {
		a.w.t.Fatalf("%s: got %q, want %q", query, got, want)
	}
}

// editByHand puts a vendor, or deletes one that is given no name.
func (w *world) editByHand(id, name, vat string) {
	table, err := w.Store.Tables.Open(w.t.Context(), w.dataset("d").Table)
	w.must(err)
	change := store.Change{Op: store.Delete, Key: id}
	if name != "" {
		change.Op = store.Update
		change.After = record.NewItem([]record.Field{
			{Name: "id", Value: record.StringOf(id)},
			{Name: "name", Value: record.StringOf(name)},
			{Name: "vat", Value: record.StringOf(vat)},
		})
	}
	_, err = table.Write(w.t.Context(), []store.Change{change})
	w.must(err)
}

func (w *world) manifest() index.Manifest {
	manifest, err := index.LoadManifest(w.t.Context(), w.Store.Entries, "d")
	w.must(err)
	return manifest
}

func (w *world) blob(name string) string {
	body, err := w.Store.Blobs.Open(w.t.Context(), name, 0, -1)
	w.must(err)
	defer body.Close()
	content, err := io.ReadAll(body)
	w.must(err)
	return string(content)
}

func (w *world) putBlob(name, content string) {
	w.must(w.Store.Blobs.Put(w.t.Context(), name, io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))))
}

func TestMatchTakesTheFirstStepWithAResult(t *testing.T) {
	w := newWorld(t)
	w.load(twoVendors+"c,Harz Stahlbau,DE844444444,X\nd,Nord Energie,DE822222222,\ne,Süd Bau,822222222,\n", "id_keys=id", vatThenName)
	a := w.asker()
	a.want("vat=de 811 111 111;name=Vltava Packaging", "one a")
	a.want("VAT=811111111", "one a")
	a.want("vat=EE811111111", "none")
	a.want("vat=DE833333333;name=Vltava Packaging", "one b")
	a.want("vat= - ;name=Mueritz Werkzeuge", "one a")
	a.want("vat=DE844444444", "none")
	a.want("vat=DE822222222;name=Nord Energie", "many d e")
	wantText(t, a.ask("nme=x"), `there is no column "nme"`)
}

func TestAPlaceholderInAQueryFindsNoRecord(t *testing.T) {
	w := newWorld(t)
	w.load("id,name,street,vat,iban,order,country\n"+
		"a,Okker Bau,N/A,N/A,0,-,DE\n"+
		"b,Okker Bau,Ring 2,DE000000000,DE02,PO-1,DE\n"+
		"c,Unknown,Weg 3,DE811111111,DE03,PO-2,DE\n"+
		"d,Vltava Packaging,Most 4,CZ12345678,CZ04,PO-3,unknown\n",
		"id_keys=id", `match=[{exact: {vat: vat}}, {exact: {iban: id}}, {within: [order]}, {fuzzy: [name, street], within: [country]}]`)
	a := w.asker()
	for _, placeholder := range []string{"vat=n.a.", "vat=000000000", "iban=0", "order=-"} {
		a.want(placeholder, "none")
		// The within of a fuzzy step only narrows it, so any value will do there.
		a.want(placeholder+";name=Vltava Packaging;country=unknown", "one d")
	}
	a.want("name=unknown;country=DE", "none")
	a.want("name=Okker Bau;street=N/A;country=DE", "many a b")
}

func TestMatchReadsAQueryAsItsColumnsStoreValues(t *testing.T) {
	w := newWorld(t)
	w.load("id,order,price,due,item\na,PO-1,12.5,2024-03-25,Hex bolt\nb,PO-1,3,2024-03-26,Washer\nc,PO-2,3,2024-03-26,Washer\n",
		"id_keys=id", `match=[{exact: [price, due]}, {fuzzy: [item], within: [order]}, {within: [order]}]`)
	a := w.asker()
	a.want("price=12.50;due=2024-03-25", "one a")
	a.want("price=twelve;due=2024-03-25", "none")
	a.want("order=po-2 ;item=washers", "one c")
	a.want("order=PO-1", "many a b")
	a.want("item=Washer", "none")
}

// scanCounter counts the scans of the tables that it opens.
type scanCounter struct {
	store.Tables
	scans int
}

type countedTable struct {
	store.Table
	counter *scanCounter
}

func (c *scanCounter) Open(ctx context.Context, name store.TableName) (store.Table, error) {
	table, err := c.Tables.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	return countedTable{Table: table, counter: c}, nil
}

func (t countedTable) Scan(ctx context.Context, expectedBytes int64, each func(store.Row) error) (float64, error) {
	t.counter.scans++
	return t.Table.Scan(ctx, expectedBytes, each)
}

func TestAFirstLoadAndSmallDeltasAreIndexedWithoutAScan(t *testing.T) {
	w := newWorld(t)
	counter := &scanCounter{Tables: w.Store.Tables}
	w.Store.Tables = counter
	a := w.asker()
	w.load(twoVendors+vendors(5000), "id_keys=id", vatThenName)
	a.want("name=Vltava Packaging", "one b")
	base := w.manifest().Base

	w.load(vendorHeader + "b,Labe Cartons,CZ87654321,\nc,Harz Stahlbau,DE844444444,\n")
	replaced := w.manifest().Delta.Blob
	w.load("id\na\n", "action=delete")
	w.load(vendorHeader + "d,Harz Stahlbau,DE844444444,X\n")
	a.want("name=Vltava Packaging", "none")
	a.want("vat=CZ87654321", "one b")
	a.want("vat=DE811111111", "none")
	a.want("vat=DE844444444", "one c")
	a.want("name=Harz Stahlbau", "many c d")

	_, err := w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	a.want("name=Harz Stahlbau", "one c")
	if counter.scans > 0 || w.manifest().Base != base || w.blob(replaced) != "" {
		t.Fatalf("%d scans, and the manifest %+v, with %d bytes in %s", counter.scans, w.manifest(), len(w.blob(replaced)), replaced)
	}
}

func TestARefreshIsIndexedWithoutASecondScan(t *testing.T) {
	w := newWorld(t)
	counter := &scanCounter{Tables: w.Store.Tables}
	w.Store.Tables = counter
	w.load(twoVendors+vendors(2000), "id_keys=id", "action=replace", vatThenName)
	w.load(vendorHeader + "c,Harz Stahlbau,DE844444444,\n")
	renamed := strings.Replace(twoVendors, "Vltava Packaging", "Labe Cartons", 1)
	w.load(renamed+vendors(2001), "action=replace")
	w.load(renamed+vendors(2002), "action=replace")
	a := w.asker()
	a.want("name=Labe Cartons", "one b")
	a.want("vat=DE844444444", "none")
	a.want("vat=DE000002001", "one v2001")
	if counter.scans != 2 {
		t.Fatalf("%d scans for two refreshes", counter.scans)
	}

	w.editByHand("b", "Labe Cartons", "CZ87654321")
	w.load(strings.Replace(renamed, "CZ12345678", "CZ87654321", 1)+vendors(2002), "action=replace")
	a.want("vat=CZ87654321", "one b")
}

func TestTheDatasetRemembersItsSteps(t *testing.T) {
	w := newWorld(t)
	a := w.asker()
	w.load(twoVendors, "id_keys=id", vatThenName)
	w.load(vendorHeader+"c,Harz Stahlbau,DE844444444,\n", "match={exact: [name]}")
	a.want("vat=DE811111111", "none")
	a.want("name=Harz Stahlbau", "one c")

	_, err := w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	a.want("vat=DE811111111", "one a")
	w.load(vendorHeader + "d,Nord Energie,DE822222222,\n")
	a.want("vat=DE822222222", "one d")

	before := w.manifest()
	_, err = w.try(run.Options{DryRun: true}, vendorHeader+"e,Süd Bau,DE833333333,\n")
	w.must(err)
	if w.manifest() != before {
		t.Fatal("a dry run changed the index")
	}

	w.load(twoVendors, "match=[]")
	wantText(t, a.ask("name=Vltava"), "no file has been imported with `match` steps yet")
	if w.manifest() != (index.Manifest{}) || w.blob(before.Base.Blob) != "" {
		t.Fatal("the index is still there")
	}
}

func TestAStepWithAnUnknownColumnIsAnError(t *testing.T) {
	w := newWorld(t)
	result := w.load(twoVendors, "id_keys=id", "match={exact: [vat], where: {bloked: null}}")
	wantText(t, result.Warnings, `match names "bloked"`)
	wantText(t, w.asker().ask("vat=DE811111111"), `match names "bloked"`)
}

func TestMatchChecksCandidatesAgainstTheTable(t *testing.T) {
	w := newWorld(t)
	w.load(twoVendors+"c,Vltava Packaging,CZ12345678,\n", "id_keys=id", vatThenName)
	a := w.asker()
	w.editByHand("a", "Nord Energie", "DE822222222")
	w.editByHand("b", "", "")
	a.want("vat=DE811111111;name=Müritz Werkzeuge GmbH", "none")
	a.want("vat=CZ12345678", "one c")
	a.want("name=Vltava Packaging", "one c")

	// The file agrees with the edits, so its plan has nothing of them.
	w.load(vendorHeader+"a,Nord Energie,DE822222222,\nc,Vltava Packaging,CZ12345678,\n", "action=replace")
	a.want("vat=DE822222222", "one a")
}

func TestADeltaThatAgreesWithAHandEditMendsTheIndex(t *testing.T) {
	w := newWorld(t)
	w.load(twoVendors+vendors(2000), "id_keys=id", vatThenName)
	w.editByHand("b", "Vltava Packaging", "DE811111111")
	w.load(vendorHeader + "b,Vltava Packaging,DE811111111,\n")
	w.asker().want("vat=DE811111111", "many a b")
	if w.manifest().Delta == (index.Ref{}) {
		t.Fatal("the index was made by a scan")
	}
}

func TestAnyRunMendsADamagedIndex(t *testing.T) {
	damages := map[string]func(string) string{
		"empty":   func(string) string { return "" },
		"flipped": func(content string) string { return strings.Replace(content, "v100", "v101", 1) },
	}
	files := map[string]string{"unchanged": twoVendors, "changed": vendorHeader + "c,Harz,DE844444444,\n", "refused": "name\nNo key\n"}
	for damage, apply := range damages {
		for kind, file := range files {
			t.Run(damage+" "+kind, func(t *testing.T) {
				w := newWorld(t)
				w.load(twoVendors+vendors(2000), "id_keys=id", vatThenName)
				blob := w.manifest().Base.Blob
				w.putBlob(blob, apply(w.blob(blob)))
				wantText(t, w.asker().ask("vat=DE811111111"), "the next run makes it again")

				scanning := w.asker()
				scanning.matcher.OnScan = func(error) {}
				scanning.want("vat=DE811111111", "one a")

				_, err := w.try(run.Options{}, file)
				w.must(err)
				w.asker().want("vat=DE811111111", "one a")
			})
		}
	}
}

// interruptedTwin leaves a run unfinished that has written a twin of the vendor a, and renamed b a little.
func interruptedTwin(t *testing.T) (*world, asker) {
	w := newWorld(t)
	w.load(twoVendors+vendors(2000), "id_keys=id", vatThenName)
	a := w.asker()
	a.want("vat=DE811111111", "one a")
	blobs := w.Store.Blobs
	w.Store.Blobs = refusingIndexes{Blobs: blobs}
	_, err := w.try(run.Options{}, vendorHeader+"c,Müritz Service,DE811111111,\nb,Vltava Packaging sro,CZ12345678,\n")
	if !run.IsUnfinished(err) {
		t.Fatalf("got %v", err)
	}
	w.Store.Blobs = blobs
	return w, a
}

type refusingIndexes struct{ store.Blobs }

func (r refusingIndexes) Put(ctx context.Context, name string, content *io.SectionReader) error {
	if strings.HasPrefix(name, index.Blobs) {
		return errors.New("access denied")
	}
	return r.Blobs.Put(ctx, name, content)
}

// countedIndexes counts the attempts to store an index, and fails the first few.
type countedIndexes struct {
	store.Blobs
	attempts *atomic.Int32
	failures int32
}

func (c countedIndexes) Put(ctx context.Context, name string, content *io.SectionReader) error {
	if strings.HasPrefix(name, index.Blobs) && c.attempts.Add(1) <= c.failures {
		return errors.New("connection reset")
	}
	return c.Blobs.Put(ctx, name, content)
}

func TestAFirstLoadStoresItsIndexAgainOnlyIfThatFailed(t *testing.T) {
	for failures := range int32(2) {
		w := newWorld(t)
		var attempts atomic.Int32
		w.Store.Blobs = countedIndexes{Blobs: w.Store.Blobs, attempts: &attempts, failures: failures}
		w.load(twoVendors, "id_keys=id", vatThenName)
		w.asker().want("vat=DE811111111", "one a")
		if attempts.Load() != failures+1 {
			t.Errorf("%d attempts with %d failures", attempts.Load(), failures)
		}
	}
}

func TestMatchSeesWhatAnUnfinishedRunHasWritten(t *testing.T) {
	endings := map[string]func(*world) ([]run.Result, error){
		"succeeded": func(w *world) ([]run.Result, error) { return w.Resume(w.t.Context(), "d") },
		"abandoned": func(w *world) ([]run.Result, error) {
			results, _, err := w.Abandon(w.t.Context(), "d")
			return results, err
		},
	}
	for status, end := range endings {
		t.Run(status, func(t *testing.T) {
			w, a := interruptedTwin(t)
			check := func() {
				a.want("vat=DE811111111", "many a c")
				a.want("vat=CZ12345678", "one b")
				a.want("name=Vltava Packaging", "one b")
			}
			check()
			results, err := end(w)
			w.must(err)
			w.wantRuns(results, "given.csv "+status)
			check()
		})
	}
}

func TestAnIndexThatMissedARunIsNotUsed(t *testing.T) {
	w, a := interruptedTwin(t)
	blobs := w.Store.Blobs
	w.Store.Blobs = refusingIndexes{Blobs: blobs}
	_, _, err := w.Abandon(t.Context(), "d")
	w.must(err)
	wantText(t, a.ask("vat=DE811111111"), "out of date")

	w.Store.Blobs = blobs
	w.load(vendorHeader + "d,Nord Energie,DE822222222,\n")
	a.want("vat=DE811111111", "many a c")
}
