package xlsx

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// written is the workbook that excelize makes of the rows, with shared strings.
func written(t testing.TB, count int, date1904 bool, row func(int) []any) string {
	file := excelize.NewFile()
	defer file.Close()
	ft.Must(t, file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}))
	for i := range count {
		ft.Must(t, file.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), new(row(i))))
	}
	packed, err := file.WriteToBuffer()
	ft.Must(t, err)
	return packed.String()
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		want := ft.Awkward(seed)
		packed := written(t, len(want), seed%2 == 0, func(i int) (values []any) {
			for _, text := range want[i] {
				values = append(values, text)
			}
			cents, moment := random.Int64N(1e13)*10+1, time.Unix(random.Int64N(4e9), 0).UTC()
			want[i] = append(want[i], fmt.Sprintf("-%d.%02d", cents/100, cents%100), moment.Format("2006-01-02T15:04:05"), "true")
			return append(values, float64(-cents)/100, moment, true)
		})
		result := readPacked(t, packed, 0)
		ft.Must(t, result.Err)
		ft.Equal(t, result.Texts(), want)
	}
}

func TestDatesAgreeWithExcelize(t *testing.T) {
	const lastDayOf1904 = 2957003
	for day := 61; day < lastDayOf1904; day += 997 {
		for _, date1904 := range []bool{false, true} {
			want, err := excelize.ExcelDateToTime(float64(day), date1904)
			ft.Must(t, err)
			got := spreadsheet.FloatCell(float64(day), spreadsheet.ParseFormat("d.m.yy"), date1904)
			if got.Text != want.Format(time.DateOnly) {
				t.Fatalf("day %d (1904: %t) is %s, want %s", day, date1904, got.Text, want)
			}
		}
	}
}

// suppliers is a workbook of ten columns, as Excel writes it.
func suppliers(count int) book {
	var rows, texts strings.Builder
	indexes := map[any]int{}
	for i := range count {
		fmt.Fprintf(&rows, `<row r="%d" spans="1:10">`, i+1)
		for column, value := range ft.Supplier(i) {
			attribute := ""
			switch {
			case column < 5:
				_, known := indexes[value]
				if !known {
					indexes[value] = len(indexes)
					fmt.Fprintf(&texts, "<si><t>%s</t></si>", value)
				}
				attribute, value = ` t="s"`, indexes[value]
			case column == 5:
				attribute, value = ` s="1"`, 45000+i%700
			case column == 9:
				attribute, value = ` t="b"`, i%2
			}
			fmt.Fprintf(&rows, `<c r="%c%d"%s><v>%v</v></c>`, 'A'+column, i+1, attribute, value)
		}
		rows.WriteString("</row>")
	}
	return bookOf(rows.String()).with(book{stringsPart: element("sst", texts.String())})
}

// BenchmarkTwoMillionCells is fairest with -cpu 1, as Sluice inflates on a second core.
func BenchmarkTwoMillionCells(b *testing.B) {
	packed := ft.Zip(b, suppliers(200_000))
	b.Run("sluice", func(b *testing.B) {
		ft.Time(b, func() format.Sheet {
			document, err := openPacked(b, packed, 0)
			ft.Must(b, err)
			return document.Sheets[0]
		})
	})
	b.Run("excelize", func(b *testing.B) {
		for b.Loop() {
			file, err := excelize.OpenReader(strings.NewReader(packed))
			ft.Must(b, err)
			rows, err := file.Rows("Data")
			ft.Must(b, err)
			cells := 0
			for rows.Next() {
				row, err := rows.Columns(excelize.Options{RawCellValue: true})
				ft.Must(b, err)
				cells += len(row)
			}
			ft.Equal(b, cells, 2_000_000)
			ft.Must(b, rows.Close())
			ft.Must(b, file.Close())
		}
	})
}
