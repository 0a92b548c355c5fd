package simulation

import (
	"maps"
	"slices"

	"sluice/shared/finding"
	"sluice/shared/ledger"
)

// content returns what the run's files hold together.
func (r *run) content() content {
	if r.file.set == nil {
		return r.file.contents[r.dataset]
	}
	whole := content{action: r.file.action}
	for _, f := range r.files {
		part := f.contents[r.dataset]
		whole.rows = append(whole.rows, part.rows...)
		whole.garbled = whole.garbled || part.garbled
	}
	return whole
}

// mixesDays reports whether the run has parts of more than one set.
func (r *run) mixesDays() bool {
	return slices.ContainsFunc(r.files, func(f *file) bool { return !f.isReadyFile && f.set != r.file.set })
}

// predictMixed holds the parts of several days unread, unless they are needless anyway.
func (d *dataset) predictMixed(at position) prediction {
	if d.applied.snapshot.supersedes(at) {
		return prediction{status: ledger.Superseded, supersededBy: d.applied.snapshot}
	}
	return prediction{status: ledger.Held, events: []string{"held: parts of two days"}}
}

// checkWholeSet lets a pass load a set that lacks a part only if a ready file came too early, and nothing showed that.
func checkWholeSet(w *world, r *run) {
	set := r.file.set
	if set == nil && len(r.files) > 1 {
		w.violate("combine: %s takes %v, which are no set", r.ID, r.files)
	}
	if set == nil || !r.isFromPass() || r.Status == ledger.Stalled || r.mixesDays() {
		return
	}
	for _, part := range set.parts {
		isThatPart := func(f *file) bool { return f.set == set && f.Path == part.Path }
		switch {
		case slices.ContainsFunc(r.files, isThatPart):
		case r.Status == ledger.Superseded:
			w.reachIn(r.file.feed, "incomplete set superseded")
		case set.readyTooEarly && !slices.ContainsFunc(r.planner.listings[part.feed.name], isThatPart):
			w.reachIn(r.file.feed, "ready file seen before the last part")
		default:
			w.violate("combine: %s takes %v without %s", r.ID, r.files, part.Path)
		}
	}
	if r.Status == ledger.Applying && slices.ContainsFunc(r.files, func(f *file) bool { return f.isCorrection }) {
		w.reachIn(r.file.feed, "corrected part imported")
	}
}

// mayRejoinSet reports whether a part that has had a run may have another, with a member of the set that is new.
func (r *run) mayRejoinSet(part *file) bool {
	hasNewMember := slices.ContainsFunc(r.files, func(f *file) bool { return !f.hasOutcome(r.dataset) })
	previous := part.runs[r.dataset]
	return hasNewMember && (previous.wasHeld || previous.rejects != nil || part.feed.hasReadyFile)
}

func (r *run) isHeldAsMixed() bool {
	return r.hasFinding(finding.MixedParts) || r.hasFinding(finding.SlowParts)
}

func (w *world) isLoadable(set *partSet) bool {
	return set.isLoadableAmong(slices.Collect(maps.Values(w.present)))
}

func (p *process) sawLoadable(set *partSet) bool {
	return set.isLoadableAmong(p.listings[set.parts[0].feed.name])
}

// isLoadableAmong reports whether all of the set is among those files and waiting, with any ready file after its last part.
func (set *partSet) isLoadableAmong(files []*file) bool {
	members := slices.Clone(set.parts)
	if set.parts[0].feed.hasReadyFile {
		members = append(members, set.readyFile)
	}
	return !set.readyTooEarly && !slices.ContainsFunc(members, func(f *file) bool {
		return !slices.Contains(files, f) || f.hasOutcome(f.feed.datasets[0])
	})
}

// mayStayWaiting reports whether a file without an outcome is of a broken set, and people have been told of any data in it.
func (w *world) mayStayWaiting(f *file) bool {
	return f.set != nil && !w.isLoadable(f.set) && (f.isReadyFile || f.waitAlerted)
}

// noteWaitAlert takes the alert to be about the parts that the pass saw of the named file's day.
// Where names do not tell the days apart, the parts of other days wait with them.
func (w *world) noteWaitAlert(p *process, a alert) {
	from := w.datasetIn(ledger.Slug(a.Dataset)).feed
	w.reachIn(from, "waiting parts raised an alert")
	listed := p.listings[from.name]
	named := listed[slices.IndexFunc(listed, func(f *file) bool { return f.Path == a.File })]
	for _, f := range listed {
		if f.set == named.set || !from.namesHaveDates {
			f.waitAlerted = true
		}
	}
}
