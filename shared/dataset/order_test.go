package dataset

import (
	"strings"
	"testing"

	"sluice/shared/record"
	"sluice/shared/store"
)

func TestRowsAreSortedOnlyWhileTheyFit(t *testing.T) {
	for size, want := range map[int]struct{ order, beforeTheEnd string }{1: {"abcd", ""}, sortedBytes / 2: {"dcba", "dcba"}} {
		filler, order := strings.Repeat("x", size), ""
		err := inOrder(compareKeys, func(yield func(store.Row) error) error {
			for _, key := range []string{"d", "c", "b", "a"} {
				_ = yield(store.Row{Key: key + filler, Item: record.Item(key)})
			}
			if order != want.beforeTheEnd {
				t.Errorf("rows of %d bytes: %q passed on during the reading", size, order)
			}
			return nil
		}, func(item record.Item) error { order += string(item); return nil })
		if err != nil || order != want.order {
			t.Errorf("rows of %d bytes: got %q, %v", size, order, err)
		}
	}
}
