//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/internal/dynamosim"
	"sluice/shared/ledger"
)

// This file times commands on two inputs that are ten times apart.

// trial is some work at one size, on the embedded store or on a stack.
type trial struct {
	*testbed
	size int
	// folder has the files of a job on the embedded store.
	folder string
	steps  []timedStep
}

type timedStep struct {
	what string
	took measurement
}

func (t *trial) note(what string, took measurement) {
	t.steps = append(t.steps, timedStep{what: what, took: took})
}

// sizes are the smaller input on each store. A stack's is sometimes less, to keep the benchmark short.
type sizes struct{ embedded, stack int }

// tenfold does the work at both sizes on both stores, and reports each step that it notes.
func tenfold(b *testing.B, unit string, small sizes, work func(*trial)) {
	for _, on := range []struct {
		name  string
		start func(*testing.B) *testbed
		size  int
	}{
		{name: "embedded", start: embedded, size: small.embedded},
		{name: "stack", start: newTestbed, size: small.stack},
	} {
		b.Run(on.name, func(b *testing.B) {
			few := &trial{testbed: on.start(b), size: on.size, folder: b.TempDir()}
			work(few)
			many := &trial{testbed: on.start(b), size: 10 * on.size, folder: b.TempDir()}
			work(many)
			for i, step := range many.steps {
				report(b, fmt.Sprintf("%s, %d %s", step.what, few.size, unit), few.steps[i].took)
				report(b, fmt.Sprintf("%s, %d %s", step.what, many.size, unit), step.took)
				report(b, "ten times the "+unit, comparison{got: step.took.seconds / few.steps[i].took.seconds, target: 13, unit: "x", atMost: true})
			}
		})
	}
}

// job returns a job with that rule, in which IN stands for the folder to which send writes.
func (t *trial) job(rule string) string {
	if t.aws == nil {
		return localJob(strings.ReplaceAll(rule, "IN", t.folder))
	}
	return t.bucketJob("", strings.ReplaceAll(rule, "IN", "in"))
}

func (t *trial) putFeed(rule string) {
	t.sluice("job", "put", filepath.Join(writeJobs(t.B, map[string]string{"feed": t.job(rule)}), "feed.yaml"))
}

func (t *trial) send(name, content string) {
	if t.aws == nil {
		must(t.B, os.WriteFile(filepath.Join(t.folder, name), []byte(content), 0o600))
	} else {
		must(t.B, t.putObject("in/"+name, content))
	}
}

// pass imports what has been sent, on a stack in the poll function, and wants that many runs.
func (t *trial) pass(files int) measurement {
	t.Helper()
	var m measurement
	var runs int
	if t.aws == nil {
		m = t.sluice("run", "feed", "--json")
		runs = m.lines
	} else {
		var summaries []ledger.Summary
		m, summaries = t.invoke("poll", `{"job": "feed"}`)
		runs = len(summaries)
	}
	if runs != files {
		t.Fatalf("wanted %d runs, got %d", files, runs)
	}
	return m
}

// setUpPass is a pass that is not timed, and so needs no latency.
func (t *trial) setUpPass(files int) {
	if t.sim != nil {
		t.sim.SetLimits(dynamosim.Limits{})
		defer t.sim.SetLimits(uncapped)
	}
	t.pass(files)
}

// endedRun runs a command that makes one run, and wants it to have changed that many rows.
func (t *trial) endedRun(changes int, arguments ...string) measurement {
	t.Helper()
	m := t.sluice(append(arguments, "--json")...)
	var run ledger.Summary
	must(t.B, json.Unmarshal(m.last, &run))
	t.check(run, changes)
	return m
}

const deltasByName = "dataset_name: d, import_methods: {update_method: {path: IN, id_keys: [id], order_by: name, settle_seconds: 0}}"

// delta returns a file that sets the city of the first supplier, and of some that no other delta of that length has.
func delta(number, rows int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "id,city\nS%08d,City %d\n", 0, number)
	for row := 1; row < rows; row++ {
		fmt.Fprintf(&text, "S%08d,City %d\n", number*rows+row, number)
	}
	return text.String()
}

func (t *trial) sendDeltas(from, count, rows int) {
	for number := from; number < from+count; number++ {
		t.send(fmt.Sprintf("delta-%05d.csv", number), delta(number, rows))
	}
}

// BenchmarkLateDeltas imports deltas that are all older than as many that have been applied.
func BenchmarkLateDeltas(b *testing.B) {
	const rows = 100
	tenfold(b, "late deltas", sizes{embedded: 30, stack: 5}, func(t *trial) {
		t.putFeed(deltasByName)
		t.sendDeltas(t.size, t.size, rows)
		t.setUpPass(t.size)
		t.sendDeltas(0, t.size, rows)
		t.note("a pass", t.pass(t.size))
		got := string(t.sluice("get", "d", "S00000000").last)
		if !strings.Contains(got, fmt.Sprint("City ", 2*t.size-1)) {
			t.Fatalf("the newest delta's value has not stayed: %s", got)
		}
	})
}

