//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/internal/tablefiles"
	"sluice/shared/job"
)

// xlsRows is nearly all that a sheet of .xls holds. Every format gets as many, so that the figures compare.
const xlsRows = 65_000

// calamineScript reads every cell into Python values, and prints how many there are.
const calamineScript = `import sys, python_calamine as c
print(sum(map(len, c.CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0).to_python())))`

func (in input) table() tablefiles.Table {
	var table tablefiles.Table
	for line, row := range in.all() {
		if line > 0 {
			table.Rows = append(table.Rows, slices.Clone(row))
			continue
		}
		for i, name := range row {
			table.Columns = append(table.Columns, tablefiles.Column{Name: name, IsNumber: in.isNumber(i)})
		}
	}
	return table
}

func savedAs(b *testing.B, name, content string) string {
	path := filepath.Join(b.TempDir(), name)
	must(b, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// timeRead returns a measurement of `sluice read`, which must print every row.
func (b *testbed) timeRead(rows int, file string, flags ...string) func() measurement {
	return func() measurement {
		m := b.run("sluice", append([]string{"read", file}, flags...)...)
		if m.lines != rows {
			b.Fatalf("read %d rows of %s, want %d", m.lines, file, rows)
		}
		return m
	}
}

// reading is a way to read a table: a file, and its settings as --set takes them.
type reading struct {
	name, file string
	settings   []string
}

func (r reading) flags() []string {
	var flags []string
	for _, setting := range r.settings {
		flags = append(flags, "--set", setting)
	}
	return flags
}

// readingsOf returns a table in each format, and with the settings that add work for each row. All give every row.
func readingsOf(b *testing.B, in input) []reading {
	table := in.table()
	text, positions := table.Fixed()
	fixedWidth := []string{"file_format=fixed"}
	for _, p := range positions {
		fixedWidth = append(fixedWidth, fmt.Sprintf("columns.%s.position=%d-%d", p.Name, p.First, p.Last))
	}
	csv := in.file(b, "csv")
	return []reading{
		{name: "csv", file: csv},
		{name: "csv with where", file: csv, settings: []string{"where.country.not=XX", "where.since.min=2000-01-01"}},
		{name: "csv with a computed column", file: csv, settings: []string{"columns.place.value={city}, {country}"}},
		{name: "csv by zip_member", file: in.file(b, "zip"), settings: []string{"zip_member=data"}},
		{name: "fixed width", file: savedAs(b, "fixed.txt", text), settings: fixedWidth},
		{name: "xls", file: savedAs(b, "binary.xls", table.XLS())},
		{name: "Excel 2003 XML", file: savedAs(b, "xml.xls", table.ExcelXML())},
		{name: "html", file: savedAs(b, "page.html", table.HTML())},
		{name: "ods", file: savedAs(b, "table.ods", table.ODS(b))},
		{name: "parquet", file: savedAs(b, "table.parquet", table.Parquet(b))},
	}
}

// timePoll returns a measurement of a first load in the poll function.
func timePoll(b *testing.B, rows int, r reading) func() measurement {
	rule, err := job.ParseSet(job.Replace, append([]string{"path=in", "id_keys=id"}, r.settings...))
	must(b, err)
	method, err := json.Marshal(rule.Methods.Replace)
	must(b, err)
	return func() measurement {
		tb := newTestbed(b)
		tb.putJob("", "replace_method: "+string(method))
		return tb.poll(r.file, rows)
	}
}

func BenchmarkReadByFormat(b *testing.B) {
	const fewRows = xlsRows / 10
	tb := embedded(b)
	small := readingsOf(b, input{shape: suppliers, rows: fewRows})
	for i, many := range readingsOf(b, input{shape: suppliers, rows: xlsRows}) {
		few := small[i]
		reportGrowth(b, many.name+": read",
			median(tb.timeRead(fewRows, few.file, few.flags()...), tb.timeRead(xlsRows, many.file, many.flags()...)))
		reportGrowth(b, many.name+": import",
			median(timeFirstLoad(b, fewRows, few.file, few.flags()...), timeFirstLoad(b, xlsRows, many.file, many.flags()...)))
		reportGrowth(b, many.name+": in the function", median(timePoll(b, fewRows, few), timePoll(b, xlsRows, many)))
	}
}

// reportGrowth takes the measurements of a tenth of the rows and of all.
func reportGrowth(b *testing.B, what string, took []measurement) {
	report(b, "65,000 rows, "+what, took[1])
	growth := comparison{got: took[1].seconds / took[0].seconds, target: 13, unit: "x", atMost: true}
	report(b, fmt.Sprintf("of the time of 6,500 (%.2f s, %d MB)", took[0].seconds, took[0].peakMB), growth)
}

func BenchmarkXLS(b *testing.B) {
	tb := embedded(b)
	book := savedAs(b, "binary.xls", input{shape: suppliers, rows: xlsRows}.table().XLS())
	ours := tb.timeRead(xlsRows, book)
	if !hasPython(b, "python_calamine") {
		report(b, "650,000 cells of .xls: sluice read", median(ours)[0])
		return
	}
	took := median(ours, func() measurement { return tb.run("python", "-c", calamineScript, book) })
	if strings.TrimSpace(string(took[1].last)) != fmt.Sprint(10*(xlsRows+1)) {
		b.Fatalf("python-calamine read %s cells", took[1].last)
	}
	report(b, "650,000 cells of .xls: sluice read", took[0])
	report(b, "python-calamine, only reading", took[1])
	report(b, "faster by", comparison{got: took[1].seconds / took[0].seconds, target: 1, unit: "x"})
}
