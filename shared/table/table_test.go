package table_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

func TestShape(t *testing.T) {
	flagged := []string{"id_keys=id", "delete_when.column=op", "delete_when.values=D"}
	check(t, []example{
		{name: "from", text: "Nr,b\n1,2\n", set: []string{"columns.id.from=nr", "id_keys=ID"}, want: `"id":"1","b":2`},
		{name: "swapped", text: "a,b\n1,2\n", set: []string{"columns.a.from=b", "columns.b.from=a"}, want: `"b":1,"a":2`},
		{name: "from onto a column", text: "a,b\n1,2\n", set: []string{"columns.a.from=b"}, refused: "columns.a.from.*only_listed_columns"},
		{name: "only listed", text: "id,a,b\n1,2,3\n", set: []string{"id_keys=id", "columns.b.type=string", "only_listed_columns=true"}, want: `"id":"1","b":"3"`},
		{name: "required", text: "a,b\n1,\n2,3\n", set: []string{"columns.b.required=true"}, want: "rejected 2\n" + `"a":2,"b":3`, says: `"b".*required`},
		{name: "missing key", text: stock, set: []string{"id_keys=skus"}, refused: `in.csv, line 1: .*"skus" \(did you mean "sku"\?\).*id_keys.*"sku", "name", "qty"`},
		{name: "missing source", text: stock, set: []string{"columns.a.from=b"}, refused: `no column "b".*columns.a.from`},
		{name: "missing group", text: stock, set: []string{"replace_within=order"}, refused: "replace_within"},
		{name: "missing flag", text: "id\n1\n", set: flagged, refused: "delete_when.column"},
		{name: "_id", text: "_id,a\n1,2\n", refused: "_id.*from"},
		{name: "_id renamed", text: "_id,a\nx,2\n", set: []string{"columns.source.from=_id"}, want: `"source":"x","a":2`},
		{name: "_id in the user's table", text: "_id,a\n007,2\n", set: []string{"id_keys=_id"}, options: table.Options{UserTable: keyedBy(record.String)}, want: `"_id":"007","a":2`},
		{name: "numeric key of the user's table", text: "id\n1.0\nx\n", set: []string{"id_keys=id"}, options: table.Options{UserTable: keyedBy(record.Number)}, want: `"id":1` + "\nrejected 3"},
		{name: "deletions", text: "id,op,qty\n1,U,5\n2,d,gone\n,D,\n3,,6\n", set: flagged, want: `"id":"1","op":"U","qty":5` + "\ndelete 2\nrejected 4\n" + `"id":"3","qty":6`},
		{name: "keys only", text: "a,id\nx,1\n", set: []string{"id_keys=id", "columns.gone.required=true"}, options: table.Options{KeysOnly: true}, want: `"id":"1"`},
		{name: "keys only, flagged", text: "id,op\n1,D\n2,U\n", set: flagged, options: table.Options{KeysOnly: true}, want: "delete 1\nleft out 3"},
		{name: "empty array", as: "in.json", text: "[]", set: flagged},
		{name: "no bytes", as: "in.json", refused: "no table"},
		{name: "item size", text: "a,b\nx," + strings.Repeat("y", 410<<10) + "\n", want: "rejected 2", says: `400 KB.*"b"`},
		{name: "key size", text: "id\n" + strings.Repeat("y", 2049) + "\n", set: []string{"id_keys=id"}, want: "rejected 2", says: "2048"},
		{name: "sort key size", text: "a,b\nx," + strings.Repeat("y", 1025) + "\n", set: []string{"id_keys=a,b"},
			options: table.Options{UserTable: keyedBy(record.String, record.String)}, want: "rejected 2", says: "1024"},
		{name: "at MaxRows", text: "Stock\n" + stock, options: table.Options{MaxRows: 2}, want: "left out 1" + stockRecords},
		{name: "past MaxRows", text: stock, options: table.Options{MaxRows: 1}, refused: "limit of 1 rows"},
		{name: "far past MaxRows", text: "a\n" + strings.Repeat("1\n", 100_000), options: table.Options{MaxRows: 10}, refused: "limit of 10 rows"},
	})
}

func TestKeys(t *testing.T) {
	keysOf := func(e example) (keys []string) {
		eachRow(t, mustRead(t, e), func(row *table.Row) { keys = append(keys, row.Key) })
		return keys
	}
	id := []string{"id_keys=id"}
	for name, c := range map[string]struct {
		example
		want []string
	}{
		"text":     {example{text: "id,a\n 1001 ,1\n0042,1\nCafe\u0301,1\n", set: id}, []string{"1001", "0042", "Caf\u00e9"}},
		"JSON":     {example{as: "in.json", text: `[{"id":1001.0},{"id":[1]}]`, set: id}, []string{"1001", ""}},
		"workbook": {example{sheet: func(b *book) { b.at("A1", cells{"id"}, cells{1001}) }, set: id}, []string{"1001"}},
		"joined":   {example{text: "a,b\nx#,y\n", set: []string{"id_keys=b,a"}}, []string{`y#x\#`}},
		"bad rows": {example{text: "id,a\n1,x\n2,3,4\n4.00638E+12,1\n,1\n5,1\n", set: append(id, "columns.a.type=number")}, []string{"1", "", "", "", "5"}},
		"left out": {example{text: "id,a\n1,1\n2,2\n", set: append(id, "last_row=2")}, []string{"1", "2"}},
	} {
		got := keysOf(c.example)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the keys are %q, want %q", name, got, c.want)
		}
	}
}

