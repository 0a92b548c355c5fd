package table_test

import (
	"encoding/csv"
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"sluice/shared/record"
	"sluice/shared/table"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line overrides.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// datum is one value, as it must be stored and as a program would hold it.
type datum struct {
	stored record.Value
	native any
}

// locale is how a text file writes numbers and dates.
type locale struct {
	delimiter         rune
	mark, group, date string
	trailingMinus     bool
}

var locales = []locale{
	{',', ".", "", time.DateOnly, false},
	{',', ".", ",", "1/2/2006", false},
	{';', ",", ".", "02.01.2006", true},
	{';', ".", "'", "2 Jan 2006", false},
	{'\t', ",", "\u00a0", "02/01/2006", false},
	{'|', ".", "", "January 2, 2006", true},
}

func (l locale) write(d datum) string {
	switch native := d.native.(type) {
	case time.Time:
		if len(d.stored.Text) > len(time.DateOnly) {
			return native.Format(l.date + " 15:04:05")
		}
		return native.Format(l.date)
	case float64:
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(d.stored.Text, "-"), ".")
		for at := len(whole) - 3; at > 0; at -= 3 {
			whole = whole[:at] + l.group + whole[at:]
		}
		if fraction != "" {
			whole += l.mark + fraction
		}
		if native < 0 && l.trailingMinus {
			return whole + "-"
		} else if native < 0 {
			return "-" + whole
		}
		return whole
	default:
		return d.stored.Text
	}
}

func numberDatum(text string) datum {
	stored, _ := record.ParseNumber(text)
	native, _ := strconv.ParseFloat(text, 64)
	return datum{stored, native}
}

func textDatum(text string) datum { return datum{record.StringOf(text), text} }

func momentDatum(layout string, unit int64) func(int64) datum {
	return func(seconds int64) datum {
		moment := time.Unix(seconds/unit*unit, 0).UTC()
		return datum{record.StringOf(moment.Format(layout)), moment}
	}
}

// kinds of column, each with a value that proves its notation.
var kinds = []struct {
	name   string
	values *rapid.Generator[datum]
	proof  datum
}{
	{"remark", rapid.Map(rapid.StringMatching(`[G-Mžß中][g-m ,;|"<&\n]{0,12}[g-mé]`), textDatum), textDatum("Gg")},
	{"code", rapid.Map(rapid.StringMatching(`[0-9]{1,20}`), textDatum), textDatum("007")},
	{"price", rapid.Map(rapid.StringMatching(`-?[0-9]{1,9}(\.[0-9]{1,5})?`), numberDatum), numberDatum("0.5")},
	{"active", rapid.Map(rapid.Bool(), func(b bool) datum { return datum{record.BoolOf(b), b} }), datum{record.BoolOf(true), true}},
	{"day", rapid.Map(rapid.Int64Range(0, 4e9), momentDatum(time.DateOnly, 86400)), momentDatum(time.DateOnly, 86400)(20 * 86400)},
	{"at", rapid.Map(rapid.Int64Range(0, 4e9), momentDatum("2006-01-02T15:04:05", 1)), momentDatum("2006-01-02T15:04:05", 1)(20*86400 + 1)},
}

// grid is a random table, whose first column is a key.
type grid struct {
	names []string
	rows  [][]datum
}

func drawGrid(t *rapid.T) grid {
	g := grid{names: []string{"id"}, rows: make([][]datum, rapid.IntRange(1, 12).Draw(t, "rows"))}
	prefix := rapid.SampledFrom([]string{"", "S-", "00"}).Draw(t, "prefix")
	for i := range g.rows {
		g.rows[i] = []datum{textDatum(fmt.Sprint(prefix, i+1))}
	}
	for i := range rapid.IntRange(2, 6).Draw(t, "columns") {
		kind := kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")]
		g.names = append(g.names, fmt.Sprint(kind.name, "_", i))
		proved := rapid.IntRange(0, len(g.rows)-1).Draw(t, "proved")
		for row := range g.rows {
			var d datum
			if row == proved {
				d = kind.proof
			} else if rapid.IntRange(0, 3).Draw(t, "filled") > 0 {
				d = kind.values.Draw(t, "value")
			}
			g.rows[row] = append(g.rows[row], d)
		}
	}
	return g
}

