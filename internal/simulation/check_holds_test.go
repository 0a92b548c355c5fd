package simulation

import (
	"slices"

	"sluice/shared/finding"
	"sluice/shared/ledger"
)

// predictedKinds are the findings that do not come from the anomaly detector.
var predictedKinds = []finding.Kind{finding.DatedBefore, finding.WatchedChange, finding.OtherFolder, finding.MixedParts, finding.SlowParts}

// isHeldAsUnusual reports whether the detector has held the file, which the model does not predict.
// It may not do so for what the person who approves has seen, unless that has grown.
func (r *run) isHeldAsUnusual() bool {
	if r.Status != ledger.Held || r.dataset.allowsUnusual || r.planner.forced {
		return false
	}
	return slices.ContainsFunc(r.Findings, func(found finding.Finding) bool {
		wasSeen := r.isApproval() && slices.ContainsFunc(r.repeats.Findings, func(seen finding.Finding) bool {
			return seen.Kind == found.Kind && seen.Column == found.Column && seen.Rows >= found.Rows
		})
		return !wasSeen && !slices.Contains(predictedKinds, found.Kind)
	})
}

func (r *run) hasFinding(kind finding.Kind) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Kind == kind })
}

// checkEvidence holds a held run to showing all the reasons that the model knows of.
func checkEvidence(w *world, r *run) {
	if r.Status != ledger.Held || r.want.status != ledger.Held {
		return
	}
	showsOrder := r.hasFinding(finding.DatedBefore) == r.want.datedBefore
	showsChanges := r.hasFinding(finding.WatchedChange) == (r.want.watchedChanges > 0)
	if !showsOrder || !showsChanges || r.isHeldAsMixed() != r.mixesDays() {
		w.violate("promise 8: %s does not show the evidence that the model has (%q): %s", r.ID, r.want.events, r.Error)
	}
}

// checkApproval lets a hold be followed only once.
func checkApproval(w *world, r *run) {
	if !r.isApproval() {
		return
	}
	held := r.repeats
	if held != r.planner.decision.held || !held.isOpenHold() {
		w.violate("promise 8: %s approves %s, which is not waiting for that", r.ID, held.ID)
	}
	if r.Status == ledger.Held {
		w.reach("approved file held again")
	}
	if r.Status != ledger.Applying {
		return
	}
	later := r.dataset.runs[slices.Index(r.dataset.runs, held):]
	if slices.ContainsFunc(later, func(other *run) bool { return other.Status == ledger.Succeeded && other.file != nil }) {
		w.reach("approval after later files")
	}
	present := w.present[r.file.Path]
	switch {
	case held.Job == "":
		w.reach("approval of a file given by hand")
	case present == nil:
		w.reach("approval of a file that its sender removed")
	case present != r.file:
		w.reach("approval of a file that its sender replaced")
	}
}

// checkRejection sees a held run committed again. The commit takes the place of the hold among its files' runs.
func (w *world) checkRejection(r, held *run) {
	choice := r.planner.decision
	if choice.held != held || choice.approves || !held.isOpenHold() {
		w.violate("promise 8: %s ends %s, which is not waiting for that", r.planner.name, held.ID)
	}
	w.reach("held file rejected")
	held.followedBy = r
	r.want = prediction{status: ledger.Failed}
	r.file = held.file
	r.files = held.files
	r.at = held.at
	r.rejects = held
	for _, f := range r.files {
		if f.runs[r.dataset] == held {
			f.runs[r.dataset] = r
		}
	}
}

// closeHolds ends the holds that an ended run has made needless: another of the same files, or a later snapshot.
func (w *world) closeHolds(by *run) {
	if by.file == nil || by.rejects != nil || by.Status == ledger.Stalled {
		return
	}
	for _, held := range by.dataset.openHolds() {
		switch {
		case held == by:
		case held == by.repeats || !held.at.after(by.at) && !by.at.after(held.at):
			held.followedBy = by
		case by.Status == ledger.Succeeded && by.Origin.Snapshot && by.at.supersedes(held.at):
			w.reach("held file superseded by a later snapshot")
			held.followedBy = by
			held.Status = ledger.Superseded
			held.want.supersededBy = by.at
		}
	}
}

// checkHoldsClosed compares what the history says of each hold with the model.
func checkHoldsClosed(w *world, d *dataset) {
	for _, r := range d.runs {
		if !r.wasHeld {
			continue
		}
		want := r.Status
		if r.followedBy != nil && r.followedBy.rejects == r {
			want = ledger.Failed
		}
		recorded, err := w.ledger.EndedRun(noDeadline, r.ID)
		if err != nil || recorded.IsOpenHold() || recorded.Status != want {
			w.violate("at the end: the held run %s is %s and followed by %q, and the model says %s", r.ID, recorded.Status, recorded.FollowedBy, want)
		}
	}
}
