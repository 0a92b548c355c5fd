package index

import "context"

// EarlyBase is a base that is built from a plan, and stored, while the plan is being written to the table.
// No manifest names it until the update takes it.
type EarlyBase struct {
	digest string
	cancel context.CancelFunc
	// The rest is set once done is closed. Beside is the base that was in use, whose name the new one avoids.
	done   chan struct{}
	beside Ref
	base   storedBase
	err    error
}

// StartBase starts on the base of a plan that is whole. It needs only Store, Dir, ConfirmLock, Dataset, Steps and Plan.
// The caller closes the result before the plan, and before it releases the lock.
func (u *Update) StartBase(ctx context.Context) *EarlyBase {
	ctx, cancel := context.WithCancel(ctx)
	early := &EarlyBase{digest: u.Steps.Digest, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(early.done)
		early.err = early.run(ctx, u)
	}()
	return early
}

func (e *EarlyBase) run(ctx context.Context, u *Update) error {
	old, err := LoadManifest(ctx, u.Store.Entries, u.Dataset.Name)
	if err != nil {
		return err
	}
	e.beside = old.Base
	file, err := BuildFromPlan(ctx, u.Dir, u.Steps, u.Plan)
	if err != nil {
		return err
	}
	e.base, err = u.saveBase(ctx, file, old.Base)
	return err
}

// serves waits for the base, and reports whether it has been stored for those steps, beside the one that is in use.
func (e *EarlyBase) serves(steps Steps, current Ref) bool {
	if e == nil {
		return false
	}
	<-e.done
	return e.err == nil && e.digest == steps.Digest && e.beside == current
}

// Close stops the work, if there is any, and waits for its end.
func (e *EarlyBase) Close() {
	if e != nil {
		e.cancel()
		<-e.done
	}
}
