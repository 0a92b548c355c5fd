package simulation

import (
	"fmt"
	"maps"
	"slices"

	"sluice/shared/changeset"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

// The model says what a file must do to a dataset. It shares no logic with the importer.

// rows holds a table's rows by key.
type rows map[string]row

func (all rows) holds(key string, want row) bool {
	got, exists := all[key]
	return exists && got == want
}

// keylessKey is the model's key for a row in a dataset without one. Identical rows are numbered from 1.
func keylessKey(r row, copyNumber int) string {
	return fmt.Sprintf("%s,%s,%s#%d", r.id, r.price, r.code, copyNumber)
}

// applied describes the files that a dataset is made of.
type applied struct {
	started  bool
	snapshot position
	deltas   []delta
}

type delta struct {
	at   position
	said map[string]said
}

// said is what deltas have done with a key.
type said struct {
	// price and code say that the column was set. A deletion sets both.
	price, code bool
	// madeRow says that the row was inserted, and wantedRow that an insert found it there.
	madeRow, wantedRow bool
}

// deltasAfter returns what the applied deltas that are newer than a file have done.
func (a applied) deltasAfter(at position) map[string]said {
	newer := map[string]said{}
	for _, d := range a.deltas {
		if !d.at.after(at) {
			continue
		}
		for key, one := range d.said {
			all := newer[key]
			newer[key] = said{
				price:     all.price || one.price,
				code:      all.code || one.code,
				madeRow:   all.madeRow || one.madeRow,
				wantedRow: all.wantedRow || one.wantedRow,
			}
		}
	}
	return newer
}

// isBefore reports whether every applied file is older than that.
func (a applied) isBefore(at position) bool {
	return at.after(a.snapshot) && !slices.ContainsFunc(a.deltas, func(d delta) bool { return !at.after(d.at) })
}

// request is a file as a pass or a person brings it to a dataset.
type request struct {
	content content
	at      position
	// last is the place after all applied files, which a delta takes if it is imported as the newest.
	last position
	// asNewest means that a person has said that the file counts, though it is older than the applied snapshot.
	force, asNewest bool
	// approvedChanges is how many changes in the watched column a person has accepted.
	approvedChanges int
}

// prediction is what a run must come to.
type prediction struct {
	// status is Applying for a run that is to write.
	status  ledger.Status
	rows    rows
	applied applied
	counts  changeset.Counts
	// newer is what newer deltas have done, and said what this file does.
	newer, said map[string]said
	// datedBefore says that the file is older than the applied snapshot, and watchedChanges counts changes in a watched column.
	datedBefore    bool
	watchedChanges int
	// supersededBy is the snapshot that has made the file needless. It is zero if the file would only change nothing.
	supersededBy position
	// events name the cases that came into play.
	events []string
}

func refused(reason string) prediction {
	return prediction{status: ledger.Failed, events: []string{"refused: " + reason}}
}

func (d *dataset) predict(asked request) prediction {
	before := d.applied
	at := asked.at
	datedBefore := before.snapshot.after(at)
	switch {
	case !datedBefore:
	case before.snapshot.supersedes(at) && !asked.asNewest:
		return prediction{status: ledger.Superseded, supersededBy: before.snapshot}
	case asked.content.action == job.Replace:
		before.deltas = nil
	default:
		at = asked.last
	}
	newer := before.deltasAfter(at)
	if datedBefore {
		newer = nil
	}
	p := d.compare(asked, newer)
	if p.status != ledger.Applying {
		return p
	}
	p.applied = before.with(asked.content, at, p.said)
	p.datedBefore = datedBefore
	p.watchedChanges = d.watchedChanges(asked.content.action, p.rows)
	inDoubt := datedBefore && !asked.asNewest
	switch {
	case inDoubt && maps.Equal(p.rows, d.rows):
		return prediction{status: ledger.Superseded, events: []string{"late file superseded since it would change nothing"}}
	case inDoubt && !asked.force:
		p.hold("dated before the snapshot")
	case p.watchedChanges > asked.approvedChanges && !asked.force:
		p.hold("watched column")
	case datedBefore:
		p.events = append(p.events, "imported as the newest file")
	case asked.content.action == job.Replace && len(newer) > 0:
		p.events = append(p.events, "late snapshot imported")
	}
	return p
}

func (p *prediction) hold(reason string) {
	p.status = ledger.Held
	p.events = []string{"held: " + reason}
}

// with returns the files that the dataset is made of once it has had that one too.
func (a applied) with(c content, at position, said map[string]said) applied {
	a.started = true
	a.deltas = slices.Clone(a.deltas)
	if c.action == job.Replace {
		a.snapshot = at
		a.deltas = slices.DeleteFunc(a.deltas, func(d delta) bool { return !d.at.after(at) })
	} else if len(c.rows) > 0 {
		a.deltas = append(a.deltas, delta{at: at, said: said})
	}
	return a
}

// watchedChanges counts the stored rows whose price would change, if the method watches that.
func (d *dataset) watchedChanges(action job.Action, next rows) int {
	count := 0
	for key, old := range d.rows {
		now, stays := next[key]
		if stays && now.price != old.price && d.watches(action) {
			count++
		}
	}
	return count
}

// compare returns the rows that the file would leave, or its refusal.
func (d *dataset) compare(asked request, newer map[string]said) prediction {
	c := asked.content
	snapshot := c.action == job.Replace
	if c.garbled {
		return refused("garbled")
	}
	p := prediction{status: ledger.Applying, rows: maps.Clone(d.rows), counts: changeset.Counts{Rows: len(c.rows)}}
	p.newer = newer
	p.said = map[string]said{}
	var accepted, rejected []string
	for i, key := range d.keysOf(c) {
		r := c.rows[i]
		switch {
		case key == "" || r.price == notAPrice:
			rejected = append(rejected, key)
			p.events = append(p.events, "row rejected")
			continue
		case slices.Contains(accepted, key):
			return refused("duplicates")
		default:
			p.applyRow(c, key, r)
		}
		if slices.Contains(c.rows[:i], r) {
			p.events = append(p.events, "identical rows")
		}
		accepted = append(accepted, key)
	}
	p.counts.Rejected = len(rejected)
	// A rejected row without a key could be any of the stored ones.
	if snapshot && !slices.Contains(rejected, "") {
		p.deleteAllBut(slices.Concat(accepted, rejected))
	}

	switch {
	case len(rejected) > d.maxRejects:
		return refused("rejects")
	case snapshot && len(accepted) == 0 && !asked.force:
		return refused("empty")
	case d.losesTooMany(p.counts) && !asked.force:
		return refused("deletions")
	}
	return p
}

// keysOf returns each row's key, which is empty if it has none that can be trusted.
func (d *dataset) keysOf(c content) []string {
	keys := make([]string, len(c.rows))
	copies := map[row]int{}
	for i, r := range c.rows {
		switch {
		case d.feed.key != noKey:
			keys[i] = r.id
		case r.price != notAPrice:
			copies[r]++
			keys[i] = keylessKey(r, copies[r])
		}
	}
	return keys
}

func (d *dataset) losesTooMany(counts changeset.Counts) bool {
	lost := counts.Deleted
	if d.feed.key == noKey {
		lost -= counts.Inserted // a changed row is one of each
	}
	return len(d.rows) > 10 && 4*lost > len(d.rows)
}

func (p *prediction) applyRow(c content, key string, next row) {
	old, exists := p.rows[key]
	action := c.action
	if next.price == gone {
		action = job.Delete
		p.events = append(p.events, "delete_when")
	}
	if c.lacksCode {
		next.code = old.code
	}
	newer := p.newer[key]
	existed := exists && (!newer.madeRow || !newer.code && old.code != "")
	switch {
	case existed && action == job.Insert:
		p.counts.Skipped++
		p.said[key] = said{wantedRow: true}
	case !existed && action == job.Update:
		p.counts.Skipped++
	case !exists && action == job.Delete:
		p.counts.Skipped++
		p.said[key] = said{price: true, code: true}
	case !exists && (newer.price || newer.code), action == job.Delete && newer.wantedRow:
		p.giveWay()
	case !exists:
		p.rows[key] = next
		p.counts.Inserted++
		p.said[key] = said{price: true, code: !c.lacksCode, madeRow: true}
	case action == job.Delete:
		p.said[key] = said{price: true, code: true}
		if !p.deleteRow(key) {
			p.giveWay()
		}
	default:
		p.said[key] = said{price: true, code: !c.lacksCode}
		p.updateRow(key, next)
	}
}

func (p *prediction) giveWay() {
	p.counts.Skipped++
	p.events = append(p.events, "late delta gave way")
}

// withNewerValues returns the row with the stored values that newer deltas have set.
func (p *prediction) withNewerValues(key string, next row) row {
	if p.newer[key].price {
		next.price = p.rows[key].price
	}
	if p.newer[key].code {
		next.code = p.rows[key].code
	}
	return next
}

func (p *prediction) updateRow(key string, wanted row) {
	next := p.withNewerValues(key, wanted)
	switch {
	case next != p.rows[key]:
		p.rows[key] = next
		p.counts.Updated++
	case next == wanted:
		p.counts.Unchanged++
	default:
		p.giveWay()
	}
}

// deleteRow takes away all that no newer delta has set, and reports whether there was any such.
func (p *prediction) deleteRow(key string) bool {
	if !p.newer[key].price && !p.newer[key].code {
		delete(p.rows, key)
		p.counts.Deleted++
		return true
	}
	rest := p.withNewerValues(key, row{id: p.rows[key].id})
	if rest == p.rows[key] {
		return false
	}
	p.rows[key] = rest
	p.counts.Updated++
	return true
}

func (p *prediction) deleteAllBut(keys []string) {
	for key := range p.rows {
		if !slices.Contains(keys, key) && !p.newer[key].wantedRow {
			p.deleteRow(key)
		}
	}
}

// predictRollback gives back their old values to the keys that the run meant to change.
func (d *dataset) predictRollback(undone *run) prediction {
	p := prediction{status: ledger.Applying, rows: maps.Clone(d.rows), applied: undone.appliedBefore}
	for key := range undone.want.rows {
		_, existed := undone.rowsBefore[key]
		if !existed {
			delete(p.rows, key)
		}
	}
	for key, old := range undone.rowsBefore {
		if !undone.want.rows.holds(key, old) {
			p.rows[key] = old
		}
	}
	return p
}
