package scenario

import (
	"slices"
	"testing"

	"sluice/shared/fault"
	"sluice/shared/run"
)

func TestAReplaceDeletesWhatIsFilteredAndAnUpsertIgnoresIt(t *testing.T) {
	const flagged = "id,name,gone\n1,a,\n2,b,X\n"
	w := newWorld(t)
	w.load("id,name,gone\n1,a,\n2,b,\n", "id_keys=id")
	result := w.load(flagged, "where.gone=null")
	if result.Filtered != 1 || result.Rows != 1 {
		t.Errorf("got %+v, want one row and one filtered", result.Counts)
	}
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"b"`)
	w.load(flagged, "where.gone=null", "action=replace")
	w.wantRows("d", `id:"1" name:"a"`)
}

func TestEachPartOfASnapshotHasItsOwnName(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: d, import_methods: {replace_method: {path: "in/*", file_match_regex: "(?P<code>[a-z]+)[.]csv", combine: {expect_files: 2},
		id_keys: [code, id], columns: {code: {value: "{folder}-{code}"}}}}`)
	w.drop("in/eu/de.csv", "id\n1\n")
	w.drop("in/eu/fr.csv", "id\n1\n")
	_, err := w.Pass(t.Context(), "feed")
	w.must(err)
	w.wantRows("d", `code:"eu-de" id:"1"`, `code:"eu-fr" id:"1"`)
}

func TestARetryComputesTheSameValues(t *testing.T) {
	w := newWorld(t)
	sets := []string{"action=replace", "id_keys=id", "file_match_regex=g(?P<rest>.*)[.]csv", "columns.from.value={file}:{rest}", "where.id.max=20"}
	w.load(numbered(1, 20, "a"), sets...)
	refused, err := w.try(run.Options{}, numbered(20, 21, "b"), sets...)
	w.must(err)
	wantText(t, refused.Error, "delete")
	_, err = w.Retry(t.Context(), refused.ID, run.Options{Force: true})
	w.must(err)
	w.wantRows("d", `from:"given:iven" id:"20" name:"b"`)
}

func TestANewNormaliserNeverDoublesARow(t *testing.T) {
	const normalised = "columns.id.normalize=id"
	w := newWorld(t)
	w.load("id,name\na-1,x\nB2,y\n", "id_keys=id")
	_, err := w.try(run.Options{}, "id,name\na-1,z\n", normalised)
	if !fault.IsSettings(err) {
		t.Fatalf("got %v, want a settings fault", err)
	}
	wantText(t, err, `"a-1"`)
	w.wantRows("d", `id:"B2" name:"y"`, `id:"a-1" name:"x"`)

	w.load("id,name\na-1,x\nB2,y\n", normalised, "action=replace")
	w.load("id,name\na 1,z\n") // the dataset remembers
	w.wantRows("d", `id:"A1" name:"z"`, `id:"B2" name:"y"`)
}

func TestADeltaMayBringANormaliserThatChangesNoKey(t *testing.T) {
	w := newWorld(t)
	w.load("id,vat\nA1,de 1\nB2,de 2\n", "id_keys=id")
	w.load("id,vat\na-1,de 3\n", "columns.id.normalize=id", "columns.vat.normalize=vat")
	w.wantRows("d", `id:"A1" vat:"DE3"`, `id:"B2" vat:"DE2"`)
}

func TestAKeyWithAnEmptyPartIsFoundAgain(t *testing.T) {
	sets := []string{"id_keys=id,site", "columns.site.required=false"}
	w := newWorld(t)
	w.load("id,site,name\n1,,a\n1,x,b\n", sets...)
	w.load("id,site,name\n1,,c\n", sets...)
	w.wantRows("d", `id:"1" name:"b" site:"x"`, `id:"1" name:"c"`)
	w.load("id,site\n1,\n", slices.Concat(sets, []string{"action=delete"})...)
	w.wantRows("d", `id:"1" name:"b" site:"x"`)
}

func TestAValueOfTheEnclosingElementNeedNotBeStored(t *testing.T) {
	const orders = `<r><o id="7"><l><n>1</n><t>L</t></l><l><n>2</n><t>H</t></l></o><o id="8"><l><n>1</n><t>L</t></l></o></r>`
	w := newWorld(t)
	w.load(orders, "file_format=xml", "record_path=o.l", "where.t=L", "where.../id=7", "columns.k.value={../id}-{n}", "id_keys=k")
	w.wantRows("d", `k:"7-1" n:1 t:"L"`)
}
