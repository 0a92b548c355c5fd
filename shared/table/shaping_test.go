package table_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

// settings takes one setting to a line.
func settings(text string) []string { return linesOf(text) }

func TestWhereComparesAsItIsMeant(t *testing.T) {
	check(t, []example{
		{
			name: "text, lists, null and not",
			text: "id,country,blocked,status\nA,DE,,\nB, at ,,ok\nC,FR,,\nD,DE,1,\nE,DE,, X \nF,DE,NULL,\n",
			set:  strings.Fields("where.country=DE,AT where.blocked=null where.status.not=X null_values=NULL columns.id.from=id only_listed_columns=true"),
			want: `"id":"A"
				"id":"B"
				"id":"F"`,
		},
		{
			name: "a range of numbers with decimal commas",
			text: "id;amount\nA;1.234,50\nB;99,99\nC;100\nD;\nE;250,00-\n",
			set:  settings("where.amount.min=100"),
			want: `"id":"A","amount":1234.5
				"id":"C","amount":100`,
		},
		{
			name: "a number however it is written",
			text: "id,qty\nA,100.00\nB,n/a\nC,10\n",
			set:  settings("where.qty=100"),
			want: `"id":"A","qty":100`,
		},
		{
			name: "a code is not a number",
			text: "id,plant\nA,0100\nB,100\n",
			set:  settings("where.plant=0100"),
			want: `"id":"A","plant":"0100"`,
		},
		{
			name: "codes that differ in a last zero",
			text: "id,section\nA,1.1\nB,1.10\nC,1.2\n",
			set:  strings.Fields("where.section=1.10 columns.id.from=id only_listed_columns=true"),
			want: `"id":"B"`,
		},
		{
			name: "amounts with a currency",
			text: "id;price\nA;19,99 €\nB;5,00 €\n",
			set:  strings.Fields("where.price.min=10 columns.id.from=id only_listed_columns=true"),
			want: `"id":"A"`,
		},
		{
			name: "dates whose order only a filtered row proves",
			text: "id,day\nA,02/03/2024\nB,03/02/2024\nC,25/04/2024\n",
			set:  strings.Fields("where.day.min=2024-03-01 where.day.max=2024-03-31"),
			want: `"id":"A","day":"2024-03-02"`,
		},
		{
			name:    "dates whose order the dataset remembers",
			text:    "id,day\nA,02/03/2024\nB,03/02/2024\n",
			set:     settings("where.day.min=2024-03-01"),
			options: table.Options{Remembered: remembering(schema.Column{Name: "day", Type: record.TypeDate, Notation: "month first"})},
			want:    `"id":"B","day":"2024-03-02"`,
		},
		{
			name: "dates of eight digits, and a day that includes its hours",
			text: "id,from,at\nA,20240301,2024-03-31 23:00:00\nB,20231231,2024-03-01 00:00:00\nC,00000000,2024-03-01 00:00:00\n",
			set:  strings.Fields("where.from.min=2024-01-01 where.at.max=2024-03-31 columns.at.type=datetime columns.from.type=date"),
			want: `"id":"A","from":"2024-03-01","at":"2024-03-31T23:00:00"`,
		},
		{
			name: "values as the file has them or as they are stored",
			text: "LIFNR,LOEVM,vat\n7,X,de-1\n8,X,DE 1\n9,,DE1\n10,X,DE1\n",
			set: strings.Fields("columns.no.from=LIFNR columns.no.pad=3 where.no=7,008,9 columns.gone.from=LOEVM columns.gone.type=boolean " +
				"where.gone=X columns.vat.normalize=vat where.vat=de.1"),
			want: `"no":"007","gone":true,"vat":"DE1"
				"no":"008","gone":true,"vat":"DE1"`,
		},
		{
			name: "typed cells of JSON",
			as:   "in.json",
			text: `[{"id":"A","on":true,"n":1e2},{"id":"B","on":false,"n":100},{"id":"C","on":true}]`,
			set:  strings.Fields("where.on=true where.n=100"),
			want: `"id":"A","on":true,"n":100`,
		},
		{
			name: "a computed column",
			text: "a,b\nx,y\nx,z\n",
			set:  strings.Fields("columns.c.value={a}-{b} where.c=x-z"),
			want: `"a":"x","b":"z","c":"x-z"`,
		},
	})
}

