// Package sequence says where a file stands among those that its dataset has had. It reads and stores nothing.
package sequence

import (
	"path"
	"slices"
	"strings"
	"time"

	"sluice/shared/filename"
	"sluice/shared/ledger"
)

// Placement is how a file stands to those that its dataset has had.
type Placement uint8

// The placements.
const (
	InOrder    Placement = iota // after the applied snapshot, though perhaps before some deltas
	Superseded                  // before the applied snapshot, and no later to arrive
	Disputed                    // before the applied snapshot, but there is reason to think it newer
)

// PlacementOf compares a file with the applied snapshot.
func PlacementOf(state ledger.State, origin ledger.Origin) Placement {
	order := origin.Order
	file := origin.Position
	snapshot := state.Snapshot
	switch {
	case !order.IsNewer(snapshot, file):
		return InOrder
	case !order.Supersedes(snapshot, file), IsFromOtherFolder(state, origin), isNewerByDate(order, file, snapshot):
		return Disputed
	default:
		return Superseded
	}
}

// isNewerByDate reports whether a name that sorts first has the later date, as 01012027 has beside 31122026.
func isNewerByDate(order ledger.Order, file, snapshot ledger.Position) bool {
	return order.ByName && order.NameDate == "" && slices.ContainsFunc(filename.YearLast, func(format filename.DateFormat) bool {
		snapshotDate := format.Find(snapshot.Name)
		return snapshotDate != "" && format.Find(file.Name) > snapshotDate
	})
}

// IsFromOtherFolder reports whether {file} gives two unrelated snapshots one dataset, as eu/prices.csv and us/prices.csv.
// Folders that differ only in their numbers are taken for dates.
func IsFromOtherFolder(state ledger.State, origin ledger.Origin) bool {
	byFileAlone := strings.Contains(origin.Rule, "{file}") && !strings.Contains(origin.Rule, "{folder}")
	if !byFileAlone || !origin.Snapshot || state.Snapshot.IsZero() || state.Snapshot.Placed {
		return false
	}
	return filename.Shape(path.Dir(state.Snapshot.Name)) != filename.Shape(path.Dir(origin.Position.Name))
}

// AsNewest returns the dataset and the file such that the file comes after all that have been applied.
// A snapshot keeps its own place and the sequence starts again from it, so that its sender's next file follows it.
func AsNewest(state ledger.State, origin ledger.Origin, now time.Time) (ledger.State, ledger.Origin) {
	if origin.Snapshot {
		state.Snapshot = ledger.Position{}
		state.Delta = ledger.Position{}
	} else {
		origin.Position = origin.Order.PlaceAfter(state, origin.Position.Name, now)
	}
	return state, origin
}

// PlaceByTime puts a file whose name says nothing of its order after the applied files that are not newer in time.
func PlaceByTime(state ledger.State, origin ledger.Origin) ledger.Position {
	position := origin.Position
	for _, applied := range []ledger.Position{state.Snapshot, state.Delta} {
		position = origin.Order.PlaceByTime(position, applied)
	}
	return position
}

// StateAfter puts a file in its dataset's sequence.
func StateAfter(state ledger.State, origin ledger.Origin) ledger.State {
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
