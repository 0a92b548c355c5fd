package excelxml

import (
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/internal/tablefiles"
	"sluice/shared/format"
)

var open ft.Opener = func(t testing.TB, content, tempDir string) (*format.Document, error) {
	return Open(t.Context(), strings.NewReader(strings.ToValidUTF8(content, "?")), tempDir, 1<<20)
}

const styles = `<Styles><Style ss:ID="day"><NumberFormat ss:Format="Short Date"/></Style><Style ss:ID="heir" ss:Parent="day"/>
<Style ss:ID="money"><NumberFormat ss:Format="Euro Currency"/></Style><Style ss:ID="clock"><NumberFormat ss:Format="Short Time"/></Style>
<Style ss:ID="hours"><NumberFormat ss:Format="[h]:mm"/></Style><Style ss:ID="zip"><NumberFormat ss:Format="00000\-0000"/></Style></Styles>`

func book(rows string) string {
	return tablefiles.ExcelXMLOf(styles + `<Worksheet ss:Name="Data"><Table>` + rows + "</Table></Worksheet>")
}

func cell(style, kind, text string) string {
	return `<Cell ss:StyleID="` + style + `"><Data ss:Type="` + kind + `">` + text + "</Data></Cell>"
}

var one = cell("", "Number", "1")

var cellsOfEachKind = map[string]string{
	cell("", "String", "<B>Ac</B>me&#10;Ltd"):            "s:Acme\nLtd",
	cell("money", "Number", "19.989999999999998"):        "n:19.99",
	cell("zip", "Number", "21341234"):                    "padded:02134-1234",
	cell("heir", "Number", "45376"):                      "date:2024-03-25",
	cell("day", "DateTime", "2024-03-25T00:00:00.000"):   "date:2024-03-25",
	cell("day", "DateTime", "1900-01-01T00:00:00.000"):   "date:1900-01-01",
	cell("clock", "DateTime", "1899-12-31T11:30:00.000"): "time:11:30:00",
	cell("hours", "DateTime", "1900-01-05T06:00:00.000"): "time:126:00:00",
	cell("hours", "DateTime", "1900-03-01T00:00:00.000"): "time:1464:00:00",
	cell("", "Boolean", "1"):                             "b:true",
	cell("", "Error", "#N/A"):                            "error:#N/A",
	cell("", "Number", ""):                               "",
	`<Cell ss:Formula="=1+1"/>`:                          "uncached",
	`<Cell><Comment><Data>note</Data></Comment></Cell>`:  "",
}

func TestCells(t *testing.T) {
	for content, want := range cellsOfEachKind {
		open.First(t, book("<Row>"+content+one+"</Row>")).Want(t, "1: "+want+"|n:1")
	}
}

var placed = book(`<Column ss:Index="3" ss:StyleID="zip"/><Row><Cell ss:MergeAcross="1" ss:MergeDown="1"/>` + one + "</Row>" +
	`<Row ss:Index="5" ss:Span="1"/><Row><Cell ss:Index="2"><Data ss:Type="Number">2</Data></Cell></Row>`)

func TestPlaces(t *testing.T) {
	result := open.First(t, placed)
	result.Want(t, "1: ||padded:00000-0001", "7: |n:2")
	ft.Equal(t, result.Merged, []format.Range{{Top: 1, Bottom: 2, Left: 1, Right: 2}})
	open.WholeOrRefused(t, placed, 7)
}

func TestSheets(t *testing.T) {
	content := tablefiles.ExcelXMLOf(`<ExcelWorkbook><ActiveSheet>1</ActiveSheet></ExcelWorkbook>
<Worksheet ss:Name="Old"><WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet><Worksheet ss:Name="New"/>`)
	ft.Equal(t, Matches(content), true)
	ft.Equal(t, Matches(`<Workbook><Title>Emma</Title></Workbook>`), false)
	ft.Equal(t, open.States(t, content), []string{"Old hidden", "New active"})
}

func TestRefusals(t *testing.T) {
	for want, rows := range map[string]string{
		`cell A1: .*"1,5" is not a valid Number`: "<Row>" + cell("", "Number", "1,5") + "</Row>",
		`Index="1"`:                              `<Row/><Row ss:Index="1"/>`,
		"which is not a row":                     one,
		"16384 columns":                          `<Row><Cell ss:Index="16385"/></Row>`,
	} {
		ft.Refused(t, open.First(t, book(rows)).Err, want)
	}
}

func FuzzWorkbook(f *testing.F) {
	seeds := []string{placed}
	for content := range cellsOfEachKind {
		seeds = append(seeds, book("<Row>"+content+"</Row>"))
	}
	open.Fuzz(f, seeds...)
}
