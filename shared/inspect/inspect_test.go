package inspect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"sluice/shared/input"
	"sluice/shared/inspect"
	"sluice/shared/job"
)

func sample(t *testing.T, name, content string, sets ...string) input.Local {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	rule, err := job.ParseSet("", sets)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return input.Local{Path: path, Rule: rule}
}

func TestSuggestedKey(t *testing.T) {
	var many strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&many, "a%d,b%d\n", min(i, 19_998), i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"a name is evidence":        {"name,phone no,SupplierID\na,1,x\nb,2,y\n", "SupplierID"},
		"the first of two":          {"Vendor No.,vat_id\n1,x\n2,y\n", "Vendor No."},
		"never empty":               {"name,id,code\na,,x\nb,2,y\n", "code"},
		"an order's lines":          {"order,line,sku\nA,1,x\nA,2,y\nB,1,z\n", "order line"},
		"two codes":                 {"name,company code,account\nn,1,x\nn,1,y\nn,2,x\n", "company code account"},
		"two plain names":           {"vendor,invoice,total\nA,1,5\nA,2,6\nB,1,7\n", "vendor invoice"},
		"a code and its qualifier":  {"sku,price,currency\nx,5,EUR\nx,6,USD\ny,5,EUR\n", "sku currency"},
		"a date and a currency":     {"date,currency,rate\n2024-03-25,EUR,1.1\n2024-03-25,USD,1.2\n2024-03-26,EUR,1.3\n", "date currency"},
		"no amount in a pair":       {"vendor,amount\nA,1\nA,2\nB,1\n", ""},
		"the first column":          {"city,people\nBrno,5\nPraha,6\n", "city"},
		"no amount":                 {"price,city\n1.5,Brno\n2.5,Praha\n", ""},
		"not by chance":             {"city,people\nBrno,5\nBrno,6\n", ""},
		"one key in two spellings":  {"id,v\nCafé,a\nCafe\u0301,b\n", ""},
		"one repeat past estimates": {"id,code\n" + many.String(), "code"},
		"no records":                {"id,v\n", ""},
	} {
		tables, err := inspect.File(t.Context(), sample(t, "a.csv", c.text))
		if err != nil {
			t.Fatal(name, err)
		}
		got := strings.Join(tables[0].SuggestedKey, " ")
		if got != c.want || tables[0].Error != "" {
			t.Errorf("%s: got %q, want %q; %s", name, got, c.want, tables[0].Error)
		}
	}
}

func TestEachSheetIsDescribed(t *testing.T) {
	book := excelize.NewFile()
	_, _ = book.NewSheet("Prices")
	_ = book.SetSheetRow("Prices", "B2", &[]any{"sku", "price"})
	_ = book.SetSheetRow("Prices", "B3", &[]any{"x", 1.5})
	content, _ := book.WriteToBuffer()
	tables, err := inspect.File(t.Context(), sample(t, "a.xlsx", content.String()))
	if err != nil || len(tables) != 2 {
		t.Fatal(tables, err)
	}
	empty, prices := tables[0], tables[1]
	if !strings.Contains(empty.Error, "no table") || prices.Range != "B2:C3" || prices.Sample[0][1].Value.Text != "1.5" {
		t.Errorf("got %+v", tables)
	}
}

func TestDraftTakesTheNextDelivery(t *testing.T) {
	for _, c := range []struct{ name, dataset, next, other string }{
		{"suppliers-2024-03-25.csv", "suppliers", "suppliers-2025-1-02.csv", "suppliers-delta-2024-03-25.csv"},
		{"20240325_1130 GL (EU).csv", "GL-(EU)", "20240326_0900 GL (EU).csv", "20240326_0900 GL (US).csv"},
		{"plant1.csv", "plant1", "plant1.csv", "plant2.csv"},
	} {
		file := sample(t, c.name, "id,v\n1,a\n", "max_rejects=2")
		draft, _, err := inspect.Draft(t.Context(), file)
		if err != nil {
			t.Fatal(err)
		}
		method := draft.Rules[0].Methods.Replace
		takes := func(name string) bool {
			taken, _ := draft.Takes(method, filepath.ToSlash(filepath.Join(filepath.Dir(file.Path), name)))
			return taken
		}
		if draft.Rules[0].Dataset != c.dataset || !takes(c.name) || !takes(c.next) || takes(c.other) || method.MaxRejects != 2 || method.IDKeys[0] != "id" {
			t.Errorf("%s: drafted %s", c.name, draft.JSON())
		}
	}
}
