package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sluice/shared/store"
)

func swap(t *testing.T, s Subject) {
	stored := store.Entry{Partition: "swap#März", Key: `a/b "c"`}
	for i, step := range []struct {
		old, next string
		want      error
	}{
		{"", "", nil}, {"0", "1", store.ErrConflict},
		{"", "1", nil}, {"", "1", nil}, // a lost answer makes a writer repeat itself
		{"", "2", store.ErrConflict}, {"", "", store.ErrConflict},
		{"1", "2", nil}, {"1", "2", nil}, {"1", "3", store.ErrConflict}, {"1", "", store.ErrConflict},
		{"2", "", nil}, {"2", "", nil}, {"2", "3", store.ErrConflict},
	} {
		entry := store.Entry{Partition: stored.Partition, Key: stored.Key, Version: step.next}
		if step.next != "" {
			entry.Body = fmt.Appendf(nil, `{"é":"<\n%s>"}`, step.next)
		}
		wantError(t, fmt.Sprint("step ", i), s.Entries.CompareAndSwap(t.Context(), entry, step.old), step.want)
		if step.want == nil {
			stored = entry
		}
		got, err := s.Entries.Get(t.Context(), stored.Partition, stored.Key)
		must(t, err)
		equal(t, fmt.Sprint("after step ", i), got, stored)
	}
}

func racingSwaps(t *testing.T, s Subject) {
	var racers sync.WaitGroup
	var winners atomic.Int32
	for i := range 8 {
		racers.Go(func() {
			err := s.Entries.CompareAndSwap(t.Context(), store.Entry{Partition: "race", Key: "k", Version: fmt.Sprint(i), Body: []byte("{}")}, "")
			if err == nil {
				winners.Add(1)
			} else if !errors.Is(err, store.ErrConflict) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	equal(t, "winners", winners.Load(), 1)
}

func listKeys(t *testing.T, s Subject, partition string, descending bool) (keys []string) {
	t.Helper()
	for entry, err := range s.Entries.List(t.Context(), partition, descending) {
		must(t, err)
		equal(t, "version", entry.Version, "v"+entry.Key)
		keys = append(keys, entry.Key)
	}
	return keys
}

func checkListing(t *testing.T, s Subject, partition string, keys []string, body string) {
	t.Helper()
	for _, key := range keys {
		must(t, s.Entries.CompareAndSwap(t.Context(), store.Entry{Partition: partition, Key: key, Version: "v" + key, Body: []byte(body)}, ""))
	}
	slices.Sort(keys)
	equal(t, "ascending", listKeys(t, s, partition, false), keys)
	slices.Reverse(keys)
	equal(t, "descending", listKeys(t, s, partition, true), keys)
}

func list(t *testing.T, s Subject) {
	keys := []string{"b", "a", "ab", "B", "é", "~"}
	for i := range 30 {
		keys = append(keys, fmt.Sprint(i))
	}
	checkListing(t, s, "list", keys, "{}")
	checkListing(t, s, "list2", []string{"other"}, "{}")
	checkListing(t, s, "lis", nil, "")
	for entry, err := range s.Entries.List(t.Context(), "list", false) {
		must(t, err)
		must(t, s.Entries.CompareAndSwap(t.Context(), store.Entry{Partition: "list", Key: entry.Key}, entry.Version))
		if entry.Key == "b" {
			break
		}
	}
	equal(t, "after deleting while listing", listKeys(t, s, "list", false), []string{"~", "é"})
}

func largeEntries(t *testing.T, s Subject) {
	body := `"` + strings.Repeat("x", store.MaxBody-2) + `"`
	checkListing(t, s, "large", []string{"1", "2", "3", "4"}, body)
	err := s.Entries.CompareAndSwap(t.Context(), store.Entry{Partition: "large", Key: "5", Version: "v", Body: []byte(body + " ")}, "")
	if err == nil || !strings.Contains(err.Error(), "large/5") {
		t.Errorf("an entry over the limit: %v", err)
	}
}