func (g grid) objects() (objects []string) {
	for _, row := range g.rows {
		var values []record.Value
		for _, d := range row {
			values = append(values, d.stored)
		}
		objects = append(objects, objectOf(values, func(i int) string { return g.names[i] }))
	}
	return objects
}

// objectOf writes JSON in name order, since a file need not keep the columns' order.
func objectOf(values []record.Value, name func(int) string) string {
	var fields []record.Field
	for i, value := range values {
		fields = append(fields, record.Field{Name: name(i), Value: value})
	}
	return record.MapOf(fields).String()
}

func (g grid) csv(l locale, above, below [][]string) string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma = l.delimiter
	lines := append(append([][]string{}, above...), g.names)
	for _, row := range g.rows {
		var fields []string
		for _, d := range row {
			fields = append(fields, l.write(d))
		}
		lines = append(lines, fields)
	}
	for _, fields := range append(lines, below...) {
		_ = w.Write(append(fields[:len(fields):len(fields)], make([]string, len(g.names)-len(fields))...))
	}
	w.Flush()
	return text.String()
}

func (g grid) xml(l locale) string {
	var text strings.Builder
	for _, row := range g.rows {
		text.WriteString("<item>")
		for i, d := range row {
			fmt.Fprintf(&text, "<%s>", g.names[i])
			_ = xml.EscapeText(&text, []byte(l.write(d)))
			fmt.Fprintf(&text, "</%s>", g.names[i])
		}
		text.WriteString("</item>\n")
	}
	return "<items>" + text.String() + "</items>"
}

func (g grid) sheet(above, below [][]string) func(*book) {
	return func(b *book) {
		number := 0
		write := func(lines ...[]string) {
			for _, line := range lines {
				number++
				b.must(b.SetSheetRow(b.name, fmt.Sprint("A", number), &line))
			}
		}
		write(above...)
		write(g.names)
		for _, row := range g.rows {
			number++
			for i, d := range row {
				cell := fmt.Sprintf("%c%d", 'A'+i, number)
				b.at(cell, cells{d.native})
				if strings.HasPrefix(g.names[i], "day") {
					b.asDates(cell, cell)
				} else if strings.HasPrefix(g.names[i], "at") {
					b.style(cell, cell, "yyyy-mm-dd hh:mm:ss")
				}
			}
		}
		write(below...)
	}
}

var (
	preambles = [][][]string{nil, {{"Supplier list"}}, {{"Acme Ltd"}, {"Valid from:", "2026-01-01"}, nil}, {{"Plant", "Brno"}, {"Year", "2024"}, nil}}
	footers   = [][][]string{nil, {{"Total"}}, {nil, {"Generated on 2024-03-25"}}, {{"Checked by:", "Ann"}, {"* net of tax"}}}
)

func TestEveryFormatGivesTheSameRecords(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		g, l := drawGrid(r), rapid.SampledFrom(locales).Draw(r, "locale")
		above, below := rapid.SampledFrom(preambles).Draw(r, "above"), rapid.SampledFrom(footers).Draw(r, "below")
		keyed := rapid.SampledFrom([][]string{nil, {"id_keys=id"}}).Draw(r, "settings")
		objects := g.objects()
		for _, e := range []example{
			{as: "in.csv", text: g.csv(l, above, below), set: keyed},
			{as: "in.xlsx", sheet: g.sheet(above, below), set: keyed},
			{as: "in.xml", text: g.xml(l), set: append(keyed, "record_path=items/item")},
			{as: "in.json", text: "[" + strings.Join(objects, ",") + "]", set: keyed},
			{as: "in.jsonl", text: strings.Join(objects, "\n"), set: keyed},
		} {
			read, err := e.read(t)
			if err != nil {
				r.Fatalf("%v\n%s", err, e.text)
			}
			var got []string
			eachRow(t, read, func(row *table.Row) {
				if row.Disposition != table.LeftOut {
					got = append(got, row.Reason+objectOf(row.Values, func(i int) string { return read.Columns[i].Name }))
				}
			})
			diff := gocmp.Diff(objects, got)
			if diff != "" {
				r.Fatalf("%s (-want +got):\n%s\n%q\n%s", e.as, diff, read.Warnings, g.csv(l, above, below))
			}
		}
	})
}
