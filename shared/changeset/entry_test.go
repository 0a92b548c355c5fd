package changeset

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/store"
)

func planOf(t *testing.T, entries []Entry) *Reader {
	t.Helper()
	w, err := NewWriter(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	for _, entry := range entries {
		if err := w.Add(entry); err != nil {
			t.Fatal(err)
		}
	}
	reader, err := w.Finish(Header{})
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

func TestPartitionsStayAsStoredPlansHaveThem(t *testing.T) {
	got := []int{PartitionOf("1001"), PartitionOf("PO-7731#20"), PartitionOf("Åsa")}
	if !slices.Equal(got, []int{136, 11, 231}) {
		t.Errorf("got %v", got)
	}
}

func TestEntriesKeepWhatTheySet(t *testing.T) {
	want := []Entry{
		{Change: store.Change{Op: store.Update, Key: "1", Before: itemOf("a"), After: itemOf("b")}, Effect: SetColumns, Unmentioned: "\x02", Except: []string{"x", "y"}},
		{Change: store.Change{Op: ClaimKey, Key: "2"}, Effect: SkippedUpdate},
	}
	var got []Entry
	for entry, err := range planOf(t, want).Entries(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, entry)
	}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Error(diff)
	}
}

func TestFindReadsOnlyTheChunksThatCanHoldTheKey(t *testing.T) {
	var entries []Entry
	for i := range 12_000 {
		op := []store.Op{store.Insert, store.Delete, ClaimKey}[i%3]
		entries = append(entries, Entry{Change: store.Change{Op: op, Key: fmt.Sprint(i), After: itemOf(strings.Repeat("x", 2000))}})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return PartitionOf(a.Key) - PartitionOf(b.Key) })
	reader := planOf(t, entries)
	open := reader.open
	reads := 0
	reader.open = func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		reads++
		return open(ctx, offset, length)
	}
	for i := 0; i < len(entries); i += 97 {
		want := entries[i]
		reads = 0
		found, err := reader.Find(t.Context(), want.Key)
		if err != nil || (found == nil) != (want.Op == ClaimKey) || found != nil && *found != want.Change {
			t.Fatalf("the key %s with the op %d: found %t, %v", want.Key, want.Op, found != nil, err)
		}
		if reads > 4 {
			t.Errorf("the key %s took %d of %d chunks", want.Key, reads, len(reader.manifest.Chunks))
		}
	}
}
