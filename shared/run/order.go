package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/ledger"
	"sluice/shared/plan"
)

// Superseded is the outcome of a file that the snapshot has made needless.
func Superseded(snapshot ledger.Position) Outcome {
	return Outcome{Status: ledger.Superseded, Cause: fmt.Errorf("a newer snapshot has been loaded: %s", snapshot.Name)}
}

// ErrBehindHold means that a file is left for later, because approving a held snapshot would supersede it.
// A folder of old files then makes one hold, and not one for each.
var ErrBehindHold = errors.New("the file waits for the decision on a newer snapshot")

// isBehindHeldSnapshot counts only the holds of the file's own job, since a decision leads to a pass of no other.
func isBehindHeldSnapshot(dataset ledger.Dataset, run *ledger.Run) bool {
	origin := run.Origin
	return slices.ContainsFunc(dataset.Refusals, func(r ledger.Refusal) bool {
		return r.Status == ledger.Held && r.Job == run.Job && !r.Position.IsDelta && origin.Order.Supersedes(r.Position, origin.Position)
	})
}

// newerPlans returns the plans of the deltas that a late file should have come before.
func newerPlans(ctx context.Context, c *chain, state ledger.State, origin ledger.Origin) ([]plan.Later, error) {
	var runs []ledger.Run
	hasNewer := func(state ledger.State) bool { return origin.Order.IsNewer(state.Delta, origin.Position) }
	for run, err := range c.inEffect(ctx, state, hasNewer) {
		if err != nil {
			return nil, err
		}
		if origin.Order.IsNewer(run.Origin.Position, origin.Position) {
			runs = append(runs, run)
		}
	}
	newer, expired, err := c.plansOf(ctx, runs)
	if expired != nil {
		return nil, fault.Refusalf("the file is older than %s, whose plan has expired or was purged, so it might overwrite newer values; "+
			"if it is still right, give it to `sluice import`, for which it counts as arriving now", expired.File)
	}
	return newer, err
}
