package inbox

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/source"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

const fullAndDelta = `replace_method: {file_match_regex: "full.*"}, update_method: {file_match_regex: "delta.*", id_keys: [id]}`

// listed returns an SFTP job with those methods and its files, which are a minute apart and were first seen at noon.
func listed(t *testing.T, methods string, names ...string) (*job.Job, []*file) {
	t.Helper()
	const text = `{credentials: {type: sftp, host: h, username: u, host_key: "SHA256:%s"},
		import_rules: [{dataset_name: d, import_methods: {%s}, result_actions: {success: [{type: delete}], failure: [{type: move, path: failed}]}}]}`
	j, err := job.Parse("feed", fmt.Appendf(nil, text, strings.Repeat("A", 43), methods))
	if err != nil {
		t.Fatal(err)
	}
	var remote []source.File
	for i, name := range names {
		remote = append(remote, source.File{Path: name, Version: "1", Modified: noon.Add(time.Duration(i-len(names)) * time.Minute)})
	}
	slices.SortFunc(remote, func(a, b source.File) int { return strings.Compare(a.Path, b.Path) })
	files := matchFiles(j, map[string][]source.File{"": remote}).files
	for _, f := range files {
		f.record = ledger.File{}.Next(f.remote.Path, f.remote.Version, f.remote.Modified, noon)
	}
	return j, files
}

func named(files []*file, name string) *file {
	return files[slices.IndexFunc(files, func(f *file) bool { return f.remote.Path == name })]
}

func describe(imports []pendingImport) string {
	var described []string
	for _, p := range imports {
		var names []string
		for _, f := range p.files {
			names = append(names, strings.TrimSuffix(f.remote.Path, path.Ext(f.remote.Path)))
		}
		described = append(described, strings.Join(names, "+"))
	}
	return strings.Join(described, " ")
}

func decideAfterNoon(j *job.Job, files []*file) (decision, string) {
	d := decide(files, settling{job: j, now: noon.Add(time.Minute)})
	if len(d.queues) == 0 {
		return d, ""
	}
	return d, describe(d.queues[0].imports)
}

func TestSnapshotsGoNewestFirstAndThenDeltasOldestFirst(t *testing.T) {
	j, files := listed(t, fullAndDelta, "full-b.csv", "delta-z.csv", "full-a.csv", "delta-y.csv", "other.csv")
	d, got := decideAfterNoon(j, files)
	if got != "full-a full-b delta-z delta-y" || d.queues[0].imports[0].previous[0].remote.Path != "full-b.csv" {
		t.Errorf("got %s", got)
	}
}

func TestFileThatHasNotSettledHoldsBackLaterOnes(t *testing.T) {
	j, files := listed(t, fullAndDelta, "delta-1.csv", "delta-2.csv", "delta-3.csv")
	named(files, "delta-2.csv").record.Listed = noon.Add(50 * time.Second)
	d, got := decideAfterNoon(j, files)
	if got != "delta-1" || !d.lookAgain.Equal(noon.Add(80*time.Second)) {
		t.Errorf("got %s, and another look at %s", got, d.lookAgain)
	}
}

func TestWhatAnOutcomeMakesOfAFile(t *testing.T) {
	for _, c := range []struct {
		status   ledger.Status
		sameRule bool
		pending  bool
		action   job.ResultActionType
	}{
		{status: ledger.Succeeded, action: job.DeleteFile},
		{status: ledger.Superseded, action: job.DeleteFile},
		{status: ledger.Failed, sameRule: true, action: job.MoveFile},
		{status: ledger.Failed, pending: true},
		{status: ledger.Held, sameRule: true},
		{status: ledger.Held, pending: true},
		{status: ledger.Abandoned},
	} {
		j, files := listed(t, fullAndDelta, "delta.csv")
		f := files[0]
		outcome := ledger.Outcome{MethodID: "d#update_method#7", Dataset: "d", Status: c.status}
		if c.sameRule {
			outcome.RuleDigest = f.methods[0].ruleDigest
		}
		f.record.Blob = "kept"
		f.record.AddOutcome(outcome)
		_, got := decideAfterNoon(j, files)
		if (got != "") != c.pending || f.dueAction().Type != c.action {
			t.Errorf("%+v: it imports %q, and the action is %q", c, got, f.dueAction().Type)
		}
	}
}

func TestNamesTellSetsApart(t *testing.T) {
	for _, c := range []struct{ names, complete, waiting string }{
		{names: "eu.csv us.csv", complete: "eu+us"},
		{names: "p1of2.csv p2of2.csv", complete: "p1of2+p2of2"},
		{names: "c1000_20270104.csv c2000_20270104.csv", complete: "c1000_20270104+c2000_20270104"},
		{names: "20270104_060012_1.csv 20270104_060015_2.csv", complete: "20270104_060012_1+20270104_060015_2"},
		{names: "eu_20270103.csv us_20270104.csv", waiting: "eu_20270103 us_20270104"},
		{names: "r7_1.csv r8_1.csv r8_2.csv", complete: "r8_1+r8_2", waiting: "r7_1"},
	} {
		j, files := listed(t, "replace_method: {id_keys: [id], combine: {expect_files: 2}}", strings.Fields(c.names)...)
		d, got := decideAfterNoon(j, files)
		if got != c.complete || describe(d.waiting) != c.waiting {
			t.Errorf("%s: it imports %q, and %q wait", c.names, got, describe(d.waiting))
		}
	}
}
