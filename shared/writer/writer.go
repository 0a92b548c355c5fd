// Package writer sends a span of a plan's changes to a table as fast as the table takes them,
// and reports how far every change has been confirmed. Sending a change twice does no harm.
package writer

import (
	"context"
	"iter"
	"sync"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/internal/pace"
	"sluice/shared/lease"
	"sluice/shared/store"
)

const (
	// batchBytes keeps a request small enough to end well within its timeout.
	batchBytes = 256 << 10
	// maxStall is how long there may be no progress to save before Write gives up.
	maxStall        = time.Minute
	checkpointEvery = 5 * time.Second
)

// Writer is how to write to one table.
type Writer struct {
	Table store.Table
	// Lease is checked before each request, and Timing bounds the request.
	Lease  interface{ Check() error }
	Timing lease.Timing
	// Jitter picks a back-off delay of up to that length.
	Jitter func(time.Duration) time.Duration
	// Shared makes each change conditional on the values that the plan saw.
	Shared bool
	// MaxUnits caps the write units in a second, unless it is zero.
	MaxUnits float64
	// Checkpoint is given the progress confirmed since it last succeeded, every few seconds and at the end.
	Checkpoint func([]Progress) error
	// OnConfirmed is told how many more changes have been confirmed.
	OnConfirmed func(changes int)
}

// Progress is a run of confirmed changes that ends before the change numbered To.
type Progress struct {
	To    int
	Units float64
	// Conflicts were not made, because another writer came first. They have only their Op and Key.
	Conflicts []store.Change
}

type batch struct {
	from    int
	changes []store.Change
	bytes   int
	units   float64
	slot    *slot
}

// Write sends the changes, the first of which is numbered from. Whatever ends it, when it returns
// no request of its own can still reach the table.
func (w Writer) Write(ctx context.Context, changes iter.Seq2[store.Change, error], from int) error {
	acks := newAckTracker(from)
	s := &sender{config: w, window: newWindow(), acks: acks, lastProgress: time.Now()}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	checkpointCtx, stopCheckpoints := context.WithCancel(ctx)
	var checkpoints, workers sync.WaitGroup
	checkpoints.Go(func() {
		for backoff.Sleep(checkpointCtx, checkpointEvery) == nil {
			_ = acks.save(w.Checkpoint) // the next checkpoint saves what this one could not
		}
	})

	// Workers are reused, since a new goroutine spends much of its time on growing its stack.
	queue := make(chan batch)
	send := func(b batch) {
		if err := s.send(ctx, b); err != nil {
			fail(err)
		}
		s.window.remove(b.slot)
	}
	pacer := pace.Pacer{UnitsPerSecond: w.MaxUnits}
	err := w.forEachBatch(changes, from, func(b batch) error {
		acks.expect(b.from + len(b.changes))
		if err := pacer.Wait(ctx, b.units); err != nil {
			return err
		}
		b.slot = s.window.add(b.bytes)
		if err := s.window.await(ctx, b.slot); err != nil {
			return err
		}
		select {
		case queue <- b:
		default:
			workers.Go(func() {
				send(b)
				for next := range queue {
					send(next)
				}
			})
		}
		return nil
	})
	close(queue)
	workers.Wait()
	stopCheckpoints()
	checkpoints.Wait()
	if err == nil && acks.hasUnconfirmed() {
		err = context.Cause(ctx)
	}
	saveErr := acks.save(w.Checkpoint)
	time.Sleep(time.Until(s.inFlightUntil))
	if err != nil {
		return err
	}
	return saveErr
}

func (w Writer) forEachBatch(changes iter.Seq2[store.Change, error], from int, each func(batch) error) error {
	maxLength := store.MaxBatch
	if w.Shared {
		maxLength = 1
	}
	capped := w.MaxUnits > 0
	b := batch{from: from}
	for change, err := range changes {
		if err != nil {
			return err
		}
		b.changes = append(b.changes, change)
		b.bytes += len(change.After)
		if capped {
			b.units += w.Table.Info().WriteUnits(change)
		}
		// Under a cap, a batch takes about a tenth of a second's units, so that the load is even.
		full := len(b.changes) == maxLength || b.bytes >= batchBytes || capped && b.units >= w.MaxUnits/10
		if !full {
			continue
		}
		if err := each(b); err != nil {
			return err
		}
		b = batch{from: b.from + len(b.changes), changes: make([]store.Change, 0, maxLength)}
	}
	if len(b.changes) == 0 {
		return nil
	}
	return each(b)
}
