package inbox

import (
	"slices"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/source"
)

// file is a file that is there now, with what the ledger knows of it.
type file struct {
	remote source.File
	// newer are the later versions that share the path, as after an interrupted result action.
	newer  []source.File
	record ledger.File
	// methods are those that import it.
	methods []*ruleMethod
	// sidecars are those that are there, by their suffix.
	sidecars map[string]source.File
	// loadedWith has the files of this part's run, where a new part may be a correction of one of them.
	loadedWith []ledger.KeptFile

	// isListing says that this is no real file, but stands for the members of a listing.
	isListing bool
	members   []*file
	// dataset is that of a listing.
	dataset string
}

// time returns the time by which the file is ordered.
func (f *file) time() time.Time {
	return ledger.Position{Modified: f.remote.Modified, Listed: f.record.Listed}.Time()
}

// methodIDs returns the ID that each of the file's methods has in its outcomes.
//
// An outcome belongs to its dataset, whichever rule made it, so a method takes over an outcome that is
// already there, and editing a job imports nothing again. IDs matter only where several rules read one
// file into one dataset, as from two of its sheets: then each needs an outcome of its own.
func (f *file) methodIDs() map[*ruleMethod]string {
	ids := map[*ruleMethod]string{}
	isTaken := func(m *ruleMethod, id string) bool {
		return slices.ContainsFunc(f.methods, func(other *ruleMethod) bool { return ids[other] == id && other.datasetOf(f) == m.datasetOf(f) })
	}
	fromBestToWorst := []func(*ruleMethod, ledger.Outcome) bool{
		func(m *ruleMethod, o ledger.Outcome) bool { return o.RuleDigest == m.ruleDigest },
		func(m *ruleMethod, o ledger.Outcome) bool { return o.MethodID == m.defaultID },
		func(*ruleMethod, ledger.Outcome) bool { return true },
	}
	for _, fits := range fromBestToWorst {
		for _, m := range f.methods {
			for _, o := range f.record.Outcomes {
				if ids[m] == "" && fits(m, o) && m.feeds(f, o) && !isTaken(m, o.MethodID) {
					ids[m] = o.MethodID
				}
			}
		}
	}
	for _, m := range f.methods {
		for id := m.defaultID; ids[m] == ""; id += "+" {
			if !isTaken(m, id) {
				ids[m] = id
			}
		}
	}
	return ids
}

// outcomesOf returns what the method has made of the file.
func (f *file) outcomesOf(m *ruleMethod) []ledger.Outcome {
	if len(f.record.Outcomes) == 0 {
		return nil
	}
	id := f.methodIDs()[m]
	var outcomes []ledger.Outcome
	for _, o := range f.record.Outcomes {
		if o.MethodID == id && (m.takesAllSheets() || o.Dataset == m.datasetOf(f)) {
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

// isHandled reports whether the method needs no further run of the file into that dataset.
func (f *file) isHandled(m *ruleMethod, dataset string) bool {
	ids := f.methodIDs()
	return slices.ContainsFunc(f.record.Outcomes, func(o ledger.Outcome) bool {
		// A sheet may have been imported by a rule of its own, which has since been removed.
		unclaimed := !slices.ContainsFunc(f.methods, func(other *ruleMethod) bool { return ids[other] == o.MethodID })
		isOwn := o.MethodID == ids[m] || unclaimed && m.rule.PerSheet() && isCatalogued(o) == (m.method.Action == job.Catalog)
		return o.Dataset == dataset && isOwn && !o.Outdated(m.ruleDigest)
	})
}

// isPending reports whether the method has yet to give the file an outcome.
func (f *file) isPending(m *ruleMethod) bool {
	outcomes := f.outcomesOf(m)
	if slices.ContainsFunc(outcomes, func(o ledger.Outcome) bool { return o.Outdated(m.ruleDigest) }) {
		return true
	}
	if m.takesAllSheets() {
		return !slices.Contains(f.record.SheetsDone, f.methodIDs()[m])
	}
	return len(outcomes) == 0
}

// isOpen reports whether the file is pending or held. A held set is looked at again when another part comes,
// which may be the one that it lacked.
func (f *file) isOpen(m *ruleMethod) bool { return f.isPending(m) || f.hasOutcome(ledger.Held) }

// hasOutcome reports whether one of the file's methods has given it that outcome.
func (f *file) hasOutcome(status ledger.Status) bool {
	return slices.ContainsFunc(f.methods, func(m *ruleMethod) bool {
		return slices.ContainsFunc(f.outcomesOf(m), func(o ledger.Outcome) bool { return o.Status == status })
	})
}

// isDone reports whether every method has given this version of the file an outcome.
func (f *file) isDone() bool {
	return f.record.Version == f.remote.Version && !slices.ContainsFunc(f.methods, f.isPending)
}

// dueAction returns the result action that is to be done now, or the zero action.
func (f *file) dueAction() job.ResultAction {
	// A file stays if no copy was kept, or if a person has yet to deal with it.
	if !f.isDone() || f.record.Blob == "" || f.hasOutcome(ledger.Abandoned) || f.hasOutcome(ledger.Held) {
		return job.ResultAction{}
	}
	refused := f.hasOutcome(ledger.Failed)
	var action job.ResultAction
	for _, m := range f.methods {
		actions := m.rule.ResultActions.Success
		if refused {
			actions = m.rule.ResultActions.Failure
		}
		// Of two rules' actions, the one that keeps the file wins.
		if len(actions) > 0 && action.Type != job.MoveFile {
			action = actions[0]
		}
	}
	return action
}

func (f *file) hasDueAction() bool { return f.dueAction().Type != "" }

func (f *file) hasSuccessAction() bool {
	return slices.ContainsFunc(f.methods, func(m *ruleMethod) bool { return len(m.rule.ResultActions.Success) > 0 })
}
