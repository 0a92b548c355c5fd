package run

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"sluice/shared/budget"
	"sluice/shared/lease"
)

// ErrPostponed means that the work goes on in another call.
var ErrPostponed = errors.New("the run goes on in another call")

// isPostponed reports whether err only means that the work is left to a later call.
func isPostponed(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	return budget.OutOfTime(ctx) || errors.Is(err, ErrPostponed) || errors.Is(err, lease.ErrBusy) || errors.Is(err, lease.ErrLost)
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
