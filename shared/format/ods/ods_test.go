package ods

import (
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/internal/tablefiles"
	"sluice/shared/format"
)

var open ft.Opener = func(t testing.TB, content, tempDir string) (*format.Document, error) {
	archive, err := format.OpenZip(ft.File(content))
	if err != nil {
		return nil, format.AsRefusal(err, "no archive")
	}
	return Open(t.Context(), archive, tempDir, 1<<20)
}

// Prefixes are left out, as the reader goes by local names.
const testStyles = `<date-style name="N1"><year/><hours/></date-style><time-style name="N2" truncate-on-overflow="false"/>
<number-style name="N3P0"><number min-integer-digits="5"/></number-style>
<number-style name="N3"><number min-integer-digits="9"><embedded-text position="4">-</embedded-text></number>
<map condition="value()&lt;=99999" apply-style-name="N3P0"/></number-style>
<style name="moment" family="table-cell" data-style-name="N1"/><style name="hours" family="table-cell" data-style-name="N2"/>
<style name="zip" family="table-cell" data-style-name="N3"/><style name="heir" family="table-cell" parent-style-name="zip"/>
<style name="hidden" family="table"><table-properties display="false"/></style>`

func partsOf(rows string) map[string]string {
	return tablefiles.ODSParts(testStyles, `<table name="Data">`+rows+"</table>")
}

func book(t testing.TB, rows string) string { return ft.Zip(t, partsOf(rows)) }

func cell(attributes, content string) string {
	return "<table-cell " + attributes + ">" + content + "</table-cell>"
}

func row(repeats, cells string) string {
	return `<table-row number-rows-repeated="` + repeats + `">` + cells + "</table-row>"
}

var one = cell(`value-type="float" value="1"`, "")

var cellsOfEachKind = map[string]string{
	cell(`value-type="string"`, `<annotation><p>no</p></annotation><p>a<s c="2"/><span>b</span><tab/></p><p>c</p>`): "s:a  b\t\nc",

	cell(`value-type="percentage" value="0.125"`, "<p>13%</p>"):                   "n:0.125",
	cell(`value-type="float" value="2134" style-name="zip"`, ""):                  "padded:02134",
	cell(`value-type="float" value="21341234" style-name="heir"`, ""):             "padded:02134-1234",
	cell(`value-type="float" value="123456789"`, "<p>01 23 45 67 89</p>"):         "padded:01 23 45 67 89",
	cell(`value-type="float" value="12"`, "<p>0.012</p>"):                         "n:12",
	cell(`value-type="date" date-value="2024-03-25"`, ""):                         "date:2024-03-25",
	cell(`value-type="date" date-value="2024-03-25" style-name="moment"`, ""):     "datetime:2024-03-25T00:00:00",
	cell(`value-type="time" time-value="-P1DT12H15M00S" style-name="hours"`, ""):  "time:-36:15:00",
	cell(`value-type="boolean" boolean-value="false"`, ""):                        "b:false",
	cell(`formula="of:=TRUE()" value-type="float" value="1"`, "<p>TRUE</p>"):      "b:true",
	cell(`formula="1/0" value-type="string" c:value-type="error"`, "<p>#N/A</p>"): "error:#N/A",
	cell(`formula="1+1"`, ""):                    "uncached",
	cell(`formula="1+1" value-type="float"`, ""): "uncached",
	cell(`formula="T(1)"`, "<p/>"):               "",
}

func TestCells(t *testing.T) {
	for content, want := range cellsOfEachKind {
		open.First(t, book(t, row("1", content+one))).Want(t, "1: "+want+"|n:1")
	}
}

var repeats = `<table-column number-columns-repeated="2"/><table-column default-cell-style-name="zip" number-columns-repeated="99999999"/>` +
	"<table-header-rows>" + row("2", cell(`value-type="float" value="7" number-columns-repeated="3"`, "")) + "</table-header-rows>" +
	row("1000000", cell(`number-columns-repeated="16384"`, "")) +
	row("1", cell(`number-columns-spanned="2" number-rows-spanned="2"`, "<p>a</p>")+"<covered-table-cell/>"+one) +
	row("999999999", cell(`number-columns-repeated="999999999"`, ""))

func TestRepeatsCostNothingWhereTheyAreBlank(t *testing.T) {
	content := book(t, repeats)
	ft.AllocatesUnder(t, 8, func() {
		result := open.First(t, content)
		result.Want(t, "1: n:7|n:7|padded:00007", "2: n:7|n:7|padded:00007", "1000003: s:a||padded:00001")
		ft.Equal(t, result.Merged, []format.Range{{Top: 1000003, Bottom: 1000004, Left: 1, Right: 2}})
	})
	open.WholeOrRefused(t, content, 11)
}

func TestSheets(t *testing.T) {
	parts := tablefiles.ODSParts(testStyles, `<table name="Old" style-name="hidden"/><table name="New"/>`)
	parts["settings.xml"] = `<settings><set><config-item name="ActiveTable">New</config-item></set></settings>`
	ft.Equal(t, open.States(t, ft.Zip(t, parts)), []string{"Old hidden", "New active"})
}

func TestRefusals(t *testing.T) {
	with := func(name, content string) string {
		parts := partsOf("")
		parts[name] = content
		return ft.Zip(t, parts)
	}
	for want, content := range map[string]string{
		"bytes when unpacked":                  book(t, row("1000000", cell(`number-columns-repeated="16000"`, "<p>x</p>"))),
		"repeated past the limit":              book(t, row("1048576", "")+row("2", one)),
		"16384 columns":                        book(t, row("1", cell(`number-columns-repeated="999999999"`, "<p>x</p>"))),
		"limit of 4 MB":                        book(t, row("1", cell("", `<p><s c="999999999"/></p>`))),
		`repeated="-1"`:                        book(t, row("-1", one)),
		`cell A1: .*"1,5" is not a valid floa`: book(t, row("1", cell(`value-type="float" value="1,5"`, ""))),
		"password-protected":                   with("META-INF/manifest.xml", "<manifest><file-entry><encryption-data/></file-entry></manifest>"),
		"not a spreadsheet":                    with("content.xml", "<content><body><text/></body></content>"),
		"incomplete":                           with("content.xml", "<content><body><spreadsheet><table>"),
		"1048576 bytes":                        with("picture", strings.Repeat("x", 1<<20)),
	} {
		ft.AllocatesUnder(t, 32, func() {
			result := open.First(t, content)
			ft.Refused(t, result.Err, want)
			ft.Equal(t, len(result.Rows), 0)
		})
	}
}

func FuzzContent(f *testing.F) {
	seeds := []string{partsOf(repeats)["content.xml"]}
	for content := range cellsOfEachKind {
		seeds = append(seeds, partsOf(row("1", content))["content.xml"])
	}
	ft.Opener(func(t testing.TB, content, tempDir string) (*format.Document, error) {
		return open(t, ft.Zip(t, map[string]string{"content.xml": content}), tempDir)
	}).Fuzz(f, seeds...)
}
