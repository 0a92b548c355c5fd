package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/progress"
	"sluice/shared/table"
)

func TestReadWritesTheSameHoweverMuchItSaves(t *testing.T) {
	newEncoder := func(*table.Table) func(*table.Row) []byte {
		return func(row *table.Row) []byte { return fmt.Appendf(nil, "%s ", row.Values[1].Text) }
	}
	for _, c := range []struct {
		name, rows, want string
		isRefused        bool
	}{
		{name: "plain", rows: "K1,a\nK2,b\nK3,c\n", want: "a b c "},
		{name: "a repeated row", rows: "K1,a\nK2,b\nK1,a\nK3,c\n", want: "a b c "},
		{name: "a repeated key", rows: "K1,a\nK2,b\nK1,c\n", isRefused: true},
	} {
		path := filepath.Join(t.TempDir(), "in.csv")
		if err := os.WriteFile(path, []byte("id,name\n"+c.rows), 0o600); err != nil {
			t.Fatal(err)
		}
		rule, err := job.ParseSet(job.Replace, []string{"id_keys=id"})
		if err != nil {
			t.Fatal(err)
		}
		for maxSaved := range 10 {
			var out strings.Builder
			output := Output{Writer: &out, NewEncoder: newEncoder}
			_, err := read(t.Context(), input.Local{Path: path, Rule: rule}, func(progress.Event) {}, output, maxSaved)
			if out.String() != c.want || (err != nil) != c.isRefused {
				t.Errorf("%s, saving %d bytes: got %q and %v", c.name, maxSaved, &out, err)
			}
		}
	}
}
