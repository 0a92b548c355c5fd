package run

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"

	"sluice/shared/changeset"
	"sluice/shared/internal/parallel"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/store"
)

// maxLoadedBytes is the memory that a session gives to the plans of earlier runs.
const maxLoadedBytes = 32 << 20

// chain reads the runs that have made a dataset, and their plans. It keeps what it has read, which never changes,
// since each of a pass's late files asks for much the same.
type chain struct {
	ledger *ledger.Ledger
	blobs  store.Blobs

	// The rest is of one dataset, and by the run's ID.
	dataset     string
	runs        map[string]ledger.Run
	plans       map[string]plan.Later
	loadedBytes atomic.Int64
}

// chainOf returns the dataset's chain, and lets that of any other go.
func (s *Session) chainOf(dataset string) *chain {
	if s.chain == nil || s.chain.dataset != dataset {
		s.chain = &chain{
			ledger:  s.Runner.Ledger,
			blobs:   s.Runner.Store.Blobs,
			dataset: dataset,
			runs:    map[string]ledger.Run{},
			plans:   map[string]plan.Later{},
		}
	}
	return s.chain
}

// inEffect yields the runs that a state is made of, the latest first, while isWanted holds of the state after each.
//
// A rollback of the latest run restores the state before it, so neither is met. A rollback of an earlier run
// is a link in the chain: it is yielded, and the run that it undid is not.
func (c *chain) inEffect(ctx context.Context, state ledger.State, isWanted func(ledger.State) bool) iter.Seq2[ledger.Run, error] {
	return func(yield func(ledger.Run, error) bool) {
		// Each link leads to an earlier run, so one walk through the history meets them all.
		nextOlder, stop := iter.Pull2(c.ledger.EndedRuns(ctx, c.dataset))
		defer stop()
		// Until these are passed the states are out of date: those after an undone snapshot know nothing of the deltas before it.
		undone := map[string]bool{}
		for state.Run != "" && (isWanted(state) || len(undone) > 0) {
			run, err := c.find(state.Run, nextOlder)
			if err != nil {
				yield(ledger.Run{}, err)
				return
			}
			state = run.Before
			if undone[run.ID] {
				delete(undone, run.ID)
				continue
			}
			if run.Undoes != "" {
				undone[run.Undoes] = true
			}
			if !yield(run, nil) {
				return
			}
		}
	}
}

func (c *chain) find(id string, nextOlder func() (ledger.Run, error, bool)) (ledger.Run, error) {
	run := c.runs[id]
	for run.ID != id {
		older, err, found := nextOlder()
		if err != nil {
			return older, err
		}
		if !found {
			return older, fmt.Errorf("%w as %q in the history of %q", ledger.ErrNoRun, id, c.dataset)
		}
		run = older
	}
	c.runs[id] = run
	return run, nil
}

// plansOf returns the runs' plans. If one of them is no longer kept, it returns the first such run instead.
func (c *chain) plansOf(ctx context.Context, runs []ledger.Run) (plans []plan.Later, expired *ledger.Run, err error) {
	var unread []ledger.Run
	for _, run := range runs {
		if c.plans[run.ID].Plan == nil {
			unread = append(unread, run)
		}
	}
	opened, err := parallel.Map(ctx, unread, c.openPlan)
	if err != nil {
		return nil, nil, err
	}
	for i, later := range opened {
		c.plans[unread[i].ID] = later
	}
	for i := range runs {
		later := c.plans[runs[i].ID]
		if later.Plan == nil {
			return nil, &runs[i], nil
		}
		plans = append(plans, later)
	}
	return plans, nil, nil
}

// openPlan gives no Plan for one that is no longer kept.
func (c *chain) openPlan(ctx context.Context, run ledger.Run) (plan.Later, error) {
	changes, err := changeset.Open(ctx, c.blobs, run.Plan)
	if errors.Is(err, store.ErrNotFound) {
		return plan.Later{}, nil
	}
	if err != nil {
		return plan.Later{}, err
	}
	later := plan.Later{Plan: changes}
	err = later.Load(ctx, &c.loadedBytes, maxLoadedBytes)
	return later, err
}
