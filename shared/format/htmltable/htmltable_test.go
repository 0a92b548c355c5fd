package htmltable

import (
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

var open ft.Opener = func(t testing.TB, content, tempDir string) (*format.Document, error) {
	return Open(t.Context(), strings.NewReader(strings.ToValidUTF8(content, "?")), tempDir, 8<<20)
}

const data = "<table><tr><td>id</td><td>name</td></tr><tr><td>007</td><td>Acme</td></tr></table>"

var pages = map[string][]string{
	data: {"1: id|name", "2: 007|Acme"},
	"<TABLE><caption>List</caption><TR><TH>id<TH>name<TR><TD>007<TD>Acme</HTML>": {"1: id|name", "2: 007|Acme"},
	"<table><tr><td>Logo</td></tr><tr><td>" + data + "</td></tr></table>":        {"1: id|name", "2: 007|Acme"},
	"<script>'<table><th>a</table>'</script><!--<td>-->" + data:                  {"1: id|name", "2: 007|Acme"},

	"<table><tr><th>\n a\t<b>b</b>c &amp;&nbsp;d<br/> e<script>f</script><td>&nbsp;<td/><td>g</table>": {"1: a bc & d\ne|||g"},
	"<table><thead><tr><th>id<tfoot><tr><td>Total</tfoot><tbody><tr><td>1</table>":                     {"1: id", "2: 1", "3: Total"},
	"<table><tr><th>a<td><table><tr><td>b<td>c</table><td>d</table>":                                   {"1: a|b c|d"},
}

func TestTables(t *testing.T) {
	for page, want := range pages {
		t.Run(page, func(t *testing.T) { open.First(t, page).Want(t, want...) })
	}
	ft.Equal(t, open.States(t, data+"<table><tr><td>a footer</table>"+data), []string{"Table 1 active", "Table 2"})
	ft.Equal(t, open.States(t, data+"<table><tr><td>008<td>Bolt</table>"), []string{"Table 1 active", "Table 2"})
	open.WholeOrRefused(t, "<html>"+data+"</html>", 1)
}

const spans = `<table><tr><th rowspan=2>a<td colspan="2">b<td rowspan=0>c<tr><td>d<td>e<td>f<tbody><tr><td>g<td>h<td>i<td>j</table>`

func TestSpans(t *testing.T) {
	result := open.First(t, spans)
	result.Want(t, "1: a|b||c", "2: |d|e||f", "3: g|h|i|j")
	ft.Equal(t, result.Merged, []format.Range{
		{Top: 1, Bottom: 2, Left: 1, Right: 1}, {Top: 1, Bottom: 1, Left: 2, Right: 3}, {Top: 1, Bottom: 2, Left: 4, Right: 4},
	})
}

const excelStyles = `<style><!--table {mso-displayed-decimal-separator:"\."; mso-displayed-thousand-separator:"\,";}
	td {mso-number-format:General;}
	.plain {mso-number-format:General;}
	.money, td.sum {color:red;
		mso-number-format:"\#\,\#\#0\.00\\ \0022EUR\0022\;\\-0\;\0022-\0022";}
	.thousands {mso-number-format:"\#\,\#\#0\,";}
	.share {mso-number-format:Percent;}
	.day {mso-number-format:"Short Date";}
	.stamp {mso-number-format:yyyymmdd;}
	.hours {mso-number-format:"\[h\]\:mm";}
	.zip {mso-number-format:00000;}
	--></style>`

func TestCellsHaveTheValuesThatExcelStored(t *testing.T) {
	const from1904 = "<!--[if gte mso 9]><xml><x:ExcelWorkbook><x:Date1904/></x:ExcelWorkbook></xml><![endif]-->"
	for head, cells := range map[string]map[string]string{
		excelStyles: {
			`class=money x:num="1234.5678">1,234.57 EUR`:                "n:1234.5678",
			`x:num="0" class="bold sum">-`:                              "n:0",
			`class=money x:num="0.30000000000000004">####`:              "n:0.3",
			`class=thousands x:num="1234567">1,235`:                     "n:1234567",
			`class=share x:num="9.375E-2">9.38%`:                        "n:0.09375",
			`class=day x:num="45385">3/4/24`:                            "date:2024-04-03",
			`class=day x:num="43923">03/04/2024`:                        "03/04/2024",
			`class=stamp x:num="45376">20240325`:                        "date:2024-03-25",
			`class=hours x:num="1.5">36:00`:                             "time:36:00:00",
			`class=zip x:num="123">00123`:                               "padded:00123",
			`class=money style='mso-number-format:"000"' x:num="7">007`: "padded:007",
			`style='mso-number-format:percent' x:num="0.5">50.00%`:      "n:0.5",
			`style='mso-number-format:Texte' x:num="45376">45376`:       "45376",
			`class=plain x:num="45376">25.03.2024`:                      "25.03.2024",
			`x:num>2.125`:                                               "n:2.125",
			`x:num>007`:                                                 "007",
			`x:num="1,5">1,50`:                                          "1,50",
			`x:str="'007">007`:                                          "s:007",
			`x:str="'t Hoekje">'t Hoekje`:                               "s:'t Hoekje",
			`x:str="A long text">####`:                                  "s:A long text",
			`x:str>1E5`:                                                 "s:1E5",
			`x:bool="TRUE">WAHR`:                                        "b:true",
			`x:err="#DIV/0!" x:fmla="=1/0">`:                            "error:#DIV/0!",
		},
		excelStyles + from1904: {`class=day x:num="43923">03/04/2024`: "date:2024-04-03"},
		`<link rel=Stylesheet href=stylesheet.css>`: {
			`class=xl24 x:num="1234.5678">1,234.57`: "n:1234.5678",
			`x:num="1234.5678">1.235`:               "n:1234.5678",
			`x:num="1.2345">1.235`:                  "n:1.2345",
			`x:num="-1234.567">(1&nbsp;234,57 €)`:   "n:-1234.567",
			`x:num="1234567.891">Rs 12,34,567.89`:   "n:1234567.891",
			`x:num="0.255">26%`:                     "n:0.255",
			`x:num="123456789012">1.23457E+11`:      "n:123456789012",
			`x:num="12">12`:                         "n:12",
			`x:num="45376">25-Mar-24`:               "25-Mar-24",
			`x:num="45376">20240325`:                "20240325",
			`x:num="0.39583333333333331">9.30`:      "9.30",
			`x:num="41513">4.15.13`:                 "4.15.13",
			`x:num="123">00123`:                     "00123",
			`x:num="00123">00123`:                   "00123",
			`x:num="1234">INV-1234`:                 "INV-1234",
			`x:num>1.234`:                           "1.234",
		},
	} {
		for cell, want := range cells {
			t.Run(cell, func(t *testing.T) { open.First(t, head+"<table><th>a<td "+cell+"</table>").Want(t, "1: a|"+want) })
		}
	}
	open.First(t, `<table x:str><th>1.10<td x:num="1.1">1.10</table>`).Want(t, "1: s:1.10|n:1.1")
	open.First(t, `<table><th x:num>2.125<td x:num="1.499">1.50</table>`).Want(t, "1: n:2.125|n:1.499")
	open.First(t, `<table><th x:num>2.125<td x:num="1499">1.499</table>`).Want(t, "1: 2.125|n:1499")
}

func TestTextThatRunsOnIsNotMerged(t *testing.T) {
	result := open.First(t, `<table><th colspan=2 style='mso-ignore:colspan'>a<td>b</table>`)
	result.Want(t, "1: a||b")
	ft.Equal(t, len(result.Merged), 0)
}

func TestRefusals(t *testing.T) {
	for want, page := range map[string]string{
		"no table of data":        "<html><table><tr><td>Service unavailable<tr><td>Try later</table></html>",
		"sign-in or error":        strings.Replace(data, "<table>", `<table role="presentation">`, 1),
		"is a sign-in page":       data + `<form><input name="p" TYPE="Password"></form>`,
		"cut short":               strings.TrimSuffix(data, "</table>"),
		"outside any table":       data + "<tr><td>008<td>Bolt</tr>",
		"nested deeper":           strings.Repeat("<table><td>", 100),
		"16384 columns":           "<table><th colspan=99999>a<th>b</table>",
		"tag or text in the page": "<table><th>" + strings.Repeat("x", format.MaxRowSize+1),
		"row is larger":           "<table><th>" + strings.Repeat("<b>"+strings.Repeat("x", 1<<20), 5) + "</table>",
	} {
		t.Run(want, func(t *testing.T) { ft.Refused(t, open.First(t, page).Err, want) })
	}
}

func FuzzPage(f *testing.F) {
	seeds := []string{spans, excelStyles + `<table x:str><th class=day x:num="45385">3/4/24<td x:num="1.25">1.3<td x:num>5</table>`}
	for page := range pages {
		seeds = append(seeds, page)
	}
	open.Fuzz(f, seeds...)
}
