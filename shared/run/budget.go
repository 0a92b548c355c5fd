package run

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"sluice/shared/lease"
)

var (
	errOutOfTime = errors.New("the call is out of time")
	// ErrPostponed means that the work goes on in another call.
	ErrPostponed = errors.New("the run goes on in another call")
)

// Budget is the time that a call has for its work. It ends early enough to put things in order. The zero Budget has no end.
type Budget struct {
	total    time.Duration
	deadline time.Time
}

func budgetOf(ctx context.Context) Budget {
	deadline, limited := ctx.Deadline()
	if !limited {
		return Budget{}
	}
	available := time.Until(deadline)
	reserve := min(20*time.Second, available*3/10)
	return Budget{total: available - reserve, deadline: deadline.Add(-reserve)}
}

func (b Budget) limit(ctx context.Context) (context.Context, context.CancelFunc) {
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

// OutOfTime reports whether a session's context has ended because its budget is spent.
func OutOfTime(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errOutOfTime) }

// isPostponed reports whether err only means that the work is left to a later call.
func isPostponed(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	return OutOfTime(ctx) || errors.Is(err, ErrPostponed) || errors.Is(err, lease.ErrBusy) || errors.Is(err, lease.ErrLost)
}

// WithoutCancel does a short step even though ctx has ended.
func WithoutCancel(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	return step(ctx)
}

// BestEffort is WithoutCancel for a step whose failure a later call makes good.
func BestEffort(ctx context.Context, log *slog.Logger, what string, step func(context.Context) error) {
	err := WithoutCancel(ctx, step)
	if err != nil && !errors.Is(err, lease.ErrLost) {
		log.Warn("could not "+what, "error", err)
	}
}
