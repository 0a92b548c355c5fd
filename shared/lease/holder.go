package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/document"
	"sluice/shared/store"
)

// Partition holds the heartbeats.
const Partition = "holders"

// Holder is one process at work. It has one heartbeat for all its locks, and a lock whose
// holder has none is free, so a dead process is waited for once however much it held.
type Holder struct {
	ID    string
	Lease *Lease
}

type heartbeat struct {
	ID string `json:"id"`
	// At is by the holder's own clock, so it serves only as a hint.
	At time.Time `json:"at"`
}

// Holders are the heartbeats in a ledger.
type Holders struct {
	Entries store.Entries
	Timing  Timing
	Jitter  backoff.Jitter
}

func (h Holders) document(id string) *document.Document[heartbeat] {
	return &document.Document[heartbeat]{Entries: h.Entries, Jitter: h.Jitter, Partition: Partition, Key: id}
}

// Join starts a heartbeat, which Leave ends.
func (h Holders) Join(ctx context.Context) (*Holder, error) {
	sender := &heartbeatSender{entries: h.Entries, id: rand.Text()}
	confirmed, err := sender.send(ctx)
	if err != nil {
		return nil, err
	}
	return &Holder{ID: sender.id, Lease: Start(ctx, h.Timing, confirmed, sender.send)}, nil
}

type heartbeatSender struct {
	entries store.Entries
	id      string
	// storedVersion is that of the last confirmed heartbeat.
	storedVersion string
	next          store.Entry
	firstSent     time.Time
}

// send repeats a heartbeat whose answer was lost as it was, and counts it from its first sending.
func (s *heartbeatSender) send(ctx context.Context) (time.Time, error) {
	if s.next.Version == s.storedVersion {
		s.firstSent = time.Now()
		next, err := document.Encode(Partition, s.id, heartbeat{ID: s.id, At: s.firstSent.UTC()})
		if err != nil {
			return s.firstSent, err
		}
		s.next = next
	}
	err := s.entries.CompareAndSwap(ctx, s.next, s.storedVersion)
	if errors.Is(err, store.ErrConflict) {
		return s.firstSent, ErrLost
	}
	if err == nil {
		s.storedVersion = s.next.Version
	}
	return s.firstSent, err
}

// Leave frees all that the holder still holds. Its writes must have ended.
func (h Holders) Leave(ctx context.Context, holder *Holder) error {
	holder.Lease.Stop()
	return h.remove(ctx, holder.ID)
}

func (h Holders) remove(ctx context.Context, id string) error {
	_, err := h.document(id).Update(ctx, func(*heartbeat) error { return document.ErrRemove })
	return err
}

// RemoveAll frees every lock. It is for a store that only one process can have open.
func (h Holders) RemoveAll(ctx context.Context) error {
	heartbeats, err := document.All[heartbeat](ctx, h.Entries, Partition)
	for _, beat := range heartbeats {
		err = errors.Join(err, h.remove(ctx, beat.ID))
	}
	return err
}

// RemoveOldest clears away a heartbeat that has seemed dead for a day. A process that dies
// holding no lock leaves one that nobody else would wait for.
func (h Holders) RemoveOldest(ctx context.Context) error {
	heartbeats, err := document.All[heartbeat](ctx, h.Entries, Partition)
	oldest := heartbeat{At: time.Now().Add(-24 * time.Hour)}
	for _, beat := range heartbeats {
		if beat.At.Before(oldest.At) {
			oldest = beat
		}
	}
	if err != nil {
		return err
	}
	err = h.WaitForExpiry(ctx, oldest.ID, func() {})
	if errors.Is(err, ErrBusy) {
		return nil
	}
	return err
}

// SeemsAlive reports whether the holder has sent a heartbeat lately, by its own clock. It is only a hint.
func (h Holders) SeemsAlive(ctx context.Context, id string) (bool, error) {
	if id == "" {
		return false, nil
	}
	beat, err := h.document(id).Load(ctx)
	return time.Since(beat.At).Abs() < h.Timing.Valid, err
}

// WaitForExpiry returns nil once that holder can write no more, and ErrBusy once it proves to be alive.
// It calls onWait before it begins to wait.
func (h Holders) WaitForExpiry(ctx context.Context, id string, onWait func()) error {
	if id == "" {
		return nil
	}
	first, err := h.Entries.Get(ctx, Partition, id)
	if err != nil || first.Version == "" {
		return err
	}
	onWait()
	start := time.Now()
	for time.Since(start) < h.Timing.Takeover() {
		if err := backoff.Sleep(ctx, h.Timing.Renew/10); err != nil {
			return err
		}
		latest, err := h.Entries.Get(ctx, Partition, id)
		if err != nil || latest.Version == "" {
			return err
		}
		if latest.Version != first.Version {
			return ErrBusy
		}
	}
	err = h.Entries.CompareAndSwap(ctx, store.Entry{Partition: Partition, Key: id}, first.Version)
	if errors.Is(err, store.ErrConflict) {
		return ErrBusy
	}
	return err
}
