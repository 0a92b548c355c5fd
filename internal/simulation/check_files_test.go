package simulation

import (
	"io"
	"slices"
	"time"

	"sluice/shared/changeset"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

// fileChecks see each run of a file as it is committed. It has its prediction, and is not yet among its file's runs.
var fileChecks = []func(*world, *run){
	checkSettled,
	checkWholeSet,
	checkOnce,
	checkOrder,
	checkArrivesNow,
	checkCounts,
	checkCopiesKept,
}

func (w *world) checkImport(r *run) {
	d := r.dataset
	if r.planner.given != nil {
		w.reach("import")
		r.file = r.planner.given
		r.file.Modified = r.Origin.Position.Modified
	} else {
		r.file = w.versions[r.Origin.Files[0].Version]
	}
	if r.Retries != "" {
		w.reach("retry")
	}
	switch {
	case r.Status == ledger.Stalled: // that depends on the faults, not on the file
		w.reach("file stalled")
		r.want = prediction{status: ledger.Stalled}
	case r.file.isFor(d):
		r.want = d.predict(r.file.contents[d], r.file.orderTime(), r.planner.forced)
	default:
		w.violate("%s takes %s, which has nothing for that dataset", r.ID, r.file)
	}
	for _, check := range fileChecks {
		check(w, r)
	}
	for _, f := range r.file.members() {
		f.retried = f.retried || r.Retries != "" || f.hasOutcome(d)
		f.stalled = f.stalled || r.Status == ledger.Stalled
		f.runs[d] = r
	}
}

// filesOf returns the files that the run says it took.
func (w *world) filesOf(r *run) []*file {
	if r.planner.given != nil {
		return []*file{r.planner.given}
	}
	var files []*file
	for _, kept := range r.Origin.Files {
		files = append(files, w.versions[kept.Version])
	}
	return files
}

func checkSettled(w *world, r *run) {
	if !r.isFromPass() {
		return
	}
	for _, f := range w.filesOf(r) {
		if f.partial || w.sftp && time.Since(f.written) < settleTime {
			w.violate("order: %s took %s before it had settled", r.ID, f)
		}
	}
}

func checkWholeSet(w *world, r *run) {
	got := w.filesOf(r)
	want := r.file.members()
	lacksOne := slices.ContainsFunc(want, func(f *file) bool { return !slices.Contains(got, f) })
	if lacksOne || len(got) != len(want) {
		w.violate("combine: %s takes %v, and the set is %v", r.ID, got, want)
	}
}

// checkOnce holds whatever has been done to the jobs. Only a refusal is tried again, and only under a changed rule.
func checkOnce(w *world, r *run) {
	if !r.isFromPass() || !r.file.hasOutcome(r.dataset) {
		return
	}
	previous := r.file.runs[r.dataset]
	if previous.Status == ledger.Failed && ruleMayDiffer(previous, r) {
		w.reach("refused file tried again after its rule changed")
		return
	}
	if overlapsEdit(previous, r) {
		w.violate(importedByBothNames)
	}
	w.violate("once: %s imports %s again, after %s", r.ID, r.file, previous.ID)
}

// ruleMayDiffer reports whether two runs of one file may have had different settings.
func ruleMayDiffer(previous, next *run) bool {
	edited := next.file.feed.ruleFor(next.file, next.dataset).edited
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
		if !waiting || slices.Contains(f.members(), other) || !r.planner.jobs[r.Job].feeds(other, d) {
			continue
		}
		older := other.Modified.Before(f.Modified)
		superseded := d.applied.snapshot.After(other.Modified)
		switch {
		case older && (other.partial || f.action != job.Replace && !superseded):
			w.violate("order: %s takes %s before the older %s", r.ID, f, other)
		case other.action == job.Replace && other.Modified.After(f.Modified) && !w.sftp: // on SFTP it may not have settled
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
			places[note.Place] = true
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
	for i, f := range w.filesOf(r) {
		kept, err := w.readBlob(r.Origin.Files[i].Blob)
		switch {
		case err == nil && kept == f.text:
			f.kept = true
		case f.stalled && r.Status == ledger.Superseded: // it is too much to fetch
		default:
			w.violate("promise 5: no copy of %s was kept with %s: %v", f, r.ID, err)
		}
	}
}

func (w *world) readBlob(name string) (string, error) {
	body, err := w.store.Blobs.Open(noDeadline, name, 0, -1)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(body)
	return string(text), err
}
