package writer_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/writer"
)

// throttledTable is a table that takes so many changes in each second of the virtual clock, and hands back the rest.
type throttledTable struct {
	store.Table
	capacity int
	began    time.Time

	mutex      sync.Mutex
	taken      map[time.Duration]int
	handedBack int
}

func (m *throttledTable) Check() error { return nil }

func (m *throttledTable) Info() store.TableInfo { return store.TableInfo{Key: store.OwnKey()} }

func (m *throttledTable) Write(_ context.Context, changes []store.Change) (store.Written, error) {
	time.Sleep(10 * time.Millisecond)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	second := time.Since(m.began).Truncate(time.Second)
	room := min(m.capacity-m.taken[second], len(changes))
	m.taken[second] += room
	m.handedBack += len(changes) - room
	return store.Written{Unprocessed: changes[room:]}, nil
}

// write sends that many changes of two write units each, and returns how far they were confirmed.
func (m *throttledTable) write(ctx context.Context, count int, maxUnits float64) (confirmed int, err error) {
	m.began, m.taken = time.Now(), map[time.Duration]int{}
	item := record.NewItem([]record.Field{{Name: "text", Value: record.StringOf(strings.Repeat("x", 1500))}})
	err = writer.Writer{
		Table: m, Lease: m, Timing: ledger.New(nil).Timing, MaxUnits: maxUnits,
		Jitter:      func(longest time.Duration) time.Duration { return longest / 2 },
		OnConfirmed: func(int) {},
		Checkpoint:  func(progress []writer.Progress) error { confirmed = progress[len(progress)-1].To; return nil },
	}.Write(ctx, func(yield func(store.Change, error) bool) {
		for i := 0; i < count && yield(store.Change{Op: store.Insert, Key: fmt.Sprint(i), After: item}, nil); i++ {
		}
	}, 0)
	return confirmed, err
}

func TestMaxUnitsIsUsedButNotExceeded(t *testing.T) {
	for _, units := range []int{2, 100, 5000} {
		synctest.Test(t, func(t *testing.T) {
			const seconds = 10
			m, perSecond := &throttledTable{capacity: 1 << 30}, units/2
			confirmed, err := m.write(t.Context(), seconds*perSecond, float64(units))
			if err != nil || confirmed != seconds*perSecond {
				t.Fatalf("got %d, %v", confirmed, err)
			}
			for second := range time.Duration(seconds) {
				taken := m.taken[second*time.Second]
				if taken < perSecond*9/10 || taken > perSecond*11/10 {
					t.Errorf("under a cap of %d units, second %d had %d", units, second, 2*taken)
				}
			}
		})
	}
}

func TestThrottledTableIsKeptFullWithoutAFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const capacity, seconds = 1000, 60
		m := &throttledTable{capacity: capacity}
		confirmed, err := m.write(t.Context(), capacity*seconds, 0)
		if err != nil || confirmed != capacity*seconds {
			t.Fatalf("got %d, %v", confirmed, err)
		}
		if len(m.taken) > seconds*11/10 || m.handedBack > 2*capacity*seconds {
			t.Errorf("it took %d seconds, and %d changes were handed back", len(m.taken), m.handedBack)
		}
	})
}

func TestTableThatTakesNothingIsALastingFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		confirmed, err := (&throttledTable{}).write(t.Context(), 100, 0)
		if confirmed != 0 || err == nil || !strings.Contains(err.Error(), "raise its write capacity") {
			t.Errorf("got %d, %v", confirmed, err)
		}
	})
}
