package layout_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
)

// sheetOf spools lines of comma-separated text. Most rules are tested on whole files, in package table.
func sheetOf(t *testing.T, lines ...string) *layout.Sheet {
	t.Helper()
	var builder spool.Builder
	for i, line := range lines {
		row := format.Row{Number: i + 1}
		for field := range strings.SplitSeq(line, ",") {
			row.Cells = append(row.Cells, format.Cell{Kind: format.Untyped, Text: field})
		}
		builder.Add(row)
	}
	file := spool.NewFile(t.TempDir())
	t.Cleanup(func() { file.Close() })
	sheet := &layout.Sheet{Source: layout.Source{File: "in.csv"}, Rows: file.NewSheet()}
	if err := sheet.Rows.Append(builder.Take()); err != nil {
		t.Fatal(err)
	}
	return sheet
}

func TestAReportIsTakenApart(t *testing.T) {
	sheet := sheetOf(t, "Stock report", "", "sku,name,qty", "A1,Bolt,2", "A2,Nut,3", "Total,,5", "END 2")
	got, err := layout.Detect(t.Context(), sheet, layout.Hints{HasTrailer: true})
	if err != nil {
		t.Fatal(err)
	}
	want := &layout.Layout{
		HeaderFirst: 1, HeaderEnd: 2, First: 2, End: 4,
		HeaderTop: 3, HeaderBottom: 3,
		Right: 3, Fields: 3,
		Header:   []format.Cell{{Kind: format.Untyped, Text: "sku"}, {Kind: format.Untyped, Text: "name"}, {Kind: format.Untyped, Text: "qty"}},
		Names:    []string{"sku", "name", "qty"},
		Titles:   []string{"Stockreport"},
		Excluded: map[int]string{4: "a totals row", 5: "the trailer"},
		PastEnd:  "a note below the table, which `footer: none` reads as a record",
	}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAReorderedHeaderIsRefusedInAnyLetterCase(t *testing.T) {
	sheet := sheetOf(t, "sku,price,cost", "A,1,2", "SKU,Cost,Price", "SKU,PRICE,COST", "sku,cost,other")
	found, err := layout.Detect(t.Context(), sheet, layout.Hints{HeaderRow: new(1), LastRow: 5})
	if err != nil {
		t.Fatal(err)
	}
	for row, err := range sheet.Rows.Rows(t.Context(), found.First, found.End) {
		if err != nil {
			t.Fatal(err)
		}
		refused := fault.IsRefusal(found.CheckOrder(sheet.Source, row))
		if refused != (row.Number == 3) {
			t.Errorf("line %d: refused is %t", row.Number, refused)
		}
	}
}
