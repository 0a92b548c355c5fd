//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// hasPython reports whether BENCH_PYTHON names a Python that has the modules, and makes it the program "python".
func hasPython(b *testing.B, modules string) bool {
	python, err := exec.LookPath(os.Getenv("BENCH_PYTHON"))
	if err == nil {
		err = exec.CommandContext(b.Context(), python, "-c", "import "+modules).Run()
	}
	if err != nil {
		fmt.Printf("  The peer is missing: set BENCH_PYTHON to a Python that has %s.\n", modules)
		return false
	}
	link := filepath.Join(workspace, "python") // where the testbed looks for programs
	must(b, os.Symlink(python, link))
	b.Cleanup(func() { must(b, os.Remove(link)) })
	return true
}

// polarsScript takes the function that reads the file. It types each column from all its values, as Sluice does.
const polarsScript = `import sys, polars
polars.%s(sys.argv[1], infer_schema_length=None).write_ndjson(sys.stdout.buffer)`

// lastRecord returns the values in the last line of JSON Lines, without their types: Polars leaves a workbook's "true" as text.
func (m measurement) lastRecord(b *testing.B) string {
	lines := strings.Split(strings.TrimSpace(string(m.last)), "\n")
	var record map[string]any
	must(b, json.Unmarshal([]byte(lines[len(lines)-1]), &record))
	return fmt.Sprint(record)
}

// runToFile is run with the output in a file, which it reads once the time is taken.
func (b *testbed) runToFile(program string, arguments ...string) measurement {
	file, err := os.CreateTemp(workspace, "output-")
	must(b.B, err)
	defer os.Remove(file.Name())
	defer file.Close()
	b.stdout = file
	m := b.run(program, arguments...)
	b.stdout = nil
	_, err = file.Seek(0, io.SeekStart)
	must(b.B, err)
	_, err = io.Copy(&m, file)
	must(b.B, err)
	return m
}

// BenchmarkPolars times whole processes, which write the same records as JSON Lines to the same kind of sink.
func BenchmarkPolars(b *testing.B) {
	tb := embedded(b)
	hasPolars := hasPython(b, "polars, fastexcel")
	for _, c := range []struct {
		what, extension, function string
		rows                      int
		target                    float64
		run                       func(program string, arguments ...string) measurement
	}{
		{what: "CSV of 1 million rows, to a file", extension: "csv", function: "read_csv", rows: million, target: 1.2, run: tb.runToFile},
		{what: "CSV of 1 million rows, to a pipe", extension: "csv", function: "read_csv", rows: million, target: 1.2, run: tb.run},
		{what: "workbook of 2 million cells, to a file", extension: "xlsx", function: "read_excel", rows: 200_000, target: 3, run: tb.runToFile},
	} {
		file := input{shape: suppliers, rows: c.rows}.file(b, c.extension)
		candidates := []func() measurement{func() measurement { return c.run("sluice", "read", file) }}
		if hasPolars {
			candidates = append(candidates,
				func() measurement { return c.run("python", "-c", fmt.Sprintf(polarsScript, c.function), file) },
				func() measurement { return c.run("python", "-c", "import polars") })
		}
		took := medianOf(9, candidates...) // runs this short vary by a fifth
		sluice := took[0]
		if sluice.lines != c.rows {
			b.Fatalf("read %d rows, want %d", sluice.lines, c.rows)
		}
		report(b, c.what+": sluice read", sluice)
		if !hasPolars {
			continue
		}
		polars, startUp := took[1], took[2]
		if polars.lines != c.rows || sluice.lastRecord(b) != polars.lastRecord(b) {
			b.Fatalf("Polars wrote %d records, ending with %v; Sluice ended with %v", polars.lines, polars.lastRecord(b), sluice.lastRecord(b))
		}
		report(b, "Polars, with Python's start-up", polars)
		report(b, "faster by", comparison{got: polars.seconds / sluice.seconds, target: c.target, unit: "x"})
		fmt.Printf("  Without the %.2f s that Python takes to start and import Polars: %.2fx\n",
			startUp.seconds, (polars.seconds-startUp.seconds)/sluice.seconds)
	}
}