// BenchmarkHistory gives a dataset 90 daily deltas of 1% of its rows, and then looks back, undoes and erases.
func BenchmarkHistory(b *testing.B) {
	const days = 90
	tenfold(b, "rows", sizes{embedded: 100_000, stack: 100_000}, func(t *trial) {
		t.load(input{shape: suppliers, rows: t.size}.file(t.B, "csv"), t.size, replace...)
		t.putFeed(strings.Replace(deltasByName, "order_by: name", "order_by: modified", 1))
		t.sendDeltas(0, days, t.size/100)
		t.setUpPass(days)
		history := t.sluice("history", "d", "S00000000", "--json")
		if history.lines != days+1 {
			t.Fatalf("the history has %d changes", history.lines)
		}
		t.note("history over 90 runs", history)
		t.note("rollback of the oldest delta", t.endedRun(t.size/100-1, "rollback", "d", "--run", "d-2"))
		t.sluice("job", "rm", "feed")
		t.note("purge", t.sluice("purge", "d", "--yes"))
		t.note("drop", t.sluice("drop", "d", "--yes"))
	})
}

// BenchmarkHold has a snapshot held in which every value of a watched column has changed, and approves it.
func BenchmarkHold(b *testing.B) {
	tenfold(b, "rows", sizes{embedded: 50_000, stack: 30_000}, func(t *trial) {
		in := input{shape: suppliers, rows: t.size}
		t.load(in.file(t.B, "csv"), in.rows, replace...)
		arguments := []string{"import", in.delta(in.rows).file(t.B, "csv"), "--dataset", "d", "--set", "columns.vat.on_change=hold", "--json"}
		m, _ := t.start(nil, "sluice", slices.Concat(arguments, replace, t.storeFlags)...) // a hold exits with 1
		var held ledger.Summary
		must(t.B, json.Unmarshal(m.last, &held))
		if held.Status != ledger.Held {
			t.Fatalf("wanted a hold, got %+v", held)
		}
		t.note("holding", m)
		t.note("approving", t.endedRun(in.rows, "approve", held.ID))
	})
}

// BenchmarkHoldInFunction has the poll function find, at default settings, that two columns of a snapshot are swapped.
func BenchmarkHoldInFunction(b *testing.B) {
	measure := func(rows int) measurement {
		tb := newTestbed(b)
		in := input{shape: suppliers, rows: rows}
		tb.putJob("", "replace_method: {path: in, id_keys: [id]}")
		tb.poll(in.file(b, "csv"), rows)
		content, err := os.ReadFile(in.file(b, "csv"))
		must(b, err)
		tb.upload(savedAs(b, "swapped.csv", strings.Replace(string(content), "name,street", "street,name", 1)))
		m, runs := tb.invoke("poll", `{"job": "feed"}`)
		if len(runs) != 1 || runs[0].Status != ledger.Held {
			b.Fatalf("wanted a hold, got %+v", runs)
		}
		report(b, fmt.Sprintf("holding, %d rows", rows), m)
		return m
	}
	few := measure(million / 10)
	many := measure(million)
	report(b, "ten times the rows", comparison{got: many.seconds / few.seconds, target: 13, unit: "x", atMost: true})
}

func BenchmarkJobApply(b *testing.B) {
	tenfold(b, "jobs", sizes{embedded: 30, stack: 15}, func(t *trial) {
		jobs := map[string]string{}
		for i := range t.size {
			jobs[fmt.Sprint("feed", i)] = t.job(fmt.Sprintf(`dataset_name: d%d, import_methods: {replace_method: {path: IN, file_match_regex: "d%[1]d_.*"}}`, i))
		}
		dir := writeJobs(t.B, jobs)
		t.note("job apply, all new", t.sluice("job", "apply", dir))
		t.note("job apply, none changed", t.sluice("job", "apply", dir))
		t.note("job apply, all but one pruned", t.sluice("job", "apply", "--prune", writeJobs(t.B, map[string]string{"feed0": jobs["feed0"]})))
		left := t.sluice("job", "list", "--json").lines
		if left != 1 {
			t.Fatalf("%d jobs are left", left)
		}
	})
}

func BenchmarkManyDatasets(b *testing.B) {
	tenfold(b, "datasets", sizes{embedded: 20, stack: 10}, func(t *trial) {
		t.putFeed(`dataset_name: "{file}", import_methods: {replace_method: {path: IN, id_keys: [id], settle_seconds: 0}}`)
		for i := range t.size {
			t.send(fmt.Sprintf("d%c%c.csv", 'a'+i/26, 'a'+i%26), delta(i, 100))
		}
		t.setUpPass(t.size)
		datasets := t.sluice("datasets", "--json")
		if datasets.lines != t.size {
			t.Fatalf("there are %d datasets", datasets.lines)
		}
		t.note("datasets", datasets)
		t.note("report", t.sluice("report"))
		t.note("catalog", t.sluice("catalog"))
		t.note("purge of one", t.sluice("purge", "daa", "--yes"))
	})
}
