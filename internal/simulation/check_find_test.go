package simulation

import (
	"math/rand/v2"
	"slices"

	datasetpkg "sluice/shared/dataset"
	"sluice/shared/record"
)

// The forms of a rule's indexes. Rows without a price are left out of the second.
const (
	byCode         = `["code"]`
	byCodeAndPrice = `[["code", "price"]]`
	byCodeAndID    = `[["code", "id"]]`
)

// mayCheckFind asks between any two effects, as mayCheckMatches does.
func (w *world) mayCheckFind(r *rand.Rand, s step) {
	if s != tableIndex && !slices.Contains(stepsSeenByMatching, s) {
		return
	}
	for _, d := range w.datasets {
		if d.indexes != "" && d.feed.key != noKey && d.hasStoredCode() && !d.isEditedByHand && oneIn(r, 3) {
			w.checkFind(d, pick(r, codes...))
		}
	}
}

// hasStoredCode reports whether the table has had codes since before the active run, so that the column is known.
func (d *dataset) hasStoredCode() bool {
	return d.rows.haveCode() && (d.active == nil || d.active.rowsBefore.haveCode())
}

// checkFind wants every row with the code, also those that an index pair lacks.
func (w *world) checkFind(d *dataset, code string) {
	var keys []string
	var scans []datasetpkg.ScanReason
	opened, err := w.reader().Open(noDeadline, d.name)
	if err == nil {
		noteScan := func(reason datasetpkg.ScanReason) { scans = append(scans, reason) }
		err = opened.Find(noDeadline, []datasetpkg.Condition{{Column: "code", Value: code}}, noteScan, func(item record.Item) error {
			keys = append(keys, item.Get("id").Text)
			return nil
		})
	}
	slices.Sort(keys)
	want := d.rows.matching(map[string]string{"code": code})
	if err != nil || !slices.Equal(keys, want) {
		w.violate("find code=%s gives %v and the error %v in %s, and the table has %v", code, keys, err, d.name, want)
	}
	switch {
	case slices.Contains(scans, datasetpkg.IndexIncomplete):
		w.reach("scanned since an index pair lacks records")
	case len(scans) == 0 && len(keys) > 0 && d.indexes != byCode:
		w.reach("found through an index pair")
	}
	if !d.runs[len(d.runs)-1].hasEnded() {
		w.reach("find in the middle of a run")
	}
}

// checkIndexPair compares the count of the rows that an index pair lacks, where the ledger claims to know it.
func checkIndexPair(w *world, d *dataset) {
	state, _ := w.ledger.Dataset(noDeadline, d.name)
	want := 0
	for _, r := range d.rows {
		if d.indexes == byCodeAndPrice && r.code != "" && r.price == "" {
			want++
		}
	}
	for name, omitted := range state.Omitted {
		if !state.Recount && omitted != want {
			w.violate("at the end: the ledger says that the index %s of %s lacks %d rows, and it lacks %d", name, d.name, omitted, want)
		}
	}
}
