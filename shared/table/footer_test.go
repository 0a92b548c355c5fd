package table_test

import (
	"strings"
	"testing"
)

const (
	firms       = "name,city,since,limit\nAcme,Oslo,2020-01-01,5\nBolt,Bonn,2021-01-01,7\n"
	firmRecords = `
		"name":"Acme","city":"Oslo","since":"2020-01-01","limit":5
		"name":"Bolt","city":"Bonn","since":"2021-01-01","limit":7
	`
	numbered        = "n,name,city,limit\n1,Acme,Oslo,5\n2,Bolt,Bonn,7\n"
	numberedRecords = `
		"n":1,"name":"Acme","city":"Oslo","limit":5
		"n":2,"name":"Bolt","city":"Bonn","limit":7
	`
)

func TestFooterIsLeftOutOnEvidence(t *testing.T) {
	examples := []example{
		{name: "total under numbers", text: numbered + "Total,,,999\n", want: numberedRecords + "left out 4"},
		{name: "word under numbers", text: numbered + "Checked by Ann,,,\n", want: numberedRecords + "left out 4"},
		{name: "label under numbers", text: numbered + "Checked by,Ann,,\n", want: numberedRecords + "left out 4", properties: `"Checked by":"Ann"`},
		{name: "prose under codes", text: stock + "All Prices Are Net,,\n", want: stockRecords + "left out 4"},
		{name: "total in two columns", text: "item;cost\nA;1.000,50\nB;2,25\nSumme:;1.002,75\n", want: `"item":"A","cost":1000.5` + "\n" + `"item":"B","cost":2.25` + "\nleft out 4"},
		{name: "label in two columns", text: "item,cost\nA,1\nAs of:,today\n", want: `"item":"A","cost":1` + "\nleft out 3", properties: `"As of":"today"`},
		{name: "label after a blank", text: firms + "\nPrepared by,Ann,,\nPages,2,,\n", want: firmRecords + "left out 5\nleft out 6", properties: `"Prepared by":"Ann","Pages":2`},
		{name: "subtotal, tax and total", text: firms + "Subtotal,,,12\nTax,,,3\nTotal,,,15\n", want: firmRecords + "left out 4\nleft out 5\nleft out 6"},
		{name: "total and average", text: "name,qty\nA,5\nB,7\nTotal,12\nAverage,6\n", want: `"name":"A","qty":5` + "\n" + `"name":"B","qty":7` + "\nleft out 4\nleft out 5"},
		{name: "second table", text: numbered + "\nStatus,Meaning,,\nA,Active,,\nB,Blocked,,\n", want: numberedRecords + "left out 5\nleft out 6\nleft out 7",
			properties: `"Status":"Meaning","A":"Active","B":"Blocked"`},
		{name: "no records", text: "name,city\nNo data found,\n", want: "left out 2"},
		{name: "subtotals", text: "area,item,qty\nN,a,1\nN,b,2\nN Total,,3\nS,c,4\nSubtotal,,4\nGrand Total,,7\n", says: "lines 4, 6, 7.*totals", want: `
			"area":"N","item":"a","qty":1
			"area":"N","item":"b","qty":2
			left out 4
			"area":"S","item":"c","qty":4
			left out 6
			left out 7`},
		{name: "comment among records", text: "a,b\n1,2\n# checked\n3,4\n", want: `"a":1,"b":2` + "\nleft out 3\n" + `"a":3,"b":4`},
		{name: "merged note", sheet: func(b *book) {
			b.at("A1", cells{"name", "qty"}, cells{"Bolt", 1}, cells{"Confidential"}).merge("A3:B3")
		}, want: `"name":"Bolt","qty":1` + "\nleft out 3"},
		{name: "total of formulas never calculated", sheet: func(b *book) {
			b.at("A1", cells{"name", "qty"}, cells{"Bolt", 1}, cells{"TOTAL"}, nil, cells{"Notes: none"}, cells{"Contact: Ann"})
			b.must(b.SetCellFormula(b.name, "B3", "SUM(B2:B2)"))
			b.rewrite("xl/worksheets/sheet1.xml", ` t="str"`, "")
		}, want: `"name":"Bolt","qty":1` + "\nleft out 3\nleft out 5\nleft out 6"},
	}
	for _, footer := range []string{
		"Total,,,12", "TOTAL:,,,12", ",,Total,12", "Total,,,", "Total,EUR,,12", ",,,12", "Celkem,,,12", "Total amount,,,12", "Total: 2 firms,,,12", "Total,2,,",
		"Source: ERP,,,", "Source: ERP",
		"* without VAT,,,", "# end", "(2 rows affected)", "2 rows selected.", "End of report", "*** END OF REPORT ***,,,", "Generated on 2024-03-25 by Ann", "-----,-----,,",
	} {
		examples = append(examples, example{name: footer, text: firms + footer + "\n", want: firmRecords + "left out 4", says: "left out line 4"})
	}
	for _, footer := range []string{"Confidential", "Legend,,,", "Owner: Ann,,,", "Prices are subject to change,,,"} {
		examples = append(examples, example{name: "apart: " + footer, text: firms + "\n" + footer + "\n", want: firmRecords + "left out 5"})
	}
	check(t, examples)
}

