// Package formattest is what the tests of the formats share.
package formattest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/record"
)

// File returns content as the parsers take it.
func File(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

// Endless returns a terabyte of head and then unit over and over. Only a reader that gives up can finish it.
func Endless(head, unit string) *io.SectionReader {
	return io.NewSectionReader(endless{head, strings.Repeat(unit, 1+4096/len(unit))}, 0, 1<<40)
}

type endless struct{ head, unit string }

func (e endless) ReadAt(p []byte, offset int64) (n int, _ error) {
	if offset < int64(len(e.head)) {
		n = copy(p, e.head[offset:])
	}
	for n < len(p) {
		n += copy(p[n:], e.unit[(offset+int64(n-len(e.head)))%int64(len(e.unit)):])
	}
	return n, nil
}

// Zip packs the members in the order of their names.
func Zip(t testing.TB, members map[string]string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, err := archive.Create(name)
		Must(t, err)
		_, err = io.WriteString(member, members[name])
		Must(t, err)
	}
	Must(t, archive.Close())
	return packed.String()
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal reports any difference.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Refused checks that err is a refusal that matches the pattern.
func Refused(t testing.TB, err error, pattern string) {
	t.Helper()
	if !fault.IsRefusal(err) || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("got the error %v (refusal: %t), want a refusal that matches %q", err, fault.IsRefusal(err), pattern)
	}
}

// SettingsFault checks that err is a settings fault that matches the pattern.
func SettingsFault(t testing.TB, err error, pattern string) {
	t.Helper()
	if !fault.IsSettings(err) || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("got the error %v (refusal: %t), want a settings fault that matches %q", err, fault.IsRefusal(err), pattern)
	}
}

// AllocatesUnder checks all that run allocates, which bounds what it holds at once.
func AllocatesUnder(t testing.TB, megabytes uint64, run func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	used := (after.TotalAlloc - before.TotalAlloc) >> 20
	if used >= megabytes {
		t.Errorf("allocated %d MB, want under %d", used, megabytes)
	}
}

// Result is all that a sheet gave.
type Result struct {
	format.Details
	Rows []format.Row
	Err  error
}

// Read reads a sheet, and checks what holds for any input.
func Read(t testing.TB, sheet format.Sheet) (result Result) {
	t.Helper()
	previous := 1
	result.Details, result.Err = sheet.Rows(t.Context(), func(row format.Row) error {
		if row.Number < previous || len(row.Cells) > format.MaxColumns+1 {
			t.Errorf("row %d, of %d cells, follows row %d", row.Number, len(row.Cells), previous)
		}
		if !slices.IsSorted(row.Filled) {
			t.Errorf("row %d has the filled positions %v, which are out of order", row.Number, row.Filled)
		}
		for position, cell := range row.Cells {
			_, isListed := slices.BinarySearch(row.Filled, position)
			if row.Filled != nil && !isListed && cell != (format.Cell{}) {
				t.Errorf("row %d holds %q at position %d, which is not among the filled", row.Number, cell.Text, position)
			}
			if !utf8.ValidString(cell.Text) {
				t.Errorf("row %d holds %q, which is not UTF-8", row.Number, cell.Text)
			}
		}
		previous = row.Number
		row.Cells = slices.Clone(row.Cells)
		row.Filled = nil
		row.Cleared = slices.Clone(row.Cleared)
		result.Rows = append(result.Rows, row)
		return nil
	})
	if result.Err != nil && !fault.IsRefusal(result.Err) {
		t.Errorf("the error is no refusal: %v", result.Err)
	}
	return result
}

// Drain reads a sheet and keeps nothing.
func Drain(t testing.TB, sheet format.Sheet) (rows int, err error) {
	_, err = sheet.Rows(t.Context(), func(format.Row) error { rows++; return nil })
	return rows, err
}

// Time reads a new sheet in each round of a benchmark, and reports the cost of a row.
func Time(b *testing.B, open func() format.Sheet) {
	b.ReportAllocs()
	total := 0
	for b.Loop() {
		rows, err := Drain(b, open())
		Must(b, err)
		total += rows
	}
	b.ReportMetric(float64(b.Elapsed())/float64(total), "ns/row")
}

// Want checks that the sheet was read as these lines of Show.
func (r Result) Want(t testing.TB, lines ...string) {
	t.Helper()
	Must(t, r.Err)
	var got []string
	for _, row := range r.Rows {
		got = append(got, Show(row))
	}
	Equal(t, got, lines)
}

// Texts returns the text of each cell.
func (r Result) Texts() (rows [][]string) {
	for _, row := range r.Rows {
		var texts []string
		for _, cell := range row.Cells {
			texts = append(texts, cell.Text)
		}
		rows = append(rows, texts)
	}
	return rows
}

// ClearedNames returns the names of the columns that each row clears.
func (r Result) ClearedNames() (rows [][]string) {
	for _, row := range r.Rows {
		var names []string
		for _, position := range row.Cleared {
			names = append(names, r.Names[position])
		}
		rows = append(rows, names)
	}
	return rows
}

var kindLabels = map[format.Kind]string{
	format.String: "s:", format.Number: "n:", format.Padded: "padded:", format.Bool: "b:", format.Date: "date:",
	format.DateTime: "datetime:", format.Time: "time:", format.Error: "error:", format.Uncached: "uncached",
}

// Show writes a row as "3: n:1|s:Acme", or as "3: fault".
func Show(row format.Row) string {
	if row.Fault != "" {
		return fmt.Sprintf("%d: fault", row.Number)
	}
	var cells []string
	for _, cell := range row.Cells {
		cell = cell.Plain()
		switch cell.Kind {
		case format.List:
			cell.Text = record.Value{Kind: record.List, Text: cell.Text}.String()
		case format.Map:
			cell.Text = record.Value{Kind: record.Map, Text: cell.Text}.String()
		}
		cells = append(cells, kindLabels[cell.Kind]+cell.Text)
	}
	return fmt.Sprintf("%d: %s", row.Number, strings.Join(cells, "|"))
}

var pieces = []string{"a", "Zoë", "42", "0", " ", ",", ";", "|", "\t", `"`, "'", `\`, "\n", "<", "&", "]]>", "中国", "😀"}

// Awkward returns a seeded table of texts that need escaping. None is empty or has outer spaces.
func Awkward(seed uint64) [][]string {
	random := rand.New(rand.NewPCG(seed, 0))
	rows, width := make([][]string, 1+random.IntN(20)), 2+random.IntN(6)
	for i := range rows {
		for len(rows[i]) < width {
			text := ""
			for range random.IntN(7) {
				text += pieces[random.IntN(len(pieces))]
			}
			text = strings.TrimSpace(text)
			if text != "" {
				rows[i] = append(rows[i], text)
			}
		}
	}
	return rows
}

// Suppliers fills in a template of ten verbs for each of count rows of typical master data.
func Suppliers(count int, template string) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, template, Supplier(i)...)
	}
	return out.String()
}

// Supplier returns the ten values of one such row.
func Supplier(i int) []any {
	mixed := i * 7919 % 100003
	return []any{
		fmt.Sprintf("S%07d", i), fmt.Sprintf("Supplier %d GmbH", mixed), fmt.Sprintf("%d Harbour Street", mixed%500),
		[]string{"Oslo", "München", "Lyon"}[i%3], []string{"EUR", "USD"}[i%2], fmt.Sprintf("2024-%02d-%02d", 1+i%12, 1+i%28),
		mixed, float64(mixed) / 100, i % 90, i%7 > 0,
	}
}
