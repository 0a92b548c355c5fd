package scenario

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/run"
)

func combined(setting string) string {
	return `dataset_name: d, import_methods: {replace_method: {path: in, id_keys: [id], ` + setting + `}}`
}

// dropParts writes the parts from to to, of one row each. The pattern takes the part's number.
func (w *world) dropParts(pattern string, from, to int, name string) {
	for part := from; part <= to; part++ {
		w.drop(fmt.Sprintf("in/"+pattern, part), numbered(part, part, name))
	}
}

// passStatuses makes a pass, and wants its runs to end like that.
func (w *world) passStatuses(want ...ledger.Status) []run.Result {
	w.t.Helper()
	results, err := w.Pass(w.t.Context(), "feed")
	w.must(err)
	var got []ledger.Status
	for _, result := range results {
		got = append(got, result.Status)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Fatalf("runs: got %q, want %q\n%+v", got, want, results)
	}
	return results
}

func (w *world) wantNames(want string) {
	w.t.Helper()
	var got []string
	for _, row := range w.rows("d") {
		got = append(got, strings.Split(row, `"`)[3])
	}
	if strings.Join(got, " ") != want {
		w.t.Fatalf("got the names %q, want %q", got, want)
	}
}

// inBubble runs the test on a virtual clock.
func inBubble(t *testing.T, test func(*world)) {
	warm := newWorld(t) // the shared compressors must not be made in a bubble
	warm.load(numbered(1, 1, "a"))
	_, err := warm.Rollback(t.Context(), "d", run.Options{})
	warm.must(err)
	synctest.Test(t, func(t *testing.T) { test(newWorld(t)) })
}

func TestSetWithAMissingPartNeverBorrowsFromTheNext(t *testing.T) {
	for _, patterns := range [][2]string{{"v_20270104_%d.csv", "v_20270105_%d.csv"}, {"run17-%d.csv", "run18-%d.csv"}, {"c%d_04.01.2027.csv", "c%d_05.01.2027.csv"}} {
		w := newWorld(t)
		w.rules(combined("combine: {expect_files: 3}") + tidied)
		w.dropParts(patterns[0], 1, 2, "mon")
		w.dropParts(patterns[1], 3, 3, "tue")
		w.pass()
		w.dropParts(patterns[1], 1, 2, "tue")
		w.passStatuses(ledger.Succeeded, ledger.Superseded)
		w.wantNames("tue tue tue")
		w.wantFiles()
	}
}

func TestPartsThatNamesCannotTellApartAreHeldAcrossDays(t *testing.T) {
	w := newWorld(t)
	w.clock = w.clock.Add(-48 * time.Hour)
	w.rules(combined("combine: {expect_files: 3}") + tidied)
	w.dropParts("part-%d.csv", 1, 2, "mon")
	w.clock = w.clock.Add(24 * time.Hour)
	w.dropParts("part-%d.csv", 4, 4, "tue")
	wantText(t, w.passStatuses(ledger.Held)[0].Error, "more than one snapshot")
	w.dropParts("part-%d.csv", 5, 6, "tue")
	w.passStatuses(ledger.Succeeded)
	w.wantNames("tue tue tue")
	w.pass()
	w.wantFiles()
	if len(w.dataset("d").Refusals) > 0 {
		t.Errorf("the hold is still open: %v", w.dataset("d").Refusals)
	}
}

func TestSlowPartsAreHeldOnce(t *testing.T) {
	w := newWorld(t)
	w.clock = w.clock.Add(-48 * time.Hour)
	w.rules(combined("combine: {expect_files: 2}") + tidied)
	for _, want := range []ledger.Status{ledger.Held, ledger.Succeeded} {
		w.dropParts("part-%d.csv", 1, 1, "a")
		w.clock = w.clock.Add(3 * time.Hour)
		w.dropParts("part-%d.csv", 2, 2, "a")
		result := w.passStatuses(want)[0]
		if want == ledger.Held {
			w.approve(result.ID, "part-2.csv succeeded")
			w.pass()
		}
	}
}

func TestEachReadyFileClosesItsOwnSet(t *testing.T) {
	for _, names := range [][4]string{
		{"v_20270104_%d.csv", "20270104.ready", "v_20270105_%d.csv", "20270105.ready"},
		{"mon-%d.csv", "mon.ready", "tue-%d.csv", "tue.ready"},
		{"a%d.csv", "1.ready", "b%d.csv", "2.ready"},
	} {
		w := newWorld(t)
		w.rules(combined(`combine: {ready_file: "*.ready"}`))
		w.dropParts(names[0], 1, 3, "mon")
		w.drop("in/"+names[1], "")
		w.dropParts(names[2], 1, 2, "tue")
		w.drop("in/"+names[3], "")
		w.passStatuses(ledger.Succeeded, ledger.Superseded)
		w.wantNames("tue tue")

		w.dropParts(names[2], 2, 2, "corrected")
		w.drop("in/"+names[3], "")
		w.passStatuses(ledger.Succeeded)
		w.wantNames("tue corrected")
	}
}

func TestReadyFileBeforeTheLastPartClosesNothing(t *testing.T) {
	w := newWorld(t)
	w.rules(combined("combine: {ready_file: READY}"))
	w.dropParts("part-%d.csv", 1, 2, "a")
	w.drop("in/READY", "")
	w.dropParts("part-%d.csv", 3, 3, "a")
	w.pass()
	w.drop("in/READY", "")
	w.passStatuses(ledger.Succeeded)
	w.wantNames("a a a")
}

