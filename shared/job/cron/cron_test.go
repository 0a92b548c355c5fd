package cron

import (
	"testing"
	"time"
	_ "time/tzdata"
)

// The schedule function asks at every tick, so the answer must not depend on when it asks.
func TestNextIsTheSameFromAnyMomentBeforeIt(t *testing.T) {
	for zone, days := range map[string][]string{
		"Europe/Prague":       {"2024-03-30", "2024-10-26"},
		"Australia/Lord_Howe": {"2024-04-06", "2024-10-05"}, // its clocks move by half an hour
		"America/Havana":      {"2024-03-09", "2024-11-02"}, // at midnight
	} {
		location, _ := time.LoadLocation(zone)
		for _, line := range []string{"0 0 * * *", "45 1 * * *", "15 2 * * *", "*/20 0-3 * * *", "*/20 * * * *"} {
			schedule, _ := Parse(line)
			for _, day := range days {
				start, err := time.Parse(time.DateOnly, day)
				if err != nil {
					t.Fatal(err)
				}
				due := schedule.Next(start, location)
				for now := start; now.Before(start.Add(48 * time.Hour)); now = now.Add(150 * time.Second) {
					got := schedule.Next(now, location)
					if !got.After(now) || now.Before(due) && !got.Equal(due) {
						t.Fatalf("%q in %s: from %v it is %v, but earlier it was %v", line, zone, now, got, due)
					}
					due = got
				}
			}
		}
	}
}
