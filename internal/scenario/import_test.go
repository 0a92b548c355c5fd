package scenario

import (
	"slices"
	"strings"
	"testing"

	"sluice/internal/memstore"
	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/input"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/store"
)

func TestActions(t *testing.T) {
	const one, three = `city:"Prague" id:"1" name:"Rossum"`, `city:"London" id:"3" name:"Rossum UK"`
	const changed, added = `id:"1" name:"Rossum LTD"`, `id:"2" name:"Rossum Prague"`
	for action, want := range map[string]struct {
		counts changeset.Counts
		rows   []string
	}{
		"replace": {changeset.Counts{Inserted: 1, Updated: 1, Deleted: 1}, []string{changed, added}},
		"upsert":  {changeset.Counts{Inserted: 1, Updated: 1}, []string{three, `city:"Prague" ` + changed, added}},
		"insert":  {changeset.Counts{Inserted: 1, Skipped: 1}, []string{three, one, added}},
		"update":  {changeset.Counts{Updated: 1, Skipped: 1}, []string{three, `city:"Prague" ` + changed}},
		"delete":  {changeset.Counts{Deleted: 1, Skipped: 1}, []string{three}},
	} {
		t.Run(action, func(t *testing.T) {
			w := newWorld(t)
			w.load("id,name,city\n1,Rossum,Prague\n3,Rossum UK,London\n", "id_keys=id")
			result := w.load("ID,name\n1,Rossum LTD\n2,Rossum Prague\n", "action="+action, "allow_missing_columns=true")
			want.counts.Rows = 2
			if result.Counts != want.counts {
				t.Errorf("got %+v, want %+v", result.Counts, want.counts)
			}
			w.wantRows("d", want.rows...)

			_, err := w.Rollback(t.Context(), "d", run.Options{})
			w.must(err)
			w.wantRows("d", three, one)
		})
	}
}

func TestOnlyChangedRowsAreWritten(t *testing.T) {
	w := newWorld(t)
	w.load(numbered(1, 500, "a"), "id_keys=id")
	result := w.load(strings.Replace(numbered(1, 500, "a"), "\n77,a", "\n77,b", 1), "action=replace")
	if result.WriteUnits != 1 || result.Unchanged != 499 {
		t.Errorf("got %+v, want one row written", result.Summary)
	}
}

func TestKeylessReplaceKeepsIdenticalRows(t *testing.T) {
	w := newWorld(t)
	w.load("fee,name\n1,a\n1,a\n2,b\n")
	result := w.load("fee,name\n1,a\n1,a\n1,a\n")
	if result.Inserted != 1 || result.Deleted != 1 {
		t.Errorf("got %+v, want one row in and one out", result.Counts)
	}
	w.wantRows("d", slices.Repeat([]string{`fee:1 name:"a"`}, 3)...)
}

func TestGuards(t *testing.T) {
	padded := strings.ReplaceAll(numbered(10, 30, "a"), "\n", "\n00")
	padded = strings.TrimSuffix(padded, "00")
	for name, c := range map[string]struct {
		file, names string
		forcible    bool
	}{
		"no records":      {"id,name\n", "allow_empty", true},
		"no bytes":        {"", "allow_empty", true},
		"many deletions":  {"id,name\n0010,a\n", "max_delete_percent", true},
		"missing column":  {strings.Replace(padded, "name", "title", 1), "allow_missing_columns", true},
		"lost padding":    {numbered(10, 30, "a"), "pad", true},
		"repeated key":    {padded + "0010,b\n", "duplicates", false},
		"bad row":         {padded + ",b\n0031,a\n", "max_rejects", false},
		"no key column":   {strings.Replace(padded, "id", "code", 1), `"id"`, false},
		"row cut in half": {padded + "0031", "line 23", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.load(padded, "id_keys=id")
			before := w.rows("d")
			result, err := w.try(run.Options{}, c.file, "action=replace")
			w.must(err)
			if result.Status != ledger.Failed {
				t.Fatalf("got %+v, want a refusal", result.Summary)
			}
			wantText(t, result.Error, c.names)
			w.wantRows("d", before...)
			refusals := w.dataset("d").Refusals
			if len(refusals) != 1 || refusals[0].Run != result.ID {
				t.Errorf("got the refusals %v", refusals)
			}

			forced, err := w.Retry(t.Context(), result.ID, run.Options{Force: true})
			w.must(err)
			if forced[0].Status == ledger.Succeeded != c.forcible {
				t.Errorf("with force: got %+v", forced[0].Summary)
			}
			if c.forcible && len(w.dataset("d").Refusals) > 0 {
				t.Error("the refusal outlived its retry")
			}
		})
	}
}

