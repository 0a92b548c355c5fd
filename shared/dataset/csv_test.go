package dataset_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/run"
)

var oddPieces = []string{
	"=", "+", "-", "@", "'", "''", `"`, `="`, ",", ";", "|", "~", "^", "\t", "\n", "\r\n", " ", "\\", "#",
	"1", "007", "1.10", "2,2", "1E5", "true", "NULL", "Total", "05/06/2024", "[1]", "{}", "Zoë", "😀", "SUM(A1)",
}

func oddText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(5) {
		text.WriteString(oddPieces[random.IntN(len(oddPieces))])
	}
	return text.String()
}

// oddRecords returns JSON Lines whose values are hard to write as CSV.
func oddRecords(t *testing.T, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var lines strings.Builder
	for i := range 1 + random.IntN(8) {
		fields := map[string]any{
			"id":     fmt.Sprint(oddPieces[random.IntN(5)], "k", i),
			"=text":  oddText(random),
			"code":   fmt.Sprintf("%0*d", random.IntN(4), random.IntN(50)),
			"amount": json.Number(fmt.Sprintf("%d.%03d", random.IntN(200)-100, random.IntN(1000))),
			"list":   []any{oddText(random), i, nil}[:random.IntN(4)],
			"map":    map[string]any{"a": oddText(random), "b": []bool{true}},
		}
		for _, name := range []string{"=text", "code", "amount", "list", "map"} {
			if i > 0 && random.IntN(3) == 0 {
				delete(fields, name)
			}
		}
		if err := json.NewEncoder(&lines).Encode(fields); err != nil {
			t.Fatal(err)
		}
	}
	return lines.String()
}

func TestCSVExportImportsAgainUnchanged(t *testing.T) {
	for seed := range uint64(150) {
		b := newFixture(t)
		first := b.load("a.jsonl", oddRecords(t, seed), "id_keys=id", "action=replace")
		if first.Error != "" {
			t.Fatalf("seed %d: %s", seed, first.Error)
		}
		want, err := b.export(job.JSONL)
		b.check(err)
		exported, err := b.export(job.CSV)
		b.check(err)
		second := b.load("b.csv", exported, "action=replace")
		got, err := b.export(job.JSONL)
		b.check(err)
		if second.Error != "" || got != want {
			t.Errorf("seed %d: %s\n%s\n%s", seed, second.Error, exported, cmp.Diff(want, got))
		}
	}
}

func TestKeyStoredBeforeItWasCleanedDoesNotDouble(t *testing.T) {
	for _, key := range []string{"A\u200b1", "A1\x1a", "'@A1"} {
		b := newFixture(t)
		b.load("a.csv", "id,v\nB,1\n", "id_keys=id")
		b.insert(key, record.Field{Name: "id", Value: record.StringOf(key)})
		path := filepath.Join(t.TempDir(), "b.csv")
		b.check(os.WriteFile(path, []byte("id,v\n"+key+",2\n"), 0o600))
		rule, err := job.ParseSet(job.Upsert, nil)
		b.check(err)
		rule.Dataset = "d"
		_, err = b.runner.Import(t.Context(), input.Local{Path: path, Rule: rule}, run.Options{})
		if err == nil || !strings.Contains(err.Error(), "action replace") {
			t.Errorf("%q: the delta gave the error %v", key, err)
		}
	}
}

func TestCleanedKeyMatchesTheStoredOne(t *testing.T) {
	b := newFixture(t)
	b.load("a.csv", "id,v\nA1,1\nB,1\n", "id_keys=id")
	delta := b.load("b.csv", "id,v\nA1\u200b,2\n", "action=upsert")
	got, err := b.export(job.CSV)
	b.check(err)
	if delta.Error != "" || got != "id,v\nA1,2\nB,1\n" {
		t.Errorf("got %q after %+v", got, delta)
	}
}