func TestWhereFiltersOnlyWhatSurelyFails(t *testing.T) {
	check(t, []example{
		{
			name: "filtered rows give no evidence, and need not fit",
			text: "type,id,qty\nHead,,many\nLine,A,2\nLine,B,3\nLine2,A,#N/A\n",
			set:  strings.Fields("where.type=Line id_keys=id columns.qty.required=true"),
			want: `"type":"Line","id":"A","qty":2
				"type":"Line","id":"B","qty":3`,
		},
		{
			name: "record types of other widths",
			text: "type,id,qty\nH,20240101\nL,A,2\nN,a,long,note\nL,B,3\nT,2",
			set:  settings("where.type=L"),
			want: `"type":"L","id":"A","qty":2
				"type":"L","id":"B","qty":3`,
		},
		{
			name: "record types without a header",
			text: "H,20240101\nL,A,2\nL,B,3\nT,2\n",
			set:  strings.Fields("header_row=0 where.column_1=L"),
			want: `"column_1":"L","column_2":"A","column_3":2
				"column_1":"L","column_2":"B","column_3":3`,
		},
		{
			name: "numbered record types, of which the others are more and wider",
			text: "1,a,b,c\n1,a,b,c\n1,a,b,c\n2,A\n2,B\n",
			set:  strings.Fields("header_row=0 where.column_1=2 columns.id.from=column_2 only_listed_columns=true"),
			want: `"id":"A"
				"id":"B"`,
		},
		{
			name: "a trailer counts the rows that are taken",
			text: "type,id\nH,x\nL,A\nT,1\n",
			set:  strings.Fields(`where.type=L trailer=T,(?P<taken>\d+)`),
			want: `"type":"L","id":"A"
				left out 4`,
		},
		{
			name: "a stray delimiter moves the column",
			text: "id,name,country\nA,Bolt, Inc,DE\nB,Cog, Inc,FR\nC,Nut,DE\nD,Pin,DE\n",
			set:  settings("where.country=DE"),
			want: `rejected 2
				"id":"C","name":"Nut","country":"DE"
				"id":"D","name":"Pin","country":"DE"`,
			says: "4 fields",
		},
		{
			name:    "a file that is cut in the column",
			text:    "type,id,qty\nLine,A,1\nLine,B,2\nLi",
			set:     settings("where.type=Line"),
			refused: "cut",
		},
		{
			name: "a word in a range, unless another column filters its row",
			text: "type,amount\nL,5\nL,n/a\nH,n/a\n",
			set:  strings.Fields("where.amount.min=0 where.type=L"),
			want: `"type":"L","amount":5
				rejected 3`,
			says: `"n/a" cannot be compared with .where.amount`,
		},
		{
			name: "a number that can be read in two ways",
			text: "id;amount\nA;1.234\nB;500\n",
			set:  settings("where.amount.min=100"),
			want: `rejected 2
				"id":"B","amount":500`,
			says: "decimal",
		},
		{name: "a column that the file lacks", text: "id,country\nA,DE\n", set: settings("where.contry=DE"), refused: `"contry".*"country".*where.contry`},
		{name: "a column past the last", text: "A,DE\n", set: strings.Fields("header_row=0 where.column_3=DE"), refused: `"column_3"`},
		{name: "no records at all", as: "in.json", text: "[]", set: settings("where.country=DE")},
	})
}

func TestWhereReachesTheMiddleOfALongFile(t *testing.T) {
	var text strings.Builder
	text.WriteString("type,n\n")
	const rows = 60_000
	for i := range rows {
		fmt.Fprintf(&text, "L,%d\n", i)
		if i == rows/2 {
			text.WriteString("H,word\n")
		}
	}
	read := mustRead(t, example{text: text.String(), set: settings("where.type=L")})
	counts := map[table.Disposition]int{}
	eachRow(t, read, func(row *table.Row) { counts[row.Disposition]++ })
	if read.Columns[1].Type != record.TypeNumber || counts[table.Record] != rows || counts[table.Filtered] != 1 {
		t.Errorf("got the columns %v and the dispositions %v", read.Columns, counts)
	}
}

