package xls

import (
	"fmt"
	"math"
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	tf "sluice/internal/tablefiles"
	"sluice/shared/format"
)

func openWith(options Options) ft.Opener {
	return func(t testing.TB, content, tempDir string) (*format.Document, error) {
		options.TempDir = tempDir
		return Open(t.Context(), ft.File(content), options)
	}
}

var open = openWith(Options{MaxBytes: 1 << 20})

// The styles of the test workbooks.
const general, date, zipCode = 0, 1, 2

func styleOf(formatID int) string { return tf.Record(kindXF, tf.Words(0, formatID)) }

var styles = tf.Record(kindFormat, tf.Words(164)+tf.Text(`00000\-0000`)) + styleOf(0) + styleOf(14) + styleOf(164)

func stream(globals, cells string) string {
	return tf.Stream(tf.BIFF8, styles+globals, tf.Sheet{Name: "Data", Records: cells})
}

func cell(kind, row, column, style int, value string) string {
	return tf.Record(kind, tf.Words(row, column, style)+value)
}

func number(row, column int, value float64) string {
	return cell(kindNumber, row, column, general, tf.Float(value))
}

func formula(result string) string {
	return cell(kindFormula, 0, 0, general, result+tf.Words(0, 0, 0, 0))
}

func resultOf(kind, value int) string { return tf.Words(kind, value, 0, 0xFFFF) }

var cellsOfEachKind = map[string]string{
	number(0, 0, 0.1+0.2):                                                 "n:0.3",
	number(0, 0, 4111111111111111):                                        "n:4111111111111111",
	number(0, 0, 1e-7):                                                    "n:0.0000001",
	number(0, 0, math.Inf(1)):                                             "error:#NUM!",
	cell(kindNumber, 0, 0, date, tf.Float(45376.5)):                       "datetime:2024-03-25T12:00:00",
	cell(kindRK, 0, 0, zipCode, tf.Longs(21341234<<2|2)):                  "padded:02134-1234",
	cell(kindRK, 0, 0, general, tf.Longs(-1999<<2|3)):                     "n:-19.99",
	cell(kindRK, 0, 0, general, tf.Longs(0x3FF80000)):                     "n:1.5",
	cell(kindRK, 0, 0, general, tf.Longs(0x3FF80001)):                     "n:0.015",
	cell(kindLabel, 0, 0, general, tf.Text("Zoë 😀")):                      "s:Zoë 😀",
	cell(kindRString, 0, 0, general, tf.Words(3)+"\x00Zo\xeb"+"\x00\x00"): "s:Zoë",
	cell(kindBoolErr, 0, 0, general, "\x01\x00"):                          "b:true",
	cell(kindBoolErr, 0, 0, general, "\x2a\x01"):                          "error:#N/A",
	formula(tf.Float(6)):                                                  "n:6",
	formula(resultOf(1, 0)):                                               "b:false",
	formula(resultOf(2, 7)):                                               "error:#DIV/0!",
	formula(resultOf(3, 0)):                                               "",
	formula(resultOf(0, 0)):                                               "uncached",

	formula(resultOf(0, 0)) + tf.Record(kindShrFmla, "x") + tf.Record(kindString, tf.Text("007")): "s:007",
}

func TestCells(t *testing.T) {
	for records, want := range cellsOfEachKind {
		open.First(t, stream("", records+number(0, 1, 9))).Want(t, "1: "+want+"|n:9")
	}
	several := tf.Record(kindMulRK, tf.Words(2, 1, general)+tf.Longs(7<<2|2)+tf.Words(date)+tf.Longs(45376<<2|2)+tf.Words(2))
	open.First(t, stream("", several)).Want(t, "3: |n:7|date:2024-03-25")
	open.First(t, stream(tf.Record(kindDate1904, tf.Words(1)), cell(kindNumber, 0, 0, date, tf.Float(43914)))).Want(t, "1: date:2024-03-25")
}

func TestFormulasThatWereNeverCalculated(t *testing.T) {
	open.First(t, stream(tf.Record(kindWriteAccess, "None        "), formula(resultOf(3, 0)))).Want(t, "1: uncached")
	ft.Equal(t, len(open.First(t, stream("", formula(tf.Float(0)))).Warnings), 1)
	ft.Equal(t, len(open.First(t, stream("", formula(tf.Float(0))+formula(tf.Float(1)))).Warnings), 0)
}

func TestCellsInAnyOrderAndNoneOfAChart(t *testing.T) {
	chart := tf.Substream(tf.BIFF8, 0x20, number(0, 0, 99))
	merged := tf.Record(kindMergeCells, tf.Words(1, 0, 1, 2, 3))
	result := open.First(t, stream("", number(1, 1, 4)+number(0, 1, 2)+chart+number(0, 0, 1)+number(1, 0, 3)+merged))
	result.Want(t, "1: n:1|n:2", "2: n:3|n:4")
	ft.Equal(t, result.Merged, []format.Range{{Top: 1, Bottom: 2, Left: 3, Right: 4}})
}

// continuedTexts changes width inside a text, splits a surrogate pair, and splits the formatting after a text.
var continuedTexts = stream(
	tf.Record(kindSST, tf.Longs(3, 3)+tf.Words(5)+"\x00ab")+
		tf.Record(kindContinue, "\x01"+tf.UTF16("课😀")[:4])+
		tf.Record(kindContinue, "\x01"+tf.UTF16("😀")[2:]+tf.Words(2)+"\x0c"+tf.Words(1)+tf.Longs(3)+"cd"+"ru")+
		tf.Record(kindContinue, "nspho")+
		tf.Record(kindContinue, tf.Text("ef")),
	cell(kindLabelSST, 0, 0, general, tf.Longs(0))+cell(kindLabelSST, 0, 1, general, tf.Longs(1))+cell(kindLabelSST, 0, 2, general, tf.Longs(2)))

