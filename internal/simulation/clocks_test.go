package simulation

import (
	"math/rand/v2"
	"time"
)

// clock is how a sender dates a file that it writes now.
type clock struct {
	name string
	date func(now time.Time) time.Time
}

var (
	trueClock    = clock{name: "a true clock", date: func(now time.Time) time.Time { return now }}
	wholeSeconds = clock{name: "whole seconds", date: func(now time.Time) time.Time { return now.Truncate(time.Second) }}

	wrongClocks = []clock{
		{name: "a clock 11 hours ahead", date: func(now time.Time) time.Time { return now.Add(11 * time.Hour) }},
		{name: "a clock 20 seconds ahead", date: func(now time.Time) time.Time { return now.Add(20 * time.Second) }},
		{name: "a clock 10 minutes behind", date: func(now time.Time) time.Time { return now.Add(-10 * time.Minute) }},
		{name: "1970", date: func(time.Time) time.Time { return time.Unix(0, 0) }},
	}
)

// newClocks returns the clocks of a feed's senders. Each file is dated by one of them.
func newClocks(r *rand.Rand) []clock {
	wrong := pick(r, wrongClocks...)
	return pick(r, []clock{trueClock}, []clock{wholeSeconds}, []clock{wholeSeconds}, []clock{wrong}, []clock{wholeSeconds, wrong})
}

func datedBy(c clock) string { return "file imported that is dated by " + c.name }
