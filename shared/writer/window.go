package writer

import (
	"context"
	"sync"
)

const initialWindow, maxWindow = 32, 128

// window limits the batches in flight by AIMD, as TCP does: it grows while the table keeps up, and shrinks when it does not.
type window struct {
	mutex    sync.Mutex
	limit    float64
	inFlight int
	shrinks  int
	// freed wakes the one goroutine that waits in acquire.
	freed chan struct{}
}

func newWindow() *window { return &window{limit: initialWindow, freed: make(chan struct{}, 1)} }

func (w *window) acquire(ctx context.Context) error {
	for ctx.Err() == nil {
		w.mutex.Lock()
		if w.inFlight < int(w.limit) {
			w.inFlight++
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

func (w *window) release() {
	w.mutex.Lock()
	w.inFlight--
	w.mutex.Unlock()
	select {
	case w.freed <- struct{}{}:
	default:
	}
}

// generation lets the batches that were in flight together shrink the window only once.
func (w *window) generation() int {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.shrinks
}

func (w *window) shrink(generation int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if generation == w.shrinks {
		w.limit = max(w.limit*0.7, 2)
		w.shrinks++
	}
}

func (w *window) grow() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	step := 1.0
	if w.shrinks > 0 {
		step /= w.limit
	}
	w.limit = min(w.limit+step, maxWindow)
}
