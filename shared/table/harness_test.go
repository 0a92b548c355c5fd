package table_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/table"
)

// example is a file and what must become of it.
type example struct {
	name string
	// text is the file, saved under the name as (in.csv by default). A workbook is built by sheet instead.
	text, as string
	sheet    func(*book)
	// set holds settings as the command line takes them.
	set     []string
	options table.Options
	// want has a line for each row: a record's JSON without its braces, or "left out N", "rejected N" or "delete KEY".
	want string
	// says matches the warnings and reasons; without it there must be no warning but for rows left out.
	says string
	// refused matches the refusal.
	refused string
	// properties is their JSON without the braces.
	properties string
}

// remembering returns the catalog of a dataset that has those columns.
func remembering(columns ...schema.Column) schema.Catalog {
	return schema.Catalog{}.With(schema.Description{Schema: schema.Schema{Columns: columns}}, true)
}

// keyedBy returns an empty table of the user's, whose key attributes have those kinds.
func keyedBy(kinds ...record.Kind) *schema.UserTable {
	user := &schema.UserTable{Scan: func(context.Context, func(store.Row) error) error { return nil }}
	for i, kind := range kinds {
		user.Info.Key = append(user.Info.Key, store.Attribute{Name: fmt.Sprint("key", i), Kind: kind})
	}
	return user
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, e.check)
	}
}

func (e example) check(t *testing.T) {
	read, err := e.read(t)
	if e.refused != "" || err != nil {
		if e.refused == "" || !fault.IsRefusal(err) || !regexp.MustCompile(e.refused).MatchString(err.Error()) {
			t.Fatalf("got the error %v, want a refusal that matches /%s/", err, e.refused)
		}
		return
	}
	lines, reasons := describe(t, read)
	diff := gocmp.Diff(linesOf(e.want), lines)
	if diff != "" {
		t.Errorf("rows (-want +got):\n%s\n%q", diff, reasons)
	}
	said := strings.Join(append(reasons, read.Warnings...), "\n")
	if !regexp.MustCompile(e.says).MatchString(said) {
		t.Errorf("nothing matches /%s/ in:\n%s", e.says, said)
	}
	for _, warning := range read.Warnings {
		if e.says == "" && !slices.Contains(read.LeftOutWarnings, warning) {
			t.Errorf("unexpected warning: %s", warning)
		}
	}
	got := unbraced(read.Properties)
	if got != e.properties && (e.sheet == nil || e.properties != "" && !strings.HasSuffix(got, e.properties)) {
		t.Errorf("properties are %s, want %s", got, e.properties)
	}
}

func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (e example) open(t testing.TB) (*table.File, job.Method, error) {
	t.Helper()
	rule, err := job.ParseSet(job.Upsert, e.set)
	if err != nil {
		t.Fatal(err)
	}
	method := *rule.Methods.Update
	dir := t.TempDir()
	name := cmp.Or(e.as, "in.csv")
	content := []byte(e.text)
	if e.sheet != nil {
		name, content = "in.xlsx", workbook(t, e.sheet)
	}
	if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := table.Open(t.Context(), table.Input{
		Path: filepath.Join(dir, name), Name: name, Reading: method.Reading, Positions: method.Positions(), TempDir: dir,
	})
	if err == nil {
		t.Cleanup(func() { file.Close() })
	}
	return file, method, err
}

func (e example) read(t testing.TB) (*table.Table, error) {
	t.Helper()
	return readParts(t, e)
}

// readParts reads the examples as one table, with the settings of the last.
func readParts(t testing.TB, parts ...example) (*table.Table, error) {
	t.Helper()
	var sheets []table.Sheet
	var options table.Options
	for _, e := range parts {
		file, method, err := e.open(t)
		if err != nil {
			return nil, err
		}
		sheet, err := file.OnlySheet(t.Context())
		if err != nil {
			return nil, err
		}
		sheets, options = append(sheets, sheet), e.options
		options.Shape = method.Shape
	}
	read, err := table.Read(t.Context(), sheets, options)
	if err == nil {
		t.Cleanup(func() { read.Close() })
	}
	return read, err
}

