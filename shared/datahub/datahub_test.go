package datahub

import (
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"sluice/internal/memstore"
	"sluice/shared/dataset"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/schema"
)

const (
	tableARN = "arn:aws:dynamodb:eu-west-1:123456789012:table/items"
	tableURN = "urn:li:dataset:(urn:li:dataPlatform:dynamodb,123456789012.eu-west-1.items,PROD)"
)

func localURN(path string) string {
	return "urn:li:dataset:(urn:li:dataPlatform:file," + path + ",PROD)"
}

// fixture imports files of its own working folder into a store in memory.
type fixture struct {
	*testing.T
	runner *run.Runner
	loader Loader
}

func newFixture(t *testing.T) fixture {
	t.Chdir(t.TempDir())
	s := memstore.New()
	runner := &run.Runner{Store: s, Ledger: ledger.New(s.Entries), Runtime: run.CommandLine, Log: slog.New(slog.DiscardHandler)}
	loader := Loader{Datasets: dataset.Reader{Store: s, Ledger: runner.Ledger}, Jobs: jobstore.Folder{Dir: t.TempDir()}}
	return fixture{T: t, runner: runner, loader: loader}
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) importFile(name, path string, settings ...string) {
	f.Helper()
	rule, err := job.ParseSet("", settings)
	f.check(err)
	rule.Dataset = name
	results, err := f.runner.Import(f.Context(), input.Local{Path: path, Rule: rule}, run.Options{})
	f.check(err)
	if results[0].Status != ledger.Succeeded {
		f.Fatalf("%s: %+v", path, results[0].Summary)
	}
}

func (f fixture) importText(name, path, content string, settings ...string) {
	f.Helper()
	f.check(os.WriteFile(path, []byte(content), 0o666))
	f.importFile(name, path, settings...)
}

// datasets returns them all, as if their rows were in the one DynamoDB table.
func (f fixture) datasets() []Dataset {
	f.Helper()
	datasets, err := f.loader.Load(f.Context(), nil)
	f.check(err)
	for i := range datasets {
		if datasets[i].Table.Name != "" {
			datasets[i].Table.ARN = tableARN
		}
	}
	return datasets
}

func propose(datasets []Dataset) ([]Proposal, []string) {
	return Proposals(datasets, Options{Environment: "PROD", Now: time.UnixMilli(7)})
}

