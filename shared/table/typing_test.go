package table_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

// column is an example of one column, x. Its texts and wanted values are parted by |, and ! is a rejected row.
type column struct {
	name, texts, want, says string
	set                     []string
	known                   schema.Column
	// becomes is what the dataset must remember, if it is given.
	becomes schema.Column
}

func checkColumns(t *testing.T, columns []column) {
	for _, c := range columns {
		name, rest := "x", c.texts
		before, after, named := strings.Cut(c.texts, "=")
		if named && before != "" {
			name, rest = before, after
		}
		e := example{text: "row\t" + name + "\n", as: "in.tsv", set: append(c.set, "header_row=1"), says: c.says}
		c.known.Name, c.becomes.Name = name, name
		e.options.Remembered = remembering(c.known)
		wants := strings.Split(c.want, "|")
		for i, text := range strings.Split(rest, "|") {
			e.text += "r\t" + text + "\n"
			switch {
			case c.want == "as typed":
				e.want += fmt.Sprintf("\"row\":\"r\",%q:%q\n", name, text)
			case wants[i] == "!":
				e.want += fmt.Sprintln("rejected", i+2)
			case wants[i] == "":
				e.want += "\"row\":\"r\"\n"
			default:
				e.want += fmt.Sprintf("\"row\":\"r\",%q:%s\n", name, wants[i])
			}
		}
		t.Run(c.name, func(t *testing.T) {
			e.check(t)
			got := mustRead(t, e).Columns[1]
			if c.becomes.Type != "" && got != c.becomes {
				t.Errorf("the column is %+v, want %+v", got, c.becomes)
			}
		})
	}
}

var (
	numbers      = schema.Column{Type: record.TypeNumber}
	commaNumbers = schema.Column{Type: record.TypeNumber, Notation: "decimal comma"}
	dates        = schema.Column{Type: record.TypeDate}
	dayFirst     = schema.Column{Type: record.TypeDate, Notation: "day first"}
)

func TestNumbers(t *testing.T) {
	checkColumns(t, []column{
		{name: "integers", texts: "1|-20|0||300", want: "1|-20|0||300", becomes: numbers},
		{name: "point", texts: "1.50|2.500|.5|-0.00|1,234.5", want: "1.5|2.5|0.5|0|1234.5"},
		{name: "comma", texts: "4,75|2.500|1.234.567,8", want: "4.75|2500|1234567.8", becomes: commaNumbers},
		{name: "groups prove the mark", texts: "1,234,567|2,500", want: "1234567|2500"},
		{name: "zero proves the mark", texts: "0,125|2,500", want: "0.125|2.5"},
		{name: "spaces and apostrophes", texts: "1 234,5|1\u00a0000|12'345,60|1’000", want: "1234.5|1000|12345.6|1000"},
		{name: "Indian groups", texts: "12,34,567.50", want: "1234567.5"},
		{name: "signs", texts: "12.5-|−3|(4.50)|+1.5", want: "-12.5|-3|-4.5|1.5"},
		{name: "exponents", texts: "1.5E+3|2e-2|1.234E5", want: "1500|0.02|123400"},
		{name: "exact", texts: "0.1234567890123456789012345678901234567", want: "0.1234567890123456789012345678901234567"},
		{name: "past 38 digits", texts: "1.5|0." + strings.Repeat("1", 39), want: "1.5|!", says: "38"},
		{name: "undecidable", texts: "2.500|1.250|7", want: "as typed", says: `line 2: column "x" .*"2.500".*decimal`},
		{name: "two marks", texts: "2.5|1,5", want: "as typed", says: "decimal comma.*decimal point"},
		{name: "declared mark", texts: "2.500|1,250|4.75", set: []string{"decimal=,"}, want: "2500|1.25|!", says: "decimal comma"},
		{name: "declared type, undecidable", texts: "2.500|7", set: []string{"columns.x.type=number"}, want: "!|7", says: "`decimal`"},
		{name: "declared type takes codes", texts: "0042|+7|1234567890123456789", set: []string{"columns.x.type=number"}, want: "42|7|1234567890123456789"},
		{name: "stray", texts: "1|2|n/a", want: "as typed", says: `line 4: .*"n/a".*null_values`},
		{name: "null_values", texts: "1|NULL|-999", set: []string{"null_values=NULL,-999"}, want: "1||"},
		{name: "mostly words", texts: "1|a|b", want: "as typed"},
		{name: "currency", texts: "$1.50|$2", want: "as typed", says: "bare numbers"},
		{name: "not inferred", texts: "1|2.5", set: []string{"infer_types=false"}, want: "as typed"},
		{name: "remembered mark", texts: "2.500", known: commaNumbers, want: "2500", becomes: commaNumbers},
		{name: "remembered mark contradicted", texts: "2.500|4.75|7", known: commaNumbers, want: "!|!|7", says: "contradict", becomes: commaNumbers},
		{name: "mark proved later", texts: "2,5", known: numbers, want: "2.5", becomes: commaNumbers},
		{name: "remembered type", texts: "1|n/a|0042", known: numbers, want: "1|!|!", says: `columns.x.type`},
		{name: "remembered text", texts: "1|2", known: schema.Column{Type: record.TypeString}, want: "as typed"},
		{name: "remembered doubt", texts: "4,75", known: schema.Column{Type: record.TypeString, Notation: "numbers as typed"}, want: "as typed", says: "decimal"},
		{name: "declared over remembered", texts: "1", known: commaNumbers, set: []string{"columns.x.type=string"}, want: "as typed", becomes: schema.Column{Type: record.TypeString}},
	})
}

