// Package writer sends a span of a plan's changes to a table as fast as the table takes them,
// and reports how far every change has been confirmed. Sending a change twice does no harm.
package writer

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/lease"
	"sluice/shared/record"
	"sluice/shared/store"
)

const (
	// batchBytes keeps a request small enough to end well within its timeout.
	batchBytes = 256 << 10
	// patience is how long a table may confirm nothing before the fault counts as lasting.
	patience        = time.Minute
	checkpointEvery = 5 * time.Second
)

// Writer is how to write to one table.
type Writer struct {
	Table store.Table
	// Lease is asked before each request, and Timing bounds the request.
	Lease  interface{ Check() error }
	Timing lease.Timing
	// Jitter picks a pause of up to that length.
	Jitter func(time.Duration) time.Duration
	// Shared makes each change conditional on the values that the plan saw.
	Shared bool
	// MaxUnits caps the write units in a second, unless it is zero.
	MaxUnits float64
	// Checkpoint is given the stretches confirmed since it last succeeded, every few seconds and at the end.
	Checkpoint func([]Stretch) error
	// Advance is told of each confirmed batch's length.
	Advance func(changes int)
}

// Stretch is a run of confirmed changes that ends before the change numbered To.
type Stretch struct {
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
}

// flow is one call of Write.
type flow struct {
	Writer
	window *window
	tally  *tally

	mutex    sync.Mutex
	progress time.Time
	// quiet is when the last request that got no answer can no longer land.
	quiet time.Time
}

// Write sends the changes, the first of which is numbered from. Whatever ends it, when it returns
// no request of its own can still reach the table.
func (w Writer) Write(ctx context.Context, changes iter.Seq2[store.Change, error], from int) error {
	f := &flow{Writer: w, window: newWindow(), tally: newTally(from), progress: time.Now()}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	saving, stopSaving := context.WithCancel(ctx)
	var saver, senders sync.WaitGroup
	saver.Go(func() {
		for backoff.Sleep(saving, checkpointEvery) == nil {
			_ = f.tally.save(f.Checkpoint) // the stretches wait for the next one
		}
	})
	pace, next := pacer{perSecond: w.MaxUnits}, make(chan batch)
	err := f.cut(changes, from, func(b batch) error {
		if err := pace.wait(ctx, b.units); err != nil {
			return err
		}
		if err := f.window.enter(ctx); err != nil {
			return err
		}
		select {
		case next <- b:
		default: // Senders stay on, since a new goroutine spends much of its time on growing its stack.
			senders.Go(func() {
				for more := true; more; b, more = <-next {
					if err := f.send(ctx, b); err != nil {
						fail(err)
					}
					f.window.leave()
				}
			})
		}
		return nil
	})
	close(next)
	senders.Wait()
	stopSaving()
	saver.Wait()
	if err == nil && f.tally.waiting() {
		err = context.Cause(ctx)
	}
	saved := f.tally.save(f.Checkpoint)
	time.Sleep(time.Until(f.quiet))
	if err != nil {
		return err
	}
	return saved
}

// cut groups the changes into batches.
func (f *flow) cut(changes iter.Seq2[store.Change, error], from int, yield func(batch) error) error {
	longest := store.MaxBatch
	if f.Shared {
		longest = 1
	}
	b := batch{from: from}
	flush := func() error {
		full := b
		b = batch{from: b.from + len(b.changes), changes: make([]store.Change, 0, longest)}
		f.tally.expect(b.from)
		return yield(full)
	}
	for change, err := range changes {
		if err != nil {
			return err
		}
		b.changes = append(b.changes, change)
		b.bytes += len(change.After)
		if f.MaxUnits > 0 {
			b.units += float64(record.WriteUnits(len(record.ID) + len(change.Key) + max(change.Before.Size(), change.After.Size())))
		}
		if len(b.changes) == longest || b.bytes >= batchBytes || f.MaxUnits > 0 && b.units >= f.MaxUnits/10 {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if len(b.changes) == 0 {
		return nil
	}
	return flush()
}

// send returns nil once the table has confirmed the whole batch.
func (f *flow) send(ctx context.Context, b batch) error {
	done := Stretch{To: b.from + len(b.changes)}
	began, era := time.Now(), f.window.era()
	const shortestPause = 20 * time.Millisecond
	for rest, pause, first := b.changes, shortestPause, true; ; first = false {
		written, err := f.request(ctx, rest)
		left := len(written.Unprocessed)
		switch {
		case err == nil:
		case errors.Is(err, store.ErrUnavailable), errors.Is(err, store.ErrUnanswered), errors.Is(err, lease.ErrLapsed):
			left, written.Unprocessed = len(rest), rest
		default:
			return err
		}
		// A table hands back a few items at any load, but most of a batch only when it is over its capacity.
		if first && 2*left > len(rest) && !errors.Is(err, store.ErrUnavailable) {
			f.window.shrink(era)
		} else if first && err == nil {
			f.window.grow()
		}
		if done.Units += written.Units; written.Conflict {
			done.Conflicts = []store.Change{{Op: rest[0].Op, Key: rest[0].Key}}
		}
		idle := f.idle(left < len(rest), began)
		switch {
		case left == 0:
			f.tally.confirm(b.from, done)
			f.Advance(len(b.changes))
			return nil
		case left < len(rest):
			pause = shortestPause
		case idle > patience && err == nil:
			return fmt.Errorf("the table has throttled every write for %s: raise its write capacity", idle.Round(time.Second))
		case idle > patience:
			return fmt.Errorf("no write has been confirmed for %s: %w", idle.Round(time.Second), err)
		default:
			pause = min(2*pause, time.Second)
		}
		rest = written.Unprocessed
		if err := backoff.Sleep(ctx, f.Jitter(pause)); err != nil {
			return err
		}
	}
}

// request makes one attempt. It is not cut short by ctx, since a request that was cut might land at any time.
func (f *flow) request(ctx context.Context, changes []store.Change) (written store.Written, err error) {
	deadline := time.Now().Add(f.Timing.Request)
	if err := f.Lease.Check(); err != nil {
		return written, err
	}
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()
	if f.Shared {
		written, err = f.Table.Patch(ctx, changes[0])
	} else {
		written, err = f.Table.Write(ctx, changes)
	}
	if errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, store.ErrUnanswered) {
		err = fmt.Errorf("%w: %w", store.ErrUnanswered, err)
	}
	if errors.Is(err, store.ErrUnanswered) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		if quiet := deadline.Add(f.Timing.Margin); quiet.After(f.quiet) {
			f.quiet = quiet
		}
	}
	return written, err
}

// idle returns how long the table has confirmed nothing, counting at most from since.
func (f *flow) idle(progressed bool, since time.Time) time.Duration {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if progressed {
		f.progress = time.Now()
	}
	return min(time.Since(f.progress), time.Since(since))
}
