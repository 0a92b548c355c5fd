// Package pace keeps the use of a table's capacity under a rate. It is not x/time/rate,
// whose buckets cannot take a request larger than their burst, or settle a cost that is known only afterwards.
package pace

import (
	"context"
	"sync"
	"time"

	"sluice/shared/backoff"
)

// maxOversleep is how late a request may leave and still be made up for by the next.
const maxOversleep = 20 * time.Millisecond

// Pacer is safe for concurrent use. It saves up nothing during a pause.
type Pacer struct {
	// UnitsPerSecond is zero for no limit.
	UnitsPerSecond float64

	mutex sync.Mutex
	// next is when the units charged so far have been paid for.
	next time.Time
}

// Wait charges a request's units, and returns once all earlier ones have been paid for.
func (p *Pacer) Wait(ctx context.Context, units float64) error {
	if p.UnitsPerSecond == 0 {
		return nil
	}
	p.mutex.Lock()
	earliest := time.Now().Add(-maxOversleep)
	if p.next.IsZero() {
		p.next = time.Now()
	} else if p.next.Before(earliest) {
		p.next = earliest
	}
	start := p.next
	p.next = start.Add(p.timeFor(units))
	p.mutex.Unlock()
	return backoff.Sleep(ctx, time.Until(start))
}

// Adjust charges what a request cost beyond its estimate, which may be less than nothing.
func (p *Pacer) Adjust(units float64) {
	if p.UnitsPerSecond == 0 {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.next = p.next.Add(p.timeFor(units))
}

func (p *Pacer) timeFor(units float64) time.Duration {
	return time.Duration(units / p.UnitsPerSecond * float64(time.Second))
}
