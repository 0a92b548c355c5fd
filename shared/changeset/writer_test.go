package changeset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice/shared/store"
)

func TestChangesOfManyChunksComeBackInOrderWithPutsFirst(t *testing.T) {
	w, err := NewWriter(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	var puts, deletes []store.Change
	for i := range 9000 {
		change := store.Change{Op: store.Delete, Key: fmt.Sprint(i), Before: itemOf(strings.Repeat(fmt.Sprint(i), 300))}
		if i%3 == 0 {
			deletes = append(deletes, change)
		} else {
			change.Op, change.After = store.Update, itemOf("after")
			puts = append(puts, change)
		}
		if err := w.Add(Entry{Change: change}); err != nil {
			t.Fatal(err)
		}
	}
	set, err := w.Finish(Header{})
	if err != nil || len(set.manifest.Chunks) < 8 {
		t.Fatalf("wanted many chunks, got %+v and %v", set, err)
	}
	want := slices.Concat(puts, deletes)
	for _, span := range [][2]int{{0, len(want)}, {1234, 7654}, {len(puts), len(puts) + 1}} {
		var got []store.Change
		for change, err := range set.Between(t.Context(), span[0], span[1]) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, change)
		}
		if !slices.Equal(got, want[span[0]:span[1]]) {
			t.Errorf("the changes %v are not as written", span)
		}
	}
}
