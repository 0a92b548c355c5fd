package run

import (
	"context"
	"errors"
	"fmt"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/store"
	"sluice/shared/table"
)

// Superseded is the outcome of a file that is older than that snapshot.
func Superseded(snapshot ledger.Position) Outcome {
	return Outcome{Status: ledger.Superseded, Cause: fmt.Errorf("a newer snapshot has been loaded: %s", snapshot.Name)}
}

// checkOrder returns an outcome for a file that must not be imported, so that old data never overwrites newer.
func checkOrder(dataset ledger.Dataset, origin ledger.Origin, name string, force bool) Outcome {
	suspect := dataset.SuspectedPart
	switch {
	case origin.Order.IsNewer(dataset.Snapshot, origin.Position):
		return Superseded(dataset.Snapshot)
	case !origin.Snapshot:
		return Outcome{}
	case origin.Order.IsNewer(dataset.Delta, origin.Position):
		return Refused(fault.Refusalf("the snapshot is older than the delta %s, which has been applied, and would undo it; "+
			"send a newer snapshot, or give this one to `sluice import`, for which it counts as arriving now", dataset.Delta.Name))
	case suspect.RuleDigest == origin.RuleDigest && origin.Order.IsNewer(suspect.Position, origin.Position) && !force:
		return Refused(errSuspectedParts(suspect.Position.Name, name))
	default:
		return Outcome{}
	}
}

// stateAfter puts a file in its dataset's sequence.
func stateAfter(state ledger.State, origin ledger.Origin) ledger.State {
	state.Order = origin.Order
	switch {
	case origin.Snapshot:
		state.Snapshot = origin.Position
		state.Delta = ledger.Position{}
	case !origin.Order.IsNewer(state.Delta, origin.Position):
		state.Delta = origin.Position
	}
	return state
}

// newerPlans returns the plans of the deltas that a late one should have come before.
func newerPlans(ctx context.Context, r *Runner, state ledger.State, origin ledger.Origin) ([]*changeset.Reader, error) {
	var newer []*changeset.Reader
	for origin.Order.IsNewer(state.Delta, origin.Position) {
		run, err := r.Ledger.EndedRun(ctx, state.Run)
		if err != nil {
			return nil, err
		}
		state = run.Before
		if !origin.Order.IsNewer(run.Origin.Position, origin.Position) {
			continue
		}
		changes, err := changeset.Open(ctx, r.Store.Blobs, run.Plan)
		if errors.Is(err, store.ErrNotFound) {
			return nil, fault.Refusalf("the delta is older than %s, whose plan has expired, so it might overwrite newer values; "+
				"if it is still right, give it to `sluice import`, for which it counts as arriving now", run.File)
		}
		if err != nil {
			return nil, err
		}
		newer = append(newer, changes)
	}
	return newer, nil
}

// looksLikePart reports whether a snapshot has little in common with the one waiting behind it.
// Loading one part of several, and superseding the rest, would lose their rows.
func looksLikePart(ctx context.Context, in Input, t *table.Table, options table.Options) (bool, error) {
	if in.PreviousSnapshot == nil {
		return false, nil
	}
	options.Remembered = options.Remembered.With(t.Description(), true)
	options.Profile = false
	previous, err := in.PreviousSnapshot.ReadOrEmpty(ctx, in.Sheet, options)
	if fault.IsRefusal(err) {
		return false, nil // a bad file is no version of anything
	}
	if err != nil {
		return false, err
	}
	defer previous.Close()
	overlap, err := plan.Overlap(ctx, in.Files.Workspace.Dir, previous, t)
	return overlap < 0.5, err
}

func errSuspectedParts(newer, older string) error {
	return fault.Refusalf("%s and %s were waiting together, and the newest snapshots share under half their keys, "+
		"so they are not versions of one thing; if they are parts of one snapshot set combine, "+
		"and if they are different datasets tell them apart with file_match_regex or {file}", newer, older)
}
