package job

import (
	"strings"
	"testing"

	"sluice/shared/record"
)

func TestParseSet(t *testing.T) {
	rule, err := ParseSet("", []string{
		"columns.zip.type=string", "columns.zip.pad=5", "columns.Inv. no..from=a=b #c", "delimiter=,", "quote=", "header_row=0",
		"id_keys=a, b", `id_keys="c,d"`, "null_values=[NULL, -]", "worksheet_pattern.allow=Q[1,2],x{1,3}", "sheet=0042",
		"max_rejects=1", "max_rejects=2", "table.name=Own", "max_write_units=10",
	})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, rule, Rule{Table: Table{Name: "Own"}, MaxWriteUnits: 10, Methods: Methods{Update: &Method{
		Reading: Reading{Delimiter: ",", Quote: new(""), HeaderRow: new(0), Sheet: "0042", WorksheetPattern: Patterns{Allow: []string{"Q[1,2]", "x{1,3}"}}},
		Shape: Shape{
			IDKeys: []string{"a", "b", "c,d"}, NullValues: []string{"NULL", "-"},
			Columns: map[string]Column{"zip": {Type: record.TypeString, Pad: 5}, "Inv. no.": {From: Names{"a=b #c"}}},
		},
		Guards: Guards{MaxRejects: 2},
	}}})
}

func TestParseSetTakesAnObjectWholeOrByDots(t *testing.T) {
	want, err := ParseSet(Replace, []string{"columns.zip.type=string", "columns.zip.pad=5"})
	if err != nil {
		t.Fatal(err)
	}
	for _, sets := range [][]string{
		{`columns={"zip": {"type": "string", "pad": 5}}`},
		{`columns.zip={"type": "string", "pad": 5}`},
		{`columns={"zip": {"type": "string"}}`, "columns.zip.pad=5"},
	} {
		got, err := ParseSet(Replace, sets)
		if err != nil {
			t.Fatalf("%s: %v", sets, err)
		}
		wantEqual(t, got, want)
	}
}

func TestParseSetChoosesTheMethodByItsAction(t *testing.T) {
	for action, want := range map[Action]Methods{
		Replace: {Replace: &Method{Action: Replace}}, Delete: {Update: &Method{Action: Delete}}, Catalog: {Catalog: &Method{Action: Catalog}},
	} {
		asFlag, _ := ParseSet(action, nil)
		asSetting, _ := ParseSet("", []string{"action=" + string(action)})
		wantEqual(t, asFlag.Methods, want)
		wantEqual(t, asSetting.Methods, want)
	}
}

func TestParseSetProblems(t *testing.T) {
	for sets, want := range map[string]string{
		"delimiter":             "write name=value",
		"delimeter=;":           "--set: delimeter: unknown setting; did you mean delimiter?",
		"columns.zip=string":    "columns.zip: expected settings by name",
		"columns={zip":          "is not an object",
		"columns.zip.typ=date":  "did you mean type?",
		"sheet.name=a":          "sheet.name: unknown setting",
		"header_row=two":        "whole number",
		"action=insert":         "given as both replace and insert",
		"table.name=Own":        "table.exclusive",
		"encoding=klingon":      "is not known",
		"delete_when.column=op": "only for update_method",
	} {
		_, err := ParseSet(Replace, strings.Fields(sets))
		wantProblem(t, err, want)
	}
	_, err := ParseSet("merge", nil)
	wantProblem(t, err, "use one of upsert, insert, update, delete, replace, catalog")
}