func TestSharedStringsRunOnThroughRecords(t *testing.T) {
	open.First(t, continuedTexts).Want(t, "1: s:ab课😀|s:cd|s:ef")
}

func biff5(codePage int, text string) string {
	globals := tf.Record(kindCodePage, tf.Words(codePage)) + tf.Record(kindFormat, tf.Words(164)+"\x05d.m.y") + styleOf(164)
	cells := cell(kindLabel, 0, 0, 0, tf.Words(len(text))+text) + number(0, 1, 45376)
	return tf.Compound("Book", tf.Stream(tf.BIFF5, globals, tf.Sheet{Name: "Data", Records: cells}))
}

func TestCodePagesOfBIFF5(t *testing.T) {
	for codePage, c := range map[int]struct{ stored, want string }{
		1252: {stored: "\x80\xe9", want: "€é"}, 1251: {stored: "\xc4\xe0", want: "Да"}, 850: {stored: "\x82", want: "é"},
		932: {stored: "\x93\xfa", want: "日"}, 10000: {stored: "\x8e", want: "é"},
	} {
		open.First(t, biff5(codePage, c.stored)).Want(t, "1: s:"+c.want+"|date:2024-03-25")
	}
	openWith(Options{Encoding: "windows-1250"}).First(t, biff5(1252, "\xf8")).Want(t, "1: s:ř|date:2024-03-25")
	ft.Refused(t, open.First(t, biff5(0, "\xe9")).Err, "`encoding`")
	ft.Refused(t, open.First(t, biff5(4242, "\xe9")).Err, "code page 4242")
}

func TestSheets(t *testing.T) {
	window := tf.Record(kindWindow1, tf.Words(0, 0, 0, 0, 0, 1))
	book := tf.Stream(tf.BIFF8, window, tf.Sheet{Name: "Old", Hidden: true}, tf.Sheet{Name: "New"})
	ft.Equal(t, open.States(t, book), []string{"Old hidden", "New active"})
	open.First(t, tf.Substream(0, 0x10, cell(kindLabel, 0, 0, 0, tf.Words(2)+"id"))).Want(t, "1: s:id")
	ft.Equal(t, len(open.First(t, stream("", number(lastRow-1, 0, 1))).Warnings), 1)
}

func TestRefusals(t *testing.T) {
	var bomb strings.Builder
	for row := range 200 {
		bomb.WriteString(cell(kindLabelSST, row, 0, general, tf.Longs(0)))
	}
	longText := tf.Record(kindSST, tf.Longs(1, 1)+tf.Text(strings.Repeat("x", 8000)))
	for want, content := range map[string]string{
		"password-protected":            stream(tf.Record(kindFilePass, "x"), ""),
		`\(encrypted\)`:                 tf.Compound("EncryptedPackage", "x"),
		"not a workbook":                tf.Compound("WordDocument", "x"),
		"Excel 4 or older":              tf.Record(0x0409, tf.Words(0, 0x10, 0)),
		"form of Excel 2":               stream("", tf.Record(kindIntegerBIFF2, "123456789")),
		"no worksheet":                  tf.Stream(tf.BIFF8, ""),
		"cell B1: .*no shared string 0": stream("", cell(kindLabelSST, 0, 1, general, tf.Longs(0))),
		"too short":                     stream("", cell(kindNumber, 0, 0, general, "123")),
		"16384 columns":                 stream("", number(0, format.MaxColumns, 1)),
		"1048576 bytes when unpacked":   stream(longText, bomb.String()),
	} {
		t.Run(want, func(t *testing.T) { ft.Refused(t, open.First(t, content).Err, want) })
	}
}

func table(rows int) tf.Table {
	t := tf.Table{Columns: []tf.Column{{Name: "id"}, {Name: "amount", IsNumber: true}}}
	for i := range rows {
		t.Rows = append(t.Rows, []string{fmt.Sprint("Zoë ", i), fmt.Sprint(i)})
	}
	return t
}

func TestCutWorkbookIsNeverReadAsWhole(t *testing.T) {
	open.WholeOrRefused(t, continuedTexts, 1)
	open.WholeOrRefused(t, table(200).XLS(), 97)
}

func TestLongWorkbook(t *testing.T) {
	long := table(20_000)
	result := open.First(t, long.XLS())
	ft.Must(t, result.Err)
	ft.Equal(t, fmt.Sprint(result.Texts()[1:]) == fmt.Sprint(long.Rows), true)
}

func FuzzRecords(f *testing.F) {
	seeds := []string{continuedTexts}
	for records := range cellsOfEachKind {
		seeds = append(seeds, stream("", records))
	}
	open.Fuzz(f, seeds...)
}

func FuzzCompoundFile(f *testing.F) { open.Fuzz(f, table(3).XLS(), biff5(1252, "\xe9")) }

func BenchmarkRead(b *testing.B) {
	long := tf.Table{Columns: []tf.Column{{Name: "id"}, {Name: "name"}, {Name: "amount", IsNumber: true}}}
	for i := range 60_000 {
		long.Rows = append(long.Rows, []string{fmt.Sprint("S", i), fmt.Sprint("Supplier GmbH ", i), fmt.Sprint(float64(i) / 100)})
	}
	content := long.XLS()
	ft.Time(b, func() format.Sheet {
		document, err := openWith(Options{})(b, content, b.TempDir())
		ft.Must(b, err)
		b.Cleanup(func() { ft.Must(b, document.Close()) })
		return document.Sheets[0]
	})
}
