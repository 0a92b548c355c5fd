package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"sluice/shared/job"
	"sluice/shared/record"
)

func (b fixture) export(format job.Format) (string, error) {
	var out strings.Builder
	_, err := b.open().Export(b.Context(), &out, format, func(int) {})
	return out.String(), err
}

const awkward = `id,text,amount,day,moment,clock,flag
0042,"a ""b"", c; d",-12.5,2024-02-29,2024-03-25T11:30:59,08:05:00,true
1,"two
lines",12345678901234567890.123456789,1900-03-01,1900-03-01T00:00:01,23:59:59,false
2,_x0041_ _x005F_ _x0041_x0042_ <&> ]]> 😀,0.000001234567890123456,1899-12-31,2024-03-25T00:00:00,00:00:00,
3,+420123,999999999999999,9999-12-31,9999-12-31T23:59:59,,
4,-,0.1,1900-02-28,2024-03-25T11:30:00.123456,12:00:00.5,
5,TRUE,1000000000000001.5,0001-01-01,1969-12-31T23:59:59,,
`

func TestExportComesBackAsItWas(t *testing.T) {
	for _, format := range []job.Format{job.JSONL, job.CSV, job.XLSX} {
		t.Run(string(format), func(t *testing.T) {
			b := newFixture(t)
			b.load("a.csv", awkward, "id_keys=id")
			var types []record.Type
			for _, column := range b.open().Catalog.Columns {
				types = append(types, column.Type)
			}
			diff := cmp.Diff([]record.Type{"string", "string", "number", "date", "datetime", "time", "boolean"}, types)
			if diff != "" {
				t.Fatal(diff)
			}
			want, _ := b.export(job.JSONL)
			exported, err := b.export(format)
			b.check(err)
			for name, into := range map[string]fixture{"the same dataset": b, "a new one": newFixture(t)} {
				run := into.load("b."+string(format), exported, "id_keys=id", "action=replace")
				if run.Error != "" {
					t.Fatalf("into %s: %s", name, run.Error)
				}
				got, _ := into.export(job.JSONL)
				if got != want {
					t.Errorf("into %s: %s", name, cmp.Diff(want, got))
				}
			}
		})
	}
}

func TestFormulasStayText(t *testing.T) {
	b := newFixture(t)
	b.load("a.jsonl", `{"id":"a","=name":"=1+2","n":-3}
{"id":"b","=name":"@SUM(A1)"}
{"id":"c","=name":"-2+3"}
{"id":"d","=name":"x;=1+2"}
`, "id_keys=id")
	got, _ := b.export(job.CSV)
	if got != "id,'=name,n\na,'=1+2,-3\nb,'@SUM(A1),\nc,'-2+3,\nd,\"x;=1+2\",\n" {
		t.Errorf("got %q", got)
	}
	exported, err := b.export(job.XLSX)
	b.check(err)
	book, err := excelize.OpenReader(strings.NewReader(exported))
	b.check(err)
	for cell, want := range map[string]excelize.CellType{"B1": excelize.CellTypeInlineString, "B2": excelize.CellTypeInlineString, "C2": excelize.CellTypeUnset} {
		got, _ := book.GetCellType("Sheet1", cell)
		if got != want {
			t.Errorf("%s has the type %v, want %v", cell, got, want)
		}
	}
	rows, _ := book.GetRows("Sheet1")
	if !cmp.Equal(rows[1], []string{"a", "=1+2", "-3"}) {
		t.Errorf("got %q", rows)
	}
}

func TestExportKeepsOthersAttributes(t *testing.T) {
	b := newFixture(t)
	b.load("a.csv", "id,b\n1,x\n", "id_keys=id")
	b.insert("2", record.Field{Name: "id", Value: record.StringOf("2")}, record.Field{Name: "a", Value: record.Value{Kind: record.Binary, Text: "hi"}})
	for format, want := range map[job.Format]string{
		job.CSV:   "id,b,a\n1,x,\n2,,aGk=\n",
		job.JSONL: `{"id":"1","b":"x"}` + "\n" + `{"id":"2","a":"aGk="}` + "\n",
	} {
		got, err := b.export(format)
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestWorkbookRefusesWhatItWouldAlter(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("😀", 16384): "32768 characters", "a\x00b": "U+0000", "a\uffff": "U+FFFF", strings.Repeat("é", 32767): "",
	} {
		b := newFixture(t)
		b.load("a.csv", "id,v\n1,x\n", "id_keys=id")
		b.insert("2", record.Field{Name: "id", Value: record.StringOf("2")}, record.Field{Name: "v", Value: record.StringOf(text)})
		exported, err := b.export(job.XLSX)
		if want == "" {
			b.check(err)
		} else if err == nil || exported != "" || !strings.Contains(err.Error(), `key "2", column "v"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10q: %v", text, err)
		}
	}
}

func TestSparseRecordsAreStoredAndExportedWhole(t *testing.T) {
	var wide strings.Builder
	for i := range 100 {
		fmt.Fprintf(&wide, `,"f%d":"old"`, i)
	}
	b := newFixture(t)
	b.load("a.jsonl", `{"id":"a"`+wide.String()+"}\n"+`{"id":"b","f9":"x","f10":"y","f99":"z"}`+"\n", "id_keys=id")
	b.load("b.jsonl", `{"id":"a"`+wide.String()+"}\n"+`{"id":"b","f20":"new","f3":"new","f99":null}`+"\n", "id_keys=id")
	want := `{"id":"a"` + wide.String() + "}\n" + `{"id":"b","f3":"new","f9":"x","f10":"y","f20":"new"}` + "\n"
	got, err := b.export(job.JSONL)
	if err != nil || got != want {
		t.Errorf("got %s and %v", got, err)
	}
}
