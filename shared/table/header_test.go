package table_test

import (
	"strings"
	"testing"
	"time"

	"sluice/shared/schema"
	"sluice/shared/table"
)

const (
	stock        = "sku,name,qty\nA1,Bolt,2\nB2,Nut,3\n"
	stockRecords = `
		"sku":"A1","name":"Bolt","qty":2
		"sku":"B2","name":"Nut","qty":3
	`
)

func TestHeaderIsFound(t *testing.T) {
	check(t, []example{
		{name: "plain", text: stock, want: stockRecords},
		{name: "title", text: "Stock list\n" + stock, want: "left out 1" + stockRecords, says: "left out line 1.*Stock list.*header_row"},
		{name: "padded title and blank rows", text: "Stock list,,\n,,\n,,\n" + stock, want: "left out 1" + stockRecords},
		{name: "comments", text: "# made by ERP, nightly\n# do not edit\n" + stock, want: "left out 1\nleft out 2" + stockRecords},
		{name: "comment as wide as the table", text: "# made daily, by ERP, at noon\n" + stock, want: "left out 1" + stockRecords},
		{name: "labels", text: "Valid from:,2026-01-01,\nPlant,Brno,\nRate =,1.5,\n" + stock, want: "left out 1\nleft out 2\nleft out 3" + stockRecords,
			properties: `"Valid from":"2026-01-01","Plant":"Brno","Rate":1.5`},
		{name: "labels without colons", text: "Company,Acme\nYear,2024\nMonth,3\n" + stock, want: "left out 1\nleft out 2\nleft out 3" + stockRecords,
			properties: `"Company":"Acme","Year":2024,"Month":3`},
		{name: "a title and a label in another language", text: "Bestand\nJahr,2024\n" + stock, want: "left out 1\nleft out 2" + stockRecords,
			properties: `"Jahr":2024`},
		{name: "labels over two columns", text: "Company,Acme\nYear,2024\n\nsku,price\nA,1\nB,2\n",
			want: "left out 1\nleft out 2\n" + `"sku":"A","price":1` + "\n" + `"sku":"B","price":2`, properties: `"Company":"Acme","Year":2024`},
		{name: "label over words", text: "Company,Acme,\ncode,name,city\nDE,Bolt,Bonn\n", want: "left out 1\n" + `"code":"DE","name":"Bolt","city":"Bonn"`, properties: `"Company":"Acme"`},
		{name: "report's first line", text: "25.03.2024,Dynamic list display,1\n" + stock, want: "left out 1" + stockRecords},
		{name: "control header", text: "HDR,20240325\n" + stock, want: "left out 1" + stockRecords, properties: `"HDR":20240325`},
		{name: "scattered notes", text: "Printed by: Ann,,Page: 1\n\n" + stock, want: "left out 1" + stockRecords},
		{name: "all words", text: "land,capital\nSpain,Madrid\nPeru,Lima\n", want: `"land":"Spain","capital":"Madrid"` + "\n" + `"land":"Peru","capital":"Lima"`},
		{name: "records that read like names", text: "field,meaning\nid,Supplier id\nname,Supplier name\n",
			want: `"field":"id","meaning":"Supplier id"` + "\n" + `"field":"name","meaning":"Supplier name"`},
		{name: "first record has a word for a number", text: "sku,name,qty\nA,Bolt,many\nB,Nut,3\nC,Cog,4\n", says: "many",
			want: `"sku":"A","name":"Bolt","qty":"many"` + "\n" + `"sku":"B","name":"Nut","qty":"3"` + "\n" + `"sku":"C","name":"Cog","qty":"4"`},
		{name: "first record has only fillers", text: "name,low,high\nBolt,n/a,n/a\nNut,3,4\n", says: "null_values",
			want: `"name":"Bolt","low":"n/a","high":"n/a"` + "\n" + `"name":"Nut","low":"3","high":"4"`},
		{name: "years as names", text: "Sales\nregion,2023,2024\nNorth,5,6\n", want: "left out 1\n" + `"region":"North","2023":5,"2024":6`},
		{name: "sizes as names", text: "item,10,20\nBolt,1.5,2.5\n", refused: "looks like a record.*header_row"},
		{name: "sizes as names, beside the key", text: "item,10,20\nBolt,1.5,2.5\n", set: []string{"id_keys=item"}, want: `"item":"Bolt","10":1.5,"20":2.5`},
		{name: "a label over a header of two names", text: "Kunde,Acme\nArtikel,Preis\nBolt,5\n", want: "left out 1\n" + `"Artikel":"Bolt","Preis":5`, properties: `"Kunde":"Acme"`},
		{name: "only the second column is named", text: ",weight\nBolt,1\n,2\nNut,3\n", says: "no name",
			want: `"column_1":"Bolt","weight":1` + "\n" + `"weight":2` + "\n" + `"column_1":"Nut","weight":3`},
		{name: "hash in a name", text: "# of units,price\n5,2\n", want: `"# of units":5,"price":2`},
		{name: "colons after all names", text: "Name:,Qty:\nBolt,2\n", want: `"Name:":"Bolt","Qty:":2`},
		{name: "stacked", text: "Article,,Stock\n" + stock, want: "left out 1" + stockRecords},
		{name: "stacked and full", text: "MATNR,MAKTX,LABST\n" + stock, want: "left out 1" + stockRecords},
		{name: "merged header saved as text", text: "name,Q1,\n,Jan,Feb\nBolt,1,2\n", want: "left out 1\n" + `"name":"Bolt","Jan":1,"Feb":2`},
		{name: "units", text: "name,price,weight\n,EUR,kg\nBolt,1,2\nNut,3,4\n", says: "units",
			want: "left out 2\n" + `"name":"Bolt","price":1,"weight":2` + "\n" + `"name":"Nut","price":3,"weight":4`},
		{name: "no units", text: strings.Replace(stock, "\n", "\n,,-\n", 1), want: "left out 2" + stockRecords},
		{name: "first record has only words", text: "item,low,high,mid\nBolt,see note,ask us,varies\nNut,1,2,3\n", says: "see note",
			want: `"item":"Bolt","low":"see note","high":"ask us","mid":"varies"` + "\n" + `"item":"Nut","low":"1","high":"2","mid":"3"`},
		{name: "rule", text: strings.Replace(stock, "\n", "\n---,----,---\n", 1), want: "left out 2" + stockRecords},
		{name: "repeated on each page", text: stock + "\ufeff" + stock, want: stockRecords + "left out 4" + stockRecords},
		{name: "one column", text: "name\nAcme Ltd\nTotal\n", want: `"name":"Acme Ltd"` + "\n" + `"name":"Total"`},
		{name: "one column under a title", text: "Blocked suppliers\n\nname\nAcme\n", want: "left out 1\n" + `"name":"Acme"`},
		{name: "one column and a blank line", text: "Supplier name\n\nAcme\n", want: `"Supplier name":"Acme"`},
		{name: "the key names the header", text: "left,right\nsku,city\nA,Oslo\n", set: []string{"id_keys=sku"}, want: "left out 1\n" + `"sku":"A","city":"Oslo"`, properties: `"left":"right"`},
		{name: "a label like the key", text: "sku,all,\n" + stock, set: []string{"id_keys=sku"}, want: "left out 1" + stockRecords, properties: `"sku":"all"`},
		{name: "a value like a known column", text: "sku,kind\nA,name\n", options: table.Options{Remembered: remembering(schema.Column{Name: "sku"}, schema.Column{Name: "name"})}, want: `"sku":"A","kind":"name"`},
		{name: "missing", text: "1,Bolt,2\n2,Nut,3\n", refused: "in.csv, line 1: .*looks like a record.*header_row"},
		{name: "none", text: "1,Bolt\n2,Nut\n", set: []string{"header_row=0"}, want: `"column_1":1,"column_2":"Bolt"` + "\n" + `"column_1":2,"column_2":"Nut"`},
		{name: "given", text: "a,b,c\n" + stock, set: []string{"header_row=2"}, want: "left out 1" + stockRecords},
		{name: "given far down", text: strings.Repeat("\n", 300) + stock, set: []string{"header_row=301"}, want: stockRecords},
		{name: "given but blank", text: "\n" + stock, set: []string{"header_row=1"}, refused: "line 1: .*blank.*header_row"},
		{name: "malformed", text: "sku,\"name\nA,Bolt\nB,Nut\n", refused: "line 1: .*quote"},
		{name: "without rows", text: "sku,name\n", set: []string{"id_keys=sku"}},
		{name: "nothing", text: "\n,,\n", refused: "in.csv: no table"},
		{name: "arrays on one line", as: "in.json", text: `[["Stock"],["sku","qty"],["A",1]]`, set: []string{"header_row=2"}, want: "left out 1\n" + `"sku":"A","qty":1`},
	})
}

