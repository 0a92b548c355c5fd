package xlsx

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/record"
)

func TestWriters(t *testing.T) {
	excel := bookOf(`<row r="2" spans="1:4" x14ac:dyDescent="0.25"><c r="A2" t="s"><v>0</v></c><c r="B2"><v>1.1000000000000001</v></c>` +
		`<c r="C2" s="1"><v>45376</v></c><c r="D2" t="b"><v>1</v></c><c r="E2" s="1"/></row><row r="3" s="1" customFormat="1"/>`)
	prefixed, strict := book{}, book{}
	for name, content := range excel {
		strict[name] = strings.NewReplacer(
			mainSpace, "http://purl.oclc.org/ooxml/spreadsheetml/main", relationSpace, "http://purl.oclc.org/ooxml/officeDocument/relationships",
			`s="1"><v>45376`, `s="1" t="d"><v>2024-03-25`).Replace(content)
		if !strings.HasSuffix(name, ".rels") {
			content = strings.Replace(regexp.MustCompile(`(</?)(\w)`).ReplaceAllString(content, "${1}x:$2"), "xmlns=", "xmlns:x=", 1)
		}
		prefixed[name] = "\ufeff" + strings.NewReplacer("/>", " />", `Target="w`, `Target="/xl/w`).Replace(content)
	}
	for name, b := range map[string]book{
		"Excel": excel, "strict": strict, "ClosedXML": prefixed,
		"LibreOffice": bookOf(`<row r="2" customFormat="false" ht="12.8" hidden="false"><c r="A2" s="0" t="s"><v>0</v></c><c r="B2" s="0" t="n"><v>1.1</v></c>` +
			`<c r="C2" s="1" t="n"><v>45376</v></c><c r="D2" s="0" t="b"><f aca="false">TRUE()</f><v>1</v></c></row>`).with(book{
			bookPart:    element("workbook", `<workbookPr date1904="false"/><sheets><sheet name="Data" sheetId="1" state="visible" r:id="rId1"/></sheets>`),
			stringsPart: element("sst", `<si><t xml:space="preserve">Acme</t></si>`),
			stylesPart:  stylesOf(`YYYY\-MM\-DD`),
		}),
		"Google Sheets": bookOf(`<row r="2"><c r="A2" t="s"><v>0</v></c><c r="B2"><v>1.1</v></c><c r="C2" s="1"><v>45376.0</v></c><c r="D2" t="b"><v>1</v></c></row>` +
			`<row r="1000" ht="15.75" customHeight="1"/>`).with(book{stylesPart: stylesOf(`yyyy"-"mm"-"dd`)}),
		"POI, streaming, with a wrong dimension": excel.with(book{stringsPart: element("sst", ""), sheetPart: element("worksheet", `<dimension ref="A1"/><sheetData>
			<row r="2">
			<c r="A2" t="inlineStr"><is><t>Acme</t></is></c><c r="B2" t="n"><v>1.1</v></c><c r="C2" s="1" t="n"><v>45376.0</v></c><c r="D2" t="b"><v>1</v></c></row>
			</sheetData>`)}),
		"no references": bookOf(`<row/><row><c t="s"><v>0</v></c><c s=""><v>1.1</v></c><c s="1"><v>45376</v></c><c t="b"><v>true</v></c></row>`),
		"parts under other names": excel.with(book{
			linksPart: links("worksheet", `Tabs\my%20sheet.xml`, "sharedStrings", "../texts.xml"),
			sheetPart: "", `xl\tabs\My Sheet.xml`: excel[sheetPart], stringsPart: "", "texts.xml": excel[stringsPart],
		}),
	} {
		t.Run(name, func(t *testing.T) { b.read(t).Want(t, "2: s:Acme|n:1.1|date:2024-03-25|b:true") })
	}
}

func TestCellsKeepTheirPlaces(t *testing.T) {
	bookOf(`<row><c r="B3"><v>1</v></c><c><v>2</v></c><c/><c><v>3</v></c></row>`+
		`<row><c r="c4"><v>4</v></c></row>`+
		`<row r="9" hidden="1"><c r="0"><v>5</v></c><c r="2"><v>6</v></c></row>`).
		read(t).Want(t, "3: |n:1|n:2||n:3", "4: ||n:4", "9: n:5||n:6")
}

