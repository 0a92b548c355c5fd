package simulation

import (
	"archive/zip"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"sluice/shared/job"
)

type worksheet struct {
	name  string
	cells [][]string
}

// newWorkbook makes a workbook with a sheet for one or more of the feed's datasets. Now and then it is cut short.
func (w *world) newWorkbook(r *rand.Rand, from *feed, path string, action job.Action) *file {
	f := newFile(from, path, action)
	var sheets []worksheet
	for len(sheets) == 0 {
		for _, d := range from.datasets {
			c := newContent(r, from.key, w.keyCount, action)
			if d.sheet != "" && len(c.rows) > 0 && !c.garbled {
				f.contents[d] = c
				sheets = append(sheets, worksheet{name: d.sheet, cells: c.cells(from.key)})
			}
		}
	}
	f.text = xlsx(sheets)
	if oneIn(r, 15) {
		f.text = f.text[:len(f.text)/2]
		f.contents = map[*dataset]content{from.wholeWorkbook: {action: action, garbled: true}}
	}
	return f
}

// xlsx writes the least that makes a workbook, since a library's styles and themes would take most of a history's time.
// The cells are text that needs no escaping.
func xlsx(sheets []worksheet) string {
	const (
		mainSpace     = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
		relationSpace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		relationships = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
		relationship  = `<Relationship Id="r%d" Type="` + relationSpace + `/%s" Target="%s"/>`
	)
	var text strings.Builder
	archive := zip.NewWriter(&text)
	add := func(name, format string, args ...any) {
		member, _ := archive.CreateHeader(&zip.FileHeader{Name: name}) // writing to memory cannot fail
		_, _ = io.WriteString(member, fmt.Sprintf(format, args...))
	}
	var names, links strings.Builder
	for i, sheet := range sheets {
		target := fmt.Sprintf("worksheets/sheet%d.xml", i+1)
		fmt.Fprintf(&names, `<sheet name=%q sheetId="%d" r:id="r%[2]d"/>`, sheet.name, i+1)
		fmt.Fprintf(&links, relationship, i+1, "worksheet", target)
		add("xl/"+target, `<worksheet xmlns=%q><sheetData>%s</sheetData></worksheet>`, mainSpace, sheetData(sheet.cells))
	}
	add("[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>`)
	add("_rels/.rels", relationships, fmt.Sprintf(relationship, 1, "officeDocument", "xl/workbook.xml"))
	add("xl/_rels/workbook.xml.rels", relationships, links.String())
	add("xl/workbook.xml", `<workbook xmlns=%q xmlns:r=%q><sheets>%s</sheets></workbook>`, mainSpace, relationSpace, names.String())
	_ = archive.Close()
	return text.String()
}

func sheetData(cells [][]string) string {
	var data strings.Builder
	for i, line := range cells {
		fmt.Fprintf(&data, `<row r="%d">`, i+1)
		for j, cell := range line {
			if cell != "" {
				fmt.Fprintf(&data, `<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`, 'A'+j, i+1, cell)
			}
		}
		data.WriteString("</row>")
	}
	return data.String()
}
