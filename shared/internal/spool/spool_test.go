package spool

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sluice/shared/format"
)

// randomRow has from one to five cells in a width of up to 600.
func randomRow(random *rand.Rand, number int) format.Row {
	row := format.Row{Number: number, Cells: make([]format.Cell, 1+random.IntN(600))}
	for range 1 + random.IntN(5) {
		text := fmt.Sprint(number, strings.Repeat("x", random.IntN(200)))
		row.Cells[random.IntN(len(row.Cells))] = format.Cell{Kind: format.Untyped, Text: text}
	}
	for position, cell := range row.Cells {
		if cell.Kind != format.Empty {
			row.Filled = append(row.Filled, position)
		}
	}
	return row
}

func TestRowsComeBackAsTheyWere(t *testing.T) {
	file := NewFile(t.TempDir())
	defer file.Close()
	sheet := file.NewSheet()
	random := rand.New(rand.NewPCG(1, 2))
	var builder Builder
	want := make([]format.Row, 3000)
	for i := range want {
		want[i] = randomRow(random, i+1)
		given := want[i]
		if i%2 == 0 {
			given.Filled = nil
		}
		full := builder.Add(given)
		if full || i == len(want)-1 {
			if err := sheet.Append(builder.Take()); err != nil {
				t.Fatal(err)
			}
		}
	}
	count := 0
	for row, err := range sheet.Rows(t.Context(), 0, sheet.Len()) {
		if err != nil {
			t.Fatal(err)
		}
		wanted := want[count]
		if row.Number != wanted.Number || !slices.Equal(row.Cells, wanted.Cells) || !slices.Equal(row.Filled, wanted.Filled) {
			t.Fatalf("got %v, want %v", row.Row, wanted)
		}
		count++
	}
	if count != len(want) {
		t.Errorf("got %d rows of %d", count, len(want))
	}
}