func TestSheets(t *testing.T) {
	b := bookOf("").with(book{
		bookPart: element("workbook", `<bookViews><workbookView activeTab="2"/></bookViews><sheets><sheet name="Chart" r:id="rId1"/>`+
			`<sheet name="Old" state="hidden" r:id="rId3"/><sheet name="P&amp;L" sheetId="1" r:id="rId2"/><sheet name="Macro" state="veryHidden" r:id=""/></sheets>`),
		linksPart:  links("chartsheet", "chartsheets/sheet1.xml", "worksheet", "b.xml", "worksheet", "a.xml"),
		"xl/a.xml": worksheet("<row><c><v>1</v></c></row>"), "xl/b.xml": worksheet("<row><c><v>2</v></c></row>"),
	})
	document, err := openPacked(t, ft.Zip(t, b), 0)
	ft.Must(t, err)
	var got []string
	for _, sheet := range document.Sheets {
		got = append(got, fmt.Sprintf("%s hidden=%t active=%t %v", sheet.Name, sheet.Hidden, sheet.Active, ft.Read(t, sheet).Texts()))
	}
	ft.Equal(t, got, []string{"Old hidden=true active=false [[1]]", "P&L hidden=false active=true [[2]]"})
}

func TestMergesAndTables(t *testing.T) {
	result := bookOf("").with(book{
		sheetPart:                             element("worksheet", `<sheetData/><mergeCells><mergeCell ref="A1:AB2"/></mergeCells><tableParts><tablePart r:id="rId2"/></tableParts>`),
		"xl/worksheets/_rels/sheet1.xml.rels": links("hyperlink", "https://example.com", "table", "../tables/1.xml", "table", "../tables/2.xml"),
		"xl/tables/1.xml":                     `<table displayName="Prices" ref="B3:D9" totalsRowCount="1"><autoFilter ref="B3:D8"/></table>`,
		"xl/tables/2.xml":                     `<table name="Bare" ref="F3:F4" headerRowCount="0"/>`,
	}).read(t)
	ft.Must(t, result.Err)
	ft.Equal(t, result.Details, format.Details{
		Layout: format.Grid,
		Merged: []format.Range{{Top: 1, Left: 1, Bottom: 2, Right: 28}},
		Tables: []format.DeclaredTable{
			{Name: "Prices", Range: format.Range{Top: 3, Left: 2, Bottom: 9, Right: 4}, HeaderRows: 1, TotalsRows: 1},
			{Name: "Bare", Range: format.Range{Top: 3, Left: 6, Bottom: 4, Right: 6}},
		},
	})
}

func TestProperties(t *testing.T) {
	document, err := openPacked(t, ft.Zip(t, bookOf("").with(book{
		"docProps/core.xml": `<cp:coreProperties><dc:title>Prices</dc:title><dc:creator/></cp:coreProperties>`,
		"docProps/app.xml":  `<Properties><Application>Excel</Application><Company>Acme</Company></Properties>`,
		"docProps/custom.xml": `<Properties><property name="title"><vt:lpwstr>Other</vt:lpwstr></property>` +
			`<property name="rate"><vt:r8>1.50</vt:r8></property><property name="final"><vt:bool>true</vt:bool></property></Properties>`,
	})), 0)
	ft.Must(t, err)
	ft.Equal(t, string(record.AppendObject(nil, document.Properties)), `{"title":"Prices","company":"Acme","rate":1.5,"final":true}`)
}