func TestSheets(t *testing.T) {
	mixed := func(b *book) {
		b.at("A1", cells{"This workbook lists the stock."}, cells{"Owner:", "Ann"}, cells{"Exported on 2024-03-25"}, cells{"Ledger"})
		b.next("May").at("A1", cells{"a", "b"}, cells{1, 2})
		b.next("Empty").next("Lists").at("A1", cells{"c", "d"}, cells{3, 4})
		b.must(b.SetSheetVisible("Lists", false))
	}
	two := func(b *book) {
		b.at("A1", cells{"a", "b"}).next("June").at("A1", cells{"c"}, cells{3})
		b.SetActiveSheet(1)
	}
	check(t, []example{
		{name: "the one with a table", sheet: mixed, want: `"a":1,"b":2`, says: `"Sheet1" seems to hold only notes`},
		{name: "hidden on request", sheet: mixed, set: []string{"sheet=lists"}, want: `"c":3,"d":4`},
		{name: "several", sheet: two, refused: "`sheet` to one of \"Sheet1\", \"June\""},
		{name: "unknown", sheet: two, set: []string{"sheet=Jume"}, refused: `did you mean "June"`},
		{name: "active", sheet: two, set: []string{"active_sheet_only=true"}, want: `"c":3`},
		{name: "pattern", sheet: two, set: []string{`worksheet_pattern.allow=in\.Ju`}, want: `"c":3`},
		{name: "pattern leaves none", sheet: two, set: []string{"worksheet_pattern.deny=.*"}, refused: "worksheet_pattern"},
	})
	file, _, err := example{sheet: mixed}.open(t)
	if err != nil {
		t.Fatal(err)
	}
	sheets, err := file.Sheets()
	if err != nil {
		t.Fatal(err)
	}
	var withTable []string
	for _, sheet := range sheets {
		read, err := table.Read(t.Context(), []table.Sheet{sheet}, table.Options{})
		if err == nil {
			withTable = append(withTable, read.Place(0, 2)+" "+read.Range)
			read.Close()
		} else if !errors.Is(err, table.ErrNoTable) {
			t.Fatal(err)
		}
	}
	want := []string{`in.xlsx, sheet "May", row 2 A1:B2`, `in.xlsx, sheet "Lists", row 2 A1:B2`}
	if !slices.Equal(withTable, want) {
		t.Errorf("the tables are %q, want %q", withTable, want)
	}
}

func TestPartsAreTypedTogether(t *testing.T) {
	first := example{text: "day,n\n05/06/2024,1\n"}
	read := mustRead(t, first, example{as: "two.csv", text: "N,Day\n02,25/06/2024\n"})
	lines, _ := describe(t, read)
	diff := gocmp.Diff([]string{`"day":"2024-06-05","n":"1"`, `"day":"2024-06-25","n":"02"`}, lines)
	if diff != "" || read.Place(1, 2) != "two.csv, line 2" {
		t.Errorf("%s %s", diff, read.Place(1, 2))
	}
	for text, want := range map[string]string{"day,m\n05/06/2024,1\n": `only one of them has "n", "m"`, "": "missing its table"} {
		_, err := readParts(t, first, example{text: text})
		if !fault.IsRefusal(err) || errors.Is(err, table.ErrNoTable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that says %s", err, want)
		}
	}
}

// A long file's middle is surveyed on a bet. Whatever stands there must be treated as it is in a short file.
func TestMiddleOfLongFile(t *testing.T) {
	const half = 1500
	filler := strings.Repeat("k,"+strings.Repeat("w", 400)+",1\n", half)
	for _, c := range []struct {
		middle string
		set    []string
		fate   table.Disposition
		qty    record.Type
	}{
		{"k,w,2.5", nil, table.Record, record.TypeNumber},
		{"k,w,n/a", nil, table.Record, record.TypeString},
		{"k,w,x,1", nil, table.Rejected, record.TypeNumber},
		{`k,"w"w,x`, nil, table.Rejected, record.TypeNumber},
		{"kind,name,qty", nil, table.LeftOut, record.TypeNumber},
		{fmt.Sprint("Subtotal,,", half), nil, table.LeftOut, record.TypeNumber},
		{"D,w,x", []string{"id_keys=name", "delete_when.column=kind", "delete_when.values=D"}, table.Deletion, record.TypeNumber},
		{"k,w,x", []string{fmt.Sprint("last_row=", half+1)}, table.LeftOut, record.TypeNumber},
	} {
		read := mustRead(t, example{text: "kind,name,qty\n" + filler + c.middle + "\n" + filler, set: c.set})
		var fates []table.Disposition
		eachRow(t, read, func(row *table.Row) { fates = append(fates, row.Disposition) })
		if len(fates) != 2*half+1 || fates[half] != c.fate || read.Columns[2].Type != c.qty {
			t.Errorf("%s: %d rows, fate %d, type %s", c.middle, len(fates), fates[half], read.Columns[2].Type)
		}
	}
}

