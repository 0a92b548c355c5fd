package simulation

import (
	"time"

	"sluice/shared/ledger"
)

// These are bugs in Sluice that are not yet fixed. A history that meets one ends there, and TestHistories logs it
// without failing. Each goes from here with its fix.
const (
	hiddenStalledWorkbook = "known bug: a stalled workbook holds back later files, and a newer workbook has cleared its refusal"
	importedByBothNames   = "known bug: a pass was under way when its job was renamed or split, and both jobs imported a file"
)

func isKnownBug(violation string) bool {
	return violation == hiddenStalledWorkbook || violation == importedByBothNames
}

func (w *world) hidesStalledWorkbook() bool {
	for _, f := range w.present {
		r := f.runs[f.feed.wholeWorkbook]
		if r != nil && r.Status == ledger.Stalled && !w.showsStalledFile() {
			return true
		}
	}
	return false
}

// overlapsEdit reports whether two runs of a file are of different jobs, and one ended after its job had lost the file's rule.
func overlapsEdit(previous, next *run) bool {
	lostRuleBefore := func(r *run, ended time.Time) bool {
		lost := r.file.feed.ruleFor(r.file, r.dataset).leftJob[r.Job]
		return !lost.IsZero() && lost.Before(ended)
	}
	return previous.Job != next.Job && (lostRuleBefore(previous, previous.Ended) || lostRuleBefore(next, time.Now()))
}
