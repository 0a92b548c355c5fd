package budget_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/budget"
)

func TestTheBudgetEndsBeforeTheCall(t *testing.T) {
	for call, want := range map[time.Duration]time.Duration{
		10 * time.Second: 7 * time.Second,
		15 * time.Minute: 15*time.Minute - 20*time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), call)
			defer cancel()
			b := budget.Of(ctx)
			work, stop := b.Limit(ctx)
			defer stop()
			start := time.Now()
			time.Sleep(want / 2)
			if b.ShareLeft() != 0.5 || budget.OutOfTime(work) {
				t.Errorf("halfway through a call of %v, a share of %v is left", call, b.ShareLeft())
			}
			<-work.Done()
			if time.Since(start) != want || !budget.OutOfTime(work) || ctx.Err() != nil {
				t.Errorf("in a call of %v the work ended after %v: %v", call, time.Since(start), context.Cause(work))
			}
		})
	}
}

func TestCancellingIsNotRunningOutOfTime(t *testing.T) {
	b := budget.Of(t.Context())
	work, stop := b.Limit(t.Context())
	stop()
	if b.Limited() || b.ShareLeft() != 1 || budget.OutOfTime(work) {
		t.Errorf("a call without a deadline has the budget %+v, and ended with %v", b, context.Cause(work))
	}
}
