package e2e

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/shared/ledger"
)

func TestAKilledImportIsFinishedByTheNext(t *testing.T) {
	skipIfShort(t, "waits for the killed process's lease to expire")
	t.Parallel()
	sim := dynamosim.New(dynamosim.Limits{})
	d := deploy(t, awstest.Simulated(sim))
	written := func() int { return int(sim.Usage(*d.table("items")).WriteUnits) }
	const rows, changes = 5000, 2500
	before := newTestTable(rows)
	snapshot := before.revised(20)
	// The delta has rows that the snapshot deletes, updates and keeps, so the two must be applied in order.
	delta := testTable{end: 100, version: func(int) int { return 7 }}
	both := testTable{end: snapshot.end, version: func(row int) int {
		if row < delta.end {
			return delta.version(row)
		}
		return snapshot.version(row)
	}}
	d.runsOf(d.importCommand(before.file(t, "before.csv"), "replace"))

	faults := awstest.Faults{Seed: 1, HandedBack: 0.3, Failed: 0.05}
	d.aws.Inject(faults)
	killed := d.importCommand(snapshot.file(t, "snapshot.csv"), "replace")
	// Batches pass one at a time, so that the kill comes with a third written and others under way.
	var turn sync.Mutex
	var sent atomic.Int64
	started := make(chan struct{})
	stopKilling := d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == "BatchWriteItem" {
			turn.Lock()
			defer turn.Unlock()
			<-started
			if written() > rows+changes/3 {
				_ = killed.Process.Kill() // it may be dead already
				panic(http.ErrAbortHandler)
			}
			sent.Add(int64(len(must(dynamosim.ParseRequest(call.Operation, string(call.Body))).Writes)))
		}
		next.ServeHTTP(w, r)
	})
	check(t, killed.Start())
	close(started)
	wantContains(t, killed.Wait(), "signal: killed")

	d.aws.Inject(awstest.Faults{})
	done := d.differences(d.aws.Config, before)
	left := d.differences(d.aws.Config, snapshot)
	if done == 0 || left == 0 || done+left != changes {
		t.Fatalf("the kill came with %d changes written and %d left, of %d", done, left, changes)
	}
	equal(t, "the killed run", must(d.backend.Ledger.ActiveRun(t.Context(), "items")).Status, ledger.Applying)
	back := 1 - float64(done)/float64(sent.Load())
	if back < faults.HandedBack/2 {
		t.Errorf("only %.2f of the items came back", back)
	}

	stopKilling()
	d.aws.Inject(faults)
	runs := d.runsOf(d.importCommand(delta.file(t, "delta.csv"), "upsert"))
	d.aws.Inject(awstest.Faults{})
	equal(t, "the runs", runs, []string{"snapshot.csv succeeded +250 ~2000 -250", "delta.csv succeeded +5 ~95 -0"})
	equal(t, "the rows that differ from the files", d.differences(d.aws.Config, both), 0)
	failed := 0
	for _, call := range d.aws.Calls() {
		if call.Fault == awstest.Failed {
			failed++
		}
	}
	if failed == 0 {
		t.Error("no call failed")
	}
}
