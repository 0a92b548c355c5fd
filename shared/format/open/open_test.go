package open

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	ft "sluice/internal/formattest"
	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/xls"
)

const table = "id,name\n1,Acme\n"

var tableRows = []string{"1: id|name", "2: 1|Acme"}

// input is a file to open.
type input struct {
	Options
	Path, Name string
}

func saved(t *testing.T, content string, in input) input {
	in.Path, in.TempDir = filepath.Join(t.TempDir(), "fetched"), t.TempDir()
	ft.Must(t, os.WriteFile(in.Path, []byte(content), 0o600))
	return in
}

// read also checks that no temporary file stays behind, and that no error names the file, as the caller does that.
func read(t *testing.T, content string, in input) (result ft.Result) {
	t.Helper()
	in = saved(t, content, in)
	document, err := Document(t.Context(), in.Path, in.Name, in.Options)
	result.Err = err
	if err == nil {
		result = ft.Read(t, document.Sheets[0])
		ft.Must(t, document.Close())
	}
	if result.Err != nil && (strings.Contains(result.Err.Error(), in.Name) || strings.Contains(result.Err.Error(), in.Path)) {
		t.Errorf("the error names the file: %v", result.Err)
	}
	left, err := os.ReadDir(in.TempDir)
	ft.Must(t, err)
	ft.Equal(t, len(left), 0)
	return result
}

func gzipped(t *testing.T, storedName, content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.Name = storedName
	_, err := io.WriteString(writer, content)
	ft.Must(t, errors.Join(err, writer.Close()))
	return packed.String()
}

func zipped(t *testing.T, name, content string) string {
	return ft.Zip(t, map[string]string{name: content})
}

// zippedAs stores the table under a header that may not be true of it.
func zippedAs(t *testing.T, header zip.FileHeader) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	header.Name, header.CompressedSize64 = "a.csv", uint64(len(table))
	member, err := archive.CreateRaw(&header)
	ft.Must(t, err)
	_, err = io.WriteString(member, table)
	ft.Must(t, errors.Join(err, archive.Close()))
	return packed.String()
}

func workbook(t *testing.T, options ...excelize.Options) string {
	file := excelize.NewFile()
	defer file.Close()
	ft.Must(t, file.SetCellValue("Sheet1", "A1", 7))
	var packed bytes.Buffer
	ft.Must(t, file.Write(&packed, options...))
	return packed.String()
}

func TestFormatComesFromTheNameOrTheSetting(t *testing.T) {
	book := workbook(t)
	for name, content := range map[string]string{
		"in.CSV": "7", "in.txt": "7", "in.tsv": "7", "in.json": `[{"a":7}]`, "in.jsonl": "[7]\n[]", "in.ndjson": "[7]\n[]", "in.xml": `<v a="7"/>`,
		"in.xlsx": book, "in.xlsm": book, "in.xltx": book, "in.xltm": book, "in.xlsx.gz": gzipped(t, "", book), "in.zip": zipped(t, "a.xlsx", book),
	} {
		t.Run(name, func(t *testing.T) {
			result := read(t, content, input{Name: name})
			ft.Must(t, result.Err)
			ft.Equal(t, result.Texts(), [][]string{{"7"}})
		})
	}
	read(t, table, input{Name: "in.xls", Options: Options{Format: "csv"}}).Want(t, tableRows...)
}

func TestWrappers(t *testing.T) {
	for name, content := range map[string]string{
		"plain.csv.gz":     gzipped(t, "other.json", table),
		"named-inside.gz":  gzipped(t, "a.csv", table),
		"unannounced.csv":  gzipped(t, "", table),
		"two-parts.csv.gz": gzipped(t, "", table[:9]) + gzipped(t, "", table[9:]),
		"zip-inside.gz":    gzipped(t, "a.zip", zipped(t, "a.csv", table)),
		"gzip-inside.zip":  zipped(t, "a.csv.gz", gzipped(t, "", table)),
		"from-a-mac.ZIP":   ft.Zip(t, map[string]string{"d/": "", "d/a.csv": table, "d/.DS_Store": "x", "__MACOSX/d/._a.csv": "x"}),
	} {
		t.Run(name, func(t *testing.T) { read(t, content, input{Name: name}).Want(t, tableRows...) })
	}
}

