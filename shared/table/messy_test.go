package table

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
)

var messyCells = slices.Concat(make([]format.Cell, 8), untyped(
	"id", "name", "qty", "Total", "N Total", "Average", "As of:", "# note", "---", "n/a", "S1", "S2", "1", "2", "3", "2024", "1,500",
	"05/06/2024", "00.00.0000", "This is a closing note.", " ",
), []format.Cell{{Kind: format.Number, Text: "3"}, {Kind: format.Date, Text: "2024-03-25"}, {Kind: format.Error, Text: "#N/A"}, {Kind: format.Uncached}})

func untyped(texts ...string) (cells []format.Cell) {
	for _, text := range texts {
		cells = append(cells, format.Cell{Kind: format.Untyped, Text: text})
	}
	return cells
}

var messyRange = rapid.Custom(func(t *rapid.T) format.Range {
	top, left := rapid.IntRange(1, 6).Draw(t, "top"), rapid.IntRange(1, 4).Draw(t, "left")
	return format.Range{Top: top, Left: left, Bottom: top + rapid.IntRange(0, 4).Draw(t, "down"), Right: left + rapid.IntRange(0, 3).Draw(t, "across")}
})

// However messy a sheet is, it is refused, or each of its rows is yielded once, in order, or is in the header.
func TestEveryRowIsAccountedFor(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			checkMessySheet(t, dir)
		}
	})
}

func checkMessySheet(t *rapid.T, dir string) {
	rows := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(messyCells), 0, 5), 1, 10).Draw(t, "rows")
	details, name := format.Details{Layout: format.Delimited, Delimiter: ","}, ""
	if rapid.Bool().Draw(t, "workbook") {
		details, name = format.Details{Layout: format.Grid, Merged: rapid.SliceOfN(messyRange, 0, 3).Draw(t, "merged")}, "Sheet1"
		if rapid.IntRange(0, 3).Draw(t, "table") == 0 {
			details.Tables = []format.DeclaredTable{{Range: messyRange.Draw(t, "range"), HeaderRows: 1, TotalsRows: rapid.IntRange(0, 1).Draw(t, "totals")}}
		}
	}
	reading := rapid.SampledFrom([]job.Reading{{}, {}, {}, {HeaderRow: new(0)}, {HeaderRow: new(2)}, {LastRow: 3}, {Trailer: `\w`}}).Draw(t, "reading")
	source := format.Sheet{Rows: func(_ context.Context, yield func(format.Row) error) (format.Details, error) {
		for i, cells := range rows {
			if err := yield(format.Row{Number: i + 1, Cells: cells}); err != nil {
				return details, err
			}
		}
		return details, nil
	}}
	file := &File{input: Input{Name: "in", Reading: reading, TempDir: dir}, document: &format.Document{}}
	options := Options{Shape: job.Shape{IDKeys: rapid.SampledFrom([][]string{nil, nil, {"id"}}).Draw(t, "keys")}}
	read, err := Read(t.Context(), []Sheet{{Name: name, file: file, content: source, chosen: true}}, options)
	if fault.IsRefusal(err) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	p := read.parts[0]
	var yielded, kept, previous int
	err = read.Rows(t.Context(), func(row *Row) error {
		yielded++
		if row.Disposition != LeftOut {
			kept++
		}
		if row.Number <= previous || row.Disposition == LeftOut && len(read.Warnings) == 0 {
			t.Fatalf("%+v is out of order, or left out in silence", row)
		}
		previous = row.Number
		return nil
	})
	header := p.layout.HeaderEnd - p.layout.HeaderFirst
	if err != nil || yielded+header != p.sheet.Rows.Len() || kept != p.stats.rows {
		t.Fatalf("%d rows yielded and %d in the header, of %d; %d kept, %d counted: %v", yielded, header, p.sheet.Rows.Len(), kept, p.stats.rows, err)
	}
}
