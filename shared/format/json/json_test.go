package json

import (
	stdjson "encoding/json"
	"fmt"
	"strings"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

var lines = Options{Lines: true}

func at(path string) Options { return Options{RecordPath: path} }

func read(t *testing.T, text string, options Options) ft.Result {
	t.Helper()
	return ft.Read(t, Sheet(ft.File(text), options))
}

var cases = []struct {
	name, text     string
	options        Options
	names, warning string
	want           []string
}{
	{name: "empty file"},
	{name: "no records", text: "[]"},
	{name: "no records under a wrapper", text: `{"data":[]}`},
	{name: "objects", text: "[\n{\"a\":1,\"b\":\"x\"},\r\n{\"c\":true,\n\"a\":null}\n]", names: "a b c", want: []string{"2: n:1|s:x", "3: ||b:true"}},
	{name: "exact numbers", text: `[{"a":9007199254740993,"b":-1.10E+2}]`, names: "a b", want: []string{"1: n:9007199254740993|n:-1.10E+2"}},
	{name: "escapes", text: `[{"\u00e9":"\"\n\ud83d\ude00","b":""}]`, names: "é b", want: []string{"1: s:\"\n😀|"}},
	{
		name: "nesting", text: `[{"m":{"z":1.50,"a":[null,"",false]},"l":[],"e":{}}]`,
		names: "m l e", want: []string{`1: {"a":[null,"",false],"z":1.5}|[]|{}`},
	},
	{name: "arrays", text: `[["a","b"],[1,[2]],[3]]`, want: []string{"1: s:a|s:b", "1: n:1|[2]", "1: n:3"}},
	{name: "plain values", text: `["a",null,2]`, names: "value", want: []string{"1: s:a", "1: n:2"}},
	{name: "one object", text: `{"id":1,"tags":["a"],"lines":[]}`, names: "id tags lines", want: []string{`1: n:1|["a"]|[]`}},
	{name: "objects in a row", text: "{\"a\":[{}]}\n{\"a\":2}", names: "a", want: []string{"1: [{}]", "2: n:2"}},
	{name: "wrapper", text: `{"d":{"results":[{"a":1}]},"errors":[]}`, names: "a", want: []string{"1: n:1"}},
	{name: "wrapper with more", text: `{"count":1,"suppliers":[{"a":1}]}`, names: "a", want: []string{"1: n:1"}, warning: `leaves out "count"`},
	{name: "a null first", text: `{"data":[null,{"a":1},{"a":2}]}`, names: "a", want: []string{"1: n:1", "1: n:2"}},
	{name: "a dot in the wrapper", text: `{"odata.value":[{"a":1}]}`, names: "a", want: []string{"1: n:1"}},
	{name: "a dollar in the wrapper", text: `{"v":{"$values":[{"a":1}]}}`, names: "a", want: []string{"1: n:1"}},
	{name: "path", text: `{"a":[{"x":1}],"b":[{"y":2}]}`, options: at("$.b[*]"), names: "y", want: []string{"1: n:2"}, warning: `leaves out "a"`},
	{name: "path through a list", text: `[{"v":[{"a":1}]},{"v":{"a":2}}]`, options: at("v"), names: "a", want: []string{"1: n:1", "1: n:2"}},
	{name: "the whole as one record", text: `{"id":1,"v":[{"a":1}]}`, options: at("."), names: "id v", want: []string{`1: n:1|[{"a":1}]`}},
	{name: "keyed", text: `{"A":{"n":1},"B":{"key":"x"}}`, options: at("$.*"), names: "key n key_2", want: []string{"1: s:A|n:1", "1: s:B||s:x"}},
	{name: "keyed values", text: `{"rates":{"EUR":1,"USD":1.1}}`, options: at("rates.*"), names: "key value", want: []string{"1: s:EUR|n:1", "1: s:USD|n:1.1"}},
	{name: "keyed lists", text: `{"A":[{"n":1},{"n":2}]}`, options: at("*"), names: "key n", want: []string{"1: s:A|n:1", "1: s:A|n:2"}},
	{name: "any name on the way", text: `{"A":{"v":[{"n":1}]},"B":{"v":[{"n":2}]}}`, options: at("*.v"), names: "n", want: []string{"1: n:1", "1: n:2"}},
	{name: "like parts of a record", text: `{"id":1,"a":{"x":{"c":1},"y":{"c":2}}}`, names: "id a", want: []string{`1: n:1|{"x":{"c":1},"y":{"c":2}}`}},
	{
		name:    "enclosing values",
		text:    `{"o":[{"id":"A","l":[{"n":1},{"n":2}],"by":{"name":"Ann"}},{"l":[{"n":3}]},{"l":[{"n":4}],"id":"C"}],"batch":7}`,
		options: Options{RecordPath: "o.l", Enclosing: []string{"../id", "../by/name", "../../batch", "../../../x"}},
		names:   "n ../id ../by/name ../../batch",
		want:    []string{"1: n:1|s:A|s:Ann|n:7", "1: n:2|s:A|s:Ann|n:7", "1: n:3|||n:7", "1: n:4|s:C||n:7"},
	},
	{
		name: "enclosing values in lines", text: "{\"l\":[1],\"id\":\"A\"}\n{\"id\":\"B\",\"l\":[2]}",
		options: Options{RecordPath: "l", Lines: true, Enclosing: []string{"../id"}}, names: "value ../id", want: []string{"1: n:1|s:A", "2: n:2|s:B"},
	},
	{name: "lines", text: "\ufeff{\"a\":1}\r\n\r\n{\"a\":2}", options: lines, names: "a", want: []string{"1: n:1", "3: n:2"}},
	{name: "lines of arrays", text: "[\"a\"]\n[]\n[{}]\n", options: lines, want: []string{"1: s:a", "3: {}"}},
	{name: "lines of batches", text: "[{\"a\":1},{\"a\":2}]\n[{\"a\":3}]", options: lines, names: "a", want: []string{"1: n:1", "1: n:2", "2: n:3"}},
	{name: "other encoding", text: "[\"\xe9\"]", options: Options{Encoding: "windows-1252"}, names: "value", want: []string{"1: s:é"}},
}

func TestRecords(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			result := read(t, c.text, c.options)
			result.Want(t, c.want...)
			ft.Equal(t, strings.Join(result.Names, " "), c.names)
			ft.Equal(t, result.Layout == format.Grid, strings.HasSuffix(c.name, "arrays"))
			got := strings.Join(result.Warnings, "")
			if !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
				t.Errorf("got the warning %q, want %q", got, c.warning)
			}
		})
	}
}

