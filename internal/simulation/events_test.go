package simulation

import "fmt"

// requiredEvents lists what the histories must reach between them, or their passing would prove little.
// An event is recorded by world.reach.
func requiredEvents() []string {
	events := []string{
		"replace succeeded", "upsert succeeded", "insert succeeded", "update succeeded", "delete succeeded", "rollback succeeded",
		"run superseded", "run abandoned", "run stalled", "file stalled", "run finished by another process", "retry", "import",
		"refused: garbled", "refused: rejects", "refused: empty", "refused: duplicates", "refused: deletions",
		"late snapshot imported", "late delta gave way", "row rejected", "delete_when",

		"held: dated before the snapshot", "held: watched column", "held: unusual", "held file rejected", "approved file held again",
		"approval killed before its commit", "approval killed after its commit", "two approvals at once", "approval beside a rejection",
		"approval after later files", "approval of a file given by hand",
		"approval of a file that its sender replaced", "approval of a file that its sender removed",
		"held file superseded by a later snapshot", "held file tried again after its rule changed",

		"late file superseded since it would change nothing", "imported as the newest file",
		"snapshot and delta of one time imported", "deltas of one time imported", "file imported whose event was lost",

		"match in the middle of a killed run", "match after an abandoned run", "match after a rollback",
		"match after its steps changed", "match after a hand edit", "index took in a hand edit", "match by a mistyped name",
		"found through an index pair", "scanned since an index pair lacks records", "find in the middle of a run",

		"content came back", "half-written file listed",
		"changed before " + string(sourceFetch), "changed before " + string(sourceDelete), "changed before " + string(sourceMove),
		"success action", "failure action",

		"run taken from a frozen writer", "killed at its deadline", "interrupted",
		"execution wrote", "execution had several writers", "execution failed", "execution succeeded",

		"two jobs fed one dataset", "two jobs took one file",
		"rolled-back file listed after an edit", "refused file tried again after its rule changed",
	}
	for _, kind := range feedKinds {
		for _, event := range append([]string{"file imported", "file refused", "rolled back"}, kind.events...) {
			events = append(events, kind.name+": "+event)
		}
	}
	for _, c := range wrongClocks {
		events = append(events, datedBy(c))
	}
	for _, edit := range jobEdits {
		events = append(events, listedAfterEdit(edit.name))
	}
	for _, s := range steps {
		for _, f := range faultsOf(s) {
			events = append(events, faultAt(f, s))
		}
	}
	return events
}

func faultAt(f fault, s step) string { return fmt.Sprint(f, " at ", s) }

func listedAfterEdit(edit string) string { return "imported file listed after the edit: " + edit }

func (w *world) reach(events ...string) {
	for _, event := range events {
		w.reached[event] = true
	}
}

// reachIn records events under the kind of the feed.
func (w *world) reachIn(f *feed, events ...string) {
	for _, event := range events {
		w.reach(f.name + ": " + event)
	}
}
