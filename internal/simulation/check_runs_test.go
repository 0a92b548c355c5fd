package simulation

import (
	"fmt"
	"maps"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// checkLock follows each change that a process makes to a table's entry in the ledger.
func (w *world) checkLock(p *process, d *dataset, state ledger.TableState) {
	d.workersMayWrite = state.Execution != "" || state.Draining
	if !p.worker {
		d.lockHolder = p
	}
	next := state.Run
	if d.active != nil && (next == nil || next.ID != d.active.ID) {
		w.checkRecorded(d.active)
		d.active = nil
	}
	if next == nil || d.active != nil && d.active.hasEnded() {
		return
	}
	if d.active == nil {
		d.active = &run{Run: *next, dataset: d, planner: p, rowsBefore: maps.Clone(d.rows), appliedBefore: d.applied}
		d.active.wasHeld = next.Status == ledger.Held
		w.log("%s committed %s: %s %s, %s %s", p.name, next.ID, next.Action, next.File, next.Status, next.Error)
		w.checkCommit(d.active)
		d.indexMayBeDamaged = false
		d.runs = append(d.runs, d.active)
	}
	r := d.active
	r.Run = *next
	if r.hasEnded() {
		w.checkEnd(p, r)
	} else if r.Status == ledger.Stalled {
		w.reach("run stalled")
	}
}

func (w *world) checkRecorded(r *run) {
	recorded, err := w.ledger.EndedRun(noDeadline, r.ID)
	if !r.hasEnded() || err != nil || recorded.Status != r.Status {
		w.violate("promise 3: %s (%s) gave up its table before it was finished and recorded", r.ID, r.Status)
	}
}

func (w *world) checkCommit(r *run) {
	d := r.dataset
	earlier := d.runWithID(r.ID)
	switch {
	case earlier != nil:
		w.checkRejection(r, earlier)
	case r.Action == ledger.ActionRollback:
		w.checkRollback(r)
	default:
		w.checkImport(r)
	}
	if r.Status != r.want.status {
		w.violate("outcome: %s is %s (%s), and the model says %s %q", r.ID, r.Status, r.Error, r.want.status, r.want.events)
	}
	if r.Status == ledger.Applying && !d.table.External && !d.recoverable {
		w.violate("%s writes to a table without point-in-time recovery", r.ID)
	}
	w.reach(r.want.events...)
	w.reachIn(d.feed, r.want.events...)
}

func (w *world) checkRollback(r *run) {
	last := r.dataset.lastChange
	if last == nil || r.Undoes != last.ID {
		w.violate("%s undoes %s, which is not the last run that changed anything", r.ID, r.Undoes)
		return
	}
	r.want = r.dataset.predictRollback(last)
	last.rolledBack = true
}

// checkWrite sees each change as it lands. If all pass, a reader has seen only old and new rows.
func (w *world) checkWrite(p *process, d *dataset, change store.Change) {
	r := d.active
	if r == nil || r.hasEnded() {
		w.violate("promises 1 and 3: %s wrote %s/%s while no run was applying", p.name, d.name, change.Key)
		return
	}
	switch {
	case p.worker && d.workersMayWrite:
		w.reach("execution wrote")
	case p.worker || p != d.lockHolder:
		w.violate("lease: %s wrote %s/%s after %s had taken the table", p.name, d.name, change.Key, d.lockHolder.name)
	}
	if change.Op == store.Delete {
		w.checkDelete(p, r, change)
	} else {
		w.checkPut(p, r, change)
	}
}

func (w *world) checkPut(p *process, r *run, change store.Change) {
	d := r.dataset
	key := d.modelKey(change.Key, change.After)
	want, wanted := r.want.rows[key]
	d.rows[key] = want
	if !wanted || change.After != d.feed.key.item(want) {
		w.violate("promises 2 and 7: %s wrote %s/%s as %v during %s, which is to make it %v",
			p.name, d.name, key, change.After.Fields(), r.ID, want)
	}
}

func (w *world) checkDelete(p *process, r *run, change store.Change) {
	d := r.dataset
	key := d.modelKey(change.Key, change.Before)
	delete(d.rows, key)
	_, wanted := r.want.rows[key]
	if wanted {
		w.violate("promise 2: %s deleted %s/%s, which %s is to keep", p.name, d.name, key, r.ID)
	}
	for other, want := range r.want.rows {
		if !d.rows.holds(other, want) {
			w.violate("puts first: %s deleted %s/%s before all the puts of %s had landed", p.name, d.name, key, r.ID)
		}
	}
}

func (w *world) checkEnd(p *process, r *run) {
	d := r.dataset
	w.log("%s ended %s as %s", p.name, r.ID, r.Status)
	w.reachEnd(p, r)
	wrote := r.want.status == ledger.Applying
	switch {
	case r.Status == ledger.Succeeded && !maps.Equal(d.rows, r.want.rows):
		w.violate("promise 4: %s succeeded, and the table differs (-want +got):\n%s",
			r.ID, cmp.Diff(r.want.rows, d.rows, cmp.AllowUnexported(row{})))
	case r.Status == ledger.Abandoned && !p.abandons:
		w.violate("promise 3: %s was abandoned, and not by a person: %s", r.ID, r.Error)
	case r.Status != ledger.Succeeded && r.Status != ledger.Abandoned && wrote:
		w.violate("promise 3: %s began to write, and ended as %s", r.ID, r.Status)
	}
	w.closeHolds(r)
	if r.wasHeld {
		w.reactToHold(r)
	}
	if !wrote {
		return
	}
	if !maps.Equal(r.rowsBefore, r.want.rows) || !d.applied.started || r.Action == ledger.ActionRollback {
		d.lastChange = r
	}
	d.applied = r.want.applied
}

// reachEnd records the events that the end of a run stands for.
func (w *world) reachEnd(p *process, r *run) {
	w.reach("run "+string(r.Status), fmt.Sprint(r.Action, " ", r.Status))
	if r.planner != p {
		w.reach("run finished by another process")
		if time.Now().Before(r.planner.frozenUntil) && !r.planner.dead {
			w.reach("run taken from a frozen writer")
		}
	}
	from := r.dataset.feed
	switch {
	case r.Status == ledger.Failed && r.isFromPass():
		w.reachIn(from, "file refused")
	case r.Status != ledger.Succeeded:
	case r.Action == ledger.ActionRollback:
		w.reachIn(from, "rolled back")
	case r.isFromPass():
		w.reachImported(r)
	case r.Retries == "" && len(r.dataset.runs) > 1:
		w.reachIn(from, "imported by hand")
	}
}

func (w *world) reachImported(r *run) {
	f := r.file
	w.reachIn(f.feed, "file imported")
	w.reach(datedBy(f.clock))
	if f.eventLost {
		w.reach("file imported whose event was lost")
	}
	for _, earlier := range r.dataset.runs {
		isTie := earlier != r && earlier.Status == ledger.Succeeded && earlier.at.time().Equal(r.at.time())
		if isTie && earlier.at.isDelta != r.at.isDelta {
			w.reach("snapshot and delta of one time imported")
		} else if isTie && r.at.isDelta {
			w.reach("deltas of one time imported")
		}
	}
	if f.action != job.Replace {
		w.reachIn(f.feed, "delta imported")
	}
	if f.text == "" && f.set == nil {
		w.reachIn(f.feed, "0-byte file imported")
	}
	if f.set != nil && f.feed.sent[0].set != f.set {
		w.reachIn(f.feed, "second set imported")
	}
	if w.editsJobs {
		return // one job may have had two names
	}
	for _, earlier := range r.dataset.runs {
		if earlier.Job != "" && earlier.Job != r.Job {
			w.reach("two jobs fed one dataset")
		}
	}
	for _, other := range f.runs {
		if other.Job != r.Job {
			w.reach("two jobs took one file")
		}
	}
}

// checkExpiry is told of each blob that is marked to expire.
func (w *world) checkExpiry(blob string) {
	for _, d := range w.datasets {
		if d.active != nil && !d.active.hasEnded() && d.active.Plan.Blob == blob {
			w.violate("the plan of %s may expire, though the run is unfinished", d.active.ID)
		}
	}
}
