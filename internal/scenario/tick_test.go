package scenario

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"sluice/shared/scheduler"
)

func (w *world) tickWith(at time.Time, invoke func(context.Context, scheduler.Call) error) error {
	ticker := scheduler.Scheduler{Ledger: w.Ledger, Jobs: w, Notifier: w.Notifier(), Invoke: invoke}
	return ticker.Tick(w.t.Context(), at)
}

func (w *world) tick(at time.Time, want ...string) {
	w.t.Helper()
	var got []string
	w.must(w.tickWith(at, func(_ context.Context, call scheduler.Call) error {
		got = append(got, call.Job)
		return nil
	}))
	if !slices.Equal(got, want) {
		w.t.Fatalf("at %s: called %q, want %q", at, got, want)
	}
}

func TestTickCallsOnceForEachDueTime(t *testing.T) {
	w := newWorld(t)
	w.jobs["feed"] = []byte(`{schedule: "0 6 * * *", timezone: Europe/Prague, credentials: {type: local}, import_rules: [{` + fullAndDelta + `}]}`)
	w.jobs["broken"] = []byte(`{schedule: sometimes}`)
	six := time.Date(2024, 1, 10, 5, 0, 12, 0, time.UTC)
	w.tick(six, "feed")
	w.tick(six)
	w.tick(six.Add(-time.Minute))
	w.tick(six.Add(time.Minute))
	w.tick(six.Add(72*time.Hour+5*time.Minute), "feed")
	w.tick(six.Add(72*time.Hour + 6*time.Minute))
	if len(w.alerts) != 1 || w.alerts[0].Job != "broken" {
		t.Errorf("got the alerts %+v, want one of the broken job", w.alerts)
	}

	next := six.Add(96 * time.Hour)
	wantText(t, w.tickWith(next, func(context.Context, scheduler.Call) error { return errors.New("throttled") }), "throttled")
	w.tick(next, "feed")

	w.must(w.Ledger.RequestPass(t.Context(), "feed"))
	w.tick(next.Add(time.Minute), "feed")
}

func TestOverdueFileAlertsOnce(t *testing.T) {
	w := newWorld(t)
	w.job("feed", "{type: local}", `dataset_name: d, import_methods: {replace_method: {path: in, settle_seconds: 0}}, expect_every: 26h`)
	for file := 1; file <= 2; file++ {
		w.drop("in/full.csv", numbered(1, file, "a"))
		w.pass("full.csv succeeded")
		for _, after := range []time.Duration{25, 27, 28} {
			w.tick(time.Now().Add(after * time.Hour))
			want := file - 1 + min(int(after)/27, 1)
			if len(w.alerts) != want {
				t.Fatalf("%d hours after file %d: got the alerts %+v", after, file, w.alerts)
			}
		}
	}
	alert := w.alerts[0]
	wantText(t, []string{string(alert.Kind), alert.Job, alert.Dataset}, "[file overdue feed d]")
}
