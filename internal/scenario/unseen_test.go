package scenario

import (
	"testing"
	"time"

	"sluice/shared/ledger"
)

var closedByReady = combined("combine: {ready_file: READY}")

// sendSet writes some parts and then the ready file.
func (w *world) sendSet(pattern string, from, to int, name string) {
	w.dropParts(pattern, from, to, name)
	w.drop("in/READY", "")
}

func TestCorrectedPartKeepsItsSetUnderARenamedJob(t *testing.T) {
	w := newWorld(t)
	w.job("old", bucket, closedByReady)
	w.sendSet("part-%d.csv", 1, 3, "a")
	w.passOf("old", "part-3.csv succeeded")
	delete(w.jobs, "old")
	w.rules(closedByReady)
	w.sendSet("part-%d.csv", 1, 1, "corrected")
	w.passStatuses(ledger.Succeeded)
	w.wantNames("corrected a a")
}

func TestPartLeftFromYesterdayIsHeldOnce(t *testing.T) {
	w := newWorld(t)
	w.clock = w.clock.Add(-96 * time.Hour)
	w.rules(closedByReady)
	w.sendSet("part-%d.csv", 1, 3, "mon")
	w.passStatuses(ledger.Succeeded)

	w.clock = w.clock.Add(24 * time.Hour)
	w.sendSet("part-%d.csv", 1, 2, "tue")
	held := w.passStatuses(ledger.Held)[0]
	wantText(t, held.Error, "part-3.csv has not been sent again")
	w.approve(held.ID, "part-2.csv succeeded")

	w.clock = w.clock.Add(24 * time.Hour)
	w.sendSet("part-%d.csv", 1, 1, "wed")
	w.passStatuses(ledger.Succeeded)
	w.wantNames("wed tue mon")
}

func TestCorrectionDoesNotLoadARejectedMixture(t *testing.T) {
	w := newWorld(t)
	w.rules(closedByReady)
	w.dropParts("run17-%d.csv", 3, 4, "mon")
	w.sendSet("run18-%d.csv", 1, 2, "tue")
	_, err := w.Reject(t.Context(), w.passStatuses(ledger.Held)[0].ID)
	w.must(err)
	w.sendSet("run18-%d.csv", 1, 1, "corrected")
	wantText(t, w.passStatuses(ledger.Held)[0].Error, "more than one snapshot")
}

func TestImportByHandDoesNotBreakASetThatIsArriving(t *testing.T) {
	w := newWorld(t)
	w.rules(closedByReady + tidied)
	w.dropParts("part-%d.csv", 1, 1, "a")
	w.pass()
	w.load(numbered(1, 1, "by hand"), "id_keys=id", "action=replace")
	w.pass()
	w.clock = time.Now()
	w.sendSet("part-%d.csv", 2, 3, "a")
	w.passStatuses(ledger.Succeeded)
	w.wantNames("a a a")
}

func TestFileDoesNotWaitBehindAnotherJobsHold(t *testing.T) {
	w := newWorld(t)
	w.job("deltas", bucket, `dataset_name: d, import_methods: {update_method: {path: deltas, id_keys: [id], ready_suffix: .done}}`)
	w.rules(fullAndDelta)
	w.load(numbered(1, 1, "by hand"), "id_keys=id", "action=replace")
	w.drop("deltas/delta.csv", numbered(1, 1, "delta"))
	w.passOf("deltas")
	w.drop("in/full.csv", numbered(1, 1, "full"))
	w.pass("full.csv held")
	w.drop("deltas/delta.done", "")
	w.passOf("deltas", "delta.csv held")
}

func TestDecisionAsksForAPassOfTheRenamedJob(t *testing.T) {
	w := newWorld(t)
	w.job("old", bucket, fullAndDelta+tidied)
	w.load(numbered(1, 1, "by hand"), "id_keys=id", "action=replace")
	w.drop("in/full.csv", numbered(1, 1, "full"))
	held := w.passOf("old", "full.csv held")[0]
	delete(w.jobs, "old")
	w.rules(fullAndDelta + tidied)
	w.pass()
	w.approve(held.ID, "full.csv succeeded")
	state, err := w.Ledger.Job(t.Context(), "feed")
	if err != nil || !state.Pending {
		t.Errorf("got %+v, %v", state, err)
	}
}
