package run

import (
	"context"
	"iter"

	"sluice/shared/ledger"
)

// runsInEffect yields the runs that a state is made of, the latest first, while isWanted holds of the state after each.
//
// A rollback of the latest run restores the state before it, so neither is met. A rollback of an earlier run
// is a link in the chain: it is yielded, and the run that it undid is not.
func runsInEffect(ctx context.Context, l *ledger.Ledger, state ledger.State, isWanted func(ledger.State) bool) iter.Seq2[ledger.Run, error] {
	return func(yield func(ledger.Run, error) bool) {
		// Until these are passed the states are out of date: those after an undone snapshot know nothing of the deltas before it.
		undone := map[string]bool{}
		for state.Run != "" && (isWanted(state) || len(undone) > 0) {
			run, err := l.EndedRun(ctx, state.Run)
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
