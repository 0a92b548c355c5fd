// Package backoff spaces out retries. It is written here, not taken from a library,
// so that the simulation can supply the jitter and replay a history from its seed.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Jitter picks a delay of up to the given length, so that competing writers do not retry in step.
type Jitter func(time.Duration) time.Duration

// Random is the Jitter used outside tests.
func Random(limit time.Duration) time.Duration { return rand.N(limit) }

// Exponential doubles the delay from First up to Max.
type Exponential struct {
	First, Max time.Duration
	// Jitter is optional.
	Jitter Jitter
}

// Delay returns the delay after a failed attempt, counted from 0.
func (e Exponential) Delay(attempt int) time.Duration {
	delay := e.First
	for i := 0; i < attempt && delay < e.Max; i++ {
		delay *= 2
	}
	delay = min(delay, e.Max)
	if e.Jitter == nil {
		return delay
	}
	return e.Jitter(delay)
}

// Wait sleeps for the attempt's delay.
func (e Exponential) Wait(ctx context.Context, attempt int) error {
	return Sleep(ctx, e.Delay(attempt))
}

// Sleep waits that long, or returns the cause of ctx's end.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
