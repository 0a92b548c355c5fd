package simulation

import (
	"flag"
	"maps"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
)

const (
	fullHistories  = 1000
	shortHistories = 60
	maxFailures    = 20
)

var (
	histories = flag.Uint64("histories", 0, "how many histories to run (default 1,000, or 60 with -short or -race)")
	onlySeed  = flag.Uint64("seed", 0, "run only the history of this seed, and log every call")
	onlyFeed  = flag.String("feed", "", "give every history a feed of this kind")
)

func historyCount() uint64 {
	switch {
	case *histories != 0:
		return *histories
	case testing.Short() || raceEnabled: // the race detector makes all of them take too long
		return shortHistories
	default:
		return fullHistories
	}
}

func TestHistories(t *testing.T) {
	warmUp(t)
	if *onlySeed != 0 {
		w := simulate(t, *onlySeed, true)
		t.Log(w.transcript())
		if w.violation != "" {
			t.Fatal(w.violation)
		}
		return
	}
	count := historyCount()
	var missing []string
	if count >= fullHistories && *onlyFeed == "" {
		missing = requiredEvents()
	}
	reached := map[string]int{}
	failures := 0
	seed := uint64(1)
	// A change to the importer moves the faults, so a rare event may take some more histories.
	for ; seed <= count || len(missing) > 0 && seed <= 3*fullHistories; seed++ {
		w := simulate(t, seed, false)
		if w.violation != "" {
			if failures == 0 {
				t.Log(w.transcript())
			}
			t.Errorf("-seed %d: %s", seed, w.violation)
			failures++
		}
		if failures == maxFailures {
			t.FailNow()
		}
		for event := range w.reached {
			reached[event]++
		}
		missing = slices.DeleteFunc(missing, func(event string) bool { return w.reached[event] })
		if seed >= count && seed%250 == 0 && len(missing) > 0 {
			t.Logf("after %d histories, still looking for %q", seed, missing)
		}
	}
	t.Logf("%d histories in all", seed-1)
	for _, event := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%5d histories: %s", reached[event], event)
	}
	if len(missing) > 0 {
		t.Errorf("no history reached %q", missing)
	}
}

func TestSeedRepeatsItsHistory(t *testing.T) {
	warmUp(t)
	for seed := uint64(1); seed <= 10; seed++ {
		first := simulate(t, seed, false).transcript()
		second := simulate(t, seed, false).transcript()
		diff := cmp.Diff(first, second)
		if diff != "" {
			t.Errorf("seed %d made two histories:\n%s", seed, diff)
		}
	}
}

func simulate(t *testing.T, seed uint64, verbose bool) *world {
	var w *world
	synctest.Test(t, func(t *testing.T) {
		w = newWorld(seed, t.TempDir(), verbose)
		w.runHistory()
	})
	return w
}
