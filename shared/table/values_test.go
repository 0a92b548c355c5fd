package table_test

import (
	"fmt"
	"strings"
	"testing"

	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

func TestFewCommasAmongWholeNumbersMayBeLists(t *testing.T) {
	checkColumns(t, []column{
		{name: "one", texts: "2|0|2,2|3", want: "as typed", says: "decimal or a list.*`decimal`"},
		{name: "rare", texts: strings.Repeat("2|", 40) + "2,2|0,4|2,4", want: "as typed", says: "decimal or a list"},
		{name: "many", texts: "2|1,5|2,25|3,5", want: "2|1.5|2.25|3.5"},
		{name: "grouped", texts: "2|0|1.234,5|3", want: "2|0|1234.5|3"},
		{name: "declared mark", texts: "2|0|2,2", set: []string{"decimal=,"}, want: "2|0|2.2"},
		{name: "declared type", texts: "2|0|2,2", set: []string{"columns.x.type=number"}, want: "2|0|2.2"},
		{name: "remembered mark", texts: "2|0|2,2", known: commaNumbers, want: "2|0|2.2"},
		{name: "remembered whole numbers", texts: "2|0|2,2", known: numbers, want: "2|0|!", says: "`decimal`", becomes: numbers},
		{name: "only points in a dataset of commas", texts: "4.75|2.1250", known: commaNumbers, want: "4.75|2.125", becomes: commaNumbers},
	})
	check(t, []example{{
		name: "another column proves the comma", as: "in.tsv", text: "a\tb\n1\t1,5\n2\t2,5\n2,2\t3,5\n",
		want: `"a":1,"b":1.5` + "\n" + `"a":2,"b":2.5` + "\n" + `"a":2.2,"b":3.5`,
	}})
}

func TestCodesThatDifferInALastZeroStayApart(t *testing.T) {
	var chapters strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&chapters, "%d.1|", i+1)
	}
	checkColumns(t, []column{
		{name: "outline", texts: "1|1.1|1.2|1.10", want: "as typed", says: `"1.10" and "1.1" would be one number`},
		{name: "far apart", texts: "7.20|" + strings.Repeat("1.25|", 500) + "7.2", want: "as typed", says: "one number"},
		{name: "too many to compare", texts: chapters.String() + "1100.10", want: "as typed", says: "last zero"},
		{name: "no pair", texts: "1.2|1.10", want: "1.2|1.1"},
		{name: "prices", texts: "price=1.1|1.10", want: "1.1|1.1"},
		{name: "diagnoses", texts: "250.01|250.11|250.110", want: "as typed", says: "one number"},
		{name: "signed decimals", texts: "1.1|1.10|-1.5", want: "1.1|1.1|-1.5"},
		{name: "remembered decimals", texts: "1.1|1.10|1.05", known: numbers, want: "1.1|1.1|1.05"},
		{name: "declared", texts: "1.1|1.10", set: []string{"columns.x.type=number"}, want: "1.1|1.1"},
		{name: "remembered", texts: "1.1|1.10", known: numbers, want: "1.1|!", says: "last zero"},
	})
}

func TestDeclaredTypeReadsWhatExportsWrite(t *testing.T) {
	number := []string{"columns.x.type=number"}
	checkColumns(t, []column{
		{name: "euros", texts: "19,99 €|1.234,50\u00a0€|2.500 €|5,00- €|7", set: number, want: "19.99|1234.5|2500|-5|7"},
		{name: "pounds", texts: "£512|-£1,200.50|£-3|(£4)|£.5", set: number, want: "512|-1200.5|-3|-4|0.5"},
		{name: "codes", texts: "CHF 1'200.50|3 CHF", set: number, want: "1200.5|3"},
		{name: "percent", texts: "12%|-0.5 %|0", set: number, want: "0.12|-0.005|0"},
		{name: "two currencies", texts: "$5|€5", set: number, want: "!|!", says: `both \$ and €`},
		{name: "percent or not", texts: "12%|12", set: number, want: "!|12", says: "bare numbers"},
		{name: "undecidable", texts: "$1,200", set: number, want: "!", says: "`decimal`"},
		{name: "no amounts", texts: "5 kg|$5k|50¢|--$5|$5-$6", set: number, want: "!|!|!|!|!", says: "not a number"},
		{name: "not declared", texts: "£512", known: numbers, want: "!", says: "columns.x.type"},
		{
			name: "OData dates", texts: "/Date(1711324800000)/|/Date(1711321200000+0100)/|/Date(-86400000)/|/Date(1711324800001)/",
			set: []string{"columns.x.type=date"}, want: `"2024-03-25"|"2024-03-25"|"1969-12-31"|!`, says: "datetime",
		},
		{
			name: "OData moments", texts: "/Date(1711366200500)/|/Date(1711366200000-0530)/",
			set: []string{"columns.x.type=datetime"}, want: `"2024-03-25T11:30:00.500Z"|"2024-03-25T06:00:00-05:30"`,
		},
	})
}

