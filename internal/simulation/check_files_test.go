package simulation

import (
	"slices"
	"strings"
	"time"

	"sluice/shared/changeset"
	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// fileChecks see each run of a file as it is committed. It has its prediction, and is not yet among its file's runs.
var fileChecks = []func(*world, *run){
	checkSettled,
	checkWholeSet,
	checkOnce,
	checkOrder,
	checkArrivesNow,
	checkPlacedLast,
	checkEvidence,
	checkApproval,
	checkCounts,
	checkCopiesKept,
}

func (w *world) checkImport(r *run) {
	d := r.dataset
	w.identifyFiles(r)
	switch {
	case r.Status == ledger.Stalled: // that depends on the faults, not on the file
		w.reach("file stalled")
		r.want = prediction{status: ledger.Stalled}
	case r.mixesDays():
		r.want = d.predictMixed(r.at)
	case r.file.isFor(d):
		r.want = d.predict(requestOf(r))
	default:
		w.violate("%s takes %s, which has nothing for that dataset", r.ID, r.file)
	}
	if r.want.status == ledger.Applying && r.isHeldAsUnusual() {
		r.want.hold("unusual")
	}
	for _, check := range fileChecks {
		check(w, r)
	}
	if r.tookLastPlace() {
		r.at = chosenPosition(r)
	}
	for _, f := range r.files {
		mayHaveAction := f.hasOutcome(d) && !f.runs[d].isOpenHold()
		f.retried = f.retried || r.Retries != "" && !r.isApproval() || mayHaveAction
		f.stalled = f.stalled || r.Status == ledger.Stalled
		f.runs[d] = r
	}
}

// identifyFiles finds the files that the run says it took, and their place in the order.
func (w *world) identifyFiles(r *run) {
	switch {
	case r.Retries != "":
		r.repeats = r.dataset.runWithID(r.Retries)
		r.files = r.repeats.files
		r.at = r.repeats.at
		if !r.isApproval() {
			w.reach("retry")
		}
	case r.planner.given != nil:
		w.reach("import")
		r.files = []*file{r.planner.given}
		r.at = chosenPosition(r)
	default:
		for _, kept := range r.Origin.Files {
			r.files = append(r.files, w.versions[kept.Version])
		}
		r.at = positionIn(r.Job, r.files...)
	}
	r.file = r.files[len(r.files)-1]
}

func requestOf(r *run) request {
	asked := request{content: r.content(), at: r.at, last: chosenPosition(r), force: r.planner.forced}
	switch {
	case r.isApproval():
		asked.asNewest = r.repeats.want.datedBefore
		asked.approvedChanges = r.repeats.want.watchedChanges
	case r.repeats != nil:
		asked.asNewest = r.repeats.Status == ledger.Superseded || asked.force && r.repeats.hasFinding(finding.DatedBefore)
	}
	return asked
}

// tookLastPlace reports whether the run moves a delta from before the applied snapshot to the end of the order.
func (r *run) tookLastPlace() bool {
	return r.Status == ledger.Applying && r.want.datedBefore && r.file.action != job.Replace
}

func checkSettled(w *world, r *run) {
	if !r.isFromPass() {
		return
	}
	for _, f := range r.files {
		if f.partial || w.sftp && time.Since(f.written) < settleTime {
			w.violate("order: %s took %s before it had settled", r.ID, f)
		}
	}
}

// checkOnce holds whatever has been done to the jobs. Only a refusal or a hold is tried again, and only under a changed rule.
func checkOnce(w *world, r *run) {
	for _, f := range r.files {
		if r.isFromPass() && f.hasOutcome(r.dataset) {
			w.checkAnotherRun(r, f)
		}
	}
}

func (w *world) checkAnotherRun(r *run, f *file) {
	previous := f.runs[r.dataset]
	switch {
	case r.mayRejoinSet(f):
		if previous.Status == ledger.Succeeded && r.Status == ledger.Applying {
			w.reachIn(f.feed, "corrected part loaded with the others again")
		}
	case previous.Status == ledger.Failed && ruleMayDiffer(previous, r):
		w.reach("refused file tried again after its rule changed")
	case previous.Status == ledger.Held && ruleMayDiffer(previous, r):
		w.reach("held file tried again after its rule changed")
	default:
		w.violate("once: %s imports %s again, after %s", r.ID, f, previous.ID)
	}
}

// ruleMayDiffer reports whether two runs of one file may have had different settings.
func ruleMayDiffer(previous, next *run) bool {
	edited := next.file.feed.ruleFor(next.file, next.dataset).edited
	if previous.rejects != nil {
		previous = previous.rejects
	}
	if previous.Retries != "" { // a retry falls back on the settings of the run that it repeats
		return !edited.IsZero()
	}
	return edited.After(previous.planner.started) || edited.After(next.planner.started)
}

// checkOrder holds a file to its place among those that the pass saw.
func checkOrder(w *world, r *run) {
	if !r.isFromPass() || r.Status != ledger.Applying {
		return
	}
	d := r.dataset
	f := r.file
	for _, other := range r.planner.listings[f.feed.name] {
		waiting := other.isFor(d) && !other.hasOutcome(d) && !other.mayBeAbandoned(d)
		if !waiting || other.set != nil && !r.planner.sawLoadable(other.set) || slices.Contains(r.files, other) || !r.planner.jobs[r.Job].feeds(other, d) {
			continue
		}
		at := positionIn(r.Job, other)
		older := r.at.after(at)
		superseded := d.applied.snapshot.after(at)
		switch {
		case older && (other.partial || f.action != job.Replace && !superseded):
			w.violate("order: %s takes %s before the older %s", r.ID, f, other)
		case other.action == job.Replace && !older && !w.sftp: // on SFTP it may not have settled
			w.violate("order: %s takes %s while the newer snapshot %s waits", r.ID, f, other)
		}
	}
}

func checkArrivesNow(w *world, r *run) {
	at := r.Origin.Position.Modified
	if r.planner.given != nil && (at.Before(r.Started.Add(-time.Second)) || at.After(time.Now())) {
		w.violate("order: %s was given to import, and does not count as arriving now", r.File)
	}
}

// checkPlacedLast judges the position that Sluice has chosen for a file that counts as the newest.
func checkPlacedLast(w *world, r *run) {
	isChosen := r.planner.given != nil || r.tookLastPlace()
	if isChosen && !r.dataset.applied.isBefore(chosenPosition(r)) {
		w.violate("order: %s is to count as the newest file, and is placed before an applied one", r.ID)
	}
}

func checkCounts(w *world, r *run) {
	if r.Status != ledger.Applying || r.want.status != ledger.Applying {
		return
	}
	if r.Counts != r.want.counts {
		w.violate("promise 6: %s counts %+v, and the model %+v", r.ID, r.Counts, r.want.counts)
	}
	places := map[string]bool{}
	if r.Notes != "" {
		for note, err := range changeset.Notes(noDeadline, w.store.Blobs, r.Notes) {
			if err != nil {
				w.violate("promise 6: %v", err)
			}
			if note.Kind != changeset.PartlySkipped { // such a row counts as updated
				places[note.Place] = true
			}
		}
	}
	delete(places, "")
	if len(places) != r.Skipped+r.Rejected {
		w.violate("promise 6: %s gives %d places for %d rows skipped or rejected", r.ID, len(places), r.Skipped+r.Rejected)
	}
}

func checkCopiesKept(w *world, r *run) {
	if r.Status == ledger.Stalled {
		return
	}
	for i, f := range r.files {
		kept, err := w.readKeptFile(r.Origin.Files[i].Blob)
		switch {
		case err == nil && kept == f.text:
			f.kept = true
		case f.stalled && r.Status == ledger.Superseded: // it is too much to fetch
		case r.Status == ledger.Superseded && w.onSuccess == stays: // no action will remove it
		default:
			w.violate("promise 5: no copy of %s was kept with %s: %v", f, r.ID, err)
		}
	}
}

func (w *world) readKeptFile(name string) (string, error) {
	var text strings.Builder
	err := store.CopyKeptFile(noDeadline, &text, w.store.Blobs, name)
	return text.String(), err
}
