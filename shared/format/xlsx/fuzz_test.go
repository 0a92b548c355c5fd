package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"regexp"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/record"
)

const everyKind = `<row r="1"><c r="A1" t="s"><v>1</v></c><c r="B1" s="1"><v>45376.5</v></c><c s="1"><v>7</v></c><c t="b"><v>1</v></c></row>` +
	`<row><c t="d"><v>2024-03-25T11:30:00</v></c><c t="inlineStr"><is><r><t>a_x000D_</t></r></is></c><c t="e"><f>A1</f><v>#N/A</v></c></row>`

var shapes = map[format.Kind]*regexp.Regexp{
	format.Date:     regexp.MustCompile(`^\d{4}-\d\d-\d\d$`),
	format.DateTime: regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?$`),
	format.Time:     regexp.MustCompile(`^-?\d{2,}:\d\d:\d\d(\.\d{3})?$`),
}

// fuzzPart checks that a workbook with any bytes for one part is refused, or gives well-formed cells.
func fuzzPart(f *testing.F, part string, seeds ...string) {
	sound := bookOf(everyKind)
	for _, seed := range append(seeds, sound[part]) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for name, text := range sound.with(book{part: content}) {
			member, err := archive.CreateHeader(&zip.FileHeader{Name: name}) // stored, which is quicker
			ft.Must(t, err)
			_, err = io.WriteString(member, text)
			ft.Must(t, err)
		}
		ft.Must(t, archive.Close())
		result := readPacked(t, packed.String(), 0)
		if result.Err != nil && !fault.IsRefusal(result.Err) {
			t.Fatal(result.Err)
		}
		for _, row := range result.Rows {
			for _, cell := range row.Cells {
				_, err := record.ParseNumber(cell.Text)
				shape := shapes[cell.Kind]
				if shape != nil && !shape.MatchString(cell.Text) || cell.Kind == format.Number && errors.Is(err, record.ErrNotNumber) {
					t.Errorf("malformed cell %+v", cell)
				}
			}
		}
	})
}

func FuzzSheet(f *testing.F) {
	fuzzPart(f, sheetPart, `<w><sheetData/><mergeCells><mergeCell ref="A1:B2"/></mergeCells><tableParts/></w>`)
}

func FuzzStrings(f *testing.F) {
	fuzzPart(f, stringsPart, `<sst><si/><si><r><t>_xD83D__xDE00_</t></r><rPh><t>a</t></rPh></si></sst>`)
}

func FuzzStyles(f *testing.F) {
	fuzzPart(f, stylesPart, stylesOf(`"A-"00\-00`), stylesOf(`[$-409][h]:mm:ss.0 AM/PM;@`))
}