func TestDamageIsRefused(t *testing.T) {
	const row = `<row r="1"><c r="A1"><v>1</v></c></row>`
	sound := bookOf(row)
	for name, c := range map[string]struct {
		book book
		want string
	}{
		"bare ampersand":       {bookOf(row + `<row><c t="str"><v>A & B</v></c></row>`), "sheet1.xml is malformed"},
		"unclosed cell":        {bookOf(row + `<row><c><v>1</v></row>`), "malformed"},
		"invalid text":         {bookOf(row + "<row><c t=\"str\"><v>\xe9</v></c></row>"), "not valid text"},
		"cell outside a row":   {bookOf(row + `<c><v>1</v></c>`), "after row 1"},
		"row twice":            {bookOf(row + row), "row 1 is out of order"},
		"cell twice":           {bookOf(`<row><c r="A1"/><c r="A1"/></row>`), "cell A1 is out of order"},
		"cell of another row":  {bookOf(`<row r="1"><c r="A2"/></row>`), "cell A2 is out of order"},
		"no such string":       {bookOf(`<row><c r="AB1" t="s"><v>2</v></c></row>`), "^cell AB1: .*shared string"},
		"text for a number":    {bookOf(`<row><c><v>1,5</v></c></row>`), `^cell A1: .*"1,5"`},
		"styles malformed":     {sound.with(book{stylesPart: "<styleSheet><cellXfs>"}), "styles.xml is malformed"},
		"sheet missing":        {sound.with(book{sheetPart: ""}), "sheet1.xml is missing"},
		"styles missing":       {sound.with(book{stylesPart: ""}), "styles.xml is missing"},
		"strings malformed":    {sound.with(book{stringsPart: "<sst><si>"}), "sharedStrings.xml is malformed"},
		"sheet with no link":   {sound.with(book{linksPart: links()}), `"Data" has no content`},
		"part twice":           {sound.with(book{"XL/workbook.xml": "<a/>"}), "twice"},
		"charts alone":         {sound.with(book{linksPart: links("chartsheet", "c.xml")}), "no worksheet"},
		"binary workbook":      {book{"xl/workbook.bin": "x"}, `\.xlsb`},
		"an archive, misnamed": {book{"a.csv": "x"}, `\.zip`},
	} {
		t.Run(name, func(t *testing.T) { ft.Refused(t, c.book.read(t).Err, c.want) })
	}
}

func TestCutSheetIsNeverAShorterTable(t *testing.T) {
	b := bookOf("<row><c><v>1</v></c></row><row><c><v>2</v></c></row>")
	for whole, end := b[sheetPart], strings.Index(b[sheetPart], "<sheetData>"); end < len(whole); end++ {
		ft.Refused(t, b.with(book{sheetPart: whole[:end]}).read(t).Err, "damaged")
	}
}

func TestChangedBytesNeverChangeTheTable(t *testing.T) {
	packed := ft.Zip(t, bookOf(`<row><c t="s"><v>1</v></c><c s="1"><v>45376</v></c></row>`))
	for at := 0; at < len(packed); at += 11 {
		changed := []byte(packed)
		changed[at] ^= 4
		result := readPacked(t, string(changed), 0)
		if result.Err == nil {
			result.Want(t, "1: s:Bolt|date:2024-03-25")
		}
		ft.Refused(t, readPacked(t, packed[:at], 0).Err, "cut short")
	}
}

func TestLimits(t *testing.T) {
	const maxBytes = 8 << 20
	megabyte := strings.Repeat("x", 1<<20)
	longString := book{stringsPart: element("sst", "<si><t>"+megabyte+"</t></si>")}
	const cell = `<c t="s"><v>0</v></c>`
	ft.Equal(t, len(bookOf(`<row><c r="XFD1"><v>1</v></c></row>`).read(t).Rows[0].Cells), format.MaxColumns)
	for name, c := range map[string]struct {
		book book
		want string
	}{
		"columns":             {bookOf(`<row><c r="XFE1"><v>1</v></c></row>`), "^row 1: .*16384 columns"},
		"row size":            {bookOf("<row>" + strings.Repeat(cell, 5) + "</row>").with(longString), "^row 1: .*4 MB"},
		"runs of one text":    {bookOf(`<row><c><is>` + strings.Repeat("<r><t>"+megabyte+"</t></r>", 5) + `</is></c></row>`), "4 MB"},
		"nesting":             {bookOf("<row><c><is>" + strings.Repeat("<r>", 1000)), "nested"},
		"unpacked size":       {bookOf(strings.Repeat(" ", maxBytes)), "when unpacked"},
		"one text many times": {bookOf(strings.Repeat("<row>"+cell+"</row>", 9)).with(longString), "when unpacked"},
		"styles":              {bookOf("").with(book{stylesPart: "<s><cellXfs>" + strings.Repeat("<xf/>", spreadsheet.MaxEntries+1) + "</cellXfs></s>"}), "limit of 131072 <xf>"},
	} {
		t.Run(name, func(t *testing.T) {
			packed := ft.Zip(t, c.book)
			ft.AllocatesUnder(t, 64, func() { ft.Refused(t, readPacked(t, packed, maxBytes).Err, c.want) })
		})
	}
}
