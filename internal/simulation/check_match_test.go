package simulation

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"sluice/shared/fuzzy"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/match"
	"sluice/shared/store"
)

// matchSteps are the forms of a rule's match. They answer the queries below alike, but an index for one is wrong for the other.
var matchSteps = []string{
	`[{"exact": ["id", "code"]}, {"exact": ["code"]}, {"fuzzy": ["name"], "within": ["id"]}, {"fuzzy": ["name"]}]`,
	`[{"exact": ["price"]}, {"exact": ["id", "code"]}, {"exact": ["code"]}, ` +
		`{"fuzzy": ["name", "code"], "within": ["id"]}, {"fuzzy": {"name": 2, "price": 1}}]`,
}

// typedNames has each company's name as an invoice might.
var typedNames = map[string]string{
	"Okker Kabel GmbH":     "OKKERKABEL G.m.b.H.",
	"Okker Kabel AG":       "Kabel Okker Aktiengesellschaft",
	"Vltava Packaging sro": "Vltava Pakcaging",
	"Quillon Pumps Ltd":    "Pay to: Qu1llon Pumps Limited",
}

// stepsSeenByMatching are the calls whose effect may change an answer.
var stepsSeenByMatching = []step{tableWrite, swapCommit, swapOutcome, swapDataset, swapClear, putIndex, swapIndex}

// mayCheckMatches asks between any two effects, which is where a kill would leave things.
func (w *world) mayCheckMatches(r *rand.Rand, s step) {
	if !slices.Contains(stepsSeenByMatching, s) {
		return
	}
	for _, d := range w.datasets {
		if !d.matches || d.isEditedByHand || !oneIn(r, 3) {
			continue
		}
		if oneIn(r, 4) {
			w.matcher.Close() // as in a new instance of the function
		}
		w.checkMatches(d, queriesFor(r, d.rows))
		if oneIn(r, 3) {
			w.checkMatchesAfterHandEdit(r, d)
		}
	}
}

// queriesForRow asks for a row by its code and by its name, both with and without its id.
func queriesForRow(r row) []match.Query {
	typed := typedNames[r.name()]
	return []match.Query{{"code": r.code}, {"name": typed}, {"id": r.id, "code": r.code}, {"id": r.id, "name": typed}}
}

// queriesFor asks for each code and name, and for some rows.
func queriesFor(r *rand.Rand, all rows) []match.Query {
	var queries []match.Query
	for _, code := range codes {
		queries = append(queries, queriesForRow(row{code: code})[:2]...)
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if all[key].code != "" && r.IntN(len(all)) < 4 {
			queries = append(queries, queriesForRow(all[key])[2:]...)
		}
	}
	return queries
}

// answers reports whether the row has the query's code or name.
func (r row) answers(q match.Query) bool {
	return r.code != "" && (r.code == q["code"] || typedNames[r.name()] == q["name"])
}

// matching returns the sorted keys of the rows that the steps give for a query.
func (all rows) matching(q match.Query) []string {
	named := all[q["id"]]
	if named.answers(q) {
		return []string{named.id}
	}
	keys := slices.Sorted(maps.Keys(all))
	return slices.DeleteFunc(keys, func(key string) bool { return !all[key].answers(q) })
}

// mustAnswer reports whether the last run has succeeded, and left records with the columns that the steps need.
func (d *dataset) mustAnswer() bool {
	return d.rows.haveCode() && d.runs[len(d.runs)-1].Status == ledger.Succeeded && !d.indexMayBeDamaged
}

func (all rows) haveCode() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(all)), func(r row) bool { return r.code != "" })
}

// checkMatches wants every matching record and no other, or an error from an index that knows that it cannot serve.
func (w *world) checkMatches(d *dataset, queries []match.Query) {
	found, err := w.askMatcher(d, queries)
	if err != nil && d.mustAnswer() {
		w.violate("promise 10: %s has had a run succeed, and matching fails: %v", d.name, err)
	}
	for i, keys := range found {
		want := d.rows.matching(queries[i])
		if !slices.Equal(keys, want) {
			w.violate("promise 10: %v finds %v in %s, and the table has %v", queries[i], keys, d.name, want)
		}
		if len(keys) > 0 && queries[i]["name"] != "" {
			w.reach("match by a mistyped name")
		}
	}
	if err != nil || len(d.runs) == 0 {
		return
	}
	last := d.runs[len(d.runs)-1]
	switch {
	case !last.hasEnded() && last.planner.dead && !maps.Equal(d.rows, last.rowsBefore):
		w.reach("match in the middle of a killed run")
	case last.Status == ledger.Abandoned:
		w.reach("match after an abandoned run")
	case last.Status == ledger.Succeeded && last.Action == ledger.ActionRollback:
		w.reach("match after a rollback")
	case last.Status == ledger.Succeeded && last.isFromPass() && last.file.feed.ruleFor(last.file, d).matchEdits > 0:
		w.reach("match after its steps changed")
	}
}