func TestCodesStayText(t *testing.T) {
	sameWidth := strings.Repeat("4711|", 25) + "4712"
	columns := []column{
		{name: "leading zero", texts: "42|0042", want: "as typed"},
		{name: "plus", texts: "+420123456789", want: "as typed"},
		{name: "long", texts: "1234567890123456|5", want: "as typed"},
		{name: "like an exponent", texts: "12E3|1234", want: "as typed", says: "code"},
		{name: "one width", texts: sameWidth, want: "as typed", says: "same width"},
		{name: "one width of a quantity", texts: "year=" + sameWidth, want: sameWidth},
		{name: "one width in few rows", texts: "4711|4712", want: "4711|4712"},
		{name: "dates as day counts", texts: "valid_from=44978|44362", want: "44978|44362", says: "lost its format"},
		{name: "an amount to date", texts: "sales to date=44978|44362", want: "44978|44362"},
		{name: "NA", texts: "NA|DE", want: "as typed"},
		{name: "versions", texts: "1.2.10|1.2.11", want: "as typed"},
		{name: "ratios", texts: "1:10|1:50", want: "as typed"},
		{name: "rounded", texts: "ean=4.00638E+12", want: "as typed", says: "scientific"},
		{name: "guarded from spreadsheets", texts: `="0042"|="7"`, want: `"0042"|"7"`},
		{name: "padded", texts: "42|A7|123456", set: []string{"columns.x.pad=5"}, want: `"00042"|"A7"|"123456"`},
	}
	for _, name := range []string{"id", "Supplier_ID", "vendorId", "CUSTOMERID", "zip", "Postal Code", "phone_home", "GL account", "Invoice No.", "Item #", "LIFNR", "Kundennummer", "cost center"} {
		columns = append(columns, column{name: name, texts: name + "=12|4000.10", want: "as typed"})
	}
	for _, name := range []string{"paid", "account_balance", "number of items", "Number sold", "width", "price per id", "valid", "amount INR"} {
		columns = append(columns, column{name: name, texts: name + "=12|4000.10", want: "12|4000.1"})
	}
	checkColumns(t, columns)
}

