package xml

import (
	stdxml "encoding/xml"
	"fmt"
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

func read(t *testing.T, text, recordPath string) ft.Result {
	t.Helper()
	return ft.Read(t, Sheet(ft.File(text), Options{RecordPath: recordPath}))
}

var cases = []struct {
	name, text, path, names, warning string
	want                             []string
}{
	{name: "empty file"},
	{name: "no records", text: "<suppliers/>"},
	{name: "no records, with a path", text: "<suppliers>\n</suppliers>", path: "suppliers.supplier"},
	{name: "many", text: "<r>\n<v id='1'><n> A </n></v>\n<v><c>B</c><n/></v>\n</r>", names: "id n c", want: []string{"2: 1|A|", "3: ||B"}},
	{name: "one", text: "<r><v><n>A</n></v></r>", names: "n", want: []string{"1: A"}},
	{name: "the root is the record", text: "<v id='1'><n>A</n></v>", names: "id n", want: []string{"1: 1|A"}},
	{name: "plain values", text: "<ids><id>1</id><id>2</id></ids>", names: "id", want: []string{"1: 1", "1: 2"}},
	{name: "text beside attributes", text: "<r><v k='a'>1</v><v k='b'>2</v></r>", names: "k value", want: []string{"1: a|1", "1: b|2"}},
	{
		name: "one beside a header", text: "<export><made>today</made><vendors><vendor><n>A</n></vendor></vendors></export>",
		names: "n", want: []string{"1: A"}, warning: `leaves out "export.made"`,
	},
	{
		name: "a list late is a list early", text: "<r><v><t>a</t></v><v/><v><t>b</t><n>1</n><t>c</t></v></r>",
		names: "t n", want: []string{`1: ["a"]|`, "1: |", `1: ["b","c"]|1`},
	},
	{
		name: "a nested list", text: "<r><v><a><t>1</t></a></v><v><a><t>2</t><t/></a></v></r>",
		names: "a", want: []string{`1: {"t":["1"]}`, `1: {"t":["2",null]}`},
	},
	{
		name: "a list by its name", text: "<r><v><phones><phone>1</phone></phones></v><v><phones/></v></r>",
		names: "phones", want: []string{`1: {"phone":["1"]}`, "1: "},
	},
	{
		name: "a map anywhere is a map everywhere", text: "<r><v><p>1</p></v><v><p><unit>kg</unit>2</p></v></r>",
		names: "p", want: []string{`1: {"value":"1"}`, `1: {"unit":"kg","value":"2"}`},
	},
	{
		name: "a field's attribute is a column", text: "<r><v><p>1</p></v><v><p unit='kg'>2</p></v></r>",
		names: "p p@unit", want: []string{"1: 1|", "1: 2|kg"},
	},
	{
		name: "an attribute in a list", text: "<r><v><t>a</t><t lang='de'>b</t></v><v><t>c</t></v></r>",
		names: "t", want: []string{`1: ["a",{"lang":"de","value":"b"}]`, `1: ["c"]`},
	},
	{
		name: "an attribute in a map", text: "<r><v><a><c>Oslo</c></a></v><v><a><c n=''>Bonn</c></a></v><v><a><c n='1'>Graz</c></a></v></r>",
		names: "a", want: []string{`1: {"c":"Oslo"}`, `1: {"c":"Bonn"}`, `1: {"c":{"n":"1","value":"Graz"}}`},
	},
	{
		name:  "a built-in type is no data",
		text:  "<r xmlns:i='" + schemaInstance + "' xmlns:s='" + schemaTypes + "'><v i:type='Firm'><p i:type='s:int'>1</p></v><v/></r>",
		names: "type p", want: []string{"1: Firm|1", "1: |"},
	},
	{
		name: "records at several depths", text: "<c><g><g><a k='1' n='x'/></g><a k='2' n='y'/><g><g><a n='z' k='3' m='!'/></g></g></g></c>", path: "a",
		names: "k n m", want: []string{"1: 1|x|", "1: 2|y|", "1: 3|z|!"},
	},
	{
		name: "records inside records", text: "<c><a><sub>\n<a><k>2</k><n>y</n><sub/></a>\n<a><k>3</k></a></sub><k>1</k><n>x</n></a></c>", path: "a",
		names: "k n", want: []string{"1: 1|x", "2: 2|y", "3: 3|"},
	},
	{
		name: "a path from the root is one place", text: "<c><a k='1'><a k='2'/></a></c>", path: "c.a",
		names: "k a", want: []string{`1: 1|{"k":"2"}`},
	},
	{
		name: "a field with the record's name", text: "<c><a><a>1</a><n>x</n><to><a ref='2'/></to></a></c>", path: "a",
		names: "a n to", want: []string{`1: 1|x|{"a":{"ref":"2"}}`},
	},
	{name: "the root among the records", text: "<a k='1'><a k='2'/></a>", path: "a", names: "k", want: []string{"1: 1", "1: 2"}},
	{
		name: "records of two names", text: "<r><v k='1' n='A'/><w k='2' m='!'/><v k='3'/></r>", path: "r.v | w|v",
		names: "k n m", want: []string{"1: 1|A|", "1: 2||!", "1: 3||"},
	},
	{name: "one of two names today", text: "<r><w k='2'/></r>", path: "r.v|r.w", names: "k", want: []string{"1: 2"}},
	{
		name: "one name is chosen", text: "<r><v k='1'/><w k='2'/><v k='3'/></r>", path: "r.v",
		names: "k", want: []string{"1: 1", "1: 3"}, warning: `leaves out "r.w"`,
	},
	{
		name: "a header with the records' fields", text: "<r><fileHeader k='0' n='X'/><made by='Ann' n='Y'/><v k='1' n='A'/><v k='2'/></r>",
		names: "k n", want: []string{"1: 1|A", "1: 2|"}, warning: `leaves out "r.fileHeader", "r.made"`,
	},
	{name: "records everywhere", text: "<r><a><v k='1'/></a><b><v j='2'/></b></r>", path: "//v", names: "k j", want: []string{"1: 1|", "1: |2"}},
	{
		name: "names that collide", text: "<r xmlns:a='urn:a' xmlns:b='urn:b'><v n='1'><a:n>2</a:n><b:n>3</b:n><n>4</n></v><v/></r>",
		names: "@n a:n b:n n", want: []string{"1: 1|2|3|4", "1: |||"},
	},
	{
		name: "prefixes do not matter", text: "<r xmlns:i='" + schemaInstance + "'><a:v xmlns:a='urn:v'><a:n>1</a:n></a:v><v xmlns='urn:v'><n i:nil='true'/></v></r>",
		names: "n", want: []string{"1: 1", "1: "},
	},
	{name: "other marks of no value", text: "<r xmlns:m='urn:m'><v><k>1</k><a nil='true'/></v><v><b m:null='true'/></v></r>", names: "k a b", want: []string{"1: 1||", "1: ||"}},
	{
		name: "records in groups", text: "<r><g><v k='1'/><v k='2'/></g><g><v k='3'/></g></r>", path: "/r/g/v",
		names: "k", want: []string{"1: 1", "1: 2", "1: 3"},
	},
	{
		name: "a path to the list", text: "<r><as><a k='1'/></as><bs><b j='2'/><b j='3'/></bs></r>", path: "bs",
		names: "j", want: []string{"1: 2", "1: 3"}, warning: `leaves out "r.as"`,
	},
	{
		name: "the whole as one record", text: "<order><id>7</id><line q='1'/><line q='2'/></order>", path: ".",
		names: "id line", want: []string{`1: 7|[{"q":"1"},{"q":"2"}]`},
	},
	{name: "declared encoding", text: "<?xml version='1.0' encoding='ISO-8859-2'?><v><n>\xe8</n></v>", names: "n", want: []string{"1: č"}},
	{name: "UTF-8 that claims UTF-16", text: `<?xml version="1.0" encoding="utf-16"?><v><n>č</n></v>`, names: "n", want: []string{"1: č"}},
	{name: "UTF-16", text: "\xff\xfe" + strings.Join(strings.Split("<v n='1'/>", ""), "\x00") + "\x00", names: "n", want: []string{"1: 1"}},
}

func TestRecords(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			result := read(t, c.text, c.path)
			result.Want(t, c.want...)
			ft.Equal(t, strings.Join(result.Names, " "), c.names)
			got := strings.Join(result.Warnings, "")
			if !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
				t.Errorf("got the warning %q, want %q", got, c.warning)
			}
		})
	}
}