func TestWidestTable(t *testing.T) {
	var header, row []string
	for i := range 16384 {
		header, row = append(header, fmt.Sprint("c", i)), append(row, "1.50")
	}
	read := mustRead(t, example{text: strings.Join(header, ",") + strings.Repeat("\n"+strings.Join(row, ","), 3), options: table.Options{Profile: true}})
	lines, _ := describe(t, read)
	if len(lines) != 3 || !strings.HasSuffix(lines[2], `"c16383":1.5`) || read.Range != "A1:XFD4" {
		t.Errorf("%d rows in %s", len(lines), read.Range)
	}
}

func TestWarningsAreFew(t *testing.T) {
	read := mustRead(t, example{text: strings.Repeat("a,", 500) + "a\n" + strings.Repeat("1,", 500) + "1\n"})
	if len(read.Warnings) > 25 || !strings.Contains(read.Warnings[len(read.Warnings)-1], "480 more") {
		t.Errorf("%d warnings, ending in %s", len(read.Warnings), read.Warnings[len(read.Warnings)-1])
	}
}

func TestProfile(t *testing.T) {
	profilesOf := func(text string) []schema.Profile {
		read := mustRead(t, example{text: text, options: table.Options{Profile: true}})
		eachRow(t, read, func(*table.Row) {})
		eachRow(t, read, func(*table.Row) {})
		return read.Profiles
	}
	want := []schema.Profile{
		{Empty: 1, Distinct: 2, Min: "a", Max: "b", Samples: []string{"b", "a"}},
		{
			Distinct: 3, Min: "-2", Max: "10", Mean: new(4.0), Median: new(4.0), StdDev: new(4.8989794855664),
			Samples: []string{"10", "4", "-2"}, Integers: true,
		},
	}
	diff := gocmp.Diff(want, profilesOf("s,n\nb,10\na,4\n,4\nb,-2\n"))
	if diff != "" {
		t.Error(diff)
	}
	p := profilesOf("n\n0.10000000000000000002\n0.10000000000000000001\n")[0]
	if p.Min != "0.10000000000000000001" || p.Max != "0.10000000000000000002" {
		t.Errorf("the extremes are not exact: %+v", p)
	}
	var long strings.Builder
	for i := range 50_000 {
		fmt.Fprint(&long, "\n", i)
	}
	p = profilesOf("n" + long.String())[0]
	if math.Abs(float64(p.Distinct)-50_000) > 2500 || math.Abs(*p.Median-25_000) > 1500 || *p.Mean != 24999.5 || !slices.Equal(p.Estimated, []string{"distinct", "median"}) {
		t.Errorf("%+v, median %v, mean %v", p, *p.Median, *p.Mean)
	}
}

func TestEmpty(t *testing.T) {
	empty, err := table.Empty(t.Context(), table.Options{Shape: job.Shape{IDKeys: []string{"id"}}})
	if err != nil {
		t.Fatal(err)
	}
	lines, _ := describe(t, empty)
	if lines != nil || empty.Columns[0].Name != empty.Keys[0] || empty.Place(0, 1) == "" || empty.Close() != nil {
		t.Errorf("%+v has the rows %q", empty, lines)
	}
}

func TestStoppingLeavesNoFiles(t *testing.T) {
	path, temporary := filepath.Join(t.TempDir(), "in.csv"), t.TempDir()
	if err := os.WriteFile(path, []byte(stock), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := table.Open(t.Context(), table.Input{Path: path, Name: "in.csv", TempDir: temporary})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	sheets, _ := file.Sheets()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := table.Read(cancelled, sheets, table.Options{}); !errors.Is(err, context.Canceled) || fault.IsRefusal(err) {
		t.Errorf("a cancelled Read gave %v", err)
	}
	if _, err := table.Read(t.Context(), sheets, table.Options{MaxRows: 1}); !fault.IsRefusal(err) {
		t.Errorf("a long file gave %v", err)
	}
	read, err := table.Read(t.Context(), sheets, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := read.Rows(cancelled, func(*table.Row) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Rows gave %v", err)
	}
	if err := read.Close(); err != nil {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(temporary)
	if len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