func TestDatesAndBooleans(t *testing.T) {
	const march25 = `"2024-03-25"`
	checkColumns(t, []column{
		{name: "year first", texts: "2024-03-25|2024/3/25|2024.03.25", want: march25 + "|" + march25 + "|" + march25, becomes: dates},
		{name: "day first", texts: "25.03.2024|5/6/2024|5. 6. 2024", want: march25 + `|"2024-06-05"|"2024-06-05"`, becomes: dayFirst},
		{name: "month first", texts: "03/25/2024|05-06-2024", want: march25 + `|"2024-05-06"`},
		{name: "month names", texts: "25 Mar 2024|March 25, 2024|25-MAR-2024|25. März 2024|25MAR2024|Monday, March 25th, 2024", want: strings.Repeat(march25+"|", 5) + march25},
		{name: "same either way", texts: "01/01/2024", want: `"2024-01-01"`, becomes: dates},
		{name: "undecidable", texts: "05/06/2024|07/08/2024", want: "as typed", says: "columns.x.format"},
		{name: "both orders", texts: "25/06/2024|06/25/2024", want: "as typed", says: "month first.*day first"},
		{name: "short year", texts: "25-Mar-24|25/03/24", want: "as typed", says: "two digits.*format"},
		{name: "no such day", texts: "2024-02-29|2023-02-29", want: "as typed", says: "2023-02-29"},
		{name: "zeros", texts: "00.00.0000|0000-00-00 00:00:00|25.03.2024", want: "||" + march25, becomes: dayFirst},
		{name: "only zeros", texts: "0000-00-00", want: ""},
		{name: "times of day", texts: "2024-03-25 11:30|3/25/2024 1:05:09 PM|2024-03-25|2024-03-25 12:00:00.50 AM",
			want: `"2024-03-25T11:30:00"|"2024-03-25T13:05:09"|"2024-03-25T00:00:00"|"2024-03-25T00:00:00.500"`},
		{name: "zones", texts: "2024-03-25T11:30:00.000Z|2024-03-25 11:30:00+01", want: `"2024-03-25T11:30:00.000Z"|"2024-03-25T11:30:00+01:00"`},
		{name: "clocks", texts: "9:30|11:30:15|2:00 pm|136:00:00", want: `"09:30:00"|"11:30:15"|"14:00:00"|"136:00:00"`},
		{name: "format", texts: "05/06/2024|5/6/2024|2024-03-25|06/25/2024", set: []string{"columns.x.format=DD/MM/YYYY"}, want: `"2024-06-05"|"2024-06-05"|` + march25 + "|!", says: "DD/MM/YYYY"},
		{name: "format with a short year", texts: "25-MAR-24", set: []string{"columns.x.format=%d-%b-%y"}, want: march25},
		{name: "compact format", texts: "25032024|00000000|20240325", set: []string{"columns.x.format=DDMMYYYY"}, want: march25 + "||!", says: "not a date"},
		{name: "compact time", texts: "093000", set: []string{"columns.x.format=HHmmss"}, want: `"09:30:00"`},
		{name: "compact under a type", texts: "20240325|00000000", set: []string{"columns.x.type=date"}, want: march25 + "|"},
		{name: "remembered order", texts: "05/06/2024", known: dayFirst, want: `"2024-06-05"`},
		{name: "remembered format", texts: "05.06.24", known: schema.Column{Type: record.TypeDate, Notation: "DD.MM.YY"}, want: `"2024-06-05"`},
		{name: "remembered order contradicted", texts: "05/06/2024|06/25/2024", known: dayFirst, want: "!|!", says: "format"},
		{name: "remembered without an order", texts: "05/06/2024", known: dates, want: "!", says: "format"},
		{name: "time in a column of dates", texts: "2024-03-25 00:00|2024-03-25 11:30", known: dates, want: march25 + "|!", says: "datetime"},
		{name: "booleans", texts: "TRUE|false|True", want: "true|false|true"},
		{name: "yes and no", texts: "yes|no", want: "as typed"},
		{name: "declared booleans", texts: "Y|no|1|maybe", set: []string{"columns.x.type=boolean"}, want: "true|false|true|!", says: "not a boolean"},
	})
}