func TestEnclosingValues(t *testing.T) {
	const text = `<file><order id="A"><lines><line n="1"/><line n="2"/></lines><buyer><name lang="en">Ann</name></buyer></order>
		<order><lines><line n="3"/></lines></order>
		<order id="C"><lines/></order><order id="D"><buyer/><lines><line n="4"/></lines></order><batch>7</batch></file>`
	wanted := []string{"../id", "../../@ID", "../buyer/name", "../../batch", "../missing"}
	result := ft.Read(t, Sheet(ft.File(text), Options{RecordPath: "line", Enclosing: wanted}))
	result.Want(t, "1: 1|A|A|Ann|7", "1: 2|A|A|Ann|7", "2: 3||||7", "3: 4|D|D||7")
	ft.Equal(t, result.Names, append([]string{"n"}, wanted[:4]...))
	ft.Equal(t, result.Warnings, nil)

	const tree = `<c><a><a k="2"><a k="3"/></a><a k="4"/><n>top</n></a></c>`
	result = ft.Read(t, Sheet(ft.File(strings.Replace(tree, "<a>", `<a k="1">`, 1)), Options{RecordPath: "a", Enclosing: []string{"../k"}}))
	result.Want(t, "1: 1|top|", "1: 2||1", "1: 3||2", "1: 4||1")
}

