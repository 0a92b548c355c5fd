// Package lease lets a writer go on only while the ledger confirms it, without comparing any two clocks.
package lease

import (
	"context"
	"errors"
	"sync"
	"time"

	"sluice/shared/backoff"
)

var (
	// ErrBusy means that another writer, which is alive, holds what was asked for.
	ErrBusy = errors.New("another writer is at work")
	// ErrLost means that another writer has taken over.
	ErrLost = errors.New("another writer has taken over")
	// ErrLapsed means that a lease could not be confirmed in time. It may yet be.
	ErrLapsed = errors.New("the ledger has not confirmed this writer's lease")
)

// Timing makes leases safe. A writer starts a request only within Valid of the start of its last
// confirmation, and the request is over within Request and Margin. Whoever has watched the writer
// go unconfirmed for all three knows that its writes have ended.
type Timing struct{ Renew, Valid, Request, Margin time.Duration }

// DefaultTiming is the timing outside tests.
var DefaultTiming = Timing{Renew: 2500 * time.Millisecond, Valid: 8 * time.Second, Request: 5 * time.Second, Margin: 2 * time.Second}

// Takeover is how long a silent writer is waited for.
func (t Timing) Takeover() time.Duration { return t.Valid + t.Request + t.Margin }

// Confirm asks the ledger whether the writer may go on. It returns the time from which the answer counts, or ErrLost.
type Confirm func(context.Context) (time.Time, error)

// Lease is a writer's permission to go on, renewed in the background.
type Lease struct {
	timing   Timing
	cancel   context.CancelFunc
	renewing sync.WaitGroup

	mutex sync.Mutex
	until time.Time
	lost  bool
}

// Start returns a lease that was confirmed at that time, and renews it until it is stopped or lost.
func Start(ctx context.Context, timing Timing, confirmed time.Time, confirm Confirm) *Lease {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	l := &Lease{timing: timing, cancel: cancel, until: confirmed.Add(timing.Valid)}
	l.renewing.Go(func() { l.renew(ctx, confirm) })
	return l
}

func (l *Lease) renew(ctx context.Context, confirm Confirm) {
	pause := l.timing.Renew
	for backoff.Sleep(ctx, pause) == nil {
		attempt, cancel := context.WithTimeout(ctx, l.timing.Request)
		confirmed, err := confirm(attempt)
		cancel()
		switch {
		case errors.Is(err, ErrLost):
			l.markLost()
			return
		case err != nil:
			pause = l.timing.Renew / 5
		default:
			l.extend(confirmed)
			pause = time.Until(confirmed.Add(l.timing.Renew))
		}
	}
}

func (l *Lease) markLost() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.lost = true
}

func (l *Lease) extend(confirmed time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.until = confirmed.Add(l.timing.Valid)
}

// Check says whether a request may start now.
func (l *Lease) Check() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := time.Now()
	switch {
	case l.lost:
		return ErrLost
	case now.After(l.until) || now.Round(0).After(l.until): // the monotonic clock stands still while a laptop sleeps
		return ErrLapsed
	default:
		return nil
	}
}

// Await is Check, but gives a lapsed lease some time to be confirmed again.
func (l *Lease) Await(ctx context.Context) error {
	start := time.Now()
	for {
		err := l.Check()
		if !errors.Is(err, ErrLapsed) || time.Since(start) > l.timing.Takeover() {
			return err
		}
		if err := backoff.Sleep(ctx, l.timing.Renew/10); err != nil {
			return err
		}
	}
}

// Stop ends the renewals.
func (l *Lease) Stop() {
	l.cancel()
	l.renewing.Wait()
}
