// Package budget keeps a call's work within its deadline.
package budget

import (
	"context"
	"errors"
	"time"
)

var errOutOfTime = errors.New("the call is out of time")

// Budget is the time that a call has for its work. It ends early enough to put things in order. The zero Budget has no end.
type Budget struct {
	total    time.Duration
	deadline time.Time
}

// Of returns the budget of a call with that context.
func Of(ctx context.Context) Budget {
	deadline, limited := ctx.Deadline()
	if !limited {
		return Budget{}
	}
	available := time.Until(deadline)
	reserve := min(20*time.Second, available*3/10)
	return Budget{total: available - reserve, deadline: deadline.Add(-reserve)}
}

// Limit returns a context that ends when the budget is spent.
func (b Budget) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if !b.Limited() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, b.deadline, errOutOfTime)
}

// Limited reports whether the call has a deadline.
func (b Budget) Limited() bool { return !b.deadline.IsZero() }

// Left returns the time that remains of a limited budget.
func (b Budget) Left() time.Duration { return time.Until(b.deadline) }

// ShareLeft returns how much of the budget remains, up to 1.
func (b Budget) ShareLeft() float64 {
	if !b.Limited() {
		return 1
	}
	return float64(b.Left()) / float64(max(b.total, 1))
}

// OutOfTime reports whether a context from Limit has ended because its budget is spent.
func OutOfTime(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errOutOfTime) }