func TestEnclosingElementMayBeLargerThanARow(t *testing.T) {
	const count = 5000
	text := "<r>" + strings.Repeat("\n<v n='"+strings.Repeat("x", 999)+"'/>", count) + "<id>7</id></r>"
	result := ft.Read(t, Sheet(ft.File(text), Options{RecordPath: "v", Enclosing: []string{"../id"}}))
	ft.Must(t, result.Err)
	ft.Equal(t, len(result.Rows), count)
	ft.Equal(t, result.Rows[0].Cells[1].Text, "7")
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct{ text, path, want string }{
		"two lists":              {"<r><a k='1'/><a k='2'/><b k='3'/><b k='4'/></r>", "", "`record_path` to \"r.a\", \"r.b\""},
		"an order with lines":    {"<order><id>7</id><line q='1'/><line q='2'/></order>", "", "`record_path` to \"order.line\", or to \".\""},
		"a wrong path":           {"<r><v k='1'/><v k='2'/></r>", "w", "`record_path` \"w\".*\"r.v\""},
		"a path to two":          {"<r><a><v k='1'/></a><b><v k='2'/></b></r>", "v", "one place"},
		"like records elsewhere": {"<r><v k='1'/><v k='2'/><old><v k='3'/></old></r>", "", `"r.v", "r.old.v", or to "//v"`},
		"another name":           {"<r><v k='1' n='A'/><w k='2' n='B'/><v k='3'/></r>", "", "`record_path` to \"r.v\\|r.w\" .* or to \"r.v\""},
		"another name, sparse":   {"<vs><w><k>2</k></w><v><k>1</k><n>A</n></v></vs>", "", `"vs.v\|vs.w"`},
		"another letter case":    {"<r><v k='1'/><v k='2'/><V K='3'/></r>", "", `"r.v\|r.V"`},
		"a tree":                 {"<r><v k='1'><v k='2'/></v><v k='3'/></r>", "", `"r.v", "r.v.v", or to "//v"`},
		"two namespaces":         {"<r><v k='1'/><v k='2'/><v xmlns='urn:v' k='3'/></r>", "", "two namespaces"},
		"malformed":              {"<r>\n<v>A</v>\n<v>R&D</v></r>", "", "^line 3: .*&amp;"},
		"undeclared encoding":    {"<r>\n<v>Caf\xe9</v></r>", "", "^line 2: .*`encoding`"},
	} {
		t.Run(name, func(t *testing.T) { ft.Refused(t, read(t, c.text, c.path).Err, c.want) })
	}
}

func TestCutFileIsNeverAShorterTable(t *testing.T) {
	const whole = "<?xml version='1.0'?>\n<r><v k='1'><n>A</n></v>\n<v k='2'/></r>"
	for end := 1; end < len(whole); end++ {
		ft.Refused(t, read(t, whole[:end], "").Err, "incomplete")
	}
}

