package overlap_test

import (
	"fmt"
	"testing"

	"sluice/shared/job"
	"sluice/shared/job/overlap"
)

func TestFindGivesAFileThatBothJobsTake(t *testing.T) {
	parse := func(folder, regex string) *job.Job {
		const settings = `{credentials: {type: local}, import_rules: [{dataset_name: d, import_methods: {replace_method: {path: %q, file_match_regex: %q}}}]}`
		j, err := job.Parse("j", fmt.Appendf(nil, settings, folder, regex))
		if err != nil {
			t.Fatal(err)
		}
		return j
	}
	for settings, want := range map[[4]string]string{
		{"in", "", "in/", ""}:                       "in/x",
		{"in", `.*\.csv`, "in", `vendors.*`}:        "in/vendors.csv",
		{"in", `(?i)GL-\d{4}\.csv$`, "in", `^gl.*`}: "in/gl-1111.CSV",
		{"in/**", "", "in/eu/de", `a\.csv`}:         "in/eu/de/a.csv",
		{"in/*", `a\.csv`, "in/eu", ""}:             "in/eu/a.csv",
		{"in/*.csv", "", "in", ""}:                  "in/x.csv",
		{"in/*.csv", "", "in/*.xml", ""}:            "",
		{"in", `full.*`, "in", `delta.*`}:           "",
		{"in", `a-\d+\.csv`, "in", `a-[a-z]+\.csv`}: "",
		{"in", "", "in/eu", ""}:                     "",
		{"in", "", "inbox", ""}:                     "",
		{"in", "", "in", `\.hidden`}:                "",
	} {
		a, b := parse(settings[0], settings[1]), parse(settings[2], settings[3])
		for _, pair := range [][2]*job.Job{{a, b}, {b, a}} {
			evidence, found := overlap.Find(pair[0], pair[1])
			if evidence.Example != want || found != (want != "") {
				t.Errorf("%q: got %q, want %q", settings, evidence.Example, want)
			}
		}
	}
}