func TestDoubtfulRowsAreRecords(t *testing.T) {
	examples := []example{
		{name: "Total that is no sum", text: firms + "Total,,,99\n", want: firmRecords + `"name":"Total","limit":99`, says: "may be a total.*last_row"},
		{name: "a name that happens to sum", text: firms + "Total Energies,,,12\n", want: firmRecords + `"name":"Total Energies","limit":12`, says: "may be a total"},
		{name: "a full row that happens to sum", text: stock + "C3,Total,5\n", want: stockRecords + `"sku":"C3","name":"Total","qty":5`, says: "may be a total"},
		{name: "second table of words", text: "a,b\nx,y\n\nname,city\nAcme,Oslo\n", set: []string{"header_row=1"}, refused: "line 4: .*second table.*last_row"},
		{name: "merged over records", sheet: func(b *book) { b.at("A1", cells{"area", "qty"}, cells{"N", 1}, cells{nil, 2}).merge("A2:A3") },
			want: `"area":"N","qty":1` + "\n" + `"area":"N","qty":2`},
		{name: "Total in mid-table", text: "name,qty\nShell,5\nTotal,5\nBP,1\n", want: `"name":"Shell","qty":5` + "\n" + `"name":"Total","qty":5` + "\n" + `"name":"BP","qty":1`},
		{name: "Total with a key", text: numbered + "3,Total,Paris,12\n", want: numberedRecords + `"n":3,"name":"Total","city":"Paris","limit":12`, says: "may be a total"},
		{name: "sparse with a number", text: numbered + "\n3,,,\n", want: numberedRecords + `"n":3`},
		{name: "sparse with a code", text: stock + "\nC3,,\nD4,Cog,\n", want: stockRecords + `"sku":"C3"` + "\n" + `"sku":"D4","name":"Cog"`},
		{name: "code under numbers", text: "id,name,city\n1,Acme,Oslo\n2,Bolt,Bonn\nX3,,\n",
			want: `"id":"1","name":"Acme","city":"Oslo"` + "\n" + `"id":"2","name":"Bolt","city":"Bonn"` + "\n" + `"id":"X3"`},
		{name: "word as a key", text: "id,name\n1,Acme\n2,Bolt\nmisc,Others\n", want: `"id":"1","name":"Acme"` + "\n" + `"id":"2","name":"Bolt"` + "\n" + `"id":"misc","name":"Others"`},
		{name: "two columns after a blank", text: "land,capital\nSpain,Madrid\n\nPeru,Lima\n", want: `"land":"Spain","capital":"Madrid"` + "\n" + `"land":"Peru","capital":"Lima"`},
		{name: "all labels end in a colon", text: "field,value\nName:,Acme\nCity:,Oslo\n", want: `"field":"Name:","value":"Acme"` + "\n" + `"field":"City:","value":"Oslo"`},
		{name: "heading among records", text: numbered + "Section two,,,\n3,Cog,,\n", says: "heading", want: numberedRecords + "left out 4\n" + `"n":3,"name":"Cog"`},
		{name: "empty first column is usual", text: "a,b,c,d\nx,y,z,1\n,y,z,2\n,y,,\n", want: `"a":"x","b":"y","c":"z","d":1` + "\n" + `"b":"y","c":"z","d":2` + "\n" + `"b":"y"`},
		{name: "last_row takes in a total", text: firms + "Total,,,12\nx,,,\n", set: []string{"last_row=4"}, want: firmRecords + `"name":"Total","limit":12` + "\nleft out 5", says: "last_row"},
	}
	for row, want := range map[string]string{
		"Total Energies,,,9": `"name":"Total Energies","limit":9`,
		"Project: Apollo,,,": `"name":"Project: Apollo"`,
		"3 Lines Ltd,,,":     `"name":"3 Lines Ltd"`,
		"Legend,,,":          `"name":"Legend"`,
		"Human Resources,,,": `"name":"Human Resources"`,
		"Cog,Lyon,,":         `"name":"Cog","city":"Lyon"`,
		"Total,Paris,,3":     `"name":"Total","city":"Paris","limit":3`,
		",see overleaf,,":    `"city":"see overleaf"`,
		",Lyon,,3":           `"city":"Lyon","limit":3`,
		"#1 Plumbing,,,":     `"name":"#1 Plumbing"`,
		"The Very Long Name Of A Company And Its Partners,,,": `"name":"The Very Long Name Of A Company And Its Partners"`,
	} {
		examples = append(examples, example{name: row, text: firms + row + "\n", want: firmRecords + want})
	}
	check(t, examples)
}

