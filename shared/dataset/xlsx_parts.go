package dataset

import (
	"time"

	"sluice/shared/record"
)

const (
	xmlDeclaration = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas        = "http://schemas.openxmlformats.org/"
	mainNamespace  = schemas + "spreadsheetml/2006/main"
	officeLinks    = schemas + "officeDocument/2006/relationships"
	packageLinks   = schemas + "package/2006/relationships"
	contentTypes   = "application/vnd.openxmlformats-"

	sheetPart = "xl/worksheets/sheet1.xml"
	// sheetStart takes the number of columns. At the default width a date shows as ####.
	sheetStart = xmlDeclaration + `<worksheet xmlns="` + mainNamespace + `">` +
		`<cols><col min="1" max="%d" width="20" customWidth="1"/></cols><sheetData>`
	sheetEnd = `</sheetData></worksheet>`
)

// dateStyle is how one type of date is stored, and its index among the cellXfs of stylesPart.
type dateStyle struct{ layout, index string }

var dateStyles = map[record.Type]*dateStyle{
	record.TypeDate:     {layout: time.DateOnly, index: "1"},
	record.TypeDateTime: {layout: "2006-01-02T15:04:05", index: "2"},
}

const stylesPart = `<styleSheet xmlns="` + mainNamespace + `">
<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
<fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="3">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`

type workbookPart struct{ name, content string }

// fixedParts returns all of a workbook but its sheet.
func fixedParts(created time.Time) []workbookPart {
	when := created.Format(time.RFC3339)
	return []workbookPart{
		{name: "[Content_Types].xml", content: `<Types xmlns="` + schemas + `package/2006/content-types">
<Default Extension="rels" ContentType="` + contentTypes + `package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/docProps/core.xml" ContentType="` + contentTypes + `package.core-properties+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="` + contentTypes + `officedocument.spreadsheetml.styles+xml"/>
<Override PartName="/` + sheetPart + `" ContentType="` + contentTypes + `officedocument.spreadsheetml.worksheet+xml"/>
</Types>`},
		{name: "_rels/.rels", content: `<Relationships xmlns="` + packageLinks + `">
<Relationship Id="rId1" Type="` + officeLinks + `/officeDocument" Target="xl/workbook.xml"/>
<Relationship Id="rId2" Type="` + packageLinks + `/metadata/core-properties" Target="docProps/core.xml"/>
</Relationships>`},
		{name: "docProps/core.xml", content: `<cp:coreProperties xmlns:cp="` + schemas + `package/2006/metadata/core-properties"
xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<dc:creator>Sluice</dc:creator>
<dcterms:created xsi:type="dcterms:W3CDTF">` + when + `</dcterms:created>
<dcterms:modified xsi:type="dcterms:W3CDTF">` + when + `</dcterms:modified>
</cp:coreProperties>`},
		{name: "xl/workbook.xml", content: `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + officeLinks + `">
<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>
</workbook>`},
		{name: "xl/_rels/workbook.xml.rels", content: `<Relationships xmlns="` + packageLinks + `">
<Relationship Id="rId1" Type="` + officeLinks + `/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="` + officeLinks + `/styles" Target="styles.xml"/>
</Relationships>`},
		{name: "xl/styles.xml", content: stylesPart},
	}
}