func TestFileCutInItsLastValueIsRefused(t *testing.T) {
	const rows, whole = "id;name;fee\n1;a;10,25\n2;b;", "5.000,50"
	for kept := range len("5.000,5") {
		w := newWorld(t)
		w.load(rows+whole+"\n", "id_keys=id")
		result, err := w.try(run.Options{}, rows+whole[:kept], "action=replace")
		w.must(err)
		if result.Status != ledger.Failed {
			t.Errorf("cut at %q: got %+v", whole[:kept], result.Summary)
		}
	}
}

func TestLastLineNeedsNoLineEnd(t *testing.T) {
	w := newWorld(t)
	w.load("id,fee\n1,500\n", "id_keys=id")
	wantText(t, w.load("id,fee\n1,700").Warnings, "may be cut short")
	warnings := w.load("id,fee\n1,70").Warnings
	if len(warnings) > 0 {
		t.Errorf("got %q for a sender who never ends the line", warnings)
	}
	w.load("id,fee\n1,700\n")
	forced, err := w.try(run.Options{Force: true}, "id,fee\n1,7")
	w.must(err)
	if forced.Updated != 1 {
		t.Errorf("with force: got %+v", forced.Summary)
	}
}

func TestRejectedRowCausesNoDeletion(t *testing.T) {
	w := newWorld(t)
	w.load("id,fee\n1,10\n2,20\n3,30\n", "id_keys=id")
	w.load("id,fee\n1,ten\n2,21\n", "action=replace", "max_rejects=1")
	w.wantRows("d", `fee:10 id:"1"`, `fee:21 id:"2"`)

	result := w.load("id,fee\n,11\n2,22\n", "action=replace", "max_rejects=1")
	wantText(t, result.Warnings, "nothing was deleted")
	w.wantRows("d", `fee:10 id:"1"`, `fee:22 id:"2"`)
}

func TestReplaceWithinAndDeleteWhen(t *testing.T) {
	w := newWorld(t)
	w.load("po,line,n\nA,10,1\nA,20,1\nB,10,1\n", "id_keys=po,line")
	w.load("po,line,n\nA,10,2\n", "replace_within=po")
	w.wantRows("d", `line:"10" n:1 po:"B"`, `line:"10" n:2 po:"A"`)
	w.load("line,po,n,op\n10,B,,D\n10,C,3,\n", "id_keys=line,po", "delete_when.column=op", "delete_when.values=D")
	w.wantRows("d", `line:"10" n:2 po:"A"`, `line:"10" n:3 po:"C"`)
}

func TestDeclaredTypeChangesStoredRowsAndRollsBack(t *testing.T) {
	w := newWorld(t)
	w.load("id,size\n1,10\n2,20\n", "id_keys=id")
	w.load("id,size\n3,XL\n", "columns.size.type=string")
	w.wantRows("d", `id:"1" size:"10"`, `id:"2" size:"20"`, `id:"3" size:"XL"`)

	_, err := w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	w.wantRows("d", `id:"1" size:10`, `id:"2" size:20`)
	result, _ := w.try(run.Options{}, "id,size\n3,XL\n")
	if result.Status != ledger.Failed {
		t.Errorf("the column is not a number again: %+v", result.Summary)
	}
}