func TestComputedColumns(t *testing.T) {
	byCompany := job.Selection{FileMatchRegex: `v_(?P<company>\d+)\.csv`}
	check(t, []example{
		{
			name:    "from the file's place",
			text:    "id\nA\n",
			set:     strings.Fields("columns.company.value={company} columns.source.value={folder}/{file}:{sheet}{{}} id_keys=company,id"),
			options: table.Options{Selection: byCompany, Paths: []string{"in/de/v_1000.csv"}},
			want:    `"id":"A","company":"1000","source":"de/v_1000:v_1000{}"`,
		},
		{
			name:    "a name that does not match",
			text:    "id\nA\n",
			set:     settings("columns.company.value={company}"),
			options: table.Options{Selection: byCompany},
			refused: "does not match `file_match_regex`",
		},
		{
			name: "text as written, or as declared",
			text: "NO,price,day\n7,1.50,25.03.2024\n",
			set: strings.Fields("columns.no.from=NO columns.no.pad=3 columns.day.type=date " +
				"columns.a.value={no}|{price}|{day} columns.b.value=<{a}>"),
			want: `"no":"007","price":1.5,"day":"2024-03-25","a":"007|1.50|2024-03-25","b":"<007|1.50|2024-03-25>"`,
		},
		{
			name:    "the same key in a file of deletions",
			text:    "NO,day\n7,25.03.2024\n",
			set:     strings.Fields("columns.no.pad=3 columns.day.type=date columns.k.value={no}|{day} id_keys=k"),
			options: table.Options{KeysOnly: true},
			want:    `"k":"007|2024-03-25"`,
		},
		{
			name: "with a declared type",
			text: "d,m\n02,03\n25,03\n",
			set:  strings.Fields("columns.day.value={d}/{m}/2024 columns.day.type=date only_listed_columns=true"),
			want: `"day":"2024-03-02"
				"day":"2024-03-25"`,
		},
		{
			name: "empty columns",
			text: "id,a,b\nA,x,\nB,,\n",
			set:  settings("columns.c.value={a} - {b}"),
			want: `"id":"A","a":"x","c":"x -"
				"id":"B"`,
		},
		{
			name: "a key with a part that is empty or rounded",
			text: "a,b\nx,y\nx,\nx,1.23457E+17\nx,z\n",
			set:  strings.Fields("columns.k.value={a}-{b} id_keys=k only_listed_columns=true"),
			want: `"k":"x-y"
				rejected 3
				rejected 4
				"k":"x-z"`,
			says: `(?s)\{b\}: it is empty.*scientific`,
		},
		{name: "in place of its own column", text: "id\n7\n", set: settings("columns.id.value=V{id}"), want: `"id":"V7"`},
		{name: "in place of another", text: "id,n\n7,a\n", set: settings("columns.id.value=V{n}"), refused: "columns.id.value. fills"},
		{name: "an unknown name", text: "id,name\n7,a\n", set: settings("columns.x.value={nme}"), refused: `"nme".*columns.x.value`},
		{
			name:       "from a property",
			text:       "Currency:,EUR\n\nid,price\nA,1\nB,2\n",
			set:        settings("columns.currency.value={Currency}"),
			properties: `"Currency":"EUR"`,
			want: `left out 1
				"id":"A","price":1,"currency":"EUR"
				"id":"B","price":2,"currency":"EUR"`,
		},
	})
}

func TestAComputedColumnIsMentionedWithItsSources(t *testing.T) {
	read := mustRead(t, example{
		as:   "in.json",
		text: `[{"id":1,"a":"x"},{"id":2,"a":null},{"id":3}]`,
		set:  strings.Fields("columns.b.value=<{a}> columns.c.value=fixed"),
	})
	var got []string
	eachRow(t, read, func(row *table.Row) { got = append(got, fmt.Sprint(unmentionedIn(row))) })
	if fmt.Sprint(got) != "[[] [] [1 2]]" {
		t.Errorf("the unmentioned columns are %v", got)
	}
}

