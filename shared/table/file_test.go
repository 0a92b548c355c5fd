package table_test

import (
	"testing"

	"sluice/shared/fault"
)

func TestHoldsTable(t *testing.T) {
	file, _, err := example{sheet: func(b *book) {
		b.at("A1", cells{"This workbook lists the stock that we hold."})
		b.next("Stock").at("A1", stockRows...)
		b.next("Empty")
	}}.open(t)
	if err != nil {
		t.Fatal(err)
	}
	sheets, err := file.Sheets()
	if err != nil || len(sheets) != 3 {
		t.Fatalf("got %d sheets, %v", len(sheets), err)
	}
	for _, sheet := range sheets {
		holds, err := sheet.HoldsTable(t.Context())
		if err != nil || holds != (sheet.Name == "Stock") {
			t.Errorf("%s: got %t, %v", sheet.Name, holds, err)
		}
	}
}

func TestSeveralSheetsHaveTheirCode(t *testing.T) {
	_, err := example{sheet: func(b *book) { b.at("A1", stockRows...).next("More").at("A1", stockRows...) }}.read(t)
	if !fault.IsRefusal(err) || fault.CodeOf(err) != fault.SeveralSheets {
		t.Errorf("got %v, with the code %q", err, fault.CodeOf(err))
	}
}
