package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice/shared/fault"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/run"
)

// suppliers returns a snapshot in which each supplier has the account of the one that many rows on.
func suppliers(count, shift int) string {
	file := "id,iban\n"
	for id := range count {
		file += fmt.Sprintf("V%03d,DE%020d\n", id, 7919*(id+shift)*(id+shift+3)+1e15)
	}
	return file
}

// withHeldFile returns a world in which full-2.csv is held for its shifted accounts, and that run.
func withHeldFile(t *testing.T) (*world, run.Result) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/full-1.csv", suppliers(200, 0))
	w.pass("full-1.csv succeeded")
	w.drop("in/full-2.csv", suppliers(200, 1))
	return w, w.pass("full-2.csv held")[0]
}

func (w *world) wantStatus(id string, want ledger.Status) ledger.Run {
	w.t.Helper()
	stored, err := w.Ledger.Run(w.t.Context(), id)
	w.must(err)
	if stored.Status != want {
		w.t.Fatalf("run %s is %s, want %s", id, stored.Status, want)
	}
	return stored
}

func (w *world) wantNoOpenFile() {
	w.t.Helper()
	open := w.dataset("d").Refusals
	if len(open) > 0 {
		w.t.Fatalf("still open: %+v", open)
	}
}

func TestHeldFileChangesNothingAndAlertsWithTheEvidence(t *testing.T) {
	w, held := withHeldFile(t)
	wantText(t, w.rows("d")[0], `iban:"DE00001000000000000000" id:"V000"`)
	w.pass()
	w.wantFiles("in/full-2.csv")
	if len(w.alerts) != 1 || w.alerts[0].Kind != notify.FileHeld || strings.Count(w.alerts[0].Cause, `" -> "DE`) != 3 {
		t.Fatalf("got the alerts %+v", w.alerts)
	}
	wantText(t, w.alerts[0].Next, "[approve "+held.ID+"]")
	wantText(t, w.alerts[0].Next, "[reject "+held.ID+"]")
	_, dismissed, err := w.Abandon(t.Context(), "d")
	if err != nil || len(dismissed) > 0 {
		t.Errorf("abandon gave up %v (%v)", dismissed, err)
	}
}

func TestApprovalImportsInItsPlaceAndOnlyOnce(t *testing.T) {
	w, held := withHeldFile(t)
	w.drop("in/delta.csv", "id,iban\nV000,later\n")
	w.pass("delta.csv succeeded")
	w.By, w.Reason = "someone", "checked"
	approved := w.approve(held.ID, "full-2.csv succeeded")[0]
	if approved.By != "someone" || approved.Reason != "checked" || approved.Updated != 199 {
		t.Errorf("got %+v", approved.Summary)
	}
	wantText(t, w.rows("d"), `iban:"later" id:"V000"`)
	w.must(w.DoResultActions(t.Context(), "feed"))
	w.wantFiles()
	w.wantNoOpenFile()
	_, err := w.Approve(t.Context(), held.ID, run.Options{})
	if !fault.IsSettings(err) {
		t.Errorf("a second approval: got %v", err)
	}
}

func TestRejectionRunsTheFailureAction(t *testing.T) {
	w, held := withHeldFile(t)
	w.By = "someone"
	results, err := w.Reject(t.Context(), held.ID)
	w.must(err)
	w.wantRuns(results, "full-2.csv failed")
	wantText(t, w.wantStatus(held.ID, ledger.Failed).By, "someone")
	w.pass()
	w.wantFiles("failed/full-2.csv")
	w.wantNoOpenFile()
	_, err = w.Approve(t.Context(), held.ID, run.Options{})
	wantText(t, err, "is not held")
	if len(w.alerts) != 1 {
		t.Errorf("got the alerts %+v", w.alerts)
	}
}

func TestLaterSnapshotSupersedesAHeldOne(t *testing.T) {
	w, held := withHeldFile(t)
	w.drop("in/full-3.csv", suppliers(201, 0))
	w.pass("full-3.csv succeeded")
	w.wantStatus(held.ID, ledger.Superseded)
	w.wantFiles()
	w.wantNoOpenFile()
	_, err := w.Approve(t.Context(), held.ID, run.Options{})
	wantText(t, err, "a newer snapshot")
}

func TestHeldFileThatItsSenderRemovesCanBeApproved(t *testing.T) {
	w, held := withHeldFile(t)
	w.must(os.Remove(filepath.Join(w.root, "in/full-2.csv")))
	w.pass()
	w.approve(held.ID, "full-2.csv succeeded")
}

func TestForceAndAllowUnusualLiftAHold(t *testing.T) {
	w, held := withHeldFile(t)
	results, err := w.Retry(t.Context(), held.ID, run.Options{Force: true, DryRun: true})
	w.must(err)
	w.wantRuns(results, "full-2.csv planned")
	w.rules(strings.Replace(fullAndDelta, `"full.*"`, `"full.*", allow_unusual: true`, 1) + tidied)
	w.pass("full-2.csv succeeded")
	w.wantNoOpenFile()
}

func TestApprovalIsHeldAgainForEvidenceThatWasNotSeen(t *testing.T) {
	w := newWorld(t)
	w.rules(strings.Replace(fullAndDelta, `"full.*"`, `"full.*", columns: {iban: {on_change: hold}}`, 1))
	w.drop("in/full-1.csv", "id,iban\nA,a1\nB,b1\n")
	w.pass("full-1.csv succeeded")
	between := w.clock.Add(1)
	w.drop("in/full-2.csv", "id,iban\nA,a2\nB,b1\n")
	held := w.pass("full-2.csv held")[0]
	w.dropAt("in/delta.csv", "id,iban\nB,b2\n", between)
	w.pass("delta.csv succeeded")

	again := w.approve(held.ID, "full-2.csv held")[0]
	wantText(t, again.Error, `"B": "b2" -> "b1"`)
	w.approve(again.ID, "full-2.csv succeeded")
	w.wantNoOpenFile()
}

func TestWatchedValueAlertsWithBeforeAndAfter(t *testing.T) {
	w := newWorld(t)
	w.load("id,iban\nA,a1\n", "id_keys=id")
	w.load("id,iban\nA,a2\nB,b1\n", "columns.iban.on_change=alert")
	if len(w.alerts) != 1 || w.alerts[0].Kind != notify.ValuesChanged {
		t.Fatalf("got the alerts %+v", w.alerts)
	}
	wantText(t, w.alerts[0].Cause, `"A": "a1" -> "a2"`)
}

func TestRunThatUsedPGPSecretsIsNotRetriedWithoutThem(t *testing.T) {
	w := newWorld(t)
	w.drop("a.csv", "id,name\n,no key\n1,a\n")
	rule, err := job.ParseSet("", []string{"id_keys=id"})
	w.must(err)
	rule.Dataset = "d"
	secrets := job.Secrets{PGPPassphrase: "passphrase"}
	results, err := w.Import(t.Context(), input.Local{Path: filepath.Join(w.root, "a.csv"), Rule: rule, Secrets: secrets}, run.Options{})
	w.must(err)
	_, err = w.Retry(t.Context(), results[0].ID, run.Options{})
	wantText(t, err, "--secrets")
	w.GivenSecrets = secrets
	results, err = w.Retry(t.Context(), results[0].ID, run.Options{})
	w.must(err)
	w.wantRuns(results, "a.csv failed")
}
