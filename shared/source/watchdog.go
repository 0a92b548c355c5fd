package source

import (
	"context"
	"fmt"
	"io"
	"time"
)

// StallTimeout is how long a server may send nothing while an answer is due.
const StallTimeout = time.Minute

// Watchdog cancels a context when nothing has been read for too long.
type Watchdog struct {
	stallTimeout time.Duration
	timer        *time.Timer
	cancel       context.CancelCauseFunc
}

// Watch returns a context that ends, with a cause that says so, once Reset has not been called for stallTimeout.
func Watch(ctx context.Context, stallTimeout time.Duration) (context.Context, *Watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("the server stalled: it sent nothing for %v", stallTimeout)) })
	return ctx, &Watchdog{stallTimeout: stallTimeout, timer: timer, cancel: cancel}
}

// Reset notes that the server has sent something.
func (w *Watchdog) Reset() { w.timer.Reset(w.stallTimeout) }

// Stop ends the watch and its context.
func (w *Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// Notify returns a reader that calls progress whenever r gives bytes.
func Notify(r io.Reader, progress func()) io.Reader { return notifier{reader: r, progress: progress} }

type notifier struct {
	reader   io.Reader
	progress func()
}

func (n notifier) Read(p []byte) (int, error) {
	count, err := n.reader.Read(p)
	if count > 0 {
		n.progress()
	}
	return count, err
}
