package csv

import (
	stdcsv "encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

// read also checks that the rows are the same wherever the blocks end.
func read(t *testing.T, text string, options Options) ft.Result {
	t.Helper()
	result := ft.Read(t, Sheet(ft.File(text), options))
	if result.Err != nil || !isBare(text) || options.FillShortRows || hasQuotedLines(text) {
		return result
	}
	for _, size := range []int{1, 2, 3, 7} {
		p := parser{source: strings.NewReader(text), block: make([]byte, size), line: 1, quote: `"`}
		if options.Quote != nil {
			p.quote, p.quoteDeclared = *options.Quote, true
		}
		p.escape = options.Escape
		p.setDelimiter(result.Delimiter)
		var rows []format.Row
		ft.Must(t, p.rows(func(row format.Row) error {
			row.Cells = slices.Clone(row.Cells)
			rows = append(rows, row)
			return nil
		}))
		if !slices.EqualFunc(rows, result.Rows, sameRow) {
			t.Errorf("in blocks of %d: %v; whole: %v", size, rows, result.Rows)
		}
	}
	return result
}

// isBare reports whether the parser gets text as it is, with no byte-order mark or sep= line taken off.
func isBare(text string) bool {
	return utf8.ValidString(text) && !strings.HasPrefix(text, "\ufeff") && !separatorLine.MatchString(text)
}

func hasQuotedLines(text string) bool {
	delimiter, err := quotedLinesDelimiter(sample{text: text, quote: `"`, whole: true})
	return delimiter != "" || err != nil
}

func sameRow(a, b format.Row) bool {
	return a.Number == b.Number && a.Fault == b.Fault && slices.Equal(a.Cells, b.Cells)
}

func TestRows(t *testing.T) {
	for _, c := range []struct {
		name, text string
		options    Options
		want       []string
	}{
		{name: "empty"},
		{name: "mixed line ends", text: "a,b\r\n1,2\r3,4\n5,6", want: []string{"1: a|b", "2: 1|2", "3: 3|4", "4: 5|6"}},
		{name: "blank and separator-only rows", text: "a,b\n\n,\n1,2\n\n", want: []string{"1: a|b", "3: |", "4: 1|2"}},
		{name: "trailing separator", text: "a;b;\n1;2;\n", want: []string{"1: a|b|", "2: 1|2|"}},
		{name: "ragged rows keep their fields", text: "a,b\n1\n2,3,4\n5,6", want: []string{"1: a|b", "2: 1", "3: 2|3|4", "4: 5|6"}},
		{name: "space after separators", text: "a, b, c\n1, \"x, y\" , z\n", want: []string{"1: a| b| c", "2: 1|x, y| z"}},
		{name: "inch marks", text: "a,b\n1,3/4\" pipe\n2,5\"\n", want: []string{"1: a|b", `2: 1|3/4" pipe`, `3: 2|5"`}},
		{name: "doubled quotes", text: "a,b\n\"\",\"5\"\" \"\"x\"\"\"\n", want: []string{"1: a|b", `2: |5" "x"`}},
		{name: "line breaks in quotes", text: "a,b\n1,\"x\r\n\ry\"\n2,z\n", want: []string{"1: a|b", "2: 1|x\r\n\ry", "5: 2|z"}},
		{name: "empty field before a quote, in tabs", text: "a\tb\tc\n1\t\t\"x\"\n", want: []string{"1: a|b|c", "2: 1||x"}},
		{name: "DOS end of file", text: "a,b\r\n1,2\r\n\x1a", want: []string{"1: a|b", "2: 1|2"}},
		{name: "sep line", text: "\ufeffsep=;\r\na,b;c\r\n", want: []string{"2: a,b|c"}},
		{name: "quoted sep line", text: "\"sep=^\"\na^b\n", want: []string{"2: a|b"}},
		{name: "no quote", text: "a,b\n\"1,2\"\n", options: Options{Quote: new("")}, want: []string{"1: a|b", `2: "1|2"`}},
		{name: "other quote", text: "a,b\n'1,''2',\"\n", options: Options{Quote: new("'")}, want: []string{"1: a|b", `2: 1,'2|"`}},
		{name: "marks of several bytes", text: "a¦b\n§1¦§§¢§¦¢\n", options: Options{Delimiter: "¦", Quote: new("§")}, want: []string{"1: a|b", "2: 1¦§¢|¢"}},
		{name: "long delimiter", text: "a~~b\n1~2~~\"3\"~~\n", options: Options{Delimiter: "~~"}, want: []string{"1: a|b", "2: 1~2|3|"}},
		{name: "declared tab", text: "a,b\tc\n", options: Options{Delimiter: "\t"}, want: []string{"1: a,b|c"}},
		{name: "DOS end of file after a quote", text: "a,b\n1,\"2\"\x1a\x1a", want: []string{"1: a|b", "2: 1|2"}},
		{name: "guarded formulas", text: "'=a,b\n''@x,'tis\n", want: []string{"1: s:=a|b", "2: s:'@x|'tis"}},
		{
			name: "escaped quotes", text: `"a","b"` + "\n" + `"3/4\"","C:\Temp\\"` + "\n" + `"\"x\",y","""z"""`, options: Options{Escape: `\`},
			want: []string{"1: a|b", `2: 3/4"|C:\Temp\`, `3: "x",y|"z"`},
		},
		{
			name: "escapes without quotes", text: "a,b\n1\\,5,x\\\r\ny\n2,\\N\n", options: Options{Escape: `\`},
			want: []string{"1: a|b", "2: 1,5|x\r\ny", `4: 2|\N`},
		},
		{
			name: "short rows", text: "List\nAs of:,2024\na,b,c\n1\n2,x\n# end\n3,x,y,z\n4,x", options: Options{FillShortRows: true},
			want: []string{"1: List", "2: As of:|2024", "3: a|b|c", "4: 1||", "5: 2|x|", "6: # end", "7: 3|x|y|z", "8: 4|x|"},
		},
		{name: "all rows short", text: "sep=;\na;b;c\n1;2\n", options: Options{FillShortRows: true}, want: []string{"2: a|b|c", "3: 1|2|"}},
		{name: "quoted lines", text: "\"a,b\"\n\"1,\"\"x, y\"\"\"\n\"2,z\"\n", want: []string{"1: a|b", "2: 1|x, y", "3: 2|z"}},
		{name: "quoted lines, declared", text: "\"a;b\"\n\"1;2,5\"\n", options: Options{Delimiter: ";"}, want: []string{"1: a|b", "2: 1|2,5"}},
		{name: "quoted lines as values", text: "\"a,b\"\n\"c,d\"\n", options: Options{Quote: new(`"`)}, want: []string{"1: a,b", "2: c,d"}},
		{name: "one quoted line", text: "a,b,c\n\"1,\"\"x, y\"\",z\"\n\"No, no, no\"\n", want: []string{"1: a|b|c", "2: 1|x, y|z", "3: No, no, no"}},
		{name: "one quoted line of two fields", text: "a,b\n1,x\n\"2,\"\"y, z\"\"\"\n", want: []string{"1: a|b", "2: 1|x", "3: 2|y, z"}},
		{name: "one quoted column", text: "\"name\"\n\"a,b,c\"\n\"d,e,f\"\n", want: []string{"1: name", "2: a,b,c", "3: d,e,f"}},
		{name: "tsv", text: "a,b,c\td\n", options: Options{DefaultDelimiter: "\t"}, want: []string{"1: a,b,c|d"}},
	} {
		t.Run(c.name, func(t *testing.T) { read(t, c.text, c.options).Want(t, c.want...) })
	}
}

func TestStrayQuotesSwallowNoRow(t *testing.T) {
	for name, c := range map[string]struct {
		rows   string
		faults []int
	}{
		"never closed":                 {"1,\"Acme,Oslo\n2,Bolt,Bonn\n3,Cog,Lyon", []int{2}},
		"on the last line":             {"1,Acme,Oslo\n2,Bolt,\"Bo", []int{3}},
		"text after the closing quote": {"1,\"Big\" Acme,Oslo\n2,Bolt,Bonn", []int{2}},
		"before a quoted field":        {"1,\"Acme,Oslo\n2,Bolt,Bonn\n3,\"Cog\",Lyon", []int{2}},
		"inch mark not doubled":        {"\"1\",\"3/4\"\",\"Oslo\"\n\"2\",\"Bolt\",\"Bonn\"", []int{2}},
		"twice":                        {"1,\"Acme,Oslo\n2,Bolt,Bonn\n3,\"Cog,Lyon", []int{2, 4}},
		"closed by an inch mark":       {"1,\"Acme,Oslo\n2,Pipe 5\",Bonn\n3,Cog,Lyon", []int{2}},
		"closed in another column":     {"1,\"Acme,Oslo\n2,Bolt,Bonn\n3,Cog,5\"", []int{2}},
		"in the first column":          {"\"1,Acme,Oslo\n2,Bolt,Bonn\n3\",Cog,Lyon", []int{2}},
		"in the last column":           {"1,Acme,\"Oslo\n2,Bolt,5\"", []int{2}},
		"keys of letters":              {"A,\"Acme,Oslo\nB,Pipe 5\",Bonn", []int{2}},
		"keys of many shapes":          {"A1,\"Acme,Oslo\n7,Bolt,Bonn\nx-y,Cog,Lyon\nQ,Pipe 5\",Rome", []int{2}},
		"around a ragged row":          {"1,\"Acme,Oslo\n2,Bolt,Ltd,Bonn\n3,Pipe 5\",Lyon", []int{2}},
		"spaces after separators":      {"1, \"Acme, Oslo\n2, Pipe 5\", Bonn", []int{2}},
		"around an empty quoted field": {"1,\"Acme,Oslo\n2,\"\",Bonn\n3,Pipe 5\",Lyon", []int{2}},
		"ditto marks":                  {"1,Acme,Oslo\n2,Bolt,\"\n3,Cog,\"\n4,Die,Rome", []int{3, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			result := read(t, "id,name,city\n"+c.rows+"\n", Options{})
			ft.Must(t, result.Err)
			ft.Equal(t, len(result.Rows), 2+strings.Count(c.rows, "\n"))
			var faults []int
			for _, row := range result.Rows {
				if strings.Contains(row.Fault, "`quote`") {
					faults = append(faults, row.Number)
				}
			}
			ft.Equal(t, faults, c.faults)
		})
	}
}

func TestBackslashBeforeAQuoteNamesTheEscapeSetting(t *testing.T) {
	for _, value := range []string{`3/4\" pipe`, `3/4\"`, `\"a\", b`} {
		result := read(t, "a,b,c\n1,\""+value+"\",x\n\"2\",\"y\",z\n", Options{})
		ft.Equal(t, strings.Contains(result.Rows[1].Fault, "`escape`"), true)
	}
}

func TestUnclosedQuoteFarFromTheEnd(t *testing.T) {
	const rows = 6000
	count, err := ft.Drain(t, Sheet(ft.File("a,b\n1,\"x\n"+strings.Repeat("2,"+strings.Repeat("y", 999)+"\n", rows)), Options{}))
	ft.Must(t, err)
	ft.Equal(t, count, rows+2)
}

func TestValuesOfSeveralLinesStayWhole(t *testing.T) {
	for _, c := range []struct {
		value    string
		options  Options
		warnings int
	}{
		{value: "Main Street\n10115"},
		{value: "Main Street 1, Floor 2\n10115, Berlin"},
		{value: "a,b\nc,d", warnings: 1},
		{value: "1,2\n3,4", options: Options{Quote: new(`"`)}, warnings: 1},
	} {
		result := read(t, "id,address,country\n1,\""+c.value+"\",DE\n", c.options)
		result.Want(t, "1: id|address|country", "2: 1|"+c.value+"|DE")
		ft.Equal(t, len(result.Warnings), c.warnings)
	}
}

func TestDelimiterIsFound(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"comma":                               {"a,b\n1,2\n", ","},
		"semicolon":                           {"a;b\n1;2\n", ";"},
		"tab":                                 {"a\tb\n1\t2\n", "\t"},
		"pipe":                                {"a|b\n1|2\n", "|"},
		"header alone":                        {"a;b;c", ";"},
		"decimal commas":                      {"sku;net;gross\nA;1,5;2,5\nB;3,5;4,5\n", ";"},
		"decimal commas and no header":        {"A;1,5\nB;3,5\n", ";"},
		"a comma in every line":               {"name;price, net\nBolt;1,5\nNut;2,5\n", ";"},
		"names with commas":                   {"id|name\n1|Doe, Jo\n2|Roe, Al\n", "|"},
		"lists in a column":                   {"id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n", ","},
		"lists in a column, with spaces":      {"id, tags\n1, a|b\n2, c|d\n3, e|f\n", ","},
		"lists in a long column":              {"id,tags\n" + strings.Repeat("x,a;b;c\n", 50), ","},
		"lists in a long column, with spaces": {"id, tags\n" + strings.Repeat("x, a1|b\n", 50), ","},
		"commas in a long column":             {"id;tags\n" + strings.Repeat("x;a,b,c\n", 50), ";"},
		"other delimiters in later quotes":    {"a,\"b;c\"\nd,\"e;f\"\n", ","},
		"one column with a comma":             {"name\nAcme\nBolt,Nut\nCog\n", ","},
		"commas in a column":                  {"id;tags\n1;a,b,c\n2;d,e,f\n", ";"},
		"tabs and commas alike":               {"a,b\tc\nd,e\tf\n", "\t"},
		"other delimiters in quotes":          {"\"a;b\",c\n\"1;2\",3\n", ","},
		"title with commas":                   {"Prices, May, Oslo\n\nsku;price\nA;1\nB;2\n", ";"},
		"title with a semicolon":              {"Prices; May\nsku,price\nA,1\nB,2\n", ","},
		"title with a pipe, with spaces":      {"Prices | May\nsku, name, price\nA, Bolt, 1\nB, Nut, 2\n", ","},
		"address above":                       {"Acme, Inc.\nMain St 1, Oslo\nTel. 1, Fax 2\nsku;price\nA;1\nB;2\n", ";"},
		"comments":                            {"# made daily, at noon\n# by ERP, Oslo\n# a, b\nsku;price\nA;1\n", ";"},
		"title over one record":               {"Prices\nsku;price\nA;1\n", ";"},
		"trailing delimiter on the rows":      {"a;b\n1,5;2;\n3,5;4;\n", ";"},
		"trailing delimiter on the names":     {"a;b;\n1,5;2\n3,5;4\n", ";"},
		"tilde":                               {"id~name\nV1~Acme, Inc\nV2~Bolt, Ltd\n", "~"},
		"caret under a title":                 {"Vendors\nid^name^city\n1^A^B\n2^C^D\n", "^"},
		"unit separator":                      {"id\x1fname\n1\x1fA\n", "\x1f"},
		"tildes in a column":                  {"id,range\n1,a~b~c\n2,c~d~e\n3,e~f~g\n", ","},
		"one column of powers":                {"term\nx^2\ny^3\n", ""},
		"a table in a cell":                   {"a,b\n1,\"x\nk|l|m\n1|2|3\n4|5|6\n7|8|9\"\n", ","},
		"commas in a cell":                    {"a;b\n1;\"x\nk,l,m\n1,2,3\n4,5,6\n7,8,9\"\n", ";"},
		"tabs in a middle cell":               {"a,b,c\n1,\"k\tl\n1\t2\n4\t5\n7\t8\",z\n", ","},
		"one column":                          {"name\nAcme\nBolt\n", ""},
		"one column of names":                 {"name\nAcme, Inc.\nBolt\nCog, Ltd\n", ""},
		"one column of decimals":              {"price\n1,5\n2,5\n3\n", ""},
		"one column with a pipe":              {"name\nAcme\nBolt|Nut\nCog\n", ""},
		"a first row past the sample":         {strings.Repeat(strings.Repeat("n", 99)+";", 4000) + "\n", ";"},
	} {
		t.Run(name, func(t *testing.T) {
			result := ft.Read(t, Sheet(ft.File(c.text), Options{}))
			ft.Must(t, result.Err)
			ft.Equal(t, result.Delimiter, c.want)
		})
	}
}

func TestDoubtNamesTheDelimiterSetting(t *testing.T) {
	for _, text := range []string{
		"a;b|c\n1;2|3\n", "a,b;c\nd,e;f\n", "name\nDoe, Jo\nRoe, Al\n",
		"a:b:c\n1:2:3\n", "a@b@c\n1@2@3\n", "aþbþc\n1þ2þ3\n", "Vendors\nid~name\n1~Acme\n2~Bolt\n",
	} {
		ft.Refused(t, read(t, text, Options{}).Err, "^line .*`delimiter`")
	}
	for _, text := range []string{"List\n\"a,b,c\"\n\"1,2,3\"\n", "\"a, b, c\"\n\"1, 2, 3\"\n"} {
		ft.Refused(t, read(t, text, Options{}).Err, "`delimiter`.*`quote`")
		rows := read(t, text, Options{Delimiter: ","}).Rows
		ft.Equal(t, len(rows[len(rows)-1].Cells), 3)
	}
	_, err := ft.Drain(t, Sheet(ft.File("a"), Options{Delimiter: `"`}))
	ft.SettingsFault(t, err, "`delimiter`")
	result := read(t, "a;b\n1;2\n", Options{Delimiter: ","})
	result.Want(t, "1: a;b", "2: 1;2")
	ft.Equal(t, strings.Contains(fmt.Sprint(result.Warnings), `if ";" separates`), true)
}

func TestLimits(t *testing.T) {
	widest := strings.Repeat("a,", format.MaxColumns-1) + "a\n"
	ft.Equal(t, len(read(t, widest, Options{}).Rows[0].Cells), format.MaxColumns)
	for _, c := range []struct{ head, unit, want string }{
		{widest + "a,", widest, "^line 2: .*16384 columns"},
		{"a,b\n", ",", "^line 2: .*16384 columns"},
		{"a,b\n1,", "x", "^line 2: .*4 MB"},
		{"a,b\n1,\"", "x", "^line 2: .*4 MB"},
		{"a,b\n1,", `"`, "^line 2: .*4 MB"},
		{"a,b\n1,\"x\"", " ", "^line 2: .*4 MB"},
		{"a,b\n", `"` + strings.Repeat("x", 999) + `",`, "^line 2: .*4 MB"},
	} {
		ft.AllocatesUnder(t, 64, func() {
			_, err := ft.Drain(t, Sheet(ft.Endless(c.head, c.unit), Options{}))
			ft.Refused(t, err, c.want)
		})
	}
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(400) {
		table := ft.Awkward(seed)
		var header []string
		for i := range table[0] {
			header = append(header, fmt.Sprint("column ", i))
		}
		table = slices.Insert(table, 0, header)
		var text strings.Builder
		writer := stdcsv.NewWriter(&text)
		writer.Comma = rune(",;\t|"[seed%4])
		ft.Must(t, writer.WriteAll(table))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			result := read(t, text.String(), Options{})
			ft.Must(t, result.Err)
			ft.Equal(t, result.Texts(), table)
		})
	}
}

var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// FuzzSheet checks that every line is in exactly one row, and that what encoding/csv takes is read alike.
func FuzzSheet(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"x\ny\"\n", "sep=;\ra;b\r\n1;\"\n2;5\"", "t\na|b\n1, 2|\"\"\"\"\t"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read(t, text, Options{Escape: `\`, FillShortRows: len(text)%2 == 0})
		read(t, text, Options{})
		result := read(t, text, Options{Quote: new(`"`)})
		if result.Err != nil || !isBare(text) || strings.ContainsRune(text, dosEndOfFile) || strings.Contains(text, "'") {
			return
		}
		lines := strings.Split(toLF.Replace(text), "\n")
		sound := true
		for _, row := range result.Rows {
			span := 1
			for _, cell := range row.Cells {
				span += strings.Count(toLF.Replace(cell.Text), "\n")
			}
			if lines[row.Number-1] == "" {
				t.Fatalf("no row starts on line %d", row.Number)
			}
			clear(lines[row.Number-1:][:span])
			sound = sound && row.Fault == ""
		}
		ft.Equal(t, strings.Join(lines, ""), "")
		if sound && result.Delimiter != "" && !strings.Contains(text, "\r") {
			oracle := stdcsv.NewReader(strings.NewReader(text))
			oracle.Comma, oracle.FieldsPerRecord = rune(result.Delimiter[0]), -1
			want, err := oracle.ReadAll()
			if err == nil {
				ft.Equal(t, result.Texts(), want)
			}
		}
	})
}

func BenchmarkRows(b *testing.B) {
	for name, field := range map[string]string{"plain": "%v", "quoted": `"%v"`} {
		text := ft.Suppliers(200_000, strings.Repeat(field+",", 9)+field+"\r\n")
		b.Run(name, func(b *testing.B) {
			ft.Time(b, func() format.Sheet { return Sheet(ft.File(text), Options{}) })
		})
	}
}
