package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

// errand is a delivery that a pass has to make.
type errand struct {
	*taker
	dataset string
	// files has several members only under combine. The last is the newest.
	files []*arrival
	// unsettled means that a file may still be being written.
	unsettled bool
	verdict   error
}

func (t *taker) positionOf(a *arrival) ledger.Position {
	position := ledger.Position{Modified: a.Modified.UTC(), Listed: a.record.Listed, Name: a.Path}
	if a.listing != nil {
		position.Modified = position.Listed
	} else if t.method.OrderBy == job.ByName {
		position.Series = t.slot
	}
	return position
}

func (e errand) newest() *arrival { return e.files[len(e.files)-1] }

func (e errand) position() ledger.Position { return e.positionOf(e.newest()) }

// ambiguity is the fault of a rule that has two methods for one file. Either guess could wipe or miss rows.
func (e errand) ambiguity() error {
	for _, a := range e.files {
		for _, other := range a.takers {
			if other != e.taker && other.rule == e.rule && !other.method.IsReadyFile(a.Path) && !e.method.IsReadyFile(a.Path) {
				return fault.Settingsf("both %s and %s take %s, so it and the files after it wait; "+
					"give the methods each a file_match_regex or a path that tells their files apart", methodName(e.method), methodName(other.method), a.Path)
			}
		}
	}
	return nil
}

func (t *taker) datasetOf(a *arrival) string {
	if len(a.listing) > 0 {
		a = a.listing[0]
	}
	return t.rule.DatasetFor(a.Path, "")
}

// wants reports whether the method has yet to give the file an outcome.
func (t *taker) wants(a *arrival) bool {
	if !takesAllSheets(t.rule, t.method) {
		return !a.record.Has(t.slot, t.datasetOf(a), t.settings)
	}
	return !slices.Contains(a.record.Walked, t.slot) || slices.ContainsFunc(a.record.Outcomes, t.outdates)
}

func (t *taker) outdates(o ledger.Outcome) bool { return o.Slot == t.slot && o.Outdated(t.settings) }

// lanes returns each dataset's errands. The datasets of a workbook's sheets share a lane.
func (p *pass) lanes(found *findings) map[string][]errand {
	type set struct {
		*taker
		dataset string
	}
	lanes, sets := map[string][]errand{}, map[set][]*arrival{}
	var order []set
	for _, a := range found.arrivals {
		for _, t := range a.takers {
			switch key := (set{t, t.datasetOf(a)}); {
			case t.method.Combine != job.Combine{}:
				if sets[key] = append(sets[key], a); len(sets[key]) == 1 {
					order = append(order, key)
				}
			case t.wants(a):
				lanes[key.dataset] = append(lanes[key.dataset], errand{taker: t, dataset: key.dataset, files: []*arrival{a}, unsettled: !p.settled(found, a, t.method)})
			}
		}
	}
	for _, key := range order {
		if e, whole := p.combine(found, errand{taker: key.taker, dataset: key.dataset, files: sets[key]}); whole {
			lanes[key.dataset] = append(lanes[key.dataset], e)
		}
	}
	return lanes
}

// combine narrows an errand's files to the parts of the waiting snapshot, and reports whether they are all there.
func (p *pass) combine(found *findings, e errand) (errand, bool) {
	slices.SortFunc(e.files, func(a, b *arrival) int { return e.positionOf(a).Compare(e.positionOf(b)) })
	var fresh, old, ready []*arrival
	for _, a := range e.files {
		switch isReady := e.method.IsReadyFile(a.Path); {
		case isReady && e.wants(a):
			ready = append(ready, a)
		case e.wants(a):
			fresh = append(fresh, a)
		case !isReady:
			// A part that awaits its result action is only left over from the last snapshot.
			if action, _ := a.action(); action.Type == "" {
				old = append(old, a)
			}
		}
	}
	if len(fresh) == 0 {
		return e, false
	}
	expected := e.method.Combine.ExpectFiles
	if len(fresh) < expected || expected == 0 && (len(ready) == 0 || ready[len(ready)-1].Modified.Unix() < fresh[len(fresh)-1].Modified.Unix()) {
		p.Log.Warn("the parts of a snapshot are waiting for the rest of expect_files, or for a ready_file newer than them", "job", p.job.Name, "dataset", e.dataset, "parts", len(fresh))
		return e, false
	}
	// Where parts are written over in place, one that has not changed still belongs to the whole.
	if expected > 0 || !slices.ContainsFunc(fresh, func(a *arrival) bool { return a.record.Rewritten }) {
		old = nil
	}
	e.files = slices.Concat(old, ready, fresh)
	if expected > 0 && len(fresh) > expected {
		e.verdict = fault.Refusalf("%d parts are waiting and expect_files is %d, so they are not one snapshot; send one set of parts again, or correct expect_files", len(fresh), expected)
	}
	for _, a := range e.files {
		e.unsettled = !p.settled(found, a, e.method) || e.unsettled
	}
	return e, true
}

