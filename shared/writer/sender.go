package writer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/lease"
	"sluice/shared/store"
)

// sender sends and retries the batches of one call of Write.
type sender struct {
	config Writer
	window *window
	acks   *ackTracker

	mutex        sync.Mutex
	lastProgress time.Time
	// inFlightUntil is how long a request that got no answer may still reach the table.
	inFlightUntil time.Time
}

// send returns nil once the table has confirmed the whole batch.
func (s *sender) send(ctx context.Context, b batch) error {
	retries := backoff.Exponential{First: 20 * time.Millisecond, Max: time.Second, Jitter: s.config.Jitter}
	done := Progress{To: b.from + len(b.changes)}
	began := time.Now()
	generation := s.window.generation()
	pending := b.changes
	failures := 0 // attempts in a row that confirmed nothing
	for attempt := 0; ; attempt++ {
		written, err := s.request(ctx, pending)
		if err != nil {
			if !isTransient(err) {
				return err
			}
			written.Unprocessed = pending
		}
		left := len(written.Unprocessed)
		if attempt == 0 {
			s.resizeWindow(generation, len(pending), left, err)
		}
		done.Units += written.Units
		if written.Conflict {
			done.Conflicts = []store.Change{{Op: pending[0].Op, Key: pending[0].Key}}
		}
		if left < len(pending) {
			s.recordProgress()
			failures = 0
		} else {
			failures++
		}
		if left == 0 {
			s.acks.confirm(b.from, done)
			s.config.OnConfirmed(len(b.changes))
			return nil
		}
		stalled := min(s.sinceProgress(), time.Since(began))
		if stalled > maxStall {
			return stallError(stalled, err)
		}
		pending = written.Unprocessed
		if err := retries.Wait(ctx, failures); err != nil {
			return err
		}
	}
}

func isTransient(err error) bool {
	return errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrUnanswered) || errors.Is(err, lease.ErrLapsed)
}

func stallError(stalled time.Duration, lastErr error) error {
	if lastErr == nil {
		return fmt.Errorf("the table has throttled every write for %s: raise its write capacity", stalled.Round(time.Second))
	}
	return fmt.Errorf("no write has been confirmed for %s: %w", stalled.Round(time.Second), lastErr)
}

// resizeWindow goes by a batch's first attempt. A table hands back a few items at any load,
// but most of a batch only when it is over its capacity.
func (s *sender) resizeWindow(generation, sent, left int, err error) {
	switch {
	case 2*left > sent && !errors.Is(err, store.ErrUnavailable):
		s.window.shrink(generation)
	case err == nil:
		s.window.grow()
	}
}

// request makes one attempt. ctx does not cancel it, since a cancelled request might reach the table at any time.
func (s *sender) request(ctx context.Context, changes []store.Change) (written store.Written, err error) {
	deadline := time.Now().Add(s.config.Timing.Request)
	if err := s.config.Lease.Check(); err != nil {
		return written, err
	}
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()
	if s.config.Shared {
		written, err = s.config.Table.Patch(ctx, changes[0])
	} else {
		written, err = s.config.Table.Write(ctx, changes)
	}
	if errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, store.ErrUnanswered) {
		err = fmt.Errorf("%w: %w", store.ErrUnanswered, err)
	}
	if errors.Is(err, store.ErrUnanswered) {
		s.recordInFlight(deadline.Add(s.config.Timing.Margin))
	}
	return written, err
}

func (s *sender) recordInFlight(until time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if until.After(s.inFlightUntil) {
		s.inFlightUntil = until
	}
}

func (s *sender) recordProgress() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lastProgress = time.Now()
}

func (s *sender) sinceProgress() time.Duration {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Since(s.lastProgress)
}
