package simulation

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"sluice/shared/ledger"
)

// jobEdit is a change to a job that must import nothing again.
type jobEdit struct {
	name string
	// apply returns the rules of each job that takes this one's place, by name, or nil if the edit does not fit the job.
	apply func(w *world, r *rand.Rand, j *jobFile) map[string][]*rule
}

var settingEdit = jobEdit{name: "change a setting", apply: changeSetting}

var jobEdits = []jobEdit{
	settingEdit,
	{name: "change match", apply: changeMatch},
	{name: "add a rule", apply: addRule},
	{name: "remove a rule", apply: removeRule},
	{name: "reorder the rules", apply: reorderRules},
	{name: "rename the job", apply: renameJob},
	{name: "split the job", apply: splitJob},
}

// editJob has a person change a job, and then run what they have stored.
func (w *world) editJob(r *rand.Rand, event int) {
	w.applyEdit(r, pick(r, w.jobs...), pick(r, jobEdits...), fmt.Sprint("event ", event))
}

func (w *world) applyEdit(r *rand.Rand, old *jobFile, edit jobEdit, occasion string) {
	edited := edit.apply(w, r, old)
	if edited == nil {
		return
	}
	w.log("edit of %s: %s", old.name, edit.name)
	if edited[old.name] == nil {
		w.deleteJob(old.name)
	}
	for _, name := range slices.Sorted(maps.Keys(edited)) {
		w.storeJob(name, edited[name], edit.name)
		w.invokePoll(fmt.Sprintf("run %s after the edit at %s", name, occasion), name)
	}
}

// changeSetting raises a rule's max_write_units. It prefers a rule that has refused or held a file, which it may then try again.
func changeSetting(w *world, r *rand.Rand, j *jobFile) map[string][]*rule {
	changed := pick(r, j.rules...)
	at := slices.IndexFunc(j.rules, w.hasRefusedPresentFile)
	if at >= 0 {
		changed = j.rules[at]
	}
	if changed.dataset.feed.oneAtATime {
		return nil // its refused snapshots would be tried again, and wait together
	}
	changed.edits++
	changed.edited = time.Now()
	return map[string][]*rule{j.name: j.rules}
}

func (w *world) hasRefusedPresentFile(r *rule) bool {
	for _, f := range w.present {
		for d, last := range f.runs {
			if (last.Status == ledger.Failed || last.isOpenHold()) && r.feeds(f, d) {
				return true
			}
		}
	}
	return false
}

func changeMatch(_ *world, _ *rand.Rand, j *jobFile) map[string][]*rule {
	var edited map[string][]*rule
	for _, r := range j.rules {
		if r.dataset.matches {
			r.matchEdits++
			r.edited = time.Now()
			edited = map[string][]*rule{j.name: j.rules}
		}
	}
	return edited
}

func addRule(_ *world, r *rand.Rand, j *jobFile) map[string][]*rule {
	return map[string][]*rule{j.name: withIdleRule(r, j.rules)}
}

// withIdleRule puts a copy of one of the rules before it, for a folder without files.
func withIdleRule(r *rand.Rand, rules []*rule) []*rule {
	at := r.IntN(len(rules))
	idle := *rules[at]
	idle.folder = fmt.Sprint("idle", r.Uint32())
	idle.idle = true
	return slices.Insert(slices.Clone(rules), at, &idle)
}

func removeRule(_ *world, _ *rand.Rand, j *jobFile) map[string][]*rule {
	at := slices.IndexFunc(j.rules, func(r *rule) bool { return r.idle })
	if at < 0 || len(j.rules) == 1 {
		return nil
	}
	return map[string][]*rule{j.name: slices.Delete(slices.Clone(j.rules), at, at+1)}
}

func reorderRules(_ *world, _ *rand.Rand, j *jobFile) map[string][]*rule {
	if len(j.rules) == 1 {
		return nil
	}
	rules := slices.Clone(j.rules)
	slices.Reverse(rules)
	return map[string][]*rule{j.name: rules}
}

func renameJob(w *world, _ *rand.Rand, j *jobFile) map[string][]*rule {
	return map[string][]*rule{w.newJobName(): j.rules}
}

func splitJob(w *world, r *rand.Rand, j *jobFile) map[string][]*rule {
	kept, moved := w.splitRules(r, j.rules)
	if len(moved) == 0 {
		return nil
	}
	return map[string][]*rule{j.name: kept, w.newJobName(): moved}
}
