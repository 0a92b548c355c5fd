package simulation

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/record"
	"sluice/shared/store"
)

// finalChecks compare what users can read at the end with what the other checks have seen.
var finalChecks = []func(*world, *dataset){
	checkStoredRows,
	checkRowCount,
	checkIndexPair,
	checkAnnouncements,
	checkNothingDropped,
	checkHoldsClosed,
}

func (w *world) checkFinalState() {
	for _, d := range w.datasets {
		for _, check := range finalChecks {
			check(w, d)
		}
		if w.violation == "" {
			w.checkIndexCatchesUp(d)
		}
	}
	w.goroutines.Wait()
	w.matcher.Close()
	left, _ := os.ReadDir(w.dir)
	for _, entry := range left {
		if !strings.HasSuffix(entry.Name(), ".csv") { // those were imported by hand
			w.violate("the temporary file %s was left", entry.Name())
		}
	}
}

func checkStoredRows(w *world, d *dataset) {
	want := map[string]record.Item{}
	for key, r := range d.rows {
		want[key] = d.feed.key.item(r)
	}
	got := map[string]record.Item{}
	count := 0
	table, err := w.store.Tables.Open(noDeadline, d.table)
	if err == nil {
		_, _ = table.Scan(noDeadline, 0, func(stored store.Row) error {
			got[d.modelKey(stored.Key, stored.Item)] = stored.Item
			count++
			return nil
		})
	}
	if !maps.Equal(want, got) || count != len(want) {
		w.violate("at the end: the table of %s, with %d rows, differs (-want +got):\n%s", d.name, count, cmp.Diff(want, got))
	}
}

func checkRowCount(w *world, d *dataset) {
	state, _ := w.ledger.Dataset(noDeadline, d.name)
	if !state.Recount && !state.Shared && state.Rows != len(d.rows) {
		w.violate("at the end: the ledger counts %d rows in %s, which has %d", state.Rows, d.name, len(d.rows))
	}
}

func checkAnnouncements(w *world, d *dataset) {
	for _, r := range d.runs {
		if !w.announced[r.ID] {
			w.violate("at the end: the end of %s was never announced", r.ID)
		}
	}
}

var alertsByStatus = map[ledger.Status]notify.AlertKind{
	ledger.Failed:  notify.FileRefused,
	ledger.Held:    notify.FileHeld,
	ledger.Stalled: notify.RunStalled,
}

// checkNothingDropped is promise 9 for the files that have had a run. The drain has seen that each one that stayed has had one,
// or is of a broken set that raised an alert, and checkCopiesKept that a file which is removed can still be imported.
func checkNothingDropped(w *world, d *dataset) {
	for _, r := range d.runs {
		if !r.isFromPass() || r.file == nil {
			continue
		}
		want, needsAlert := alertsByStatus[r.want.status]
		if needsAlert && w.alerted[r.ID] != want {
			w.violate("promises 8 and 9: %s was %s, and the alert for it is %q", r.ID, r.want.status, w.alerted[r.ID])
		}
		snapshot := r.want.supersededBy
		cameAfter := func(f *file) bool { return f.written.After(snapshot.seen) }
		if r.Status == ledger.Superseded && !snapshot.seen.IsZero() && slices.ContainsFunc(r.files, cameAfter) {
			w.violate("promise 9: %s is superseded by a snapshot that was seen before %s arrived", r.ID, r.file)
		}
	}
}
