package terminal

import (
	"testing"
	"time"

	"sluice/shared/progress"
)

func TestProgressCountsOnlyThisCommandsWork(t *testing.T) {
	resumed := progressLine{Event: progress.Event{Phase: progress.Applying, Subject: "a\nb", Done: 600_000, Total: 1_000_000}, doneBefore: 500_000}
	got, want := resumed.line(20*time.Second), `writing a\nb: 600,000 of 1,000,000 (60%), 5,000/s, 1m20s left`
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
