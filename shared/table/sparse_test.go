package table_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sluice/shared/record"
	"sluice/shared/table"
)

// sparseRecords returns JSON Lines over 300 names, in which most records have few members, and what each mentions.
func sparseRecords(seed uint64) (example, []map[string]string) {
	random := rand.New(rand.NewPCG(seed, 1))
	var content strings.Builder
	var records []map[string]string
	for i := range 4000 {
		members := map[string]string{"id": fmt.Sprint("K", seed, "-", i)}
		fmt.Fprintf(&content, `{"id":%q`, members["id"])
		count := random.IntN(5)
		if i%100 == 0 {
			count = 100
		}
		for _, number := range random.Perm(300)[:count] {
			name := fmt.Sprint("f", number)
			members[name] = []string{"", fmt.Sprint("v", i), name}[random.IntN(3)]
			fmt.Fprintf(&content, ",%q:%q", name, members[name])
		}
		content.WriteString("}\n")
		records = append(records, members)
	}
	return example{as: "in.jsonl", text: content.String(), set: []string{"id_keys=id"}, options: table.Options{Profile: true}}, records
}

func TestSparseRecordsKeepTheirOwnValues(t *testing.T) {
	// The second part has its columns in another order.
	first, want := sparseRecords(1)
	second, more := sparseRecords(2)
	want = append(want, more...)
	read := mustRead(t, first, second)
	empty := make([]int, len(read.Columns))
	count := 0
	eachRow(t, read, func(row *table.Row) {
		members := want[count]
		count++
		if !slices.IsSorted(row.Filled) || len(members) < 10 && len(row.Filled) > len(members) {
			t.Fatalf("%s has the filled columns %v", row.Key, row.Filled)
		}
		for i, column := range read.Columns {
			text, isMentioned := members[column.Name]
			if text == "" {
				empty[i]++
			}
			isLost := row.Values[i].Kind != record.Absent && !slices.Contains(row.Filled, i)
			if row.Values[i].Text != text || isLost || slices.Contains(row.Mentioned, i) != isMentioned {
				t.Fatalf("%s, %s: got %v, filled %v and mentioned %v; want %v",
					row.Key, column.Name, row.Values[i], row.Filled, row.Mentioned, members)
			}
		}
	})
	if count != len(want) {
		t.Fatalf("got %d records of %d", count, len(want))
	}
	for i, profile := range read.Profiles {
		if profile.Empty != empty[i] {
			t.Errorf("%s is empty %d times, want %d", read.Columns[i].Name, profile.Empty, empty[i])
		}
	}
}

func TestSparseRecordsAreCheckedForWhatTheyLack(t *testing.T) {
	var wide strings.Builder
	for i := range 100 {
		fmt.Fprintf(&wide, `,"f%d":null`, i)
	}
	check(t, []example{{
		name: "required, computed and twice stored",
		as:   "in.jsonl",
		text: `{"id":"a","must":"x"` + wide.String() + "}\n" + `{"id":"b"}` + "\n" + `{"id":"c","must":"y","f7":"z"}` + "\n",
		set:  strings.Fields("id_keys=id columns.must.required=true columns.one.from=f7 columns.two.from=f7 columns.from.value=erp"),
		want: `"id":"a","must":"x","from":"erp"
			rejected 2
			"id":"c","must":"y","one":"z","two":"z","from":"erp"`,
		says: "required",
	}})
}

func TestAWideSparseFileHasItsRepeatedHeaderLeftOut(t *testing.T) {
	gap := strings.Repeat(",", 300)
	for _, mark := range []string{"", "\ufeff"} {
		header := ",id,amount" + gap + "note\n"
		rows := strings.Repeat(",K1,5"+gap+"some words about it\n", 12_000)
		read := mustRead(t, example{text: header + rows + mark + header + rows})
		if read.Columns[1].Type != record.TypeNumber || len(read.LeftOutWarnings) != 1 {
			t.Errorf("after %q: got %v and %q", mark, read.Columns, read.Warnings)
		}
	}
}
