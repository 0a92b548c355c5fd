package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sluice/shared/ledger"
	"sluice/shared/run"
)

func regionRule(region, more string) string {
	return fmt.Sprintf(`dataset_name: d, import_methods: {update_method: {path: %s, id_keys: [id]%s}}`, region, more)
}

func TestEditingOrRenamingAJobImportsNothingAgain(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t)
		regions := []string{"eu", "us", "asia"}
		var rules []string
		for i, region := range regions {
			rules = append(rules, regionRule(region, ""))
			w.drop(region+"/1.csv", numbered(i, i, "good"))
		}
		w.drop("us/2.csv", numbered(1, 1, "bad"))
		w.rules(rules...)
		w.pass("1.csv succeeded", "1.csv succeeded", "1.csv succeeded", "2.csv succeeded")
		_, err := w.Rollback(t.Context(), "d", run.Options{})
		w.must(err)
		want := w.rows("d")

		for range 4 {
			random.Shuffle(len(regions), func(i, j int) { regions[i], regions[j] = regions[j], regions[i] })
			rules = nil
			for _, region := range regions[:1+random.IntN(len(regions))] {
				rules = append(rules, regionRule(region, fmt.Sprintf(", max_rejects: %d", random.IntN(3))))
			}
			clear(w.jobs)
			name := fmt.Sprint("job", random.IntN(3))
			w.job(name, bucket, rules...)
			w.passOf(name)
		}
		w.wantRows("d", want...)
	}
}

func TestTwoRulesReadTwoSheetsOfOneFileIntoOneDataset(t *testing.T) {
	w := newWorld(t)
	w.drop("in/book.xlsx", w.workbook("A\nid,name\n1,a", "B\nid,name\n2,b"))
	w.rules(regionRule("in", ", sheet: A"))
	w.pass("book.xlsx succeeded")
	w.rules(regionRule("in", ", sheet: B"), regionRule("in", ", sheet: A"))
	w.pass("book.xlsx succeeded")
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"b"`)
	w.rules(regionRule("in", ", sheet: A"))
	w.pass()
}

func TestOtherJobsOutcomeCountsOnlyForTheSamePlaceAndWork(t *testing.T) {
	w := newWorld(t)
	w.drop("in/book.xlsx", w.workbook("A\nid,name\n1,a", "B\nid,name\n2,b"))
	w.rules(regionRule("in", ", sheet: A"))
	w.pass("book.xlsx succeeded")
	w.job("other-sheet", bucket, regionRule("in", ", sheet: B"))
	w.passOf("other-sheet", "book.xlsx succeeded")
	w.job("other-bucket", "{type: s3, bucket_name: elsewhere}", regionRule("in", ", sheet: A"))
	w.passOf("other-bucket", "book.xlsx succeeded")
}

func TestCataloguedFileIsStillImported(t *testing.T) {
	w := newWorld(t)
	w.drop("in/a.csv", numbered(1, 2, "a"))
	w.rules(`dataset_name: d, import_methods: {catalog_method: {path: in}}`)
	w.pass("a.csv succeeded")
	w.rules(regionRule("in", ""))
	w.pass("a.csv succeeded")
	w.wantRows("d", `id:"1" name:"a"`, `id:"2" name:"a"`)
}

func TestDryRunPredictsTheRun(t *testing.T) {
	seen := map[ledger.Status]bool{}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t)
		w.rules(`dataset_name: d, import_methods: {replace_method: {path: in, file_match_regex: "full.*", id_keys: [id]}}`+tidied,
			`dataset_name: d, import_methods: {update_method: {path: in, file_match_regex: "delta.*"}}`+tidied)
		for round := range 3 {
			if round == 0 {
				w.drop("in/full.csv", numbered(1, 40, "first"))
			}
			for i := range 1 + random.IntN(3) {
				kind := []string{"full", "delta", "delta"}[random.IntN(3)]
				content := numbered(1+random.IntN(4), 25+random.IntN(20), fmt.Sprint("v", random.IntN(3)))
				if round > 0 && random.IntN(6) == 0 {
					content += ",no key\n1,x\n"
				}
				w.drop(fmt.Sprintf("in/%s-%d-%d.csv", kind, round, i), content)
			}
			before := w.dataset("d")
			planned, dryErr := w.DryPass(t.Context(), "feed")
			if w.dataset("d").LastRunNumber != before.LastRunNumber {
				t.Fatalf("seed %d: the dry run changed the ledger", seed)
			}
			made, err := w.Pass(t.Context(), "feed")
			if !slices.Equal(describeRuns(planned), describeRuns(made)) || (dryErr == nil) != (err == nil) {
				t.Fatalf("seed %d: planned %q (%v)\nmade %q (%v)", seed, describeRuns(planned), dryErr, describeRuns(made), err)
			}
			for _, result := range made {
				seen[result.Status] = true
			}
		}
	}
	if !seen[ledger.Succeeded] || !seen[ledger.Failed] || !seen[ledger.Superseded] {
		t.Errorf("the histories reached only %v", seen)
	}
}

func describeRuns(results []run.Result) []string {
	var lines []string
	for _, r := range results {
		status := strings.Replace(string(r.Status), string(ledger.Planned), string(ledger.Succeeded), 1)
		lines = append(lines, fmt.Sprintf("%s %s %+v %s", r.File, status, r.Counts, r.Error))
	}
	return lines
}
