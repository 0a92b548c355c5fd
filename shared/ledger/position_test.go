package ledger_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"sluice/shared/ledger"
)

var (
	noon   = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	orders = []ledger.Order{{}, {ByName: true}, {ByName: true, ByNumbers: true}, {ByName: true, NameDate: "DDMMYYYY"}}
)

// randomPosition draws from few values, so that ties are common.
func randomPosition(random *rand.Rand) ledger.Position {
	offsets := []time.Duration{0, 400 * time.Millisecond, time.Second, -time.Hour, 11 * time.Hour, -noon.Sub(time.Unix(0, 0))}
	names := []string{"full.csv", "d-9.csv", "d-09.csv", "d-10.csv", "d-1a.csv", "d-.csv", "f_31122026.csv", "f_01012027.csv", "d20270104", "f2027-01-04-1", "9", ":"}
	return ledger.Position{
		Modified: noon.Add(offsets[random.IntN(len(offsets))]),
		Listed:   noon.Add(offsets[random.IntN(3)]),
		Name:     names[random.IntN(len(names))],
		IsDelta:  random.IntN(2) == 0,
		Placed:   random.IntN(5) == 0,
		Follows:  names[random.IntN(len(names))],
	}
}

func TestOrderIsTotal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	positions := []ledger.Position{{}}
	for range 120 {
		positions = append(positions, randomPosition(random))
	}
	for _, order := range orders {
		compared := make([][]int, len(positions))
		for i, a := range positions {
			for _, b := range positions {
				compared[i] = append(compared[i], order.Compare(a, b))
			}
		}
		for i, a := range positions {
			for j, b := range positions {
				sameFile := a.Name == b.Name && a.Modified.Equal(b.Modified) && a.Listed.Equal(b.Listed)
				if compared[i][j] != -compared[j][i] || compared[i][j] == 0 && !sameFile {
					t.Fatalf("%+v does not order %+v and %+v", order, a, b)
				}
				for k, c := range positions {
					if compared[i][j] <= 0 && compared[j][k] <= 0 && compared[i][k] > 0 {
						t.Fatalf("%+v is not transitive on %+v, %+v and %+v", order, a, b, c)
					}
				}
			}
		}
	}
}

func TestFileGivenByHandComesAfterAllThatAreApplied(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		order := orders[random.IntN(len(orders))]
		state := ledger.State{Snapshot: randomPosition(random), Delta: randomPosition(random)}
		placed := order.PlaceNow(state, "a.csv", randomPosition(random).Modified)
		if !order.IsNewer(placed, state.Snapshot) || !order.IsNewer(placed, state.Delta) {
			t.Fatalf("%+v puts %+v before one of %+v", order, placed, state)
		}
	}
}
