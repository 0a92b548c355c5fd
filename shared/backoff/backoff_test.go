package backoff_test

import (
	"testing"
	"time"

	"sluice/shared/backoff"
)

func TestDelayDoublesUpToItsMaximum(t *testing.T) {
	policy := backoff.Exponential{First: time.Second, Max: 5 * time.Second}
	for attempt, want := range map[int]time.Duration{0: 1, 1: 2, 2: 4, 3: 5, 1000: 5} {
		got := policy.Delay(attempt)
		if got != want*time.Second {
			t.Errorf("attempt %d: got %s", attempt, got)
		}
	}
}
