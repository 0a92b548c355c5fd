package ledger_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sluice/internal/memstore"
	"sluice/shared/changeset"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLedger() *ledger.Ledger { return ledger.New(memstore.New().Entries) }

var (
	tableName = store.TableName{Name: "d"}
	noWaiting = ledger.LockOptions{OnWait: func() {}, IsRunning: func(context.Context, string) (bool, error) { return false, nil }}
)

// record ends a run of a snapshot that the job "feed" has listed that many minutes after noon.
func record(t *testing.T, l *ledger.Ledger, name string, minute int, status ledger.Status) ledger.Run {
	t.Helper()
	at := noon.Add(time.Duration(minute) * time.Minute)
	must(l.PutFile(t.Context(), "feed", ledger.File{}, ledger.File{Path: name, Version: "1", Listed: at}))
	run := ledger.Run{
		Summary: ledger.Summary{Dataset: "d", Job: "feed", File: name, Status: status},
		Origin:  ledger.Origin{Files: []ledger.KeptFile{{Path: name, Version: "1"}}, Snapshot: true},
		After:   ledger.State{Catalog: name},
	}
	run.Origin.Position = ledger.Position{Name: name, Modified: at.Add(-time.Second), Listed: at}
	if err := errors.Join(l.AssignID(t.Context(), &run), l.Record(t.Context(), run)); err != nil {
		t.Fatal(err)
	}
	return run
}

func TestRecordingARunAgainLaterChangesNothing(t *testing.T) {
	l := newLedger()
	first := record(t, l, "a", 1, ledger.Succeeded)
	record(t, l, "b", 2, ledger.Succeeded)
	held := record(t, l, "c", 0, ledger.Held)
	if err := l.Record(t.Context(), first); err != nil {
		t.Fatal(err)
	}
	dataset := must(l.Dataset(t.Context(), "d"))
	if dataset.Catalog != "b" || dataset.LastRun != held.ID || len(dataset.Refusals) != 1 {
		t.Errorf("got %+v", dataset)
	}
}

func TestSnapshotSupersedesOnlyTheHoldsBeforeIt(t *testing.T) {
	l := newLedger()
	older := record(t, l, "older", 1, ledger.Held)
	newer := record(t, l, "newer", 3, ledger.Held)
	record(t, l, "snapshot", 2, ledger.Succeeded)
	for run, want := range map[*ledger.Run]ledger.Status{&older: ledger.Superseded, &newer: ledger.Held} {
		stored := must(l.Run(t.Context(), run.ID))
		file := must(l.File(t.Context(), "feed", run.File))
		if stored.Status != want || file.Outcomes[0].Status != want {
			t.Errorf("%s is %s with the outcomes %+v, want %s", run.File, stored.Status, file.Outcomes, want)
		}
	}
}

func TestRefusalsDoNotPushOutAHold(t *testing.T) {
	l := newLedger()
	held := record(t, l, "held", 0, ledger.Held)
	for i := 1; i <= 30; i++ {
		record(t, l, strings.Repeat("x", i), i, ledger.Failed)
	}
	open := must(l.Dataset(t.Context(), "d")).Refusals
	if len(open) != 20 || open[0].Run != held.ID || open[19].Run != "d-31" {
		t.Errorf("got %+v", open)
	}
}

func TestLockPassesFromADeadHolderOnlyAfterTheTakeover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, ctx := newLedger(), t.Context()
		first, second := must(l.Holders().Join(ctx)), must(l.Holders().Join(ctx))
		defer second.Lease.Stop()
		lock := must(l.LockTable(ctx, first, tableName, noWaiting))
		if err := lock.Commit(ctx, ledger.Run{Summary: ledger.Summary{ID: "d-1"}}); err != nil {
			t.Fatal(err)
		}
		if _, err := l.LockTable(ctx, second, tableName, noWaiting); !errors.Is(err, lease.ErrBusy) {
			t.Fatalf("beside a live holder: got %v", err)
		}

		first.Lease.Stop()
		died := time.Now()
		taken := must(l.LockTable(ctx, second, tableName, noWaiting))
		if time.Since(died) < l.Timing.Takeover() || taken.Run.ID != "d-1" || first.Lease.Check() == nil {
			t.Errorf("it was taken after %s, with the run %+v", time.Since(died), taken.Run)
		}
		if err := lock.ClearRun(ctx); !errors.Is(err, lease.ErrLost) {
			t.Errorf("the first holder could still write: %v", err)
		}
	})
}

func TestHeartbeatOfADeadProcessIsRemovedAfterADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, ctx := newLedger(), t.Context()
		dead := must(l.Holders().Join(ctx))
		dead.Lease.Stop()
		for _, wantGone := range []bool{false, true} {
			time.Sleep(13 * time.Hour)
			err := l.Holders().RemoveOldest(ctx)
			gone := must(l.Entries.Get(ctx, lease.Partition, dead.ID)).Version == ""
			if err != nil || gone != wantGone {
				t.Fatalf("gone is %v (%v), want %v", gone, err, wantGone)
			}
		}
	})
}

func TestHandOverCoversWhatIsLeftExactlyOnce(t *testing.T) {
	l, ctx := newLedger(), t.Context()
	holder := must(l.Holders().Join(ctx))
	defer holder.Lease.Stop()
	lock := must(l.LockTable(ctx, holder, tableName, noWaiting))
	run := ledger.Run{Plan: changeset.Ref{Puts: 1000, Deletes: 60}, Todo: []ledger.Span{{From: 137, To: 1000}, {From: 1000, To: 1060}}}
	if err := errors.Join(lock.Commit(ctx, run), lock.HandOver(ctx, "execution", 8)); err != nil {
		t.Fatal(err)
	}
	puts, deletes := lock.Run.OpenSpans()
	next := 137
	for _, span := range slices.SortedFunc(slices.Values(lock.Run.Todo), func(a, b ledger.Span) int { return a.From - b.From }) {
		if span.From == next {
			next = span.To
		}
	}
	if next != 1060 || lock.Run.Remaining() != 923 || len(puts) != 8 || len(deletes) != 2 {
		t.Errorf("got the spans %v", lock.Run.Todo)
	}
}

func TestSlugsOfDifferentNamesDifferAndNeverLookLikeAFlag(t *testing.T) {
	seen := map[string]string{}
	for _, name := range []string{"a b", "a_b", "a/b", "-a", "a", "", ".", "Löhne", "L_hne", ledger.Slug("a b"), strings.Repeat("x", 101)} {
		slug := ledger.Slug(name)
		other, taken := seen[slug]
		if taken || slug[0] == '-' || len(slug) > 120 {
			t.Errorf("%q has the slug %q, as has %q", name, slug, other)
		}
		seen[slug] = name
	}
}
