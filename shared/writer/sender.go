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
	"sluice/shared/text"
)

// sender sends and retries the batches of one call of Write.
type sender struct {
	config Writer
	window *window
	acks   *ackTracker

	mutex sync.Mutex
	// lastProgress is when the changes confirmed without a gap last grew.
	lastProgress time.Time
	// inFlightUntil is how long a request that got no answer may still reach the table.
	inFlightUntil time.Time
}

// send returns nil once the table has confirmed the whole batch.
func (s *sender) send(ctx context.Context, b batch) error {
	retries := backoff.Exponential{First: 20 * time.Millisecond, Max: time.Second, Jitter: s.config.Jitter}
	began := time.Now()
	rest := newRemainder(b)
	length := len(b.changes)
	failures := 0 // attempts in a row that confirmed nothing
	for {
		sent := rest.first(length)
		written, err := s.attempt(ctx, b, sent)
		if err != nil {
			if err := lastingError(sent, err); err != nil {
				return err
			}
			written.Unprocessed = sent
		}
		from := rest.from
		confirmed := rest.settle(sent, written)
		if confirmed.To > from {
			if s.acks.confirm(from, confirmed) {
				s.recordProgress()
			}
			s.config.OnConfirmed(confirmed.To - from)
			length = 2 * len(sent)
		} else {
			// A shorter request gets the first change through a full table or a slow link, and singles out an invalid one.
			length = max(len(sent)/2, 1)
		}
		if rest.isEmpty() {
			return nil
		}
		stalled := min(s.sinceProgress(), time.Since(began))
		if stalled > maxStall {
			return stallError(stalled, err)
		}
		failures++
		if len(written.Unprocessed) < len(sent) {
			failures = 0
		}
		if err := retries.Wait(ctx, failures); err != nil {
			return err
		}
		if err := s.window.await(ctx, b.slot); err != nil {
			return err
		}
	}
}

// lastingError returns nil if another attempt may do better.
func lastingError(sent []store.Change, err error) error {
	switch {
	case errors.Is(err, store.ErrInvalid) && len(sent) == 1:
		return fmt.Errorf("the row with the key %s cannot be written; correct the table, or abandon the run and correct the row: %w",
			text.Quote(sent[0].Key), err)
	case errors.Is(err, store.ErrInvalid), errors.Is(err, store.ErrUnavailable), errors.Is(err, store.ErrUnanswered), errors.Is(err, lease.ErrLapsed):
		return nil
	default:
		return err
	}
}

func stallError(stalled time.Duration, lastErr error) error {
	if lastErr == nil {
		return fmt.Errorf("the table has throttled the next write for %s: raise its write capacity or its on-demand maximum, "+
			"and those of its indexes", stalled.Round(time.Second))
	}
	return fmt.Errorf("no write has been confirmed for %s: %w", stalled.Round(time.Second), lastErr)
}

// attempt makes a request, and resizes the window by how it went. A table hands back a few items at any load,
// but most of a request only when it is over its capacity.
func (s *sender) attempt(ctx context.Context, b batch, sent []store.Change) (store.Written, error) {
	generation := s.window.generation()
	began := time.Now()
	written, err := s.request(ctx, sent)
	nearTimeout := time.Since(began) > s.config.Timing.Request/2
	switch {
	case errors.Is(err, store.ErrUnanswered) && nearTimeout:
		s.window.shrink(generation, afterTimeout)
	case err != nil:
	case nearTimeout || 2*len(written.Unprocessed) > len(sent):
		s.window.shrink(generation, afterThrottling)
	case len(sent) == len(b.changes):
		s.window.grow(b.slot)
	}
	return written, err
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
