package job_test

import (
	"fmt"
	"testing"

	"sluice/shared/job"
)

func TestOverlapGivesAFileThatBothJobsTake(t *testing.T) {
	parse := func(folder, regex string) *job.Job {
		j, err := job.Parse("j", jobWithMethod(fmt.Sprintf(`"path": %q, "file_match_regex": %q`, folder, regex)))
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
			overlap, found := pair[0].Overlap(pair[1])
			if overlap.Example != want || found != (want != "") {
				t.Errorf("%q: got %q, want %q", settings, overlap.Example, want)
			}
		}
	}
}
