package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"sluice/shared/ledger"
)

// This file has the people who decide on held files.

// decision is a person's approval or rejection of a held run.
type decision struct {
	held     *run
	approves bool
}

func (d *dataset) openHolds() []*run {
	return slices.DeleteFunc(slices.Clone(d.runs), func(r *run) bool { return !r.isOpenHold() })
}

func approveCommand(w *world, r *rand.Rand, d *dataset, _ int) work {
	return w.decideCommand(r, d, true)
}

func rejectCommand(w *world, r *rand.Rand, d *dataset, _ int) work {
	return w.decideCommand(r, d, false)
}

// decideCommand takes any run that was once held, since a person may act on an old alert.
func (w *world) decideCommand(r *rand.Rand, d *dataset, approves bool) work {
	held := slices.DeleteFunc(slices.Clone(d.runs), func(old *run) bool { return !old.wasHeld })
	if len(held) == 0 {
		return nil
	}
	return w.decide(decision{held: pick(r, held...), approves: approves})
}

func (w *world) decide(choice decision) work {
	held := choice.held
	id := held.ID
	choice.approves = choice.approves && !held.mixesDays() // nobody who looks would
	return func(ctx context.Context, p *process, a app) error {
		w.locked(func() {
			p.decision = choice
			w.reachRivals(p)
			held.deciders = append(held.deciders, p)
		})
		if !choice.approves {
			return a.reject(ctx, id)
		}
		p.mayKillSoon()
		err := a.approve(ctx, id)
		w.locked(func() {
			if p.dead && held.followedBy != nil && held.followedBy.planner == p {
				w.reach("approval killed after its commit")
			} else if p.dead && held.isOpenHold() {
				w.reach("approval killed before its commit")
			}
		})
		return err
	}
}

// reachRivals records the decisions on an open hold that are under way together.
func (w *world) reachRivals(p *process) {
	for _, rival := range p.decision.held.deciders {
		switch {
		case rival.ended || rival.dead || !p.decision.held.isOpenHold():
		case rival.decision.approves && p.decision.approves:
			w.reach("two approvals at once")
		case rival.decision.approves != p.decision.approves:
			w.reach("approval beside a rejection")
		}
	}
}

// reactToHold may have one or two people answer the alert, someone change the rule, or the sender take the file back.
func (w *world) reactToHold(held *run) {
	r := w.random("reaction to " + held.ID)
	delay := upTo(r, pick(r, 5*time.Second, 2*time.Minute))
	for person := range pick(r, 0, 0, 1, 2) {
		name := fmt.Sprintf("decision %d on %s", person, held.ID)
		do := w.decide(decision{held: held, approves: !oneIn(r, 4)})
		own := delay + upTo(r, 100*time.Millisecond)
		w.spawn(func() {
			time.Sleep(own)
			w.runCommand(name, 0, do)
		})
	}
	if w.editsJobs && !w.draining && oneIn(r, 2) {
		w.startEditOf(r, held)
	}
	if w.draining || !oneIn(r, 5) {
		return
	}
	w.spawn(func() {
		time.Sleep(upTo(r, 10*time.Second))
		w.locked(func() { w.takeBack(r, held.file) })
	})
}

// startEditOf changes a setting of the held run's job a little later.
func (w *world) startEditOf(r *rand.Rand, held *run) {
	own := w.random("edit after " + held.ID)
	delay := upTo(r, 5*time.Second)
	w.spawn(func() {
		time.Sleep(delay)
		w.locked(func() {
			j := w.job(held.Job)
			if j != nil {
				w.applyEdit(own, j, settingEdit, "the hold of "+held.ID)
			}
		})
	})
}

// takeBack has the sender remove a file, or write over it.
func (w *world) takeBack(r *rand.Rand, f *file) {
	switch {
	case w.present[f.Path] != f || f.set != nil:
	case oneIn(r, 2):
		w.log("the sender removes %s", f)
		delete(w.present, f.Path)
	default:
		w.overwrite(r, f)
	}
}

// decideShownHolds has a person decide on each held file that `sluice datasets` shows.
func (w *world) decideShownHolds(minute int) {
	for _, d := range w.datasets {
		state, _ := w.ledger.Dataset(noDeadline, d.name)
		for _, shown := range state.Refusals {
			if shown.Status != ledger.Held {
				continue
			}
			name := fmt.Sprintf("decision on %s in minute %d", shown.Run, minute)
			r := w.random(name)
			do := w.decide(decision{held: d.runWithID(shown.Run), approves: !oneIn(r, 4)})
			delay := upTo(r, 10*time.Second)
			w.spawn(func() {
				time.Sleep(delay)
				w.runCommand(name, 0, do)
			})
		}
	}
}
