package tablefiles

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	ft "sluice/internal/formattest"
	"sluice/shared/record"
	"sluice/shared/table"
)

// formatted is a column of one stored number under a format, and what it must give.
type formatted struct {
	name, code string
	stored     float64
	want       record.Value
}

var formattedColumns = []formatted{
	{name: "amount", code: "#,##0.00", stored: -1234.5678, want: record.Value{Kind: record.Number, Text: "-1234.5678"}},
	{name: "share", code: "0%", stored: 0.125, want: record.Value{Kind: record.Number, Text: "0.125"}},
	{name: "zip", code: "00000", stored: 2134, want: record.StringOf("02134")},
	{name: "zip4", code: `00000\-0000`, stored: 21341234, want: record.StringOf("02134-1234")},
	{name: "zip_either", code: `[<=99999]00000;00000\-0000`, stored: 21341234, want: record.StringOf("02134-1234")},
	{name: "phone_fr", code: `0#" "##" "##" "##" "##`, stored: 123456789, want: record.StringOf("01 23 45 67 89")},
	{name: "phone_us", code: `\(000\)\ 000\-0000`, stored: 123456789, want: record.StringOf("(012) 345-6789")},
	{name: "phone_uk", code: `\0####\ ######`, stored: 1632960123, want: record.StringOf("01632 960123")},
	{name: "invoice", code: `"INV-"0000`, stored: 42, want: record.StringOf("INV-0042")},
	{name: "day", code: "dd/mm/yyyy", stored: 45376, want: record.StringOf("2024-03-25")},
	{name: "moment", code: "dd/mm/yyyy hh:mm", stored: 45376.5, want: record.StringOf("2024-03-25T12:00:00")},
	{name: "clock", code: "hh:mm", stored: 0.75, want: record.StringOf("18:00:00")},
}

// sourceWorkbook has a hidden sheet, and then one with enough text to fill many records of an .xls file.
func sourceWorkbook(t *testing.T) (string, []map[string]record.Value) {
	const sheet, rows = "Data", 600
	book := excelize.NewFile()
	defer book.Close()
	index, err := book.NewSheet(sheet)
	ft.Must(t, err)
	book.SetActiveSheet(index)
	ft.Must(t, book.SetSheetRow("Sheet1", "A1", &[]string{"not", "this"}))
	ft.Must(t, book.SetSheetRow("Sheet1", "A2", &[]int{1, 2}))
	ft.Must(t, book.SetSheetVisible("Sheet1", false))
	ft.Must(t, book.SetSheetRow(sheet, "A1", &[]string{"id", "name", "twice", "label"}))
	var want []map[string]record.Value
	for row := 2; row < 2+rows; row++ {
		id := fmt.Sprintf("%05d", row)
		name := fmt.Sprint(strings.Repeat([]string{"Acme & <Co> ", "Müller ", "株式会社😀"}[row%3], 1+row%7), row)
		ft.Must(t, book.SetSheetRow(sheet, fmt.Sprint("A", row), &[]string{id, name}))
		ft.Must(t, book.SetCellFormula(sheet, fmt.Sprint("C", row), "ROW()*2"))
		ft.Must(t, book.SetCellFormula(sheet, fmt.Sprint("D", row), fmt.Sprintf(`"é"&A%d`, row)))
		want = append(want, map[string]record.Value{
			"id": record.StringOf(id), "name": record.StringOf(name),
			"twice": {Kind: record.Number, Text: fmt.Sprint(2 * row)}, "label": record.StringOf("é" + id),
		})
	}
	for i, column := range formattedColumns {
		letter := string(rune('E' + i))
		ft.Must(t, book.SetCellStr(sheet, letter+"1", column.name))
		for row, values := range want {
			ft.Must(t, book.SetCellFloat(sheet, fmt.Sprint(letter, row+2), column.stored, -1, 64))
			values[column.name] = column.want
		}
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &column.code})
		ft.Must(t, err)
		ft.Must(t, book.SetCellStyle(sheet, letter+"2", fmt.Sprint(letter, rows+1), style))
	}
	path := filepath.Join(t.TempDir(), "source.xlsx")
	ft.Must(t, book.SaveAs(path))
	return path, want
}

func TestFilesThatLibreOfficeWrites(t *testing.T) {
	if os.Getenv("SLUICE_TEST_OUTSIDE") != "1" {
		t.Skip("SLUICE_TEST_OUTSIDE=1 runs this with LibreOffice")
	}
	profile := "-env:UserInstallation=file://" + t.TempDir()
	convert := func(t *testing.T, source, target string) string {
		folder := t.TempDir()
		command := exec.CommandContext(t.Context(), "soffice", profile, "--headless", "--convert-to", target, "--outdir", folder, source)
		output, err := command.CombinedOutput()
		extension, _, _ := strings.Cut(target, ":")
		path := filepath.Join(folder, strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))+"."+extension)
		_, missing := os.Stat(path)
		if err != nil || missing != nil {
			t.Fatalf("SLUICE_TEST_OUTSIDE=1 needs soffice (LibreOffice Calc) on the PATH, to write %s: %v\n%s", target, err, output)
		}
		return path
	}
	source, want := sourceWorkbook(t)
	for _, target := range []string{"xlsx", "xls:MS Excel 97", "ods"} {
		t.Run("formats and formulas as "+target, func(t *testing.T) {
			ft.Equal(t, records(t, table.Input{Path: convert(t, source, target)}), want)
		})
	}
	// These two keep less of a workbook. Reading this project's .xls also shows that it is one.
	plain := saved(t, "plain.xls", suppliers.XLS())
	for _, target := range []string{"xls:MS Excel 2003 XML", "html"} {
		t.Run("values as "+target, func(t *testing.T) {
			ft.Equal(t, records(t, table.Input{Path: convert(t, plain, target)}), suppliers.records())
		})
	}
}