// follow makes a lane's errands: the snapshots from the newest back, so that only one is loaded, and then the deltas in order.
func (p *pass) follow(ctx context.Context, lane []errand) error {
	slices.SortStableFunc(lane, func(a, b errand) int { return a.position().Compare(b.position()) })
	for _, e := range slices.Clone(lane) {
		if e.unsettled {
			// A file's time moves on while it is written. Its place in the queue is where it began.
			began := e.position()
			began.Modified = e.newest().record.Began
			if held := slices.IndexFunc(lane, func(other errand) bool { return other.unsettled || other.position().After(began) }); held >= 0 {
				lane = lane[:held]
			}
		}
	}
	snapshots := slices.DeleteFunc(slices.Clone(lane), func(e errand) bool { return !isSnapshot(e.method) })
	slices.Reverse(snapshots)
	deltas := slices.DeleteFunc(lane, func(e errand) bool { return isSnapshot(e.method) })
	for i, e := range slices.Concat(snapshots, deltas) {
		const tooLittle = 0.25
		if p.timeLeft(ctx) < tooLittle {
			return errContinues
		}
		if err := e.ambiguity(); err != nil {
			return err
		}
		if e.newest().record.Stalled && p.budget > 0 {
			dataset, err := p.Ledger.Dataset(ctx, e.dataset)
			if err != nil || !dataset.Snapshot.After(e.position()) {
				p.stopped[e.dataset] = nil
				return err
			}
			e.verdict = supersededBy(dataset.Snapshot)
		}
		d := p.deliveryOf(e)
		if i+1 < len(snapshots) && snapshots[i+1].taker == e.taker && e.method.Action == job.Replace {
			d.rival = p.deliveryOf(snapshots[i+1]).parcel
		}
		if err := p.attempt(ctx, e, d); err != nil {
			return err
		}
		if e.newest().record.Stalled && p.budget > 0 {
			p.stopped[e.dataset] = nil
			return nil
		}
		p.act(ctx, e.files)
	}
	return nil
}

func (p *pass) deliveryOf(e errand) delivery {
	d := delivery{
		parcel: &parcel{session: p.session, method: e.method, secrets: p.secrets},
		rule:   e.rule, job: p.job.Name, dataset: e.dataset, dryRun: p.dryRun, verdict: e.verdict,
		origin: ledger.Origin{Position: e.position(), Rule: e.rule.Dataset, Slot: e.slot, Settings: e.settings},
	}
	for _, a := range e.files {
		one := &part{KeptFile: ledger.KeptFile{Path: a.Path, Version: a.Version}, size: a.Size, fetch: p.fetcher(a.File)}
		if a.listing != nil {
			d.parcel.title, one.fetch = "listing of "+e.method.Path, p.lister(e, a.listing)
			d.origin.Position.Name = d.parcel.title
		}
		d.parcel.parts = append(d.parcel.parts, one)
	}
	d.handled = func(ctx context.Context, dataset string) (bool, error) {
		record, err := p.Ledger.File(ctx, p.job.Name, e.newest().Path)
		return record.Version == e.newest().Version && record.Listed.Equal(e.newest().record.Listed) && record.Has(e.slot, dataset, e.settings), err
	}
	return d
}

// mostParts is how many files fit in a run's entry in the ledger.
const mostParts = 500

// attempt delivers an errand, and keeps count of the calls that its file has outlasted.
func (p *pass) attempt(ctx context.Context, e errand, d delivery) error {
	if len(e.files) > mostParts {
		return fault.Settingsf("%d files are waiting to be combined, and the limit is %d; send fewer and larger parts", len(e.files), mostParts)
	}
	if p.dryRun {
		return p.deliver(ctx, d)
	}
	const mostTimeouts, mostStarts, fairChance = 2, 5, 0.75
	before := e.newest().record
	counted := p.budget > 0 && p.timeLeft(ctx) > fairChance
	if p.budget > 0 && (before.Timeouts >= mostTimeouts || before.Starts >= mostStarts) {
		d.verdict = stalledError{fmt.Errorf("the file could not be fetched and planned within a function's time and memory; "+
			"import it with `sluice run %s`, which has no time limit. Later files of the dataset wait for it", p.job.Name)}
	} else if counted {
		if err := p.update(ctx, e.newest(), func(f *ledger.File) { f.Starts = before.Starts + 1 }); err != nil {
			return err
		}
	}
	if err := p.deliver(ctx, d); err != nil {
		timedOut := outOfTime(ctx) && !errors.Is(err, errContinues)
		if counted {
			p.tidy(ctx, "count the attempt", func(ctx context.Context) error {
				return p.update(ctx, e.newest(), func(f *ledger.File) {
					if f.Starts = before.Starts; timedOut {
						f.Timeouts = min(f.Timeouts, before.Timeouts) + 1
					}
				})
			})
		}
		return err
	}
	for _, a := range e.files {
		if err := p.noteDelivered(ctx, e.taker, a); err != nil {
			return err
		}
	}
	return nil
}

// noteDelivered brings the arrival's record up to date.
func (p *pass) noteDelivered(ctx context.Context, t *taker, a *arrival) (err error) {
	if !takesAllSheets(t.rule, t.method) {
		a.record, err = p.Ledger.File(ctx, p.job.Name, a.Path)
		return err
	}
	return p.update(ctx, a, func(f *ledger.File) {
		if !f.Stalled {
			f.Walk(t.slot, t.outdates)
		}
	})
}

func (p *pass) update(ctx context.Context, a *arrival, edit func(*ledger.File)) error {
	record, err := p.Ledger.UpdateFile(ctx, p.job.Name, a.Path, a.Version, edit)
	if err == nil {
		a.record = record
	}
	return err
}
