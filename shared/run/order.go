package run

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"sluice/shared/fault"
	"sluice/shared/filename"
	"sluice/shared/finding"
	"sluice/shared/ledger"
	"sluice/shared/plan"
)

// Superseded is the outcome of a file that the snapshot has made needless.
func Superseded(snapshot ledger.Position) Outcome {
	return Outcome{Status: ledger.Superseded, Cause: fmt.Errorf("a newer snapshot has been loaded: %s", snapshot.Name)}
}

// placement is how a file stands to those that its dataset has had.
type placement uint8

const (
	inOrder    placement = iota // after the applied snapshot, though perhaps before some deltas
	superseded                  // before the applied snapshot, and no later to arrive
	disputed                    // before the applied snapshot, but there is reason to think it newer
)

func placementOf(state ledger.State, origin ledger.Origin) placement {
	order := origin.Order
	file := origin.Position
	snapshot := state.Snapshot
	switch {
	case !order.IsNewer(snapshot, file):
		return inOrder
	case !order.Supersedes(snapshot, file), isFromOtherFolder(state, origin), isNewerByDate(order, file, snapshot):
		return disputed
	default:
		return superseded
	}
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

// isNewerByDate reports whether a name that sorts first has the later date, as 01012027 has beside 31122026.
func isNewerByDate(order ledger.Order, file, snapshot ledger.Position) bool {
	return order.ByName && order.NameDate == "" && slices.ContainsFunc(filename.YearLast, func(format filename.DateFormat) bool {
		snapshotDate := format.Find(snapshot.Name)
		return snapshotDate != "" && format.Find(file.Name) > snapshotDate
	})
}

// isFromOtherFolder reports whether {file} gives two unrelated snapshots one dataset, as eu/prices.csv and us/prices.csv.
// Folders that differ only in their numbers are taken for dates.
func isFromOtherFolder(state ledger.State, origin ledger.Origin) bool {
	byFileAlone := strings.Contains(origin.Rule, "{file}") && !strings.Contains(origin.Rule, "{folder}")
	if !byFileAlone || !origin.Snapshot || state.Snapshot.IsZero() || state.Snapshot.Placed {
		return false
	}
	return filename.Shape(path.Dir(state.Snapshot.Name)) != filename.Shape(path.Dir(origin.Position.Name))
}

func otherFolderFinding(state ledger.State, origin ledger.Origin, changes int) finding.Finding {
	return finding.Finding{Kind: finding.OtherFolder, Rows: changes, Message: fmt.Sprintf(
		"the dataset holds %s, and {file} gives %s the same dataset; if they are different data, add {folder} to dataset_name",
		state.Snapshot.Name, origin.Position.Name)}
}

func datedBeforeFinding(state ledger.State, origin ledger.Origin, changes int) finding.Finding {
	const layout = "2006-01-02 15:04:05 MST"
	how := fmt.Sprintf("its time (%s) is before that of %s (%s), which the dataset already holds",
		origin.Position.Time().Format(layout), state.Snapshot.Name, state.Snapshot.Time().Format(layout))
	if origin.Order.ByName {
		how = fmt.Sprintf("its name sorts before %s, which the dataset already holds (name_date says how a date in the names is written)",
			state.Snapshot.Name)
	}
	return finding.Finding{Kind: finding.DatedBefore, Rows: changes, Message: "the file may be old or new: " + how +
		", yet it did not arrive first; approving it imports it as the newest file"}
}

// asNewest returns the dataset and the file such that the file comes after all that have been applied.
// A snapshot keeps its own place and the sequence starts again from it, so that its sender's next file follows it.
func asNewest(state ledger.State, origin ledger.Origin) (ledger.State, ledger.Origin) {
	if origin.Snapshot {
		state.Snapshot = ledger.Position{}
		state.Delta = ledger.Position{}
	} else {
		origin.Position = origin.Order.PlaceAfter(state, origin.Position.Name, time.Now())
	}
	return state, origin
}

// placeByTime puts a file whose name says nothing of its order after the applied files that are not newer in time.
func placeByTime(state ledger.State, origin ledger.Origin) ledger.Position {
	position := origin.Position
	for _, applied := range []ledger.Position{state.Snapshot, state.Delta} {
		position = origin.Order.PlaceByTime(position, applied)
	}
	return position
}

// stateAfter puts a file in its dataset's sequence.
func stateAfter(state ledger.State, origin ledger.Origin) ledger.State {
	state.Order = origin.Order
	isLate := origin.Order.IsNewer(state.Delta, origin.Position)
	switch {
	case origin.Snapshot && isLate:
		state.Snapshot = origin.Position
	case origin.Snapshot:
		state.Snapshot = origin.Position
		state.Delta = ledger.Position{}
	case !isLate:
		state.Delta = origin.Position
	}
	return state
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
