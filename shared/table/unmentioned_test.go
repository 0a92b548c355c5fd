package table_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/table"
)

func unmentionedIn(row *table.Row) []int {
	var columns []int
	for column := range row.Values {
		if row.Partial && !slices.Contains(row.Mentioned, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// unmentioned returns, for each row, the names of the columns that it does not mention.
func unmentioned(t *testing.T, parts ...example) []string {
	t.Helper()
	read := mustRead(t, parts...)
	var rows []string
	eachRow(t, read, func(row *table.Row) {
		var names []string
		for _, column := range unmentionedIn(row) {
			names = append(names, read.Columns[column].Name)
		}
		rows = append(rows, strings.Join(names, " "))
	})
	return rows
}

func TestUnmentionedColumns(t *testing.T) {
	for name, c := range map[string]struct {
		parts []example
		want  []string
	}{
		"JSON": {
			parts: []example{{as: "in.json", text: `[{"id":"A","name":"x"}, {"id":"B","iban":"y"}, {"id":"C"}]`}},
			want:  []string{"iban", "name", "name iban"},
		},
		"null, empty, spaces and null_values are mentions": {
			parts: []example{{
				as:   "in.json",
				text: `[{"id":"A","a":1,"b":1}, {"id":"B","b":null}, {"id":"C","a":""}, {"id":"D","a":"  ","b":"NULL"}]`,
				set:  []string{"null_values=NULL"},
			}},
			want: []string{"", "a", "b", ""},
		},
		"XML": {
			parts: []example{{as: "in.xml", text: `<r><v><id>A</id><a>1</a><b>2</b></v><v><id>B</id><b/></v></r>`}},
			want:  []string{"", "a"},
		},
		"renamed and dropped columns": {
			parts: []example{{
				as:   "in.json",
				text: `[{"x":1,"id":"A","a":1}, {"id":"B"}, {"id":"C","a":null}]`,
				set:  []string{"id_keys=id", "columns.b.from=a", "only_listed_columns=true"},
			}},
			want: []string{"", "b", ""},
		},
		"a column of another part": {
			parts: []example{{as: "in.json", text: `[{"id":"A","a":1}]`}, {as: "in.json", text: `[{"b":2,"id":"B"}]`}},
			want:  []string{"b", "a"},
		},
		"CSV": {
			parts: []example{{text: "id,a,b\nA,1,2\nB,,\n"}},
			want:  []string{"", ""},
		},
		"workbook": {
			parts: []example{{sheet: func(b *book) { b.at("A1", cells{"id", "a"}, cells{"A1", 1}, cells{"A2"}) }}},
			want:  []string{"", ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			diff := cmp.Diff(c.want, unmentioned(t, c.parts...))
			if diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestUnmentionedColumnsOfALongFile(t *testing.T) {
	members := []string{`"a":1,"b":2`, `"a":null`, `"b":null`}
	missing := []string{"", "b", "a"}
	var content strings.Builder
	var want []string
	for i := range 30_000 {
		fmt.Fprintf(&content, `{"id":"K%d",%s}`+"\n", i, members[i%3])
		want = append(want, missing[i%3])
	}
	if !cmp.Equal(want, unmentioned(t, example{as: "in.jsonl", text: content.String()})) {
		t.Error("some rows have the columns of others")
	}
}
