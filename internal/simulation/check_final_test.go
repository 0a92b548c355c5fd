package simulation

import (
	"maps"
	"os"
	"strings"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

// finalChecks compare what users can read at the end with what the other checks have seen.
var finalChecks = []func(*world, *dataset){
	checkStoredRows,
	checkRowCount,
	checkNotifications,
	checkHoldsClosed,
}

func (w *world) checkFinalState() {
	for _, d := range w.datasets {
		for _, check := range finalChecks {
			check(w, d)
		}
	}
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

func checkNotifications(w *world, d *dataset) {
	for _, r := range d.runs {
		if !w.announced[r.ID] {
			w.violate("at the end: the end of %s was never announced", r.ID)
		}
		needsAlert := r.isFromPass() && r.Job != "" && (r.Status == ledger.Failed || r.Status == ledger.Stalled || r.wasHeld)
		if needsAlert && !w.alerted[r.ID] {
			w.violate("at the end: %s is %s, and nobody was alerted", r.ID, r.Status)
		}
	}
}
