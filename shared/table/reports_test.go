package table_test

import (
	"strings"
	"testing"
	"time"
)

func TestPrintedLists(t *testing.T) {
	const (
		page  = "25.03.2024  Stock list  1\n--------\n|sku|name|qty|\n--------\n|A1|Bolt|2|\n--------\n"
		ruled = "sku,name,qty\n---,-,---\n"
		names = `"name":"Bolt"` + "\n" + `"name":"Nut"` + "\n"
	)
	check(t, []example{
		{name: "pages of a spool", text: ruled + "A1,Bolt,2\n" + ruled + "B2,Nut,3\n", want: `
			left out 2
			"sku":"A1","name":"Bolt","qty":2
			left out 4
			left out 5
			"sku":"B2","name":"Nut","qty":3`},
		{name: "pages with titles", text: page + strings.Replace(page, "  1\n", " 10\n", 1), says: "line 7 .*title again", want: `
			left out 1
			left out 2
			left out 4
			"sku":"A1","name":"Bolt","qty":2
			left out 6
			left out 7
			left out 8
			left out 9
			left out 10
			"sku":"A1","name":"Bolt","qty":2
			left out 12`},
		{name: "pages of one column", text: "name\n----\nname\n----\nBolt\nNut\n", want: "left out 2\nleft out 3\nleft out 4\n" + names},
		{name: "count under one column", text: "name\nBolt\nNut\n\n2 rows selected.\nSQL> spool off\n", want: names + "left out 5\nleft out 6"},
		{name: "count in brackets", text: "name\nBolt\nNut\n(2 rows)\n", want: names + "left out 4"},
		{name: "a value like a remark", text: "name\nBolt\nNut\nPage 2\n", want: names + `"name":"Page 2"`},
		{name: "a record of dashes", text: "a,b\n--,--\n-,-\nx,y\n", want: "left out 2\n" + `"a":"-","b":"-"` + "\n" + `"a":"x","b":"y"`},
		{name: "fixed width", text: "ID   NAME\n---- ----\n1    Bolt\n", refused: "line 1: .*lined up with spaces"},
	})
}

func TestRuleInTheMiddleOfALongList(t *testing.T) {
	half := strings.Repeat("Bolt,1.5\n", 50_000)
	read := mustRead(t, example{text: "name,qty\n----,---\n" + half + "----,---\n" + half})
	lines, _ := describe(t, read)
	got := strings.Count(strings.Join(lines, "\n"), `"qty":1.5`)
	if got != 100_000 || len(lines) != got+2 {
		t.Errorf("got %d numbers in %d rows, want 100000 and two rules", got, len(lines))
	}
}

func TestGroupedReports(t *testing.T) {
	const (
		first  = `"firm":"A","doc":"x","sum":1` + "\n" + `"firm":"A","doc":"y","sum":2` + "\n"
		second = `"firm":"B","doc":"z","sum":4` + "\n"
	)
	check(t, []example{
		{name: "stars", text: "| |firm|doc|sum|\n| |A|x|1|\n| |A|y|2|\n|*|A| |3|\n| |B|z|4|\n|*|B| |4|\n|**| | |7|\n",
			want: first + "left out 4\n" + second + "left out 6\nleft out 7"},
		{name: "stars between rules", text: "| |firm|doc|sum|\n-----\n| |A|x|1|\n| |A|y|2|\n-----\n|*|A| |3|\n-----\n| |B|z|4|\n",
			want: "left out 2\n" + first + "left out 5\nleft out 6\nleft out 7\n" + second},
		{name: "headings in a workbook", sheet: func(b *book) {
			b.at("A1", cells{"firm", "doc", "sum"}, cells{"Acme"}, cells{nil, "x", 1}, cells{"Total for Acme", nil, 1}, cells{"B", "z", 4})
		}, want: `"firm":"Acme"` + "\n" + `"doc":"x","sum":1` + "\nleft out 4\n" + second},
		{name: "a star as a wildcard", text: "firm,doc,sum\nA,x,1\nA,y,2\n*,,3\nB,z,4\n", want: first + `"firm":"*","sum":3` + "\n" + second, says: "may be a total"},
		{name: "a subtotal that is no sum", text: "firm,doc,sum\nA,x,1\nA,y,2\nSubtotal,,9\nB,z,4\n",
			want: first + `"firm":"Subtotal","sum":9` + "\n" + second, says: "line 4 .*may be a total"},
		{name: "a subtotal with its currency", text: "doc,sum,unit,n\nx,1,EUR,a\ny,2,EUR,b\nSubtotal,3,EUR,\nz,4,EUR,c\n", want: `
			"doc":"x","sum":1,"unit":"EUR","n":"a"
			"doc":"y","sum":2,"unit":"EUR","n":"b"
			left out 4
			"doc":"z","sum":4,"unit":"EUR","n":"c"`},
		{name: "headings", text: "firm,doc,sum\nAcme,,\n,x,1\n,y,2\nTotal for Acme,,$3\nBolt,,\n,z,4\nTotal for Bolt,,$4\nTOTAL,,$7\n", want: `
			"firm":"Acme"
			"doc":"x","sum":1
			"doc":"y","sum":2
			left out 5
			"firm":"Bolt"
			"doc":"z","sum":4
			left out 8
			left out 9`},
	})
}

