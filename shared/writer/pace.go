package writer

import (
	"context"
	"math"
	"time"

	"golang.org/x/time/rate"

	"sluice/shared/backoff"
)

// maxOversleep is how late a batch may leave and still be made up for by the next.
const maxOversleep = 20 * time.Millisecond

// pacer keeps the write units under a rate, unless that is zero.
type pacer struct {
	unitsPerSecond float64
	limiter        *rate.Limiter
}

func (p *pacer) wait(ctx context.Context, units float64) error {
	if p.unitsPerSecond == 0 {
		return nil
	}
	// The bucket holds just this batch: a larger one would pass the cap after a pause.
	tokens := int(math.Ceil(units))
	burst := tokens + int(p.unitsPerSecond*maxOversleep.Seconds())
	if p.limiter == nil {
		p.limiter = rate.NewLimiter(rate.Limit(p.unitsPerSecond), burst)
	}
	p.limiter.SetBurst(burst)
	// WaitN would fail early when ctx has a deadline, and without its cause.
	return backoff.Sleep(ctx, p.limiter.ReserveN(time.Now(), tokens).Delay())
}
