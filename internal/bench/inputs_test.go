//go:build linux

package bench

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// shape is a kind of table. Its first column is the key, id.
type shape struct {
	name    string
	columns []column
}

type column struct {
	name   string
	number bool
	value  func(r *rand.Rand) string
}

func oneOf(texts ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return texts[r.IntN(len(texts))] }
}

func words(letters string, count int) func(*rand.Rand) string {
	alphabet := []rune(letters)
	return func(r *rand.Rand) string {
		var text strings.Builder
		for range count {
			for range 4 + r.IntN(5) {
				text.WriteRune(alphabet[r.IntN(len(alphabet))])
			}
			text.WriteByte(' ')
		}
		return strings.TrimSpace(text.String())
	}
}

const latin = "abcdeghiklmnoprstuvz"

// suppliers makes items of about 160 bytes.
var suppliers = shape{name: "suppliers", columns: []column{
	{name: "name", value: words(latin, 4)},
	{name: "street", value: words(latin, 4)},
	{name: "city", value: oneOf("Praha", "Rotterdam", "Manchester", "Lyon", "Hamburg", "Porto")},
	{name: "country", value: oneOf("CZ", "NL", "GB", "FR", "DE", "PT")},
	{name: "vat", value: func(r *rand.Rand) string { return fmt.Sprintf("DE%09d", r.IntN(1e9)) }},
	{name: "limit", number: true, value: func(r *rand.Rand) string { return fmt.Sprintf("%d.%02d", r.IntN(1e5), r.IntN(100)) }},
	{name: "terms", number: true, value: oneOf("7", "14", "30", "45", "60")},
	{name: "since", value: func(r *rand.Rand) string { return time.Unix(1e9+r.Int64N(7e8), 0).UTC().Format(time.DateOnly) }},
	{name: "active", value: oneOf("true", "false")},
}}

// longTexts makes items of about 2 KB.
var longTexts = shape{name: "long-texts", columns: []column{{name: "text", value: words(latin, 300)}}}

// widened repeats the shape's columns until it has that many.
func (s shape) widened(columns int) shape {
	wide := shape{name: fmt.Sprint(columns, "-columns")}
	for i := range columns - 1 {
		next := s.columns[i%len(s.columns)]
		next.name = fmt.Sprint(next.name, "_", i)
		wide.columns = append(wide.columns, next)
	}
	return wide
}

// input is a seeded table. Each version has another hundredth of the rows changed.
type input struct {
	shape
	rows, version int
	// every takes only the rows whose number it divides.
	every int
}

func (in input) changed() input {
	in.version++
	return in
}

// delta is that many changed rows, spread over the table.
func (in input) delta(rows int) input {
	in.version = 1
	in.every = in.rows / rows
	return in
}

// all yields the header and then the rows.
func (in input) all() iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		row := []string{"id"}
		for _, column := range in.columns {
			row = append(row, column.name)
		}
		seed := rand.NewPCG(0, 0)
		random := rand.New(seed)
		if !yield(0, row) {
			return
		}
		line := 0
		for number := 0; number < in.rows; number += max(in.every, 1) {
			seed.Seed(uint64(number), 1)
			if number%100 < in.version || in.every > 0 {
				seed.Seed(uint64(number), 2)
			}
			row[0] = fmt.Sprintf("S%08d", number)
			for i, column := range in.columns {
				row[i+1] = column.value(random)
			}
			line++
			if !yield(line, row) {
				return
			}
		}
	}
}

func (in input) isNumber(column int) bool { return column > 0 && in.columns[column-1].number }

// file returns the path of the table in that format, which it writes once.
func (in input) file(b *testing.B, extension string) string {
	b.Helper()
	path := filepath.Join(workspace, fmt.Sprintf("%s-%d-%d-%d.%s", in.name, in.rows, in.version, in.every, extension))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	file, err := os.Create(path)
	must(b, err)
	out := bufio.NewWriter(file)
	switch extension {
	case "csv":
		in.writeCSV(b, out)
	case "csv.gz":
		packer := gzip.NewWriter(out)
		in.writeCSV(b, packer)
		must(b, packer.Close())
	case "zip":
		archive := zip.NewWriter(out)
		member, err := archive.Create("data.csv")
		must(b, err)
		in.writeCSV(b, member)
		must(b, archive.Close())
	case "xlsx":
		in.writeWorkbook(b, out)
	case "json":
		in.writeRecords(out, "[", "{", `%q:%s`, ",", "}", ",\n", "]")
	case "jsonl":
		in.writeRecords(out, "", "{", `%q:%s`, ",", "}", "\n", "\n")
	case "xml":
		in.writeRecords(out, "<rows>", "<row>", "<%s>%s</%[1]s>", "", "</row>", "\n", "</rows>")
	}
	must(b, out.Flush())
	must(b, file.Close())
	return path
}

func (in input) writeCSV(b *testing.B, out io.Writer) {
	writer := csv.NewWriter(out)
	for _, row := range in.all() {
		must(b, writer.Write(row))
	}
	writer.Flush()
	must(b, writer.Error())
}

// writeWorkbook keeps text in shared strings, as Excel does.
func (in input) writeWorkbook(b *testing.B, out io.Writer) {
	book := excelize.NewFile()
	for line, row := range in.all() {
		for i, text := range row {
			cell, err := excelize.CoordinatesToCellName(i+1, line+1)
			must(b, err)
			if line > 0 && in.isNumber(i) {
				must(b, book.SetCellDefault("Sheet1", cell, text))
			} else {
				must(b, book.SetCellStr("Sheet1", cell, text))
			}
		}
	}
	must(b, book.Write(out))
}

func (in input) writeRecords(out *bufio.Writer, first, opening, field, betweenFields, closing, between, last string) {
	var header []string
	for line, row := range in.all() {
		if line == 0 {
			header = append(header, row...)
			continue
		}
		fields := make([]string, len(row))
		for i, text := range row {
			if opening == "{" && !in.isNumber(i) {
				text = strconv.Quote(text)
			}
			fields[i] = fmt.Sprintf(field, header[i], text)
		}
		fmt.Fprint(out, first, opening, strings.Join(fields, betweenFields), closing)
		first = between
	}
	fmt.Fprint(out, last)
}
