package writer

import (
	"context"
	"slices"
	"sync"
)

// The window's sizes are in batches of up to slotBytes. A larger batch takes more of it.
const (
	initialWindow, maxWindow = 32, 256
	slotBytes                = 32 << 10
)

// The factors by which the window shrinks. An unanswered request has cost seconds, so there is time for few of them.
const afterThrottling, afterTimeout = 0.7, 0.25

// window limits the batches in flight by AIMD, as TCP does: it grows while the table keeps up, and shrinks when it does not.
// When it has shrunk, the later batches wait for the earlier, since only progress without gaps can be saved.
type window struct {
	mutex sync.Mutex
	limit float64
	// open holds the unconfirmed batches in order.
	open    []*slot
	shrinks int
}

// slot is a batch's place in the window.
type slot struct {
	size float64
	// turn is set while the batch waits, and closed when it may be sent.
	turn chan struct{}
}

func newWindow() *window { return &window{limit: initialWindow} }

// add puts a batch behind the others.
func (w *window) add(bytes int) *slot {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	added := &slot{size: max(float64(bytes)/slotBytes, 1)}
	w.open = append(w.open, added)
	return added
}

func (w *window) remove(done *slot) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	i := slices.Index(w.open, done)
	w.open = slices.Delete(w.open, i, i+1)
	w.admit()
}

// await returns once the batch is inside the window.
func (w *window) await(ctx context.Context, s *slot) error {
	turn := make(chan struct{})
	w.mutex.Lock()
	s.turn = turn
	w.admit()
	w.mutex.Unlock()
	select {
	case <-turn:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// admit wakes the waiting batches that are inside the window. The first always is.
func (w *window) admit() {
	used := 0.0
	for i, s := range w.open {
		used += s.size
		if i > 0 && used > w.limit {
			return
		}
		if s.turn != nil {
			close(s.turn)
			s.turn = nil
		}
	}
}

// generation lets the requests that were in flight together shrink the window only once.
func (w *window) generation() int {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.shrinks
}

func (w *window) shrink(generation int, factor float64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if generation == w.shrinks {
		w.limit = max(w.limit*factor, 1)
		w.shrinks++
	}
}

func (w *window) grow(s *slot) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	step := s.size
	if w.shrinks > 0 {
		step = min(s.size/w.limit, 1)
	}
	w.limit = min(w.limit+step, maxWindow)
}