func TestByNameADayWithFewerPartsIsNewer(t *testing.T) {
	w := newWorld(t)
	w.rules(combined("order_by: name, combine: {ready_file: READY}") + tidied)
	for _, parts := range []int{3, 2} {
		w.dropParts("part-%d.csv", 1, parts, "a")
		w.drop("in/READY", "")
		w.passStatuses(ledger.Succeeded)
	}
	w.wantNames("a a")
}

func TestSetOverTheLimitsIsRefused(t *testing.T) {
	w := newWorld(t)
	w.rules(combined("combine: {ready_file: READY}"))
	for part := range 450 {
		w.dropAt(fmt.Sprintf("in/%s-%d.csv", strings.Repeat("n", 240), part), numbered(part, part, "a"), w.clock)
	}
	w.drop("in/READY", "")
	wantText(t, w.passStatuses(ledger.Failed, ledger.Failed)[0].Error, "fewer and larger parts")
	w.pass()
}

func TestPartsThatWaitForAnHourAlertOnce(t *testing.T) {
	inBubble(t, func(w *world) {
		w.rules(combined("combine: {expect_files: 3}"))
		w.dropParts("part-%d.csv", 1, 2, "a")
		w.pass()
		state, err := w.Ledger.Job(w.t.Context(), "feed")
		w.must(err)
		if len(w.alerts) > 0 || time.Until(state.WakeAt).Round(time.Minute) != time.Hour {
			w.t.Fatalf("got the alerts %v, and a pass at %s", w.alerts, state.WakeAt)
		}
		for range 2 {
			time.Sleep(time.Hour)
			w.pass()
		}
		if len(w.alerts) != 1 || w.alerts[0].Kind != notify.FileWaiting {
			w.t.Errorf("got the alerts %+v", w.alerts)
		}
	})
}

func TestFileWaitsForItsMarker(t *testing.T) {
	for _, path := range []string{"in", `"in/*.csv"`} {
		for _, marker := range []string{"a.csv.done", "a.done"} {
			w := newWorld(t)
			w.rules(`dataset_name: d, import_methods: {update_method: {id_keys: [id], ready_suffix: .done, path: ` + path + `}}` + tidied)
			w.drop("in/"+marker, "") // of an earlier version
			w.drop("in/a.csv", numbered(1, 1, "a"))
			w.pass()
			w.drop("in/"+marker, "")
			w.pass("a.csv succeeded")
			w.wantFiles()
		}
	}
}

func TestFileMustHaveItsChecksum(t *testing.T) {
	content := numbered(1, 1, "a")
	for sidecar, want := range map[string]string{
		fmt.Sprintf("%x  a.csv\n", sha256.Sum256([]byte(content))):    "succeeded",
		fmt.Sprintf("MD5 (a.csv) = %X\r\n", md5.Sum([]byte(content))): "succeeded",
		fmt.Sprintf("%x\n", sha256.Sum256([]byte("other"))):           "failed",
		"": "failed",
	} {
		w := newWorld(t)
		w.rules(`dataset_name: d, import_methods: {update_method: {path: in, id_keys: [id], checksum_suffix: .sum}}` + tidied)
		w.drop("in/a.csv", content)
		w.pass()
		w.drop("in/a.csv.sum", sidecar)
		result := w.pass("a.csv " + want)[0]
		if want == "succeeded" {
			w.wantFiles()
			continue
		}
		w.wantFiles("failed/a.csv", "failed/a.csv.sum")
		again, err := w.Retry(t.Context(), result.ID, run.Options{})
		w.must(err)
		w.wantRuns(again, "a.csv failed")
	}
}

func TestChecksumOfTheLastVersionIsWaitedOut(t *testing.T) {
	w := newWorld(t)
	w.rules(`dataset_name: d, import_methods: {update_method: {path: in, id_keys: [id], checksum_suffix: .sum}}` + tidied)
	w.drop("in/a.sum", fmt.Sprintf("%x", sha256.Sum256([]byte("yesterday"))))
	w.drop("in/a.csv", numbered(1, 1, "a"))
	w.pass()
	w.drop("in/a.sum", fmt.Sprintf("%x", sha256.Sum256([]byte(numbered(1, 1, "a")))))
	w.pass("a.csv succeeded")
}

func TestPausedUploadIsNotDeletedUnderItsWriter(t *testing.T) {
	inBubble(t, func(w *world) {
		w.job("feed", "{type: local}", fullAndDelta+tidied)
		w.drop("in/delta.csv", numbered(1, 1, "a"))
		w.drop("in/delta.json", `[{"id": "9", "name": "whole"}]`)
		w.pass("delta.csv succeeded", "delta.json succeeded")
		w.wantFiles("in/delta.csv")

		time.Sleep(30 * time.Second)
		w.drop("in/delta.csv", numbered(1, 2, "a"))
		w.pass("delta.csv succeeded")
		time.Sleep(37 * time.Second)
		w.pass()
		w.wantFiles("in/delta.csv")
		time.Sleep(time.Second)
		w.pass()
		w.wantFiles()
		w.wantNames("a a whole")
	})
}
