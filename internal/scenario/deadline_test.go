package scenario

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/jobstore"
)

// call is pass within a function's time.
func (w *world) call(timeout time.Duration, want ...string) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), timeout)
	defer cancel()
	results, err := w.Pass(ctx, "feed")
	w.must(err)
	w.wantRuns(results, want...)
}

// withStalledFile gives the test a world whose file delta-1.csv has outlasted two calls, and holds back delta-2.csv.
func withStalledFile(t *testing.T, test func(*world)) {
	newWorld(t).load(numbered(1, 1, "a")) // the planner's shared compressor must not be made in a bubble
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.rules(fullAndDelta + tidied)
		w.drop("in/delta-1.csv", numbered(1, 1, "a"))
		w.drop("in/delta-2.csv", numbered(1, 1, "b"))
		w.beforeFetch = func(ctx context.Context) error { return backoff.Sleep(ctx, time.Hour) }
		for _, want := range [][]string{nil, nil, {"delta-1.csv stalled"}, nil} {
			w.call(15*time.Minute, want...)
		}
		test(w)
	})
}

func TestFileThatOutlastsTwoCallsStalls(t *testing.T) {
	withStalledFile(t, func(w *world) {
		if len(w.alerts) != 1 || w.alerts[0].Next[0].Command() != "sluice run feed" {
			w.t.Errorf("got the alerts %+v", w.alerts)
		}
		w.pass("delta-1.csv succeeded", "delta-2.csv succeeded")
	})
}

func TestSnapshotSupersedesAStalledFileUnread(t *testing.T) {
	withStalledFile(t, func(w *world) {
		w.beforeFetch = nil
		w.drop("in/full.csv", numbered(1, 1, "c"))
		w.call(15*time.Minute, "full.csv succeeded", "delta-1.csv superseded", "delta-2.csv superseded")
		w.wantFiles("in/delta-1.csv") // no copy of it was kept
	})
}

type slowJobs struct{ jobstore.Reader }

func (slowJobs) Text(ctx context.Context, _ string) ([]byte, error) {
	return nil, backoff.Sleep(ctx, time.Hour)
}

func TestTriggerThatRunsOutOfTimeLeavesTheJobPending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.Jobs = slowJobs{}
		w.call(time.Minute)
		state, err := w.Ledger.Job(t.Context(), "feed")
		if err != nil || !state.Pending {
			t.Errorf("got %+v, %v", state, err)
		}
	})
}
