package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/lease"
	"sluice/shared/store"
)

// Lease is a writer's permission to go on, confirmed in the background.
type Lease struct {
	stop func()

	mutex sync.Mutex
	until time.Time
	lost  bool
}

// keep calls confirm, which returns the time from which its answer counts, until the lease is stopped or lost.
func (l *Ledger) keep(ctx context.Context, since time.Time, confirm func(context.Context) (time.Time, error)) *Lease {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	kept := &Lease{until: since.Add(l.Timing.Valid), stop: func() { cancel(); running.Wait() }}
	running.Go(func() {
		for pause := l.Timing.Renew; backoff.Sleep(ctx, pause) == nil; {
			attempt, cancel := context.WithTimeout(ctx, l.Timing.Request)
			since, err := confirm(attempt)
			cancel()
			kept.mutex.Lock()
			if kept.lost = errors.Is(err, lease.ErrLost); err == nil {
				kept.until = since.Add(l.Timing.Valid)
			}
			kept.mutex.Unlock()
			if errors.Is(err, lease.ErrLost) {
				return
			}
			if pause = time.Until(since.Add(l.Timing.Renew)); err != nil {
				pause = l.Timing.Renew / 5
			}
		}
	})
	return kept
}

// Check says whether a request may start now.
func (l *Lease) Check() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := time.Now()
	switch {
	case l.lost:
		return lease.ErrLost
	case now.After(l.until) || now.Round(0).After(l.until): // the monotonic clock stands still while a laptop sleeps
		return lease.ErrLapsed
	default:
		return nil
	}
}

// Stop ends the confirmations.
func (l *Lease) Stop() { l.stop() }

// Holder is one process at work. It has one heartbeat for all its locks, and a lock whose
// holder has none is free, so a dead process is waited out once however much it held.
type Holder struct {
	*Lease
	ledger *Ledger
	id     string
}

type heartbeat struct {
	ID string `json:"id"`
	// At only spares the schedule from waking a job that is plainly at work.
	At time.Time `json:"at"`
}

// NewHolder starts a heartbeat, which Close ends.
func (l *Ledger) NewHolder(ctx context.Context) (*Holder, error) {
	holder := &Holder{ledger: l, id: rand.Text()}
	var current string
	var next store.Entry
	var since time.Time
	beat := func(ctx context.Context) (_ time.Time, err error) {
		// A beat whose answer was lost is sent again as it was, and counts from its first sending.
		if next.Version == current {
			since = time.Now()
			if next, err = encode(holders, holder.id, heartbeat{holder.id, since.UTC()}); err != nil {
				return since, err
			}
		}
		if err = l.entries.Swap(ctx, next, current); errors.Is(err, store.ErrConflict) {
			return since, lease.ErrLost
		} else if err == nil {
			current = next.Version
		}
		return since, err
	}
	started, err := beat(ctx)
	if err != nil {
		return nil, err
	}
	holder.Lease = l.keep(ctx, started, beat)
	return holder, nil
}

// Confirm is Check, but gives a lapsed lease some time to be confirmed again.
func (h *Holder) Confirm(ctx context.Context) error {
	for since := time.Now(); ; {
		if err := h.Check(); !errors.Is(err, lease.ErrLapsed) || time.Since(since) > h.ledger.Timing.Takeover() {
			return err
		}
		if err := backoff.Sleep(ctx, h.ledger.Timing.Renew/10); err != nil {
			return err
		}
	}
}

// Close frees all that the holder still holds. Its writes must have ended.
func (h *Holder) Close(ctx context.Context) error {
	h.Stop()
	return h.ledger.dismiss(ctx, h.id)
}

func (l *Ledger) dismiss(ctx context.Context, holder string) error {
	_, err := cellAt[heartbeat](l, holders, holder).update(ctx, func(*heartbeat) error { return errRemove })
	return err
}

// DismissHolders frees every lock. It is for a store that only one process can have open.
func (l *Ledger) DismissHolders(ctx context.Context) error {
	beats, err := collect(list[heartbeat](ctx, l, holders, false))
	for _, beat := range beats {
		err = errors.Join(err, l.dismiss(ctx, beat.ID))
	}
	return err
}

// SeemsAlive reports whether the holder has beaten lately, by its own clock. Nothing but a hint may rest on it.
func (l *Ledger) SeemsAlive(ctx context.Context, holder string) (bool, error) {
	if holder == "" {
		return false, nil
	}
	beat, err := cellAt[heartbeat](l, holders, holder).load(ctx)
	return time.Since(beat.At).Abs() < l.Timing.Valid, err
}

// outwait returns nil once the other holder can write no more, and ErrBusy once it proves to be alive.
func (h *Holder) outwait(ctx context.Context, other string, waiting func()) error {
	if other == "" || other == h.id {
		return nil
	}
	entries, timing := h.ledger.entries, h.ledger.Timing
	first, err := entries.Get(ctx, holders, other)
	if err != nil || first.Version == "" {
		return err
	}
	waiting()
	for since := time.Now(); time.Since(since) < timing.Takeover(); {
		if err := backoff.Sleep(ctx, timing.Renew/10); err != nil {
			return err
		}
		now, err := entries.Get(ctx, holders, other)
		if err != nil || now.Version == "" {
			return err
		}
		if now.Version != first.Version {
			return lease.ErrBusy
		}
	}
	err = entries.Swap(ctx, store.Entry{Partition: holders, Key: other}, first.Version)
	if errors.Is(err, store.ErrConflict) {
		return lease.ErrBusy
	}
	return err
}
