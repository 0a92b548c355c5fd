package writer_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

// write sends that many changes of that size to the table, from the first, and returns how far they were saved.
func write(ctx context.Context, table store.Table, count, bytes int) (saved int, err error) {
	item := record.NewItem([]record.Field{{Name: "text", Value: record.StringOf(strings.Repeat("x", bytes))}})
	w := writer.Writer{
		Table:       table,
		Lease:       &throttledTable{},
		Timing:      ledger.New(nil).Timing,
		Jitter:      func(longest time.Duration) time.Duration { return longest / 2 },
		OnConfirmed: func(int) {},
		Checkpoint: func(progress []writer.Progress) error {
			saved = progress[len(progress)-1].To
			return nil
		},
	}
	err = w.Write(ctx, func(yield func(store.Change, error) bool) {
		for i := 0; i < count && yield(store.Change{Op: store.Insert, Key: fmt.Sprint(i), After: item}, nil); i++ {
		}
	}, 0)
	return saved, err
}

// fakeTable answers each write with a function.
type fakeTable struct {
	store.Table
	answer func(context.Context, []store.Change) (store.Written, error)
}

func (f fakeTable) Write(ctx context.Context, changes []store.Change) (store.Written, error) {
	return f.answer(ctx, changes)
}

func TestEveryCallSavesMostOfWhatASlowTableTook(t *testing.T) {
	for _, writers := range []int{1, 8} {
		synctest.Test(t, func(t *testing.T) {
			const capacity, seconds = 25, 100
			slow := &throttledTable{capacity: capacity, began: time.Now(), taken: map[time.Duration]int{}}
			// DynamoDB takes a batch's items in no order.
			table := fakeTable{answer: func(ctx context.Context, changes []store.Change) (store.Written, error) {
				changes = slices.Clone(changes)
				slices.Reverse(changes)
				return slow.Write(ctx, changes)
			}}
			ctx, cancel := context.WithTimeout(t.Context(), seconds*time.Second)
			defer cancel()
			var saved atomic.Int64
			var calls sync.WaitGroup
			for range writers {
				calls.Go(func() {
					count, _ := write(ctx, table, 100_000, 10) // it runs out of time
					saved.Add(int64(count))
				})
			}
			calls.Wait()
			if saved.Load() < capacity*seconds*8/10 {
				t.Errorf("%d writers saved %d of the %d changes that the table had room for", writers, saved.Load(), capacity*seconds)
			}
		})
	}
}

func TestWritesThatCannotBeSavedAreALastingFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hotKey := fakeTable{answer: func(_ context.Context, changes []store.Change) (store.Written, error) {
			time.Sleep(time.Second)
			return store.Written{Unprocessed: slices.DeleteFunc(slices.Clone(changes), func(c store.Change) bool { return c.Key != "7" })}, nil
		}}
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
		defer cancel()
		saved, err := write(ctx, hotKey, 1_000_000, 10)
		if saved != 7 || ctx.Err() != nil || !strings.Contains(fmt.Sprint(err), "throttled the next write") {
			t.Errorf("saved %d, with the error %v", saved, err)
		}
	})
}

func TestASlowUplinkIsKeptFull(t *testing.T) {
	for _, bytesPerSecond := range []int{1_250_000, 125_000} {
		synctest.Test(t, func(t *testing.T) {
			const rows, rowBytes, step = 2000, 12_000, 10 * time.Millisecond
			var sending atomic.Int64
			uplink := fakeTable{answer: func(ctx context.Context, changes []store.Change) (store.Written, error) {
				sending.Add(1)
				defer sending.Add(-1)
				for left := float64(len(changes) * rowBytes); left > 0 && ctx.Err() == nil; {
					time.Sleep(step)
					left -= float64(bytesPerSecond) * step.Seconds() / float64(sending.Load())
				}
				return store.Written{}, ctx.Err()
			}}
			began := time.Now()
			saved, err := write(t.Context(), uplink, rows, rowBytes)
			least := rows * rowBytes / bytesPerSecond
			if saved != rows || err != nil || time.Since(began).Seconds() > 1.3*float64(least) {
				t.Errorf("saved %d in %v, where the link needs %d seconds (error: %v)", saved, time.Since(began), least, err)
			}
		})
	}
}

func TestAnInvalidRowIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		strict := fakeTable{answer: func(_ context.Context, changes []store.Change) (store.Written, error) {
			if slices.ContainsFunc(changes, func(c store.Change) bool { return c.Key == "17" }) {
				return store.Written{}, store.ErrInvalid
			}
			return store.Written{}, nil
		}}
		saved, err := write(t.Context(), strict, 100, 10)
		if saved != 17 || !strings.Contains(fmt.Sprint(err), `the row with the key "17"`) {
			t.Errorf("saved %d, with the error %v", saved, err)
		}
	})
}
