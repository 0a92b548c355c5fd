package writer

import (
	"context"
	"sync"
	"time"

	"sluice/shared/backoff"
)

const firstWindow, widestWindow = 32, 128

// window limits the batches under way. Like TCP's, it widens while the table keeps up and narrows when it does not.
type window struct {
	mutex   sync.Mutex
	width   float64
	inside  int
	shrinks int
	// freed wakes the one goroutine that enters.
	freed chan struct{}
}

func newWindow() *window { return &window{width: firstWindow, freed: make(chan struct{}, 1)} }

func (w *window) enter(ctx context.Context) error {
	for ctx.Err() == nil {
		w.mutex.Lock()
		if w.inside < int(w.width) {
			w.inside++
			w.mutex.Unlock()
			return nil
		}
		w.mutex.Unlock()
		select {
		case <-w.freed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func (w *window) leave() {
	w.mutex.Lock()
	w.inside--
	w.mutex.Unlock()
	select {
	case w.freed <- struct{}{}:
	default:
	}
}

// era lets the batches that were under way together narrow the window only once.
func (w *window) era() int {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.shrinks
}

func (w *window) shrink(era int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if era == w.shrinks {
		w.width = max(w.width*0.7, 2)
		w.shrinks++
	}
}

func (w *window) grow() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	step := 1.0
	if w.shrinks > 0 {
		step /= w.width
	}
	w.width = min(w.width+step, widestWindow)
}

// pacer spaces batches so that their units stay under a rate, if there is one.
type pacer struct {
	perSecond float64
	next      time.Time
}

func (p *pacer) wait(ctx context.Context, units float64) error {
	if p.perSecond == 0 {
		return nil
	}
	const oversleep = 20 * time.Millisecond // made up for; any longer gap is not
	if now := time.Now(); now.Sub(p.next) > oversleep {
		p.next = now
	}
	start := p.next
	p.next = start.Add(time.Duration(units / p.perSecond * float64(time.Second)))
	return backoff.Sleep(ctx, time.Until(start))
}
