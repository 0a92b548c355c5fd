package e2e

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// testTable is a table too large to write out. It gives the version of each row by its number, and 0 for one that it lacks.
type testTable struct {
	end     int
	version func(row int) int
}

var columns = []string{"id", "name", "street", "city", "vat", "limit", "terms", "since", "active", "weight"}

// cells returns a row as attributeTexts gives its attributes.
func cells(row, version int) []string {
	return []string{
		fmt.Sprint("S", row), fmt.Sprintf("Supplier %d (%d)", row, version), fmt.Sprint("Dlouhá ", row%997), []string{"Praha", "Lyon", "Porto"}[row%3],
		fmt.Sprintf("DE%09d", row*7), fmt.Sprintf("#%d.%d5", row*version, row%10), fmt.Sprint("#", row%60),
		fmt.Sprintf("20%02d-03-%02d", row%25, 1+row%28), fmt.Sprint("#", row%2 == 0), fmt.Sprint("#", version),
	}
}

func (e testTable) file(t testing.TB, name string) string {
	file := must(os.Create(filepath.Join(t.TempDir(), name)))
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, strings.Join(columns, ","))
	for row := range e.end {
		version := e.version(row)
		if version > 0 {
			fmt.Fprintln(out, strings.ReplaceAll(strings.Join(cells(row, version), ","), "#", ""))
		}
	}
	check(t, out.Flush())
	check(t, file.Close())
	return file.Name()
}

// differences counts the rows in which the dataset "items" and the table differ: wrong, extra or missing.
func (d *deployed) differences(config aws.Config, e testTable) (differing int) {
	stored := map[int]bool{}
	for found := range d.scan(config, *d.table("items")) {
		row := must(strconv.Atoi(strings.TrimPrefix(found["_id"], "S")))
		want := map[string]string{"_id": fmt.Sprint("S", row)}
		for i, cell := range cells(row, e.version(row)) {
			want[columns[i]] = cell
		}
		stored[row] = true
		if row >= e.end || !maps.Equal(found, want) {
			differing++
		}
	}
	for row := range e.end {
		if e.version(row) > 0 && !stored[row] {
			differing++
		}
	}
	return differing
}

// newTestTable has that many rows.
func newTestTable(rows int) testTable {
	return testTable{end: rows, version: func(int) int { return 1 }}
}

// revised deletes one row and updates eight in every period rows, and adds as many at the end as it deletes.
func (e testTable) revised(period int) testTable {
	return testTable{end: e.end + e.end/period, version: func(row int) int {
		switch {
		case row >= e.end:
			return 1
		case row%period == 0:
			return 0
		case row%period <= 8:
			return e.version(row) + 1
		default:
			return e.version(row)
		}
	}}
}
