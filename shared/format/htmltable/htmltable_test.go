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
	seeds := []string{spans}
	for page := range pages {
		seeds = append(seeds, page)
	}
	open.Fuzz(f, seeds...)
}