// askMatcher returns the sorted keys of each answer, having checked that each record is as the table holds it, and matches.
func (w *world) askMatcher(d *dataset, queries []match.Query) ([][]string, error) {
	response, err := w.matcher.Match(noDeadline, match.Request{Dataset: d.name, Queries: queries, Limit: manyKeys})
	var found [][]string
	for i, answer := range response.Answers {
		var keys []string
		for _, one := range answer.Matches {
			var shown struct {
				ID, Code, Name string
				Price          json.Number
			}
			decodeErr := json.Unmarshal(one.Record, &shown)
			named := row{id: shown.ID, code: shown.Code, price: string(shown.Price)}
			asStored := d.rows.holds(shown.ID, named) && shown.Name == named.name()
			if decodeErr != nil || !asStored || !named.answers(queries[i]) {
				w.violate("promise 10: %v finds %s in %s, whose row is %v", queries[i], one.Record, d.name, d.rows[shown.ID])
			}
			keys = append(keys, shown.ID)
		}
		if (answer.Result == fuzzy.One) != (len(keys) == 1) {
			w.violate("promise 10: %v is answered with %s and the records %v", queries[i], answer.Result, keys)
		}
		found = append(found, slices.Sorted(slices.Values(keys)))
	}
	return found, err
}

// checkMatchesAfterHandEdit edits a row and puts it back in one instant, so that only the matcher sees the edit.
// The matcher may miss the new value, but must not go by the old one.
func (w *world) checkMatchesAfterHandEdit(r *rand.Rand, d *dataset) {
	if len(d.rows) == 0 {
		return
	}
	old := d.rows[pick(r, slices.Sorted(maps.Keys(d.rows))...)]
	if old.code == "" {
		return
	}
	w.editByHand(d, old.id, pick(r, row{}, row{id: old.id, code: "007", price: old.price}))
	_, err := w.askMatcher(d, queriesForRow(old))
	if err == nil {
		w.reach("match after a hand edit")
	}
	w.editByHand(d, old.id, old)
}

// editByHand writes to the table behind Sluice's back. The zero row deletes.
func (w *world) editByHand(d *dataset, key string, next row) {
	change := store.Change{Op: store.Update, Key: key, After: d.feed.key.item(next)}
	d.rows[key] = next
	if next == (row{}) {
		change = store.Change{Op: store.Delete, Key: key}
		delete(d.rows, key)
	}
	table, err := w.store.Tables.Open(noDeadline, d.table)
	if err == nil {
		_, err = table.Write(noDeadline, []store.Change{change})
	}
	if err != nil {
		w.violate("the hand edit of %s failed: %v", d.name, err)
	}
}

// checkIndexCatchesUp adds a row by hand, and imports a snapshot that agrees with the table, so that no plan names that row.
func (w *world) checkIndexCatchesUp(d *dataset) {
	if !d.matches || len(d.rows) < 3 {
		return
	}
	added := row{id: "by-hand", code: "007", price: "1"}
	w.editByHand(d, added.id, added)
	snapshot := content{action: job.Replace}
	queries := queriesForRow(added)
	for _, key := range slices.Sorted(maps.Keys(d.rows)) {
		snapshot.rows = append(snapshot.rows, d.rows[key])
		if d.rows[key].code != "" {
			queries = append(queries, queriesForRow(d.rows[key])[2:]...)
		}
	}
	d.isEditedByHand = true
	name := fmt.Sprint("snapshot of ", d.name, " after a hand edit")
	w.runCommand(name, 0, w.importOf(d, snapshot, handImport{name: "last-" + d.name, force: true}))
	d.isEditedByHand = false
	if !d.mustAnswer() {
		w.violate("promise 10: the %s did not succeed", name)
	}
	for some := range slices.Chunk(queries, match.MaxMatches/manyKeys) {
		w.checkMatches(d, some)
	}
	w.reach("index took in a hand edit")
}

// noteIndexPut allows for a writer that was frozen between confirming its lock and its put, which has no condition.
// The damage must show as an error, and the next run mends it.
func (w *world) noteIndexPut(p *process, table string) {
	d := w.datasetIn(table)
	if p != d.lockHolder {
		d.indexMayBeDamaged = true
	}
}