// aspectOf returns the entity's aspect of that type, or nil.
func aspectOf[T aspect](t *testing.T, proposals []Proposal, urn string) *T {
	t.Helper()
	var found *T
	for _, proposal := range proposals {
		value, ok := proposal.Aspect.JSON.(T)
		if ok && proposal.EntityURN == urn {
			if found != nil {
				t.Errorf("%s has %s twice", urn, proposal.AspectName)
			}
			found = &value
		}
	}
	return found
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func fieldNames(metadata *schemaMetadata) []string {
	var names []string
	for _, field := range metadata.Fields {
		names = append(names, field.FieldPath)
	}
	return names
}

func (f fixture) writeWorkbook(path string) {
	book := excelize.NewFile()
	f.check(book.SetSheetName("Sheet1", "Stock (EU)"))
	f.check(book.SetDocProps(&excelize.DocProperties{
		Creator: "Purchasing", LastModifiedBy: "Accounts", ContentStatus: "Final",
		Created: "2026-01-02T03:04:05Z", Modified: "2026-01-03T01:00:00+01:00",
	}))
	f.check(book.SetCustomProps(excelize.CustomProperty{Name: "author", Value: "Stores"}))
	f.check(book.SetCustomProps(excelize.CustomProperty{Name: "Checked", Value: true}))
	day := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for i, row := range [][]any{
		{"Item", "Price", "Counted", "Sold", "Stock", "Ordered"},
		{"bolt", 1.5, day, true, 10, 1},
		{"nut", 2, day, false, 20, nil},
		{"rivet", nil, day, true, 30, 1},
		{"screw", 7, day, true, 40, 1},
	} {
		cell, err := excelize.CoordinatesToCellName(1, i+1)
		f.check(err)
		f.check(book.SetSheetRow("Stock (EU)", cell, &row))
	}
	f.check(book.SaveAs(path))
}

func TestWorksheet(t *testing.T) {
	f := newFixture(t)
	f.writeWorkbook("stock.xlsx")
	f.importFile("stock", "stock.xlsx", "action=catalog")
	proposals, warnings := propose(f.datasets())
	equal(t, "warnings", warnings, nil)
	equal(t, "proposals", len(proposals), 4)

	const urn = "urn:li:dataset:(urn:li:dataPlatform:excel,[stock.xlsx]Stock %28EU%29,PROD)"
	equal(t, "status", aspectOf[status](t, proposals, urn), &status{})
	equal(t, "fields", aspectOf[schemaMetadata](t, proposals, urn).Fields, []schemaField{
		{FieldPath: "Item", Type: stringType, NativeDataType: "object"},
		{FieldPath: "Price", Type: numberType, NativeDataType: "float64", Nullable: true},
		{FieldPath: "Counted", Type: dateType, NativeDataType: "datetime64[ns]"},
		{FieldPath: "Sold", Type: booleanType, NativeDataType: "bool"},
		{FieldPath: "Stock", Type: numberType, NativeDataType: "int64"},
		{FieldPath: "Ordered", Type: numberType, NativeDataType: "float64", Nullable: true},
	})
	equal(t, "properties", aspectOf[datasetProperties](t, proposals, urn), &datasetProperties{
		CustomProperties: map[string]string{
			"author": "Purchasing", "last_modified_by": "Accounts", "status": "Final", "custom.author": "Stores",
			"Checked": "True", "created": "2026-01-02 03:04:05", "modified": "2026-01-03 00:00:00",
		},
		Created:      timeStamp{Millis: 1767323045000},
		LastModified: timeStamp{Millis: 1767398400000},
	})
	profile := aspectOf[datasetProfile](t, proposals, urn)
	equal(t, "rows and columns", []int{profile.RowCount, profile.ColumnCount}, []int{4, 6})
	// The squared distances from the mean add up to 18.5, and the root of a third of that is 2.483.
	equal(t, "profiles", profile.FieldProfiles, []fieldProfile{
		{FieldPath: "Item", UniqueCount: 4},
		{FieldPath: "Price", UniqueCount: 3, NullCount: 1, Min: "1.5", Max: "7.0", Mean: "3.5", Median: "2.0", Stdev: "2.48"},
		{FieldPath: "Counted", UniqueCount: 1},
		{FieldPath: "Sold", UniqueCount: 2},
		{FieldPath: "Stock", UniqueCount: 4, Min: "10", Max: "40", Mean: "25.0", Median: "25.0", Stdev: "11.18"},
		{FieldPath: "Ordered", UniqueCount: 1, NullCount: 1, Min: "1.0", Max: "1.0", Mean: "1.0", Median: "1.0", Stdev: "0.0"},
	})
}

func TestTextIsPublishedOnlyAsSamples(t *testing.T) {
	f := newFixture(t)
	f.importText("d", "a.csv", "id,note\nsecret-1,secret\nsecret-2,secret\n", "id_keys=id")
	for _, samples := range []bool{false, true} {
		proposals, _ := Proposals(f.datasets(), Options{Environment: "PROD", Samples: samples})
		encoded, err := json.Marshal(proposals)
		f.check(err)
		equal(t, "has values", strings.Contains(string(encoded), "secret"), samples)
	}
}

func TestRejectedRowsAreNotProfiled(t *testing.T) {
	f := newFixture(t)
	f.importText("d", "a.csv", "id,n\na,1\nb,3\nc,many\n", "columns.n.type=number", "max_rejects=1")
	proposals, _ := propose(f.datasets())
	profile := aspectOf[datasetProfile](t, proposals, localURN("a.csv"))
	equal(t, "rows", profile.RowCount, 2)
	equal(t, "deviation", profile.FieldProfiles[1].Stdev, "1.0")
}

func TestDeltaIsNotTakenForItsTable(t *testing.T) {
	f := newFixture(t)
	f.importText("d", "all.csv", "id,name,n\na,x,1\nb,y,2\n", "id_keys=id")
	proposals, _ := propose(f.datasets())
	equal(t, "columns profiled at first", len(aspectOf[datasetProfile](t, proposals, tableURN).FieldProfiles), 3)

	f.importText("d", "delta.csv", "id,n\nc,5\n")
	proposals, _ = propose(f.datasets())
	file := localURN("delta.csv")
	equal(t, "file's fields", fieldNames(aspectOf[schemaMetadata](t, proposals, file)), []string{"id", "n"})
	equal(t, "file's rows", aspectOf[datasetProfile](t, proposals, file).RowCount, 1)
	equal(t, "table's fields", fieldNames(aspectOf[schemaMetadata](t, proposals, tableURN)), []string{"_id", "id", "name", "n"})
	profile := aspectOf[datasetProfile](t, proposals, tableURN)
	equal(t, "table's rows", profile.RowCount, 3)
	equal(t, "table's profiles", profile.FieldProfiles, nil)
	equal(t, "lineage", aspectOf[upstreamLineage](t, proposals, tableURN).Upstreams, []upstream{{Dataset: file, Type: "TRANSFORMED"}})
}

func TestDatasetsThatShareATableKeepAllLineage(t *testing.T) {
	f := newFixture(t)
	f.importText("a", "a.csv", "id,n\na,1\n")
	f.importText("b", "b.csv", "id,n\nb,1\n")
	proposals, warnings := propose(f.datasets())
	equal(t, "upstreams", len(aspectOf[upstreamLineage](t, proposals, tableURN).Upstreams), 2)
	equal(t, "warnings", warnings, []string{"a and b share 123456789012.eu-west-1.items, which is described as a has it"})
}

func TestOlderCatalog(t *testing.T) {
	f := newFixture(t)
	// forgetLastFile stores the catalog as an earlier release did.
	forgetLastFile := func() {
		opened, err := f.loader.Datasets.Open(t.Context(), "d")
		f.check(err)
		opened.Catalog.LastFile = nil
		f.check(opened.Catalog.Save(t.Context(), f.runner.Store.Blobs, opened.Stored.Catalog))
	}
	f.importText("d", "all.csv", "id,name,n\na,x,1\nb,y,2\n", "id_keys=id")
	want := f.datasets()[0].LastFile
	forgetLastFile()
	equal(t, "first file", f.datasets()[0].LastFile, want)

	f.importText("d", "delta.csv", "id,n\nc,5\n")
	forgetLastFile()
	datasets := f.datasets()
	equal(t, "delta", datasets[0].LastFile.Parts, []schema.FilePart{{Path: "delta.csv"}})
	proposals, _ := propose(datasets)
	equal(t, "schema of a delta whose columns are not known", aspectOf[schemaMetadata](t, proposals, localURN("delta.csv")), nil)
}

func TestWhatIsNotKnownIsLeftOut(t *testing.T) {
	f := newFixture(t)
	f.importText("d", "a.csv", "id,n\na,1\n")
	datasets := f.datasets()
	datasets[0].LastFile.Root = ""
	datasets[0].RowsKnown = false
	proposals, warnings := propose(datasets)
	equal(t, "warnings", warnings, []string{"the file of d is left out until its next import, which will record where it is"})
	var names []string
	for _, proposal := range proposals {
		equal(t, "entity", proposal.EntityURN, tableURN)
		names = append(names, proposal.AspectName)
	}
	equal(t, "aspects", names, []string{"schemaMetadata", "datasetProperties", "status"})
}
