package table_test

import (
	"slices"
	"testing"
	"unicode/utf8"

	"sluice/shared/fault"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

var fuzzedSettings = [][]string{
	nil, {"id_keys=sku"}, {"header_row=0"}, {"header_row=2", "last_row=4"}, {`trailer=TRL\|?(\d*)`}, {"decimal=,", "null_values=x"},
	{"id_keys=sku", "delete_when.column=name", "delete_when.values=Nut"}, {"columns.qty.type=date", "columns.name.type=list", "columns.sku.pad=4"},
}

// FuzzRead checks that any file is refused, or gives rows that agree with its columns.
func FuzzRead(f *testing.F) {
	for i, seed := range []string{
		stock, "Stock\nAs of:,2024-01-01\n\n" + stock + "Total,,5\n\nSource: ERP", firms + "Subtotal,,,12\n,,,12\n", "a;b\n1.234,5-;25.03.2024 11:30\n",
		stock + "TRL|2", "name,Q1,\n,Jan,Feb\n--,--,--\nBolt,1,2\n",
	} {
		f.Add(seed, uint8(0), uint8(i))
	}
	f.Add(`[{"sku":1,"name":[1],"qty":{"a":null}},{"sku":"x","name":true}]`, uint8(1), uint8(7))
	f.Add(`[["sku","qty"],[1,2],["Total",2]]`, uint8(1), uint8(0))
	f.Add(`<r><v sku="1"><name>a</name><name>b</name></v><v sku="2"/></r>`, uint8(2), uint8(1))
	f.Fuzz(func(t *testing.T, text string, format, settings uint8) {
		e := example{text: text, as: []string{"in.csv", "in.json", "in.xml"}[format%3], set: fuzzedSettings[int(settings)%len(fuzzedSettings)]}
		e.options.Profile = true
		read, err := e.read(t)
		if err != nil {
			if !fault.IsRefusal(err) {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		for i, column := range read.Columns {
			if column.Name == "" || slices.ContainsFunc(read.Columns[:i], func(c schema.Column) bool { return record.SameName(c.Name, column.Name) }) {
				t.Fatalf("the names are %+v", read.Columns)
			}
		}
		eachRow(t, read, func(row *table.Row) {
			kept := row.Disposition == table.Record || row.Disposition == table.Deletion
			if kept == (row.Reason != "") || kept && len(read.Keys) > 0 && row.Key == "" {
				t.Fatalf("the row is %+v", row)
			}
			for i, value := range row.Values {
				if value.Kind != record.Absent && (value.Kind != read.Columns[i].Type.Kind() || !utf8.ValidString(value.String())) {
					t.Fatalf("%+v is in the column %+v", value, read.Columns[i])
				}
			}
		})
	})
}