func TestNamesKeysAndNormalisers(t *testing.T) {
	check(t, []example{
		{name: "one of several names", text: "Nr,x\n7,a\n", set: settings("columns.no.from=No,Nr"), want: `"no":"7","x":"a"`},
		{name: "a name with a comma", text: "\"a, b\",a\nx,y\n", set: settings("columns.n.from=a, b"), want: `"n":"x","a":"y"`},
		{name: "two of the names", text: "No,Nr\n7,8\n", set: settings("columns.n.from=No,Nr"), refused: `has "No", "Nr"`},
		{name: "none of the names", text: "x,y\n7,8\n", set: settings("columns.n.from=No,Nr"), refused: `no column .*"No" or "Nr"`},
		{
			name: "an optional part of a key",
			text: "a,b,n\nx,,1\nx,y,2\n,y,3\nz,,4\n",
			set:  strings.Fields("id_keys=a,b columns.b.required=false"),
			want: `"a":"x","n":1
				"a":"x","b":"y","n":2
				rejected 4
				"a":"z","n":4`,
			says: "the key is empty",
		},
		{
			name: "a key must have some part",
			text: "a,b,n\n,,1\nx,,2\n",
			set:  strings.Fields("id_keys=a,b columns.a.required=false columns.b.required=false"),
			want: `rejected 2
				"a":"x","n":2`,
			says: "the key is empty",
		},
		{
			name: "normalisers",
			text: "id,name,vat\n1-2,Café  Noir!,123\n-,x,1\n3,--,1.23457E+17\n4,--,de 1\n",
			set:  strings.Fields("id_keys=id columns.id.normalize=id columns.id.pad=3 columns.name.normalize=text columns.vat.normalize=vat"),
			want: `"id":"012","name":"cafe noir","vat":"123"
				rejected 3
				rejected 4
				"id":"004","vat":"DE1"`,
			says: "(?s)the key is empty.*scientific",
		},
	})
}

func TestRulesForValues(t *testing.T) {
	for _, c := range []struct{ set, good, bad, says string }{
		{set: `pattern=[A-Z]{2}|\d+`, good: "DE", bad: "DE1", says: "does not match the pattern.*columns.v.pattern"},
		{set: "values=EUR,USD", good: " EUR", bad: "eur", says: `is not one of "EUR", "USD".*columns.v.values`},
		{set: "values=1,2.5", good: "2.50", bad: "3", says: "columns.v.values"},
		{set: "values=true,false", good: "TRUE", bad: "maybe", says: "columns.v.values"},
		{set: "min=0", good: "0", bad: "-0.01", says: "is below 0.*columns.v.min"},
		{set: "max=1000", good: "999,50", bad: "1.000,01", says: "is above 1000.*columns.v.max"},
		{set: "max=1000", good: "5", bad: "many", says: "cannot be compared with .columns.v.max"},
		{set: "min=2024-01-01", good: "01.01.2024", bad: "31.12.2023", says: "is below 2024-01-01"},
		{set: "check=iban", good: "DE89 3704 0044 0532 0130 00", bad: "DE89370400440532013001", says: "not an IBAN.*columns.v.check"},
	} {
		t.Run(c.set, func(t *testing.T) {
			text := "id;v\nA;" + c.good + "\nB;" + c.bad + "\nC;\nD;" + c.good + "\n"
			read := mustRead(t, example{text: text, set: []string{"id_keys=id", "columns.v." + c.set}})
			var rejected []string
			eachRow(t, read, func(row *table.Row) {
				if row.Disposition != table.Record {
					rejected = append(rejected, row.Key+": "+row.Reason)
				}
			})
			if len(rejected) != 1 || !regexp.MustCompile("^B: .*"+c.says).MatchString(rejected[0]) {
				t.Errorf("rejected %q, want only B, for /%s/", rejected, c.says)
			}
		})
	}
}
