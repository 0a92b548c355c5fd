package writer

import (
	"slices"

	"sluice/shared/store"
)

// remainder is what a table has yet to confirm of a batch.
type remainder struct {
	batch batch
	// pending are the unconfirmed changes in order, the first of which is numbered from.
	pending []store.Change
	from    int
	// units were used by changes beyond from.
	units float64
}

func newRemainder(b batch) *remainder { return &remainder{batch: b, pending: b.changes, from: b.from} }

func (r *remainder) isEmpty() bool { return len(r.pending) == 0 }

func (r *remainder) first(length int) []store.Change { return r.pending[:min(length, len(r.pending))] }

// settle takes the answer to a request for the first changes. It returns the progress up to the first that is still pending.
func (r *remainder) settle(sent []store.Change, written store.Written) Progress {
	var handedBack []store.Change
	for _, change := range sent {
		if indexOf(written.Unprocessed, change.Key) >= 0 {
			handedBack = append(handedBack, change)
		}
	}
	r.pending = append(handedBack, r.pending[len(sent):]...)
	r.units += written.Units
	done := Progress{To: r.batch.from + len(r.batch.changes)}
	if !r.isEmpty() {
		done.To = r.batch.from + indexOf(r.batch.changes, r.pending[0].Key)
	}
	if written.Conflict { // such a batch has one change
		done.Conflicts = []store.Change{{Op: sent[0].Op, Key: sent[0].Key}}
	}
	if done.To > r.from {
		done.Units = r.units
		r.units = 0
		r.from = done.To
	}
	return done
}

func indexOf(changes []store.Change, key string) int {
	return slices.IndexFunc(changes, func(change store.Change) bool { return change.Key == key })
}