func TestRecordsAtTheEdgesAreKept(t *testing.T) {
	const (
		wide        = "area,id,a,b,c\nN,1,x,x,x\nS,2,x,x,x\n"
		wideRecords = `"area":"N","id":"1","a":"x","b":"x","c":"x"` + "\n" + `"area":"S","id":"2","a":"x","b":"x","c":"x"` + "\n"
	)
	check(t, []example{
		{name: "sparse with a key", text: wide + ",3,y,,\n", set: []string{"id_keys=id"}, want: wideRecords + `"id":"3","a":"y"`},
		{name: "sparse with a word as its id", text: "id,a,b,c,d\n1,x,x,x,x\nMisc,y,,,\n", want: `"id":"1","a":"x","b":"x","c":"x","d":"x"` + "\n" + `"id":"Misc","a":"y"`},
		{name: "a code and a name after a blank", text: firms + "\nB-4,Lyon,,\n", want: firmRecords + `"name":"B-4","city":"Lyon"`},
		{name: "first record ends like a name", text: "item,price,qty\nSetup fee,included,unlimited\nNut,1,2\n", says: "included",
			want: `"item":"Setup fee","price":"included","qty":"unlimited"` + "\n" + `"item":"Nut","price":"1","qty":"2"`},
		{name: "codes without a header", text: "V-9,Acme\nV-10,Bolt\n", refused: "line 1: .*looks like a record"},
		{name: "addresses without a header", text: "ann@example.com\nbob@example.org\n", refused: "line 1: .*looks like a record"},
		{name: "a name with a digit", text: "line1\nB12\n", want: `"line1":"B12"`},
	})
}

func TestSecondTables(t *testing.T) {
	check(t, []example{
		{name: "in another order", text: "sku,price,cost\nA,1,2\nsku,cost,price\nB,3,4\n", refused: "line 3: .*another order.*last_row"},
		{name: "in another order, far from both ends", refused: "line 100002: .*another order",
			text: "sku,price,cost\n" + strings.Repeat("A,1,2\n", 100_000) + "cost,sku,price\n" + strings.Repeat("3,B,4\n", 100_000)},
		{name: "under a title", text: "a,b,c\nx,y,z\n\nFirms,,\nname,city,street\nAcme,Oslo,Main\n", set: []string{"header_row=1"}, refused: "line 5: .*second table"},
		{name: "side by side", set: []string{"header_row=1"}, says: "side by side", want: `"a":1,"b":2`, sheet: func(b *book) {
			b.at("A1", cells{"a", nil, "b"}, cells{1, nil, 2}).table("First", "A1:A2")
			b.table("Second", "C1:C2")
		}},
	})
}

func TestDatesThatASpreadsheetMayHaveSwapped(t *testing.T) {
	withDay := func(day int) func(*book) {
		return func(b *book) {
			b.at("A1", cells{"due"}, cells{time.Date(2024, 3, day, 0, 0, 0, 0, time.UTC)}, cells{"13/04/2024"}).asDates("A2", "A2")
		}
	}
	check(t, []example{
		{name: "early days only", sheet: withDay(12), want: `"due":"2024-03-12"` + "\n" + `"due":"2024-04-13"`, says: "row 3: .*swapped"},
		{name: "a late day", sheet: withDay(13), want: `"due":"2024-03-13"` + "\n" + `"due":"2024-04-13"`},
	})
}

func TestCodesAreNamedInOtherLanguages(t *testing.T) {
	checkColumns(t, []column{
		{name: "Japanese", texts: "郵便番号=1000001|12", want: "as typed"},
		{name: "Czech", texts: "Variabilní symbol=123|4567", want: "as typed"},
		{name: "work breakdown", texts: "WBS=1.1|1.10", want: "as typed"},
	})
}
