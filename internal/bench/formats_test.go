//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/internal/tablefiles"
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
func (b *testbed) timeRead(rows int, arguments ...string) func() measurement {
	return func() measurement {
		m := b.run("sluice", append([]string{"read"}, arguments...)...)
		if m.lines != rows {
			b.Fatalf("read %d rows of %s, want %d", m.lines, arguments[0], rows)
		}
		return m
	}
}

// reading is a way to read a table: a file and its flags.
type reading struct {
	name      string
	arguments []string
}

// readingsOf returns a table in each format, and with the settings that add work for each row. All give every row.
func readingsOf(b *testing.B, in input) []reading {
	table := in.table()
	text, positions := table.Fixed()
	fixedWidth := []string{savedAs(b, "fixed.txt", text), "--set", "file_format=fixed"}
	for _, p := range positions {
		fixedWidth = append(fixedWidth, "--set", fmt.Sprintf("columns.%s.position=%d-%d", p.Name, p.First, p.Last))
	}
	csv := in.file(b, "csv")
	return []reading{
		{name: "csv", arguments: []string{csv}},
		{name: "csv with where", arguments: []string{csv, "--set", "where.country.not=XX", "--set", "where.since.min=2000-01-01"}},
		{name: "csv with a computed column", arguments: []string{csv, "--set", "columns.place.value={city}, {country}"}},
		{name: "csv by zip_member", arguments: []string{in.file(b, "zip"), "--set", "zip_member=data"}},
		{name: "fixed width", arguments: fixedWidth},
		{name: "xls", arguments: []string{savedAs(b, "binary.xls", table.XLS())}},
		{name: "Excel 2003 XML", arguments: []string{savedAs(b, "xml.xls", table.ExcelXML())}},
		{name: "html", arguments: []string{savedAs(b, "page.html", table.HTML())}},
		{name: "ods", arguments: []string{savedAs(b, "table.ods", table.ODS(b))}},
		{name: "parquet", arguments: []string{savedAs(b, "table.parquet", table.Parquet(b))}},
	}
}

func BenchmarkReadByFormat(b *testing.B) {
	const fewRows = xlsRows / 10
	tb := embedded(b)
	small := readingsOf(b, input{shape: suppliers, rows: fewRows})
	for i, large := range readingsOf(b, input{shape: suppliers, rows: xlsRows}) {
		few, many := small[i].arguments, large.arguments
		reportGrowth(b, large.name+": read", median(tb.timeRead(fewRows, few...), tb.timeRead(xlsRows, many...)))
		reportGrowth(b, large.name+": import", median(timeFirstLoad(b, fewRows, few[0], few[1:]...), timeFirstLoad(b, xlsRows, many[0], many[1:]...)))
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
