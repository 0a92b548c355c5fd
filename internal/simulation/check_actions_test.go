package simulation

import (
	"slices"
	"time"

	"sluice/shared/ledger"
)

// outcomesOf returns the file's outcome for each dataset that takes it, and whether it has them all. A hold is none yet.
func outcomesOf(f *file) (outcomes []ledger.Status, complete bool) {
	for d := range f.contents {
		switch {
		case f.hasOutcome(d) && f.runs[d].Status == ledger.Held:
			return nil, false
		case f.hasOutcome(d):
			outcomes = append(outcomes, f.runs[d].Status)
		case f.mayBeAbandoned(d):
			outcomes = append(outcomes, ledger.Abandoned)
		default:
			return nil, false
		}
	}
	return outcomes, true
}

// destinationOf says what the result actions must do with a file that has those outcomes.
func (w *world) destinationOf(f *file, outcomes []ledger.Status) destination {
	switch {
	case slices.Contains(outcomes, ledger.Abandoned) || !f.kept:
		return stays
	case slices.Contains(outcomes, ledger.Failed):
		return w.onFailure
	default:
		return w.onSuccess
	}
}

func (w *world) checkResultAction(p *process, f *file, to destination) {
	w.log("%s: %s goes to %s", p.name, f, to)
	if w.sftp && !f.hasEndMark() && time.Since(f.written) < pausedUploadTime {
		w.violate("promise 5: %s went to %s while its upload may only have paused", f, to)
	}
	if f.retried {
		return // a retry may change the outcome while the action of the old one is under way
	}
	outcomes, complete := outcomesOf(f)
	want := w.destinationOf(f, outcomes)
	switch {
	case !complete:
		w.violate("promises 5 and 8: %s went to %s before every dataset had an outcome", f, to)
	case to != want:
		w.violate("promise 5: %s went to %s, and its outcomes call for %q", f, to, want)
	case to == w.onSuccess:
		w.reach("success action")
	case slices.Contains(outcomes, ledger.Succeeded):
		w.reach("failure action")
		w.reachIn(f.feed, "one dataset took a file that another refused")
	default:
		w.reach("failure action")
	}
}

// checkEventsRemembered does not wait for the end, by when another file's event may have made up for a lost one.
func (w *world) checkEventsRemembered() {
	for _, j := range w.jobs {
		for _, f := range w.present {
			if !f.eventTaken || f.listedBy[j.name] || !j.takes(f) || !j.created.Before(f.written) {
				continue
			}
			if !w.isPending(j) {
				w.violate("forgotten: the event of %s was taken, no pass has seen the file, and %s is not pending", f, j.name)
			}
		}
	}
}

func (w *world) isPending(j *jobFile) bool {
	state, _ := w.ledger.Job(noDeadline, j.name)
	return state.Pending || state.Holder != ""
}

// unfinishedWork names some work that the importer has yet to do, if there is any.
func (w *world) unfinishedWork() string {
	for _, d := range w.datasets {
		if d.active != nil {
			return d.active.ID + " is unfinished"
		}
	}
	for _, d := range w.datasets {
		for _, held := range d.openHolds() {
			return held.ID + " is held"
		}
	}
	for _, f := range w.present {
		outcomes, complete := outcomesOf(f)
		if !complete && w.mayStayWaiting(f) {
			continue
		}
		if !complete {
			return f.String() + " has no outcome"
		}
		// A workbook can stall, and be given up, after its last sheet has been imported.
		givenUp := f.feed.wholeWorkbook != nil && f.mayBeAbandoned(f.feed.wholeWorkbook)
		if w.destinationOf(f, outcomes) != stays && !givenUp {
			return f.String() + " has not had its result action"
		}
	}
	for _, j := range w.jobs {
		if w.isPending(j) {
			return j.name + " is still pending"
		}
	}
	return ""
}

// hasWorkInHand reports whether anything but a job's regular pass will do more: a process, the next tick or a person.
func (w *world) hasWorkInHand() bool {
	for _, d := range w.datasets {
		if d.active != nil || len(d.openHolds()) > 0 {
			return true
		}
	}
	for _, j := range w.jobs {
		state, _ := w.ledger.Job(noDeadline, j.name)
		if w.isPending(j) || !state.WakeAt.IsZero() {
			return true
		}
	}
	return w.busy.Load() > 0 || w.showsStalledFile()
}

// checkNothingLeftToHourlyPass keeps that pass, which is there for lost events, from covering up for forgotten work.
func (w *world) checkNothingLeftToHourlyPass(left string) {
	if !w.sftp && !w.needsHourlyPass && left != "" && !w.hasWorkInHand() {
		w.violate("forgotten: %s, and nothing will see to that before the hourly pass", left)
	}
}
