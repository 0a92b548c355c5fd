package tablefiles

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/table"
)

var suppliers = Table{
	Columns: []Column{{Name: "id"}, {Name: "name"}, {Name: "balance", IsNumber: true}, {Name: "since"}, {Name: "city"}},
	Rows: [][]string{
		{"007", `Müller & Söhne <"Nord">`, "1234.5", "2024-03-25", "Köln"},
		{"008", "株式会社 😀", "-0.07", "1999-12-31", ""},
		{"010", "Bolt, Ltd", "", "2000-02-29", "Leeds"},
		{"011", "Cog", "123456789012", "2024-01-02", "Lyon"},
	},
}

// records returns a file's records, each with its values by name, and fails on any other row but a trailer.
func records(t *testing.T, in table.Input) []map[string]record.Value {
	t.Helper()
	in.Name = filepath.Base(in.Path)
	in.TempDir = t.TempDir()
	file, err := table.Open(t.Context(), in)
	ft.Must(t, err)
	defer func() { ft.Must(t, file.Close()) }()
	sheet, err := file.OnlySheet(t.Context())
	ft.Must(t, err)
	read, err := table.Read(t.Context(), []table.Sheet{sheet}, table.Options{})
	ft.Must(t, err)
	defer func() { ft.Must(t, read.Close()) }()
	var all []map[string]record.Value
	ft.Must(t, read.Rows(t.Context(), func(row *table.Row) error {
		if row.Reason == "the trailer" {
			return nil
		}
		if row.Disposition != table.Record {
			return fmt.Errorf("row %d is no record: %s", row.Number, row.Reason)
		}
		values := map[string]record.Value{}
		for i, value := range row.Values {
			values[read.Columns[i].Name] = value
		}
		all = append(all, values)
		return nil
	}))
	return all
}

func saved(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	ft.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (t Table) records() []map[string]record.Value {
	var all []map[string]record.Value
	for _, texts := range t.Rows {
		values := map[string]record.Value{}
		for i, text := range texts {
			value := record.StringOf(text)
			if t.Columns[i].IsNumber {
				value.Kind = record.Number
			}
			if text == "" {
				value = record.Value{}
			}
			values[t.Columns[i].Name] = value
		}
		all = append(all, values)
	}
	return all
}

func (t Table) delimited(tb testing.TB, delimiter rune) string {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	writer.Comma = delimiter
	var header []string
	for _, column := range t.Columns {
		header = append(header, column.Name)
	}
	ft.Must(tb, writer.WriteAll(append([][]string{header}, t.Rows...)))
	return out.String()
}

func (t Table) jsonLines(tb testing.TB) string {
	var out strings.Builder
	for _, texts := range t.Rows {
		var members []string
		for i, text := range texts {
			value, err := json.Marshal(text)
			ft.Must(tb, err)
			if t.Columns[i].IsNumber && text != "" {
				value = []byte(text)
			}
			members = append(members, fmt.Sprintf("%q:%s", t.Columns[i].Name, value))
		}
		out.WriteString("{" + strings.Join(members, ",") + "}\n")
	}
	return out.String()
}

func TestOneTableGivesTheSameRecordsInEveryFormat(t *testing.T) {
	want := suppliers.records()
	for name, content := range map[string]string{
		"plain.csv":       suppliers.delimited(t, ','),
		"plain.jsonl":     suppliers.jsonLines(t),
		"binary.xls":      suppliers.XLS(),
		"excel2003.xls":   suppliers.ExcelXML(),
		"page.xls":        suppliers.HTML(),
		"tabs.xls":        suppliers.delimited(t, '\t'),
		"utf16-tabs.xls":  UTF16("\uFEFF" + suppliers.delimited(t, '\t')),
		"utf16-page.xls":  UTF16("\uFEFF" + suppliers.HTML()),
		"utf16-xml.xls":   UTF16("\uFEFF" + suppliers.ExcelXML()),
		"ods-inside.xls":  suppliers.ODS(t),
		"xls-inside.xlsx": suppliers.XLS(),
		"excel2003.xml":   suppliers.ExcelXML(),
		"page.html":       suppliers.HTML(),
		"plain.ods":       suppliers.ODS(t),
		"plain.parquet":   suppliers.Parquet(t),
		"packed.zip":      ft.Zip(t, map[string]string{"a.xls": suppliers.XLS()}),
	} {
		t.Run(name, func(t *testing.T) { ft.Equal(t, records(t, table.Input{Path: saved(t, name, content)}), want) })
	}
	t.Run("fixed", func(t *testing.T) {
		content, positions := suppliers.Fixed()
		in := table.Input{Path: saved(t, "in.txt", content+"TRL4\n"), Positions: positions}
		in.Reading = job.Reading{Format: job.Fixed, Trailer: `TRL(\d+)`}
		ft.Equal(t, records(t, in), want)
	})
	t.Run("zip_member", func(t *testing.T) {
		archive := ft.Zip(t, map[string]string{"out/readme.txt": "hello", "out/data.ods": suppliers.ODS(t)})
		ft.Equal(t, records(t, table.Input{Path: saved(t, "in.zip", archive), Reading: job.Reading{ZipMember: "^data"}}), want)
	})
}

func TestTextOfParquetStaysText(t *testing.T) {
	texts := Table{Columns: []Column{{Name: "amount"}, {Name: "day"}, {Name: "flag"}}, Rows: [][]string{{"1.50", "25/03/2024", "TRUE"}}}
	ft.Equal(t, records(t, table.Input{Path: saved(t, "in.parquet", texts.Parquet(t))}), texts.records())
}

func TestParquetWithTooManyRowsIsRefusedUnread(t *testing.T) {
	in := table.Input{Path: saved(t, "in.parquet", suppliers.Parquet(t)), Name: "in.parquet", MaxRows: len(suppliers.Rows)}
	ft.Equal(t, records(t, in), suppliers.records())
	in.MaxRows--
	_, err := table.Open(t.Context(), in)
	ft.Refused(t, err, "limit of 3 rows")
}