func TestColumnsAreNamed(t *testing.T) {
	check(t, []example{
		{name: "blank", text: ",name\n1,Bolt\n", want: `"column_1":1,"name":"Bolt"`, says: `column A .*no name.*"column_1"`},
		{name: "blank among words", text: ",name,city\nx,Bolt,Bonn\ny,Nut,Oslo\n", says: "no name",
			want: `"column_1":"x","name":"Bolt","city":"Bonn"` + "\n" + `"column_1":"y","name":"Nut","city":"Oslo"`},
		{name: "repeated", text: "a,A,a_2,a\n1,2,3,4\n", want: `"a":1,"A_3":2,"a_2":3,"a_4":4`, says: "repeated in column B"},
		{name: "blank without values", text: ",a,,b,\n,1,,2,\n", want: `"a":1,"b":2`},
		{name: "wrapped and padded", text: "\" Unit\r\nprice \",b\n1,2\n", want: `"Unit price":1,"b":2`},
		{name: "spelled as first stored", text: "NAME ,b\nBolt,2\n", options: table.Options{Remembered: remembering(schema.Column{Name: "Name"})}, want: `"Name":"Bolt","b":2`},
	})
}

func TestWorkbookHeaders(t *testing.T) {
	stockRows := []cells{{"sku", "name", "qty"}, {"A1", "Bolt", 2}, {"B2", "Nut", 3}}
	check(t, []example{
		{name: "away from the corner", sheet: func(b *book) { b.at("C2", cells{"Stock"}, cells{"Plant:", "Brno"}).at("C5", stockRows...) },
			want: "left out 2\nleft out 3" + stockRecords, properties: `"Plant":"Brno"`},
		{name: "merged title", sheet: func(b *book) { b.at("A1", cells{"Stock"}).at("A2", stockRows...).merge("A1:C1") }, want: "left out 1" + stockRecords},
		{name: "merged groups", sheet: func(b *book) {
			b.at("A1", cells{"Report"}, cells{"name", "Q1", nil, "Q2"}, cells{nil, "low", "high", "low", "high"}, cells{"Bolt", 1, 2, 3, 4}).merge("A1:E1", "A2:A3", "B2:C2", "D2:E2")
		}, want: "left out 1\n" + `"name":"Bolt","Q1 low":1,"Q1 high":2,"Q2 low":3,"Q2 high":4`},
		{name: "one merged group over words", sheet: func(b *book) {
			b.at("A1", cells{nil, "Address"}, cells{"name", "city", "street"}, cells{"Acme", "Oslo", "Main"}).merge("B1:C1")
		}, want: `"name":"Acme","Address city":"Oslo","Address street":"Main"`},
		{name: "merged to be wider", sheet: func(b *book) {
			b.at("A1", cells{"name", nil, "qty"}, cells{"Bolt", nil, 2}).merge("A1:B1", "A2:B2")
		}, want: `"name":"Bolt","qty":2`},
		{name: "merged to be taller", sheet: func(b *book) {
			b.at("A1", cells{"name", "qty"}, nil, cells{"Bolt", 2}).merge("A1:A2", "B1:B2")
		}, want: `"name":"Bolt","qty":2`},
		{name: "months as names", sheet: func(b *book) {
			b.at("A1", cells{"Plan"}, cells{"item", time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC), time.Date(2024, 2, 2, 0, 0, 0, 0, time.UTC)}, cells{"Bolt", 1, 2})
			b.asDates("B2", "C2")
		}, want: "left out 1\n" + `"item":"Bolt","2024-01-02":1,"2024-02-02":2`},
		{name: "a remark beside a list", sheet: func(b *book) { b.at("A1", cells{"supplier"}, cells{"Acme"}, cells{"Bolt", "ask Ann"}, cells{"Cog"}) },
			want: `"supplier":"Acme"` + "\n" + `"supplier":"Bolt","column_2":"ask Ann"` + "\n" + `"supplier":"Cog"`, says: "no name"},
		{name: "summary above", sheet: func(b *book) {
			b.at("A1", cells{"Orders", 2}, cells{"Units", 5}).at("A4", stockRows...)
		}, want: "left out 1\nleft out 2" + stockRecords, properties: `"Orders":2,"Units":5`},
		{name: "Excel table", sheet: func(b *book) {
			b.at("A1", cells{"one", "two", "three", "four"}).at("B2", stockRows...).at("F3", cells{"aside"}).at("B5", cells{"C3", "Cog", 4}).table("Stock", "B2:D4")
		}, want: "left out 1" + stockRecords + `"sku":"C3","name":"Cog","qty":4`, says: "column F is outside"},
		{name: "Excel table with totals", sheet: func(b *book) {
			b.at("A1", stockRows...).at("A4", cells{"Average", nil, 2.5}).table("Stock", "A1:C4")
			b.rewrite("xl/tables/table1.xml", `<table `, `<table totalsRowCount="1" `)
		}, want: stockRecords + "left out 4", says: "totals"},
		{name: "Excel table and last_row", set: []string{"last_row=3"}, sheet: func(b *book) { b.at("A1", stockRows...).table("Stock", "A1:C2") }, want: stockRecords},
		{name: "two Excel tables", sheet: twoTables(stockRows), refused: "First at A1.*Second at A5.*header_row"},
		{name: "one of two Excel tables", sheet: twoTables(stockRows), set: []string{"header_row=5"}, want: "left out 1\nleft out 2\nleft out 3" + stockRecords},
	})
}

func twoTables(rows []cells) func(*book) {
	return func(b *book) {
		b.at("A1", rows...).table("First", "A1:C3")
		b.at("A5", rows...).table("Second", "A5:C7")
	}
}
