// Package tablefiles writes one table in each file format, for tests and the benchmark.
package tablefiles

import (
	"bytes"
	"fmt"
	"html"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	ft "sluice/internal/formattest"
	"sluice/shared/job"
)

// Table is a header and rows. An empty text is a cell without a value.
type Table struct {
	Columns []Column
	Rows    [][]string
}

// Column holds texts, or decimals.
type Column struct {
	Name     string
	IsNumber bool
}

// cells calls visit for each cell, the header's first, and endRow after each row.
func (t Table) cells(visit func(row, column int, text string, isNumber bool), endRow func()) {
	for i, column := range t.Columns {
		visit(0, i, column.Name, false)
	}
	endRow()
	for row, texts := range t.Rows {
		for i, text := range texts {
			visit(row+1, i, text, t.Columns[i].IsNumber && text != "")
		}
		endRow()
	}
}

// markup writes the rows in elements of that name. The templates take a cell's escaped text.
func (t Table) markup(rowElement, textTemplate, numberTemplate string) string {
	var out strings.Builder
	t.cells(func(_, column int, text string, isNumber bool) {
		if column == 0 {
			out.WriteString("<" + rowElement + ">")
		}
		template := textTemplate
		if isNumber {
			template = numberTemplate
		}
		fmt.Fprintf(&out, template, html.EscapeString(text))
	}, func() { out.WriteString("</" + rowElement + ">\n") })
	return out.String()
}

// HTML returns a web page.
func (t Table) HTML() string {
	return "<html><body><table>" + t.markup("tr", "<td>%s</td>", `<td align="right">%s</td>`) + "</table></body></html>"
}

// ExcelXML returns a workbook in the XML of Excel 2003.
func (t Table) ExcelXML() string {
	rows := t.markup("Row", `<Cell><Data ss:Type="String">%s</Data></Cell>`, `<Cell><Data ss:Type="Number">%s</Data></Cell>`)
	return ExcelXMLOf(`<Worksheet ss:Name="Data"><Table>` + rows + "</Table></Worksheet>")
}

// ExcelXMLOf returns a workbook with that content.
func ExcelXMLOf(content string) string {
	const space = "urn:schemas-microsoft-com:office:spreadsheet"
	return `<?xml version="1.0"?>` + "\n" + `<Workbook xmlns="` + space + `" xmlns:ss="` + space + `">` + content + "</Workbook>"
}

// ODS returns an OpenDocument spreadsheet.
func (t Table) ODS(tb testing.TB) string {
	rows := t.markup("table:table-row",
		`<table:table-cell office:value-type="string"><text:p>%s</text:p></table:table-cell>`,
		`<table:table-cell office:value-type="float" office:value="%s"><text:p>%[1]s</text:p></table:table-cell>`)
	return ft.Zip(tb, ODSParts("", `<table:table table:name="Data">`+rows+"</table:table>"))
}

// ODSParts returns the members of a spreadsheet with those styles and sheets.
func ODSParts(styles, sheets string) map[string]string {
	return map[string]string{
		"mimetype": "application/vnd.oasis.opendocument.spreadsheet",
		"content.xml": "<office:document-content><office:automatic-styles>" + styles + "</office:automatic-styles>" +
			"<office:body><office:spreadsheet>" + sheets + "</office:spreadsheet></office:body></office:document-content>",
	}
}

// Fixed returns fixed-width text with a header line, and the columns' positions.
func (t Table) Fixed() (string, []job.Position) {
	widths := make([]int, len(t.Columns))
	t.cells(func(_, column int, text string, _ bool) {
		widths[column] = max(widths[column], utf8.RuneCountInString(text))
	}, func() {})
	var out strings.Builder
	t.cells(func(_, column int, text string, _ bool) { fmt.Fprintf(&out, "%-*s", widths[column], text) }, func() { out.WriteByte('\n') })
	var positions []job.Position
	last := 0
	for i, column := range t.Columns {
		positions = append(positions, job.Position{Name: column.Name, First: last + 1, Last: last + widths[i]})
		last += widths[i]
	}
	return out.String(), positions
}

// Parquet returns a file of strings and doubles, whose columns are in the order of their names.
func (t Table) Parquet(tb testing.TB) string {
	group := parquet.Group{}
	for _, column := range t.Columns {
		node := parquet.String()
		if column.IsNumber {
			node = parquet.Leaf(parquet.DoubleType)
		}
		group[column.Name] = parquet.Optional(node)
	}
	schema := parquet.NewSchema("table", group)
	var out bytes.Buffer
	writer := parquet.NewWriter(&out, schema, parquet.Compression(&parquet.Snappy))
	for _, texts := range t.Rows {
		row := make(parquet.Row, len(texts))
		for i, text := range texts {
			leaf, _ := schema.Lookup(t.Columns[i].Name)
			row[leaf.ColumnIndex] = parquetValue(text, t.Columns[i].IsNumber, leaf.ColumnIndex)
		}
		_, err := writer.WriteRows([]parquet.Row{row})
		ft.Must(tb, err)
	}
	ft.Must(tb, writer.Close())
	return out.String()
}

func parquetValue(text string, isNumber bool, column int) parquet.Value {
	switch {
	case text == "":
		return parquet.NullValue().Level(0, 0, column)
	case isNumber:
		return parquet.ValueOf(floatOf(text)).Level(0, 1, column)
	default:
		return parquet.ValueOf(text).Level(0, 1, column)
	}
}

func floatOf(decimal string) float64 {
	value, err := strconv.ParseFloat(decimal, 64)
	if err != nil {
		panic(err)
	}
	return value
}
