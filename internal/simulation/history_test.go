package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"sluice/shared/ledger"
)

// runHistory runs random events under faults, and then goes on without faults until nothing is left to do.
func (w *world) runHistory() {
	r := w.random("events")
	w.declareKeys(r)
	w.locked(func() { w.faults = newFaultRates(r, w.keyCount) })

	ticking, stopTicking := context.WithCancel(context.Background())
	w.goroutines.Go(func() { w.runSchedule(ticking) })
	for event := range 4 + r.IntN(9) {
		time.Sleep(upTo(r, pick(r, 100*time.Millisecond, 5*time.Second, 30*time.Second, 90*time.Second)))
		w.locked(func() { w.startEvent(r, event) })
	}
	time.Sleep(upTo(r, 2*time.Minute))
	w.locked(func() {
		w.faults = noFaults
		w.draining = true
		w.log("the faults stop")
	})
	w.drain()
	if w.editsJobs && w.onSuccess == stays { // by now there are imported files for an edit to take again
		w.locked(func() { w.editJob(r, -1) })
		w.drain()
	}
	stopTicking()
	w.goroutines.Wait()

	// A pass that takes nothing on trust finds nothing to import again.
	for _, j := range w.jobs {
		_ = w.ledger.RequestPass(noDeadline, j.name)
		w.runCommand("last run of "+j.name, 0, passOf(j.name))
	}
	w.goroutines.Wait()
	w.checkFinalState()
}

// declareKeys gives each dataset with a typed key a first snapshot that declares the type, for later files to rely on.
func (w *world) declareKeys(r *rand.Rand) {
	for _, d := range w.datasets {
		if !d.needsDeclaredKey() {
			continue
		}
		c := newCleanContent(r, d.feed.key, w.keyCount, d.actions[0])
		w.runCommand("first import of "+d.name, 0, w.importOf(d, c, handImport{name: d.name, declaresKey: true}))
	}
}

func (w *world) startEvent(r *rand.Rand, event int) {
	switch {
	case w.editsJobs && event >= 2 && oneIn(r, 3):
		w.startEdit(r, event)
	case oneIn(r, 3):
		w.startCommand(r, event)
	default:
		pick(r, w.feeds...).send(r)
	}
}

// startEdit edits a job, at once or after a rollback.
func (w *world) startEdit(r *rand.Rand, event int) {
	d := pick(r, w.datasets...)
	rollback := rollbackCommand(w, r, d, event)
	if rollback == nil || oneIn(r, 2) {
		w.editJob(r, event)
		return
	}
	name := fmt.Sprintf("command %d (rollback %s, then an edit)", event, d.name)
	w.spawn(func() {
		w.runCommand(name, 0, rollback)
		w.locked(func() { w.editJob(w.random(name), event) })
	})
}

// drain leaves the work to the schedule. A person steps in only for a stalled or held file that `sluice datasets` shows.
func (w *world) drain() {
	const maxMinutes = 150 // a failing job waits up to an hour
	done := false
	for minute := 0; !done; minute++ {
		time.Sleep(time.Minute)
		w.locked(func() {
			left := w.unfinishedWork()
			w.checkNothingLeftToHourlyPass(left)
			if minute == maxMinutes {
				w.violate("forgotten: long after the faults stopped, %s, with %d processes at work", left, w.busy.Load())
			}
			done = w.violation != "" || left == "" && w.busy.Load() == 0
			if done {
				return
			}
			w.decideShownHolds(minute)
			if !w.showsStalledFile() {
				return
			}
			for _, j := range w.jobs {
				name := fmt.Sprintf("run %s for a stalled file %d", j.name, minute)
				w.spawn(func() { w.runCommand(name, 0, passOf(j.name)) })
			}
		})
	}
}

func (w *world) showsStalledFile() bool {
	for _, d := range w.datasets {
		state, _ := w.ledger.Dataset(noDeadline, d.name)
		for _, refusal := range state.Refusals {
			refused, _ := w.ledger.EndedRun(noDeadline, refusal.Run)
			if refused.Status == ledger.Stalled {
				return true
			}
		}
	}
	return false
}
