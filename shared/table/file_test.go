package table_test

import (
	"testing"

	"sluice/shared/fault"
)

func TestHoldsTable(t *testing.T) {
	file, _, err := example{sheet: func(b *book) {
		b.at("A1", cells{"This workbook lists the stock that we hold."})
		b.next("Stock").at("A1", cells{"sku", "qty"}, cells{"A", 1})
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
	rows := []cells{{"sku", "qty"}, {"A", 1}}
	_, err := example{sheet: func(b *book) { b.at("A1", rows...).next("More").at("A1", rows...) }}.read(t)
	if !fault.IsRefusal(err) || fault.CodeOf(err) != fault.SeveralSheets {
		t.Errorf("got %v, with the code %q", err, fault.CodeOf(err))
	}
}