func TestRefusals(t *testing.T) {
	deep := table
	for range maxWrappers + 1 {
		deep = gzipped(t, "", deep)
	}
	for name, c := range map[string]struct{ content, want string }{
		"unknown.pdf":   {table, "`file_format`"},
		"old.xlsx":      {xls.CompoundMagic + strings.Repeat("\x00", 1000), "damaged"},
		"old.csv":       {xls.CompoundMagic, `name it \.xls`},
		"locked.xlsx":   {workbook(t, excelize.Options{Password: "secret"}), "password-protected"},
		"empty.xlsx":    {"", "0 bytes"},
		"page.xlsx":     {"<html>", "HTML"},
		"text.xlsx":     {table, "not a workbook"},
		"workbook.csv":  {workbook(t), "workbook or a zip"},
		"workbook.zip":  {workbook(t), `name it \.xlsx`},
		"two.zip":       {ft.Zip(t, map[string]string{"a.csv": table, "b.csv": table}), `2 files \("a.csv", "b.csv"\)`},
		"none.zip":      {ft.Zip(t, nil), "no data file"},
		"locked.zip":    {zippedAs(t, zip.FileHeader{Flags: 1}), "password-protected"},
		"deflate64.zip": {zippedAs(t, zip.FileHeader{Method: 9}), "method 9"},
		"lying.zip":     {zippedAs(t, zip.FileHeader{UncompressedSize64: 8}), "damaged"},
		"plain.csv.gz":  {table, "misnamed"},
		"deep.csv.gz":   {deep, "fewer wrappers"},
		"latin.csv.gz":  {gzipped(t, "", "a\nCaf\xe9"), "^line 2: .*`encoding`"},
	} {
		t.Run(name, func(t *testing.T) { ft.Refused(t, read(t, c.content, input{Name: name}).Err, c.want) })
	}
}

// wantWholeOrRefused cuts a wrapped table at each byte, and changes each byte.
func wantWholeOrRefused(t *testing.T, packed string, in input) {
	for at := range len(packed) {
		ft.Refused(t, read(t, packed[:at], in).Err, "")
		changed := []byte(packed)
		changed[at] ^= 4
		result := read(t, string(changed), in)
		if result.Err == nil {
			result.Want(t, tableRows...)
		} else {
			ft.Refused(t, result.Err, "")
		}
	}
}

func TestDamagedWrapperIsNeverAnotherTable(t *testing.T) {
	wantWholeOrRefused(t, gzipped(t, "", table), input{Name: "in.csv.gz"})
	wantWholeOrRefused(t, zipped(t, "a.csv", table), input{Name: "in.zip"})
}

func TestUnpackedSizeIsLimited(t *testing.T) {
	read(t, table, input{Name: "in.csv", Options: Options{MaxBytes: int64(len(table))}}).Want(t, tableRows...)
	const limit = 4 << 20
	large := strings.Repeat("0", limit+1)
	for name, content := range map[string]string{
		"in.csv":           large,
		"in.zip":           zipped(t, "a.csv", large),
		"in.xlsx":          zipped(t, "xl/workbook.xml", large),
		"gigabytes.csv.gz": strings.Repeat(gzipped(t, "", large), 800),
	} {
		ft.AllocatesUnder(t, 16, func() {
			ft.Refused(t, read(t, content, input{Name: name, Options: Options{MaxBytes: limit}}).Err, "4194304 bytes when unpacked")
		})
	}
}

func TestFaultsOfTheMachineAreNoRefusals(t *testing.T) {
	in := saved(t, gzipped(t, "", table), input{Name: "in.csv.gz"})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Document(cancelled, in.Path, in.Name, in.Options); !errors.Is(err, context.Canceled) || fault.IsRefusal(err) {
		t.Errorf("cancelled: %v", err)
	}
	in.TempDir = filepath.Join(in.TempDir, "missing")
	if _, err := Document(t.Context(), in.Path, in.Name, in.Options); !errors.Is(err, os.ErrNotExist) || fault.IsRefusal(err) {
		t.Errorf("without a temporary folder: %v", err)
	}
}

func TestRowsCanBeStoppedAndReadAgain(t *testing.T) {
	for name, content := range map[string]string{"in.csv": table, "in.json": `{"v":[{"a":1},{"a":2}]}`, "in.xml": "<r><v>1</v><v>2</v></r>", "in.xlsx": workbook(t)} {
		t.Run(name, func(t *testing.T) {
			in := saved(t, content, input{Name: name})
			document, err := Document(t.Context(), in.Path, in.Name, in.Options)
			ft.Must(t, err)
			defer func() { ft.Must(t, document.Close()) }()
			sheet := document.Sheets[0]
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := sheet.Rows(cancelled, nil); !errors.Is(err, context.Canceled) || fault.IsRefusal(err) {
				t.Errorf("cancelled: %v", err)
			}
			first, calls := ft.Read(t, sheet), 0
			_, err = sheet.Rows(t.Context(), func(format.Row) error { calls++; return io.EOF })
			if !errors.Is(err, io.EOF) || fault.IsRefusal(err) || calls != 1 {
				t.Errorf("stopped: %v after %d rows", err, calls)
			}
			ft.Equal(t, ft.Read(t, sheet), first)
		})
	}
}

func TestOnlyAWorkbookHasSheets(t *testing.T) {
	for name, content := range map[string]string{"in.csv": table, "in.json": "[]", "in.xml": "<a/>", "in.xlsx": workbook(t)} {
		in := saved(t, content, input{})
		document, err := Document(t.Context(), in.Path, name, in.Options)
		ft.Must(t, err)
		ft.Equal(t, document.HasSheets(), name == "in.xlsx")
		ft.Must(t, document.Close())
	}
}