func TestInvisibleCharacters(t *testing.T) {
	key := []string{"id_keys=k"}
	check(t, []example{
		{
			name: "in keys", text: "\u200bk,v\nA\u200b1,x\n\u202aA\u00ad2\u202c,x\n\ufeffA3\u200d,x\n\u2060,x\n", set: key,
			want: `"k":"A1","v":"x"` + "\n" + `"k":"A2","v":"x"` + "\n" + `"k":"A3","v":"x"` + "\nrejected 5", says: "key is empty",
		},
		{name: "a joiner that spells", text: "k,v\nمی\u200cرود,x\n", set: key, want: "\"k\":\"می\u200cرود\",\"v\":\"x\""},
		{name: "around values", text: "k,v,n\na,x\u200e,\u200b1\nb,\u200b,2\x1a", want: `"k":"a","v":"x","n":1` + "\n" + `"k":"b","n":2`},
		{name: "in a null value", text: "k,n\na,1\nb,NULL\u200b\n", set: []string{"null_values=NULL"}, want: `"k":"a","n":1` + "\n" + `"k":"b"`},
		{name: "in a computed value", text: "a,b\nx\u200b,y\n", set: []string{"columns.c.value={a}-{b}"}, want: `"a":"x","b":"y","c":"x-y"`},
		{
			name: "in a deletion flag", text: "k,flag\na,D\u200b\n", want: "delete a",
			set: []string{"id_keys=k", "delete_when.column=flag", "delete_when.values=D"},
		},
	})
}

func TestTextEncodedTwice(t *testing.T) {
	var examples []example
	for _, garbled := range []string{"MÃ¼ller", "CafÃ©", "Å\u00a0koda", "itâ€™s", "Ð˜Ð²Ð°Ð½", "NESTLÃ‰", "Ã\u0089mile",
		"CittÃ\u00a0", "SociÃ©tÃ© Ã  Paris", "Müller und MÃ¼ller", "DvoĹ™Ăˇk", "LĂłdĹş", "РњРѕСЃРєРІР°",
		"M√ºller", "Caf√©", "M├╝ller", "Soci├®t├®"} {
		examples = append(examples, example{name: garbled, text: "k,v\na,x\nb," + garbled + "\n", refused: "line 3: .*twice.*`encoding`"})
	}
	for _, sound := range []string{"2√π", "├─ bolts", "l’école √2",
		"SÃO PAULO", "IRMÃ Lúcia", "NESTLÉ®", "UMEÅ–Kiruna", "IRMÃ”", "Fuß“", "« café\u00a0»", "Âge", "3×½",
		"PÄŤ", "DĹŽKA", "ORĂŞTIE", "ÚŽAS", "Příliš", "ŁÓŻKO", "Сірий", "РІВНЕ", "Её"} {
		examples = append(examples, example{name: sound, text: "k,v\na," + sound + "\n", want: `"k":"a","v":"` + sound + `"`})
	}
	check(t, append(examples,
		example{name: "nested", as: "in.json", text: `[{"a":{"b":["M\u00c3\u00bcller"]}}]`, refused: "twice"},
		example{name: "a byte-order mark", text: "ï»¿k,v\na,b\n", refused: "column name.*twice"},
		example{name: "a name", text: "k,StraÃŸe\na,b\n", refused: "column name.*twice"},
	))
}

func TestAttributeLeavesAnXMLColumnAsItIs(t *testing.T) {
	const text = `<r><v><n>1.5</n></v><v><n unit="kg">2</n></v></r>`
	maps := table.Options{Remembered: remembering(schema.Column{Name: "n", Type: record.TypeMap})}
	check(t, []example{
		{name: "new", as: "in.xml", text: text, want: `"n":1.5` + "\n" + `"n":2,"n@unit":"kg"`},
		{name: "a key", as: "in.xml", text: text, set: []string{"id_keys=n"}, want: `"n":"1.5"` + "\n" + `"n":"2","n@unit":"kg"`},
		{
			name: "remembered as maps", as: "in.xml", text: text, options: maps,
			want: `"n":{"value":"1.5"}` + "\n" + `"n":{"unit":"kg","value":"2"},"n@unit":"kg"`,
		},
	})
}