func TestLastRowsThatMayBeRecordsAreNotLeftOut(t *testing.T) {
	const ambiguous = "in.csv, line 5: .* may be a record or a note; set `footer`"
	keyed := []string{"id_keys=sku"}
	const oneTime = `"sku":"ONE TIME","name":"Sundry"`
	examples := []example{
		{name: "capitals with a cell beside them", text: stock + "\nONE TIME,Sundry,\n", set: keyed, want: stockRecords + oneTime},
		{name: "without id_keys", text: stock + "\nONE TIME,Sundry,\n", refused: ambiguous},
		{name: "a lone word under codes", text: stock + "Misc,,\n", refused: "line 4: .*`footer`"},
		{name: "after a total", text: stock + "Total,,5\nMISC,,\n", set: keyed, refused: ambiguous},
		{name: "capitals after a note", text: stock + "# end\n\nMISC,,\n", set: keyed, refused: "line 6: .*`footer`"},
		{name: "a name after a note", text: stock + "# end\n\nStatistics Norway,,\n", set: keyed, want: stockRecords + "left out 4\nleft out 6"},
		{name: "said to be a record", text: stock + "\nMISC,,\n", set: []string{"id_keys=sku", "footer=none"}, want: stockRecords + `"sku":"MISC"`},
		{name: "said to be a note", text: stock + "\nMISC,,\n", set: []string{"id_keys=sku", "footer=auto"}, want: stockRecords + "left out 5"},
		{name: "a heading of notes", text: stock + "\nMETHOD,,\nStock is counted each week,,\n", set: keyed, want: stockRecords + "left out 5\nleft out 6"},
	}
	for _, last := range []string{"MISC,,", "MISC", "Misc,,", "One time,Sundry,", "MISC,,\nSource: ERP,,"} {
		examples = append(examples, example{name: last, text: stock + "\n" + last + "\n", set: keyed, refused: ambiguous})
	}
	for _, note := range []string{"CONFIDENTIAL,,", "INTERNAL USE ONLY,,", "Footnotes,,", "Crown copyright,,", "Amounts in EUR,,", "Acme Ltd"} {
		examples = append(examples, example{name: note, text: stock + "\n" + note + "\n", set: keyed, want: stockRecords + "left out 5"})
	}
	check(t, append(examples, example{name: "a label in capitals", text: stock + "\nAPPROVED BY,Ann,\n", set: keyed,
		want: stockRecords + "left out 5", properties: `"APPROVED BY":"Ann"`}))
}