func TestTypedFormats(t *testing.T) {
	noon := time.Date(2024, 3, 25, 12, 0, 0, 0, time.UTC)
	one := func(values ...any) func(*book) {
		return func(b *book) {
			b.at("A1", cells{"k", "x"})
			for i, value := range values {
				b.at(fmt.Sprint("A", i+2), cells{"r", value})
			}
		}
	}
	withError := func(b *book) {
		one(1, 77)(b)
		b.rewrite("xl/worksheets/sheet1.xml", `<c r="B3"><v>77</v>`, `<c r="B3" t="e"><v>#N/A</v>`)
	}
	const r = `"k":"r","x":`
	check(t, []example{
		{name: "numbers under a code's name", as: "in.json", text: `[{"id":1.0,"zip":"0042","n":"7","b":"true"}]`, want: `"id":1,"zip":"0042","n":"7","b":"true"`},
		{name: "XML is text", as: "in.xml", text: `<r><v><id>1</id><n>1.50</n></v><v><id>2</id><n>2</n></v></r>`, want: `"id":"1","n":1.5` + "\n" + `"id":"2","n":2`},
		{name: "nested", as: "in.json", text: `[{"a":[1],"b":{"c":2}}]`, want: `"a":[1],"b":{"c":2}`},
		{name: "nested among plain", as: "in.json", text: `[{"a":[1]},{"a":"x"}]`, want: `"a":"[1]"` + "\n" + `"a":"x"`, says: "stored as JSON"},
		{name: "nested in a column of text", as: "in.json", text: `[{"a":[1]}]`, options: table.Options{Remembered: remembering(schema.Column{Name: "a", Type: record.TypeString})}, want: "rejected 1"},
		{name: "XML child once today", as: "in.xml", text: `<r><v><t>a</t></v><v><t>b</t></v></r>`, options: table.Options{Remembered: remembering(schema.Column{Name: "t", Type: record.TypeList})},
			want: `"t":["a"]` + "\n" + `"t":["b"]`},
		{name: "JSON number past the limits", as: "in.json", text: `[{"a":1e200}]`, want: "rejected 1", says: "range"},
		{name: "some numbers as text", sheet: one(1.5, "2.25"), want: r + "1.5\n" + r + "2.25"},
		{name: "all numbers as text", sheet: one("1.5"), want: r + `"1.5"`, says: "stored as text"},
		{name: "numbers as text with a declared mark", sheet: one("1,5"), set: []string{"decimal=,"}, want: r + "1.5"},
		{name: "numbers among codes", sheet: one("A-1", "B-2", 17), want: r + `"A-1"` + "\n" + r + `"B-2"` + "\n" + r + `"17"`},
		{name: "dates among text dates", sheet: one(noon, "26.03.2024"), want: r + `"2024-03-25T12:00:00"` + "\n" + r + `"2024-03-26T00:00:00"`},
		{name: "zero padding", sheet: func(b *book) { one(42, 12345)(b); b.style("B2", "B2", "00000") }, want: r + `"00042"` + "\n" + r + `"12345"`},
		{name: "not inferred", sheet: one(1.5), set: []string{"infer_types=false"}, want: r + "1.5"},
		{name: "error", sheet: withError, want: r + "1\nrejected 3", says: `column "x": .*#N/A.*null_values`},
		{name: "error as null", sheet: withError, set: []string{"null_values=#N/A"}, want: r + "1\n" + `"k":"r"`},
		{name: "formula without a result", sheet: func(b *book) {
			one(1, 77)(b)
			b.rewrite("xl/worksheets/sheet1.xml", `<v>77</v>`, `<f>B2*2</f>`)
		}, want: r + "1\nrejected 3", says: "formula"},
		{name: "key past 15 digits", sheet: one(12345678901234567), set: []string{"id_keys=x"}, want: "rejected 2", says: "15 digits"},
	})
}
