package scenario

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/scheduler"
)

func TestATickServesManyJobsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const jobs = 300
		w := newWorld(t)
		for i := range jobs {
			w.jobs[fmt.Sprint("feed", i)] = []byte(`{schedule: "* * * * *", credentials: {type: local}, import_rules: [{` + fullAndDelta + `}]}`)
		}
		var called atomic.Int64
		began := time.Now() // on the virtual clock
		w.must(w.tickWith(began, func(context.Context, scheduler.Call) error {
			time.Sleep(50 * time.Millisecond)
			called.Add(1)
			return nil
		}))
		if called.Load() != jobs || time.Since(began) > time.Second {
			t.Errorf("called for %d jobs in %v", called.Load(), time.Since(began))
		}
	})
}

func TestATickCallsForAJobAtItsWakeAt(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta)
	wakeAt := time.Now().Add(time.Hour)
	_, wakeErr := w.Ledger.UpdateJob(t.Context(), "feed", func(state *ledger.JobState) bool {
		state.WakeAt = wakeAt
		return true
	})
	w.must(wakeErr)
	w.tick(wakeAt.Add(-time.Second))
	w.tick(wakeAt, "feed")
}
