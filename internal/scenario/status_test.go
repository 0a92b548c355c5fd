package scenario

import (
	"testing"
	"time"

	"sluice/shared/ledger"
)

func TestDeltasDoNotHideAMissingSnapshot(t *testing.T) {
	w := newWorld(t)
	w.job("feed", "{type: local}", `dataset_name: d, import_methods: {
		replace_method: {path: in, file_match_regex: "full.*", settle_seconds: 0, expect_every: 26h},
		update_method: {path: in, file_match_regex: "delta.*", settle_seconds: 0, id_keys: [id], expect_every: 48h}}`)
	w.drop("in/full.csv", numbered(1, 3, "a"))
	w.pass("full.csv succeeded")
	snapshotArrived := w.dataset("d").Arrived
	w.drop("in/delta.csv", "id,name\n")
	w.pass("delta.csv succeeded")

	// The delta came later, so only the snapshot's own deadline has passed.
	due := snapshotArrived.Add(26 * time.Hour)
	w.tick(due.Add(-time.Nanosecond))
	wantText(t, len(w.alerts), "0")
	w.tick(due)
	w.tick(due.Add(time.Hour))
	wantText(t, len(w.alerts), "1")
	wantText(t, w.alerts[0].Cause, "a file for replace_method was due")

	w.tick(due.Add(24 * time.Hour))
	wantText(t, len(w.alerts), "2")
	wantText(t, w.alerts[1].Cause, "a file for update_method was due")
}

func TestRejectedRowsRaiseAnAlert(t *testing.T) {
	w := newWorld(t)
	w.job("feed", "{type: local}", `dataset_name: d, import_methods: {update_method: {path: in, settle_seconds: 0, id_keys: [id], max_rejects: 1}}`)
	w.drop("in/good.csv", "id,name\n1,a\n2,b\n")
	w.pass("good.csv succeeded")
	wantText(t, len(w.alerts), "0")
	w.drop("in/partly.csv", "id,name\n3,c\n,d\n4,e\n")
	w.pass("partly.csv succeeded")
	wantText(t, len(w.alerts), "1")
	wantText(t, w.alerts[0].Kind, "rows rejected")
	wantText(t, w.alerts[0].Run, "d-2")
	wantText(t, w.alerts[0].Cause, "without 1 of its 3 rows")
}

func TestFreshnessFollowsTheFilesInEffect(t *testing.T) {
	w := newWorld(t)
	w.job("feed", "{type: local}", `dataset_name: d, import_methods: {
		replace_method: {path: in, file_match_regex: "full.*", settle_seconds: 0},
		update_method: {path: in, file_match_regex: "delta.*", settle_seconds: 0, id_keys: [id]}}`)
	monday := time.Date(2024, 3, 25, 6, 0, 0, 0, time.UTC)
	tuesday := monday.AddDate(0, 0, 1)
	check := func(run string, fileTime time.Time) {
		t.Helper()
		got, err := w.Ledger.Freshness(t.Context(), "d")
		w.must(err)
		want := ledger.Freshness{
			Dataset: "d", Run: run, Number: got.Number, Imported: w.dataset("d").Arrived, FileTime: fileTime, SnapshotTime: monday, Complete: true,
		}
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	w.dropAt("in/full.csv", numbered(1, 3, "a"), monday)
	w.pass("full.csv succeeded")
	check("d-1", monday)
	w.dropAt("in/delta-good.csv", "id,name\n1,b\n", tuesday)
	w.pass("delta-good.csv succeeded")
	check("d-2", tuesday)
	w.dropAt("in/delta-bad.csv", "id,name\n,c\n2,c\n", tuesday.Add(time.Hour))
	w.pass("delta-bad.csv failed")
	check("d-2", tuesday)
	w.dropAt("in/delta-late.csv", "id,name\n3,d\n", monday.Add(time.Hour))
	w.pass("delta-late.csv succeeded")
	check("d-4", tuesday)
}