func TestLimits(t *testing.T) {
	nested := func(levels int) string {
		return "<v>" + strings.Repeat("<m>", levels) + "<n>1</n>" + strings.Repeat("</m>", levels) + "</v>"
	}
	ft.Must(t, read(t, nested(31), ".").Err)
	ft.Refused(t, read(t, nested(32), ".").Err, "^line 1: .*31 levels")
	ft.Refused(t, read(t, "<v>"+strings.Repeat("<n>"+strings.Repeat("x", 1<<20)+"</n>", 5)+"</v>", ".").Err, "^line 1: .*4 MB")
	var wide strings.Builder
	for i := range format.MaxColumns {
		fmt.Fprintf(&wide, "<c%d>1</c%[1]d>", i)
	}
	ft.Equal(t, len(read(t, "<v>"+wide.String()+"</v>", "").Names), format.MaxColumns)
	for _, c := range []struct{ head, unit, want string }{
		{"<v>" + wide.String(), "<more/>", "16384 columns"},
		{"<v", " a='1'", "16384 attributes"},
		{"", "<v>", "31 levels"},
		{"<v>", "x", "4 MB"},
		{"<v k='", "x", "4 MB"},
		{"<v><!--", "x", "4 MB"},
	} {
		ft.AllocatesUnder(t, 64, func() {
			ft.Refused(t, ft.Read(t, Sheet(ft.Endless(c.head, c.unit), Options{})).Err, "^line 1: .*"+c.want)
		})
	}
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(100) {
		table := ft.Awkward(seed)
		var text strings.Builder
		escaped := func(before, value, after string) {
			text.WriteString(before)
			ft.Must(t, stdxml.EscapeText(&text, []byte(value)))
			text.WriteString(after)
		}
		for _, row := range table {
			escaped(`<v id="`, row[0], `">`)
			for i, value := range row[1:] {
				escaped(fmt.Sprintf("<c%d>", i), value, fmt.Sprintf("</c%d>\n", i))
			}
			text.WriteString("</v>")
		}
		result := read(t, "<r>"+text.String()+"</r>", "")
		ft.Must(t, result.Err)
		ft.Equal(t, result.Texts(), table)
	}
}

func FuzzSheet(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text, c.path)
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		result := ft.Read(t, Sheet(ft.File(text), Options{RecordPath: path, Enclosing: []string{"../k", "../../a/n"}}))
		for _, row := range result.Rows {
			ft.Show(row) // decodes the lists and maps
			ft.Equal(t, len(row.Cells), len(result.Names))
		}
	})
}

func BenchmarkRows(b *testing.B) {
	text := "<suppliers>" + ft.Suppliers(100_000, "<supplier><id>%v</id><name>%v</name><street>%v</street><city>%v</city><currency>%v</currency>"+
		"<since>%v</since><account>%v</account><limit>%v</limit><days>%v</days><active>%v</active></supplier>\n") + "</suppliers>"
	ft.Time(b, func() format.Sheet { return Sheet(ft.File(text), Options{}) })
}

func TestEmptyElementIsToldFromOneThatIsNotMentioned(t *testing.T) {
	result := read(t, `<rows xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
		<row id="A" note="n"><name>x</name><phones><phone>1</phone></phones></row>
		<row id="B"><iban/></row>
		<row id="C" note=""><name> </name><iban xsi:nil="true"/><phones/></row>
		<row id="D"><address><city/></address></row>
		<row id="E"><address><city/><zip>1</zip></address></row>
	</rows>`, "")
	ft.Equal(t, result.ClearedNames(), [][]string{nil, {"iban"}, {"note", "name", "iban", "phones"}, {"address"}, nil})
}

func TestUnknownEncodingIsTheFaultOfWhoeverNamesIt(t *testing.T) {
	ft.Refused(t, read(t, `<?xml version="1.0" encoding="klingon"?><a b="1"/>`, "").Err, "klingon")
	_, err := ft.Drain(t, Sheet(ft.File(`<a b="1"/>`), Options{Encoding: "klingon"}))
	ft.SettingsFault(t, err, "klingon")
}