func TestBadRecordSparesTheOthers(t *testing.T) {
	for _, bad := range []string{`{"a":1,"a":2}`, `{"a":{"b":1,"b":2}}`, `{"a":{"":1}}`, `{"a":"\ud83d"}`, `{"a":[1e999]}`, `[1]`, `"text"`} {
		t.Run(bad, func(t *testing.T) {
			read(t, "{\"a\":1}\n"+bad+"\n{\"a\":3}\n", lines).Want(t, "1: n:1", "2: fault", "3: n:3")
		})
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		options Options
		want    string
	}{
		"two lists":           {text: `{"a":[{}],"b":[{}]}`, want: "`record_path` to \"a\", \"b\""},
		"an order with lines": {text: `{"order_id":7,"items":[{"q":1}]}`, want: "`record_path` to \"items\", or to \".\""},
		"keyed by id":         {text: `{"data":{"A":{"n":1},"B":{"m":1,"n":2}}}`, want: `"data.\*"`},
		"keyed, with a list":  {text: `{"A":{"n":1,"v":[{}]},"B":{"n":2}}`, want: `"\*", "A.v"`},
		"errors alone":        {text: `{"errors":[{"text":"denied"}]}`, want: "`record_path`"},
		"a wrong path":        {`{"a":[{}]}`, at("b"), "`record_path` \"b\".*\"a\""},
		"names apart":         {text: `{"columns":["a"],"data":[[1]]}`, want: `"columns".*column names`},
		"two arrays":          {text: "[1]\n[2]", want: "^line 2: .*jsonl"},
		"trailing comma":      {text: "[{\"a\":1},\n{\"a\":2,}]", want: "^line 2: .*not valid JSON"},
		"missing comma":       {text: "[{\"a\":1}\n{\"a\":2}]", want: "^line 2: .*not valid JSON"},
		"closed twice":        {text: "[{\"a\":1}]\n]", want: "^line 2: .*not valid JSON"},
		"text after the end":  {text: "{\"data\":[{\"a\":1}]}\nOK", want: "^line 2: "},
		"a bad line":          {"{\"a\":1}\n{\"a\":NaN}\n{\"a\":3}", lines, "^line 2: .*not valid JSON"},
		"invalid text":        {text: "[\n\"Caf\xe9\"]", want: "^line 2: .*`encoding`"},
		"invalid text last":   {"{}\n\xe9", lines, "^line 2: .*`encoding`"},
	} {
		t.Run(name, func(t *testing.T) { ft.Refused(t, read(t, c.text, c.options).Err, c.want) })
	}
}

func TestCutFileIsNeverAShorterTable(t *testing.T) {
	const list = `[{"a":12,"b":[true,{"c":"\u00e9"}]}, {"a":null}]`
	for whole, options := range map[string]Options{list: {}, `{"v":` + list + `}`: {}, `{"v":` + list + `,"n":2}`: at("v"), `{"w":` + list + `}`: lines} {
		for end := 1; end < len(whole); end++ {
			ft.Refused(t, read(t, whole[:end], options).Err, "^line 1: .*incomplete")
		}
	}
}

