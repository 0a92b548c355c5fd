package job

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestTakes(t *testing.T) {
	const taken, scratch, noMatch, outside = "", "hidden, lock or partial-upload", "file_match_regex", "outside path"
	for settings, files := range map[string]map[string]string{
		`path: /in`: {
			"in/März a+b.csv": taken, "/in/a.csv": taken, "in/sub/a.csv": outside, "inbox/a.csv": outside, "a.csv": outside,
			"in/x.csv.part": scratch, "in/x.csv.FILEPART": scratch, "in/.x.csv": scratch, "in/~$x.xlsx": scratch, "in/Thumbs.db": scratch,
		},
		`path: in, file_match_regex: 'a|ab\.csv|März\.csv|\.x'`: {
			"in/ab.csv": taken, "in/ab.csv.part": noMatch, "in/cab.csv": noMatch, "in/AB.csv": noMatch, "in/Ma\u0308rz.csv": taken, "in/.x": taken,
		},
		`path: "**"`:         {"a.csv": taken, "in/done2/a.csv": taken, "in/.trash/a.csv": scratch, "in/done/a.csv": "move files to", "in/done/2023/a.csv": "move files to"},
		`path: .drop`:        {".drop/a.csv": taken, ".drop/.a.csv": scratch},
		`path: in/done/redo`: {"in/done/redo/a.csv": taken},
		`path: "in/**", path_pattern: {allow: ["/in/eu", "s3://drop/in/us"], deny: ".*draft"}`: {
			"in/eu/a.csv": taken, "in/us/a.csv": taken, "in/eu/draft.csv": "path_pattern", "in/x/in/eu/a.csv": "path_pattern",
		},
		`path: in, combine: {ready_file: "*.ok"}`: {"in/a.csv": taken, "in/a.ok": "the ready_file"},
	} {
		j := parse(t, withRule(`dataset_name: d, result_actions: {success: {type: move, path: /in/done}}, import_methods: {replace_method: {`+settings+`}}`))
		for path, want := range files {
			ok, whyNot := j.Takes(j.Rules[0].Methods.Replace, path)
			if ok != (want == taken) || !strings.Contains(whyNot, want) {
				t.Errorf("%s: %s: %v, %q; want %q", settings, path, ok, whyNot, want)
			}
		}
	}
}

func TestWatches(t *testing.T) {
	j := parse(t, withRule(`dataset_name: d, result_actions: {success: {type: move, path: in/done}},
		import_methods: {replace_method: {path: "in/**", file_match_regex: '.*csv', combine: {ready_file: _SUCCESS}}}`))
	for key, want := range map[string]bool{
		"in/a.csv": true, "in/eu/_SUCCESS": true, "in/a.txt": false, "in/csv/": false, "out/_SUCCESS": false, "in/done/a.csv": false, "in/done/_SUCCESS": false,
	} {
		got := j.Watches("drop", key)
		if got != want {
			t.Errorf("%s: %v", key, got)
		}
	}
	if j.Watches("another", "in/a.csv") || parse(t, suppliersJSON).Watches("", "datasets/delta-1.csv") {
		t.Error("an upload elsewhere is watched")
	}
}

func TestDatasetFor(t *testing.T) {
	for _, c := range []struct{ name, path, sheet, want string }{
		{"prices", "in/a.csv", "S", "prices"},
		{"{folder}.{file}.{sheet}", "/in/eu/Ma\u0308rz.XLSX", "Q 1", "eu.März.Q 1"},
		{"{folder}-{file}-{sheet}", "a.2024.csv.gz.pgp", "", "root-a.2024-{sheet}"},
		{"{file}", "prices.2024.zip", "", "prices.2024"},
		{"{file}", "in/{sheet}.csv", "S", "{sheet}"},
		{"{file}", ".csv", "", ".csv"},
	} {
		wantEqual(t, (&Rule{Dataset: c.name}).DatasetFor(c.path, c.sheet), c.want)
	}
}

func TestDefaults(t *testing.T) {
	plain, full := parse(t, suppliersJSON), parse(t, everything)
	unset, zeros := plain.Rules[0].Methods.Replace, full.Rules[0].Methods.Replace
	wantEqual(t, []time.Duration{plain.Settle(unset), plain.Settle(zeros), full.Settle(unset)}, []time.Duration{30 * time.Second, 0, 0})
	wantEqual(t, []float64{unset.DeleteLimit(), zeros.DeleteLimit()}, []float64{25, 0})
	wantEqual(t, []bool{plain.Paused(), full.Paused()}, []bool{false, true})
}

func BenchmarkTakes50000Files(b *testing.B) {
	j := parse(b, suppliersJSON)
	paths := make([]string, 50_000)
	for i := range paths {
		paths[i] = fmt.Sprintf("/datasets/delta-%d.csv", i)
	}
	for b.Loop() {
		for _, path := range paths {
			ok, whyNot := j.Takes(j.Rules[0].Methods.Update, path)
			if !ok {
				b.Fatal(whyNot)
			}
		}
	}
}
