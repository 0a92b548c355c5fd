package xlsx

import (
	"fmt"
	"html"
	"maps"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

const (
	mainSpace     = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationSpace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

	bookPart    = "xl/workbook.xml"
	linksPart   = "xl/_rels/workbook.xml.rels"
	sheetPart   = "xl/worksheets/sheet1.xml"
	stringsPart = "xl/sharedStrings.xml"
	stylesPart  = "xl/styles.xml"

	oneSheet = `<sheets><sheet name="Data" sheetId="1" r:id="rId1"/></sheets>`
)

// book is a workbook's parts by name.
type book map[string]string

func element(name, content string) string {
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`+"\r\n"+`<%s xmlns="%s" xmlns:r="%s">%s</%[1]s>`, name, mainSpace, relationSpace, content)
}

// links takes pairs of a kind and a target, and numbers them from rId1.
func links(pairs ...string) string {
	list := `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	for i := 0; i < len(pairs); i += 2 {
		list += fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, i/2+1, relationSpace, pairs[i], pairs[i+1])
	}
	return list + "</Relationships>"
}

func worksheet(rows string) string { return element("worksheet", "<sheetData>"+rows+"</sheetData>") }

// bookOf has two shared strings. Its style 1 is a date.
func bookOf(rows string) book {
	return book{
		"_rels/.rels": links("officeDocument", bookPart),
		bookPart:      element("workbook", oneSheet),
		linksPart:     links("worksheet", "worksheets/sheet1.xml", "sharedStrings", "sharedStrings.xml", "styles", "styles.xml"),
		sheetPart:     worksheet(rows),
		stringsPart:   element("sst", "<si><t>Acme</t></si><si><t>Bolt</t></si>"),
		stylesPart:    stylesOf("yyyy-mm-dd"),
	}
}

// stylesOf gives style 1 the format code.
func stylesOf(code string) string {
	return element("styleSheet", `<numFmts><numFmt numFmtId="164" formatCode="`+html.EscapeString(code)+`"/></numFmts>`+
		`<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"><alignment/></xf></cellXfs>`+
		`<dxfs><dxf><numFmt numFmtId="164" formatCode="0.0"/></dxf></dxfs>`)
}

// with replaces parts, and drops those given as empty.
func (b book) with(parts book) book {
	b = maps.Clone(b)
	maps.Copy(b, parts)
	maps.DeleteFunc(b, func(_, content string) bool { return content == "" })
	return b
}

func openPacked(t testing.TB, packed string, maxBytes int64) (*format.Document, error) {
	document, err := Open(t.Context(), ft.File(packed), t.TempDir(), maxBytes)
	if err == nil {
		t.Cleanup(func() { ft.Must(t, document.Close()) })
	}
	return document, err
}

func readPacked(t testing.TB, packed string, maxBytes int64) ft.Result {
	t.Helper()
	document, err := openPacked(t, packed, maxBytes)
	if err != nil {
		return ft.Result{Err: err}
	}
	return ft.Read(t, document.Sheets[0])
}

func (b book) read(t testing.TB) ft.Result {
	t.Helper()
	return readPacked(t, ft.Zip(t, b), 0)
}