const (
	sparseRows   = 40_000
	sparseFields = 5
)

// scatteredRecords returns records of an id and sparseFields members, whose names are drawn from that many.
func scatteredRecords(names int, opening, field, closing string) string {
	random := rand.New(rand.NewPCG(1, 2))
	word := words(latin, 1)
	var content strings.Builder
	for i := range sparseRows {
		fmt.Fprintf(&content, opening, i)
		first := random.IntN(names)
		for j := range sparseFields {
			name := (first + j*names/sparseFields) % names
			fmt.Fprintf(&content, field, name, word(random))
		}
		content.WriteString(closing)
	}
	return content.String()
}

// workbookUpTo returns a workbook whose rows each have an id and sparseFields cells, the last in that column.
func workbookUpTo(b *testing.B, lastColumn int) string {
	random := rand.New(rand.NewPCG(1, 2))
	word := words(latin, 1)
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	must(b, err)
	cells := make([]any, lastColumn)
	copy(cells, []any{"id", "name", "street", "city", "country"})
	cells[lastColumn-1] = "note"
	must(b, sheet.SetRow("A1", cells))
	for i := range sparseRows {
		cells[0] = fmt.Sprintf("S%08d", i)
		for column := 1; column < sparseFields; column++ {
			cells[column] = word(random)
		}
		cells[lastColumn-1] = word(random)
		must(b, sheet.SetRow(fmt.Sprint("A", i+2), cells))
	}
	must(b, sheet.Flush())
	content, err := book.WriteToBuffer()
	must(b, err)
	return content.String()
}

// timeFirstLoad returns a measurement of an import into an empty embedded store.
func timeFirstLoad(b *testing.B, rows int, file string, arguments ...string) func() measurement {
	return func() measurement {
		return embedded(b).load(file, rows, slices.Concat(arguments, []string{"--key", "id"})...)
	}
}

func BenchmarkSparse(b *testing.B) {
	tb := embedded(b)
	jsonLines := func(names int) string { return scatteredRecords(names, `{"id":"S%08d"`, `,"f%d":%q`, "}\n") }
	xml := func(names int) string {
		return "<rows>" + scatteredRecords(names, "<row><id>S%08d</id>", "<f%d>%s</f%[1]d>", "</row>\n") + "</rows>"
	}
	for _, c := range []struct{ what, extension, dense, sparse string }{
		{what: "JSON records over 8,000 names", extension: "jsonl", dense: jsonLines(sparseFields), sparse: jsonLines(8000)},
		{what: "XML records over 8,000 names", extension: "xml", dense: xml(sparseFields), sparse: xml(8000)},
		{what: "rows up to column XFD", extension: "xlsx", dense: workbookUpTo(b, 1+sparseFields), sparse: workbookUpTo(b, excelize.MaxColumns)},
	} {
		dense := savedAs(b, "dense."+c.extension, c.dense)
		sparse := savedAs(b, "sparse."+c.extension, c.sparse)
		for _, command := range []struct {
			name string
			took []measurement
		}{
			{name: "read", took: median(tb.timeRead(sparseRows, sparse), tb.timeRead(sparseRows, dense))},
			{name: "import", took: median(timeFirstLoad(b, sparseRows, sparse), timeFirstLoad(b, sparseRows, dense))},
		} {
			report(b, fmt.Sprintf("40,000 %s: %s", c.what, command.name), command.took[0])
			ratio := command.took[0].seconds / command.took[1].seconds
			report(b, "of the time that dense ones take", comparison{got: ratio, target: 10, unit: "x", atMost: true})
		}
	}
}

func BenchmarkExportWorkbook(b *testing.B) {
	tb := embedded(b)
	tb.load(input{shape: suppliers, rows: million}.file(b, "csv"), million, replace...)
	book := filepath.Join(b.TempDir(), "d.xlsx")
	took := median(func() measurement { return tb.sluice("export", "d", "-o", book) })[0]
	tb.timeRead(million, book)()
	report(b, "1 million rows from the embedded store as xlsx", took)
	report(b, "time", comparison{got: took.seconds, target: 4, unit: " s", atMost: true})
}