func mustRead(t testing.TB, parts ...example) *table.Table {
	t.Helper()
	read, err := readParts(t, parts...)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func describe(t testing.TB, read *table.Table) (lines, reasons []string) {
	t.Helper()
	eachRow(t, read, func(row *table.Row) {
		switch row.Disposition {
		case table.Record:
			fields := make([]record.Field, len(row.Values))
			for i, value := range row.Values {
				fields[i] = record.Field{Name: read.Columns[i].Name, Value: value}
			}
			lines = append(lines, cmp.Or(unbraced(fields), "nothing"))
		case table.Deletion:
			lines = append(lines, "delete "+row.Key)
		case table.Rejected:
			lines, reasons = append(lines, fmt.Sprint("rejected ", row.Number)), append(reasons, row.Reason)
		case table.LeftOut:
			lines = append(lines, fmt.Sprint("left out ", row.Number))
		}
	})
	return lines, reasons
}

func eachRow(t testing.TB, read *table.Table, visit func(*table.Row)) {
	t.Helper()
	if err := read.Rows(context.WithoutCancel(t.Context()), func(row *table.Row) error { visit(row); return nil }); err != nil {
		t.Fatal(err)
	}
}

func unbraced(fields []record.Field) string {
	object := record.AppendObject(nil, fields)
	return string(object[1 : len(object)-1])
}

// book builds a workbook, one sheet at a time.
type book struct {
	*excelize.File
	t    testing.TB
	name string
}

func workbook(t testing.TB, build func(*book)) []byte {
	t.Helper()
	b := &book{excelize.NewFile(), t, "Sheet1"}
	defer b.Close()
	build(b)
	content, err := b.WriteToBuffer()
	b.must(err)
	return content.Bytes()
}

func (b *book) must(err error) {
	if err != nil {
		b.t.Fatal(err)
	}
}

type cells = []any

// at writes rows, starting at a cell such as B3.
func (b *book) at(corner string, rows ...cells) *book {
	column, top, err := excelize.CellNameToCoordinates(corner)
	b.must(err)
	for i, row := range rows {
		start, err := excelize.CoordinatesToCellName(column, top+i)
		b.must(err)
		b.must(b.SetSheetRow(b.name, start, &row))
	}
	return b
}

func (b *book) next(name string) *book {
	_, err := b.NewSheet(name)
	b.must(err)
	b.name = name
	return b
}

func (b *book) merge(ranges ...string) {
	for _, cells := range ranges {
		first, last, _ := strings.Cut(cells, ":")
		b.must(b.MergeCell(b.name, first, last))
	}
}

func (b *book) table(name, cells string) {
	b.must(b.AddTable(b.name, &excelize.Table{Name: name, Range: cells}))
}

// rewrite changes a part of the workbook, for what excelize cannot write.
func (b *book) rewrite(part, old, replacement string) {
	content, err := b.WriteToBuffer()
	b.must(err)
	b.File, err = excelize.OpenReader(content)
	b.must(err)
	stored, _ := b.Pkg.Load(part)
	text, _ := stored.([]byte)
	if !strings.Contains(string(text), old) {
		b.t.Fatalf("%s lacks %s:\n%s", part, old, text)
	}
	b.Pkg.Store(part, []byte(strings.ReplaceAll(string(text), old, replacement)))
}

func (b *book) asDates(first, last string) { b.style(first, last, "yyyy-mm-dd") }

func (b *book) style(first, last, numberFormat string) {
	style, err := b.NewStyle(&excelize.Style{CustomNumFmt: &numberFormat})
	b.must(err)
	b.must(b.SetCellStyle(b.name, first, last, style))
}