func TestDatasetHasOneKey(t *testing.T) {
	w := newWorld(t)
	if _, err := w.try(run.Options{}, numbered(1, 2, "a"), "action=upsert"); !fault.IsSettings(err) {
		t.Fatalf("an upsert without a key: got %v", err)
	}
	w.load(numbered(1, 2, "a"))
	if _, err := w.try(run.Options{}, numbered(1, 2, "a"), "id_keys=id"); !fault.IsSettings(err) {
		t.Fatalf("another key: got %v", err)
	}
	_, err := w.try(run.Options{Force: true}, numbered(1, 2, "a"), "id_keys=id", "action=replace")
	w.must(err)
	w.load(numbered(2, 2, "b"))
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"b"`)
}

func TestDryRunChangesNothing(t *testing.T) {
	w := newWorld(t)
	result, err := w.try(run.Options{DryRun: true}, numbered(1, 9, "a"), "id_keys=id")
	w.must(err)
	if result.Status != ledger.Planned || result.Inserted != 9 || result.WriteUnits != 9 || len(result.Sample) != 5 {
		t.Errorf("got %+v", result)
	}
	blobs := memstore.ExpireRetired(w.Store)
	if len(blobs) > 0 || w.dataset("d").LastRunNumber > 0 {
		t.Errorf("a dry run stored %v", blobs)
	}
}

func TestHandEditIsHealedAndLostTableIsNoticed(t *testing.T) {
	w := newWorld(t)
	w.load(numbered(1, 2, "a"), "id_keys=id")
	name := w.dataset("d").Table
	table, err := w.Store.Tables.Open(t.Context(), name)
	w.must(err)
	_, err = table.Write(t.Context(), []store.Change{{Op: store.Delete, Key: "1"}})
	w.must(err)
	w.load(numbered(1, 2, "a"), "action=replace")
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"a"`)

	memstore.DeleteTable(w.Store, name)
	wantText(t, w.load(numbered(3, 3, "a")).Warnings, "has been deleted")
	w.wantRows("d", `id:"3" name:"a"`)
}

func TestIndexesFollowTheSetting(t *testing.T) {
	w := newWorld(t)
	for _, step := range []struct {
		sets []string
		want []string
	}{{[]string{"id_keys=id", "indexes=NAME"}, []string{"name"}}, {nil, []string{"name"}}, {[]string{"indexes=fee"}, []string{"fee"}}} {
		w.load("id,name,fee\n1,a,2\n", step.sets...)
		table, err := w.Store.Tables.Open(t.Context(), w.dataset("d").Table)
		w.must(err)
		keys := table.Info().IndexKeys
		if len(keys) != 1 || keys[0].Name != step.want[0] {
			t.Errorf("after %q: got the indexes %v", step.sets, keys)
		}
	}
}

func TestExistingTable(t *testing.T) {
	w := newWorld(t)
	memstore.AddExternal(w.Store, store.TableInfo{Name: "vendors", WriteCapacity: 1000, Key: []store.Attribute{{Name: "pk", Kind: record.Number}}})
	table, err := w.Store.Tables.Open(t.Context(), store.TableName{Name: "vendors", External: true})
	w.must(err)
	_, err = table.Write(t.Context(), []store.Change{{Op: store.Insert, Key: "1", After: record.NewItem([]record.Field{
		{Name: "pk", Value: record.Value{Kind: record.Number, Text: "1"}}, {Name: "Rank", Value: record.StringOf("7")}, {Name: "note", Value: record.StringOf("theirs")},
	})}})
	w.must(err)

	result := w.load("no,rank\n1,8\n2,9\n", "table.name=vendors", "id_keys=no")
	w.wantRows("d", `Rank:"8" no:1 note:"theirs" pk:1`, `Rank:"9" no:2 pk:2`)
	made, err := w.Ledger.Run(t.Context(), result.ID)
	w.must(err)
	if made.WriteCapacity != 1000 {
		t.Errorf("the run knows the table's capacity as %d", made.WriteCapacity)
	}
	_, err = w.try(run.Options{}, "no,rank\n1,8\n", "action=replace")
	wantText(t, err, "table.exclusive")

	_, err = w.Rollback(t.Context(), "d", run.Options{})
	w.must(err)
	w.wantRows("d", `Rank:"7" note:"theirs" pk:1`)
}

func TestLimits(t *testing.T) {
	w := newWorld(t)
	w.Runtime.Limits = input.Limits{Rows: 100, Bytes: 1000}
	w.load(numbered(1, 100, "a"), "id_keys=id")
	for file, want := range map[string]string{numbered(1, 102, "a"): "rows", numbered(1, 500, "a"): "over the limit"} {
		result, err := w.try(run.Options{}, file)
		w.must(err)
		wantText(t, result.Error, want)
	}
}
