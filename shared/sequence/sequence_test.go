package sequence_test

import (
	"testing"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/sequence"
)

// file was modified and first seen at those hours of one day.
func file(name string, modified, listed int) ledger.Position {
	at := func(hour int) time.Time { return time.Date(2026, time.March, 2, hour, 0, 0, 0, time.UTC) }
	return ledger.Position{Name: name, Modified: at(modified), Listed: at(listed)}
}

func TestPlacementOf(t *testing.T) {
	state := ledger.State{Snapshot: file("eu/full_31122025.csv", 10, 12)}
	byName := ledger.Order{ByName: true}
	for name, test := range map[string]struct {
		origin ledger.Origin
		want   sequence.Placement
	}{
		"newer":                   {ledger.Origin{Position: file("eu/a.csv", 11, 12)}, sequence.InOrder},
		"older":                   {ledger.Origin{Position: file("eu/a.csv", 9, 12)}, sequence.Superseded},
		"older, but seen later":   {ledger.Origin{Position: file("eu/a.csv", 9, 13)}, sequence.Disputed},
		"earlier name and date":   {ledger.Origin{Position: file("eu/full_30122025.csv", 9, 12), Order: byName}, sequence.Superseded},
		"earlier name, next year": {ledger.Origin{Position: file("eu/full_01012026.csv", 9, 12), Order: byName}, sequence.Disputed},
		"another folder":          {ledger.Origin{Position: file("us/a.csv", 9, 12), Rule: "{file}", Snapshot: true}, sequence.Disputed},
	} {
		got := sequence.PlacementOf(state, test.origin)
		if got != test.want {
			t.Errorf("%s: the placement is %d, not %d", name, got, test.want)
		}
	}
}

func TestStateAfter(t *testing.T) {
	snapshot := file("full.csv", 8, 8)
	delta := file("delta.csv", 10, 10)
	early := file("early.csv", 9, 12)
	late := file("late.csv", 11, 12)
	for name, test := range map[string]struct {
		origin          ledger.Origin
		snapshot, delta ledger.Position
	}{
		"a newer delta":               {ledger.Origin{Position: late}, snapshot, late},
		"a late delta":                {ledger.Origin{Position: early}, snapshot, delta},
		"a newer snapshot":            {ledger.Origin{Position: late, Snapshot: true}, late, ledger.Position{}},
		"a snapshot before the delta": {ledger.Origin{Position: early, Snapshot: true}, early, delta},
	} {
		got := sequence.StateAfter(ledger.State{Snapshot: snapshot, Delta: delta}, test.origin)
		if got.Snapshot != test.snapshot || got.Delta != test.delta {
			t.Errorf("%s: the snapshot is %q and the delta %q", name, got.Snapshot.Name, got.Delta.Name)
		}
	}
}
