//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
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
func (b *testbed) timeRead(arguments ...string) func() measurement {
	return func() measurement {
		m := b.run("sluice", append([]string{"read"}, arguments...)...)
		if m.lines != xlsRows {
			b.Fatalf("read %d rows of %s, want %d", m.lines, arguments[0], xlsRows)
		}
		return m
	}
}

func BenchmarkReadByFormat(b *testing.B) {
	tb := embedded(b)
	in := input{shape: suppliers, rows: xlsRows}
	table := in.table()
	text, positions := table.Fixed()
	fixedWidth := []string{savedAs(b, "fixed.txt", text), "--set", "file_format=fixed"}
	for _, p := range positions {
		fixedWidth = append(fixedWidth, "--set", fmt.Sprintf("columns.%s.position=%d-%d", p.Name, p.First, p.Last))
	}
	for _, c := range []struct {
		name      string
		arguments []string
	}{
		{name: "csv", arguments: []string{in.file(b, "csv")}},
		{name: "csv by zip_member", arguments: []string{in.file(b, "zip"), "--set", "zip_member=data"}},
		{name: "fixed width", arguments: fixedWidth},
		{name: "xls", arguments: []string{savedAs(b, "binary.xls", table.XLS())}},
		{name: "Excel 2003 XML", arguments: []string{savedAs(b, "xml.xls", table.ExcelXML())}},
		{name: "html", arguments: []string{savedAs(b, "page.html", table.HTML())}},
		{name: "ods", arguments: []string{savedAs(b, "table.ods", table.ODS(b))}},
		{name: "parquet", arguments: []string{savedAs(b, "table.parquet", table.Parquet(b))}},
	} {
		report(b, "65,000 rows of 10 columns: "+c.name, median(tb.timeRead(c.arguments...))[0])
	}
}

// BenchmarkXLS needs CALAMINE_PYTHON, a Python that has python-calamine.
func BenchmarkXLS(b *testing.B) {
	python, err := exec.LookPath(os.Getenv("CALAMINE_PYTHON"))
	if err != nil {
		b.Skip("set CALAMINE_PYTHON to a Python that has python-calamine")
	}
	tb := embedded(b)
	link := filepath.Join(workspace, "python") // where the testbed looks for programs
	must(b, os.Symlink(python, link))
	defer os.Remove(link)
	book := savedAs(b, "binary.xls", input{shape: suppliers, rows: xlsRows}.table().XLS())
	took := median(tb.timeRead(book), func() measurement { return tb.run("python", "-c", calamineScript, book) })
	if strings.TrimSpace(string(took[1].last)) != fmt.Sprint(10*(xlsRows+1)) {
		b.Fatalf("python-calamine read %s cells", took[1].last)
	}
	report(b, "650,000 cells of .xls: sluice read", took[0])
	report(b, "python-calamine, only reading", took[1])
	report(b, "faster by", comparison{got: took[1].seconds / took[0].seconds, target: 1, unit: "x"})
}