func TestRaggedRows(t *testing.T) {
	const two = `"a":1,"b":2` + "\n" + `"a":3,"b":4`
	check(t, []example{
		{name: "too many", text: "a,b\n1,2\n5,6,7\n3,4\n", want: `"a":1,"b":2` + "\nrejected 3\n" + `"a":3,"b":4`, says: `3 fields where the table has 2; quote`},
		{name: "too many, the last empty", text: "a,b\n1,2\n5,6,\n3,4\n", want: `"a":1,"b":2` + "\nrejected 3\n" + `"a":3,"b":4`},
		{name: "too few", text: "a,b\n1,2\n5\n3,4\n", want: `"a":1,"b":2` + "\nrejected 3\n" + `"a":3,"b":4`, says: "1 field where"},
		{name: "all too many", text: "name,street\nA,Main St, 1\nB,High St, 2\n", want: "rejected 2\nrejected 3"},
		{name: "separator after records", text: "a;b\n1;2;\n3;4;\n", want: two},
		{name: "separator after header", text: "a;b;\n1;2\n3;4\n", want: two},
		{name: "separator after both", text: "a;b;\n1;2;\n3;4;\n", want: two},
		{name: "value after the separator", text: "a;b\n1;2;\n3;4;\n5;6;7\n", want: two + "\nrejected 4"},
		{name: "cut", text: firms + "Cog,Ly", refused: "in.csv, line 4: .*2 of the table's 4 fields.*cut short"},
		{name: "cut in the first field", text: firms + "Cog", refused: "cut short"},
		{name: "cut in a date", text: "day,qty\n2024-01-01,1\n2024-01-02,2\n2024-0", refused: "cut short"},
		{name: "cut, and bad before", text: "a,b\n1,2,3\n4,5\n6", refused: "(?s)line 4: .*line 2: it has 3 fields"},
		{name: "short after a blank", text: numbered + "\n3,Cog\n", refused: "cut short"},
	})
}

func TestTrailer(t *testing.T) {
	counted := []string{`trailer=TRL\|(\d+)`}
	check(t, []example{
		{name: "right", text: stock + "TRL|0002\n", set: counted, want: stockRecords + "left out 4", says: "trailer"},
		{name: "in fields", text: "a|b|c\n1|2|3\nTRL|1|\n", set: counted, want: `"a":1,"b":2,"c":3` + "\nleft out 3"},
		{name: "wrong count", text: stock + "TRL|3\n", set: counted, refused: "line 4: the trailer counts 3 rows, but the file has 2"},
		{name: "missing", text: stock, set: counted, refused: "line 3: .*`trailer`.*cut short"},
		{name: "not last", text: "a,b\nTRL|0\n1,2\n", set: counted, refused: "cut short"},
		{name: "not declared", text: stock + "TRL|2\n", refused: "`trailer`"},
		{name: "without a count", text: stock + "END\n", set: []string{"trailer=END"}, want: stockRecords + "left out 4"},
		{name: "inside a value", text: "a,b\n1,VENDOR\n", set: []string{"trailer=END"}, refused: "cut short"},
		{name: "captures no count", text: stock + "END\n", set: []string{"trailer=(END)"}, refused: "not a row count"},
		{name: "counts rejected rows but not totals", text: stock + "C3\nTotal,,5\nTRL|3\n", set: counted, want: stockRecords + "rejected 4\nleft out 5\nleft out 6"},
		{name: "of no rows", text: "a,b\nTRL|0\n", set: counted, want: "left out 2"},
		{name: "in a workbook", sheet: func(b *book) { b.at("A1", cells{"a", "b"}, cells{1, 2}, cells{"TRL", 1}) }, set: counted, want: `"a":1,"b":2` + "\nleft out 3"},
	})
}

func TestFixedWidthHasAFooterLikeAnyTable(t *testing.T) {
	const (
		header  = "SKU   NAME   QTY\n"
		first   = "A1    Bolt     2\n"
		second  = "B2    Nut      3\n"
		total   = "TOTAL          5\n"
		control = "HDR 20240325\n"
	)
	fixed := func(more string) []string {
		return strings.Fields("file_format=fixed columns.sku.position=1-6 columns.name.position=7-12 columns.qty.position=13-16 " + more)
	}
	counted := fixed(`header_row=1 trailer=TRL(?P<lines>\d+)`)
	check(t, []example{
		{name: "total", text: header + first + second + total, set: fixed("id_keys=sku"), want: stockRecords + "left out 4"},
		{name: "no footer", text: first + second + total, set: fixed("footer=none"), want: stockRecords + `"sku":"TOTAL","qty":5`},
		{name: "sparse record", text: first + second + "C3\n", set: fixed("id_keys=sku"), want: stockRecords + `"sku":"C3"`},
		{name: "header on each page", text: header + first + "\f" + header + second, set: fixed(""), want: stockRecords},
		{name: "all lines counted", text: control + first + second + "TRL4\n", set: counted, want: stockRecords + "left out 4"},
		{name: "a counted line lost", text: control + first + "TRL4\n", set: counted, refused: "counts 4 lines, but the file has 3"},
	})
}