func TestLinesAreCountedAcrossBuffers(t *testing.T) {
	const count = 30000
	result := read(t, "{\"skipped\":["+strings.Repeat("1,\r\n", count)+"1],\"data\":["+strings.Repeat("{\"a\":\r\n\"é\"},", count)+"null]}", Options{})
	ft.Must(t, result.Err)
	ft.Equal(t, len(result.Rows), count)
	for i, row := range result.Rows {
		got, want := ft.Show(row), fmt.Sprintf("%d: s:é", count+1+i)
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(levels int) string {
		return `{"a":` + strings.Repeat("[", levels) + strings.Repeat("]", levels) + "}"
	}
	ft.Must(t, read(t, nested(31), lines).Err)
	ft.Refused(t, read(t, nested(32), lines).Err, "^line 1: .*31 levels")
	var wide strings.Builder
	for i := range format.MaxColumns {
		fmt.Fprintf(&wide, `"c%d":1,`, i)
	}
	ft.Equal(t, len(read(t, "{"+wide.String()+`"c0":1}`, lines).Names), format.MaxColumns)
	for _, c := range []struct{ head, unit, want string }{
		{"[{" + wide.String(), `"more":1,`, "16384 columns"},
		{"[[", "1,", "16384 columns"},
		{"", "[", "31 levels"},
		{"", `{"a":`, "31 levels"},
		{`[{"a":"`, "x", "4 MB"},
		{`{"a":`, "1", "4 MB"},
		{`[{"a":[`, `"0123456789012345678901234567890123456789",`, "4 MB"},
	} {
		ft.AllocatesUnder(t, 96, func() {
			ft.Refused(t, ft.Read(t, Sheet(ft.Endless(c.head, c.unit), Options{})).Err, "^line 1: .*"+c.want)
		})
	}
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(50) {
		table := ft.Awkward(seed)
		objects := make([]map[int]string, len(table))
		for i, row := range table {
			objects[i] = map[int]string{}
			for column, text := range row {
				objects[i][column] = text
			}
		}
		for _, document := range []any{table, objects, map[string]any{"rows": objects}} {
			text, err := stdjson.MarshalIndent(document, "", " ")
			ft.Must(t, err)
			result := read(t, string(text), Options{})
			ft.Must(t, result.Err)
			ft.Equal(t, result.Texts(), table)
		}
	}
}

// FuzzSheet checks that only valid JSON is read, and that an array gives a row for each member but null.
func FuzzSheet(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text, c.options.RecordPath, c.options.Lines)
	}
	f.Fuzz(func(t *testing.T, text, path string, isLines bool) {
		options := Options{RecordPath: path, Enclosing: []string{"../id", "../../by/name"}}
		if isLines {
			options.Lines = true
		}
		result := read(t, text, options)
		for _, row := range result.Rows {
			ft.Show(row) // decodes the lists and maps
		}
		if result.Err != nil || isLines || path != "" || !strings.HasPrefix(text, "[") {
			return
		}
		var members []*stdjson.RawMessage
		ft.Must(t, stdjson.Unmarshal([]byte(text), &members))
		count := 0
		for _, member := range members {
			if member != nil {
				count++
			}
		}
		ft.Equal(t, len(result.Rows), count)
	})
}

func BenchmarkRows(b *testing.B) {
	const object = `{"id":%q,"name":%q,"street":%q,"city":%q,"currency":%q,"since":%q,"account":%v,"limit":%v,"days":%v,"active":%v}`
	array := "[" + ft.Suppliers(100_000, object+",\n") + "null]"
	for _, c := range []struct {
		name, text string
		options    Options
	}{{"array", array, Options{}}, {"wrapped", `{"data":` + array + "}", Options{}}, {"lines", ft.Suppliers(100_000, object+"\n"), lines}} {
		b.Run(c.name, func(b *testing.B) {
			ft.Time(b, func() format.Sheet { return Sheet(ft.File(c.text), c.options) })
		})
	}
}

func TestNullIsToldFromAMemberThatIsNotMentioned(t *testing.T) {
	records := []string{
		`{"id":"A","name":"x"}`,
		`{"id":"B","iban":null}`,
		`{"iban":"","name":null,"id":"C"}`,
		`{"id":"D","name":" ","address":{"city":null},"tags":[]}`,
		`{}`,
	}
	want := [][]string{nil, {"iban"}, {"iban", "name"}, nil, nil}
	ft.Equal(t, read(t, "["+strings.Join(records, ",")+"]", Options{}).ClearedNames(), want)
	ft.Equal(t, read(t, strings.Join(records, "\n"), lines).ClearedNames(), want)
	ft.Equal(t, read(t, `[["id","name"],["A",null]]`, Options{}).ClearedNames(), [][]string{nil, nil})
}
