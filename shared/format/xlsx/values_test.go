package xlsx

import (
	"fmt"
	"strings"
	"testing"

	ft "sluice/internal/formattest"
)

// wantCell reads a cell, with another after it so that an empty one shows.
func wantCell(t *testing.T, cell string, parts book, want string) {
	t.Helper()
	bookOf("<row>"+cell+"<c><v>0</v></c></row>").with(parts).read(t).Want(t, "1: "+want+"|n:0")
}

func TestNumbersByFormat(t *testing.T) {
	for _, c := range []struct{ code, stored, want string }{
		{"General", "0.30000000000000004", "n:0.3"},
		{"General", "1.23456789012E+11", "n:123456789012"},
		{"General", "1.0000000000000001E-5", "n:0.00001"},
		{"General", "-999999999999999", "n:-999999999999999"},
		{"General", "4111111111111111", "n:4111111111111111"},
		{"General", "1E+300", "n:1e+300"},
		{"#,##0.00", "1234.5678", "n:1234.5678"},
		{"0%", "0.125", "n:0.125"},
		{"0.00E+00", "45376", "n:45376"},
		{"@", "42", "n:42"},
		{"# ?/?", "1.5", "n:1.5"},
		{`0 "days"`, "3", "n:3"},
		{`General\ \m`, "3", "n:3"},
		{`[Red]#,##0.00\ [$USD];\-0`, "3", "n:3"},
		{`_-* #,##0\ _D_M_-`, "3", "n:3"},
		{"00.00", "3", "n:3"},
		{"0,000", "3", "n:3"},

		{"00000", "123", "padded:00123"},
		{"00000", "1234567", "padded:1234567"},
		{"00000", "1.5", "n:1.5"},
		{"00000", "-12", "n:-12"},
		{`000\-00\-0000`, "12345678", "padded:012-34-5678"},
		{`"INV-"0000`, "42", "padded:INV-0042"},
		{`0#" "##" "##" "##" "##`, "123456789", "padded:01 23 45 67 89"},
		{`0#\.##\.##\.##\.##`, "123456789", "padded:01.23.45.67.89"},
		{`\(000\)\ 000\-0000`, "123456789", "padded:(012) 345-6789"},
		{`\0####\ ######`, "1632960123", "padded:01632 960123"},
		{`"0"##########`, "123456", "padded:0123456"},
		{`"0"0`, "1632960123", "padded:01632960123"},
		{`00000\-0000`, "21341234", "padded:02134-1234"},
		{`[<=99999]00000;00000\-0000`, "2134", "padded:02134"},
		{`[<=99999]00000;00000\-0000`, "21341234", "padded:02134-1234"},
		{`[>99999]00000\-0000;00000`, "2134", "padded:02134"},
		{`[<100]0.00;0000`, "12", "n:12"},
		{`0;0000`, "12", "n:12"},
		{`#\ ##0`, "1234", "n:1234"},
		{`0\ #/#`, "3", "n:3"},

		{"dd/mm/yyyy;@", "45376", "date:2024-03-25"},
		{`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "45376", "date:2024-03-25"},
		{`[$-411]ggge"年"m"月"d"日"`, "45376", "date:2024-03-25"},
		{"mmm", "45376", "date:2024-03-25"},
		{"d.m.yy", "45376.5", "datetime:2024-03-25T12:00:00"},
		{"d.m.yy h:mm", "45376", "datetime:2024-03-25T00:00:00"},
		{"d.m.yy h:mm", "45376.479166666664", "datetime:2024-03-25T11:30:00"},
		{"d.m.yy h:mm:ss.000", "45376.00000142361", "datetime:2024-03-25T00:00:00.123"},
		{"d.m.yy", "45376.99999999999", "date:2024-03-26"},
		{"d.m.yy", "1", "date:1900-01-01"},
		{"d.m.yy", "59", "date:1900-02-28"},
		{"d.m.yy", "60", "n:60"},
		{"d.m.yy", "61", "date:1900-03-01"},
		{"d.m.yy", "2958465", "date:9999-12-31"},
		{"d.m.yy", "2958466", "n:2958466"},
		{"d.m.yy", "20240325", "n:20240325"},
		{"d.m.yy", "-1", "n:-1"},
		{"d.m.yy", "0", ""},

		{"h:mm AM/PM", "0.75", "time:18:00:00"},
		{"h:mm", "0", "time:00:00:00"},
		{"mm:ss.0", "0.00105", "time:00:01:30.720"},
		{"h:mm", "45376.5", "datetime:2024-03-25T12:00:00"},
		{"[h]:mm", "5.25", "time:126:00:00"},
		{"[mm]:ss", "-0.5", "time:-12:00:00"},
	} {
		t.Run(c.code+" "+c.stored, func(t *testing.T) {
			wantCell(t, `<c s="1"><v>`+c.stored+"</v></c>", book{stylesPart: stylesOf(c.code)}, c.want)
		})
	}
}

func TestBuiltInFormats(t *testing.T) {
	for id, want := range map[int]string{
		4: "n:367", 49: "n:367", 14: "date:1901-01-01", 31: "date:1901-01-01", 22: "datetime:1901-01-01T00:00:00", 46: "time:8808:00:00",
	} {
		wantCell(t, `<c s="1"><v>367</v></c>`, book{stylesPart: fmt.Sprintf(`<s><cellXfs><xf/><xf numFmtId="%d"/></cellXfs></s>`, id)}, want)
	}
}

func TestDatesFrom1904(t *testing.T) {
	mac := book{bookPart: element("workbook", `<workbookPr date1904="1"/>`+oneSheet)}
	wantCell(t, `<c s="1"><v>0</v></c>`, mac, "date:1904-01-01")
	wantCell(t, `<c s="1"><v>60</v></c>`, mac, "date:1904-03-01")
	wantCell(t, `<c s="1"><v>43914</v></c>`, mac, "date:2024-03-25")
}

func TestISODates(t *testing.T) {
	for _, c := range []struct{ code, stored, want string }{
		{"General", "2024-03-25T00:00:00Z", "date:2024-03-25"},
		{"d.m.yy h:mm", "2024-03-25T11:29:59.99999979", "datetime:2024-03-25T11:30:00"},
		{"d.m.yy h:mm", "2024-03-25T11:30:00+02:00", "datetime:2024-03-25T11:30:00"},
		{"h:mm", "11:30:00", "time:11:30:00"},
		{"h:mm", "1899-12-31T11:30:00", "time:11:30:00"},
		{"[h]:mm", "PT36H15M0S", "time:36:15:00"},
		{"d.m.yy", "45376", "date:2024-03-25"},
	} {
		wantCell(t, `<c s="1" t="d"><v>`+c.stored+"</v></c>", book{stylesPart: stylesOf(c.code)}, c.want)
	}
}

func TestTextsAndFormulas(t *testing.T) {
	for cell, want := range map[string]string{
		`<c t="s"><v/></c>`:                          "",
		`<c t="s" s="1"><v> 1 </v></c>`:              "s:Bolt",
		`<c t="str"><v>007</v></c>`:                  "s:007",
		`<c t="inlineStr"><v>a_x000A_b</v></c>`:      "s:a\nb",
		`<c t="b"><v>0</v></c>`:                      "b:false",
		`<c><f>1+1</f><v>2</v></c>`:                  "n:2",
		`<c><f t="shared" si="0"/><v>2</v></c>`:      "n:2",
		`<c t="str"><f>A1&amp;"x"</f><v>x</v></c>`:   "s:x",
		`<c t="str"><f>""</f><v></v></c>`:            "",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:      "error:#DIV/0!",
		`<c><f>1+1</f></c>`:                          "uncached",
		`<c><f>1+1</f><v></v></c>`:                   "uncached",
		`<c t="str"><f>A1</f></c>`:                   "uncached",
		`<c><v>1<!-- a comment -->2</v></c>`:         "n:12",
		`<c r='A1' t = "str" ><v >a&amp;b</v ></c >`: "s:a&b",
	} {
		t.Run(cell, func(t *testing.T) { wantCell(t, cell, nil, want) })
	}
	for content, want := range map[string]string{
		`<t/>`:                            "",
		`<t xml:space="preserve"> a </t>`: "s: a ",
		`<t>&lt;&#233;&#x1F600;</t>`:      "s:<é😀",
		`<t><![CDATA[a<b]]></t>`:          "s:a<b",
		`<r><rPr><b/></rPr><t>Ac</t></r> <r><t> </t></r><r><t>me</t></r>`: "s:Ac me",
		`<t>課</t><rPh sb="0" eb="1"><t>カ</t></rPh><phoneticPr/>`:          "s:課",
		`<t>a_x000D__x005F_x0041_ _xD83D__xDE00_ _xD83D_ max_x</t>`:       "s:a\r_x0041_ 😀 _xD83D_ max_x",
	} {
		t.Run(content, func(t *testing.T) {
			wantCell(t, `<c t="inlineStr"><is>`+content+"</is></c>", nil, want)
			wantCell(t, `<c t="s"><v>0</v></c>`, book{stringsPart: element("sst", "<si>"+content+"</si>")}, want)
		})
	}
}

func TestZeroThatWasNeverCalculatedGetsAWarning(t *testing.T) {
	b := bookOf(`<row><c r="B1"><f>2*3</f><v>0</v></c><c><f>2*4</f><v>0</v></c></row>`)
	ft.Equal(t, b.read(t).Warnings, nil)
	warnings := b.with(book{bookPart: element("workbook", oneSheet+`<calcPr fullCalcOnLoad="1"/>`)}).read(t).Warnings
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], "cell B1: ") {
		t.Errorf("got %q, want one warning for B1", warnings)
	}
}

func TestPlaceholderZeroIsNoResult(t *testing.T) {
	placeholders := book{bookPart: element("workbook", oneSheet+`<calcPr calcId="124519" fullCalcOnLoad="1"/>`)}
	wantCell(t, `<c><f>2*3</f><v>0</v></c>`, placeholders, "uncached")
	wantCell(t, `<c><f>2*3</f><v>6</v></c>`, placeholders, "n:6")
	wantCell(t, `<c><v>0</v></c>`, placeholders, "n:0")
}
