package run

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/budget"
	"sluice/shared/dryrun"
	"sluice/shared/input"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/progress"
	"sluice/shared/scratch"
	"sluice/shared/store"
)

// Session is one call of a Runner: its time, its temporary files, its locks and its results. One goroutine uses it at a time.
type Session struct {
	// Runner is the one to use within the session. In a dry run, nothing written through it lasts.
	Runner    *Runner
	Workspace input.Workspace
	Budget    budget.Budget

	folder  *scratch.Folder
	applier applier
	// holder is nil until the first lock is taken.
	holder *lease.Holder
	// lockedJob is the job whose pass this is, if any.
	lockedJob string
	// chain is that of the last dataset, if any.
	chain   *chain
	results []Result
}

func newSession(ctx context.Context, r *Runner, dryRun bool) (*Session, error) {
	folder, err := scratch.New(r.TempDir)
	if err != nil {
		return nil, err
	}
	s := &Session{
		Runner:    r,
		Workspace: input.Workspace{Dir: folder.Path, Limits: r.Runtime.Limits, Progress: r.Progress},
		Budget:    budget.Of(ctx),
		folder:    folder,
		applier:   tableApplier{store: r.Store, ledger: r.Ledger, progress: r.Progress},
	}
	if dryRun {
		s.makeDry()
	}
	return s, nil
}

// makeDry swaps everything that could leave a trace for a stand-in.
func (s *Session) makeDry() {
	dry := *s.Runner
	tables := dryrun.NewTables(dry.Store.Tables)
	blobs := &dryrun.Blobs{Base: dry.Store.Blobs, Dir: s.folder.Path}
	dry.Ledger = new(*dry.Ledger)
	dry.Ledger.Entries = dryrun.NewEntries(dry.Ledger.Entries)
	dry.Store = store.Store{Entries: dry.Ledger.Entries, Blobs: blobs, Tables: tables}
	dry.StateMachine = nil
	dry.Publisher = nil
	dry.Log = slog.New(warningsOnly{dry.Log.Handler()})
	s.Runner = &dry
	s.applier = dryApplier{tables: tables, blobs: blobs}
}

func (s *Session) close(ctx context.Context) {
	if s.holder != nil {
		s.bestEffort(ctx, "give up the lease", func(ctx context.Context) error { return s.Runner.Ledger.Holders().Leave(ctx, s.holder) })
	}
	s.bestEffort(ctx, "remove the temporary files", func(context.Context) error { return s.folder.Remove() })
}

func (s *Session) bestEffort(ctx context.Context, what string, step func(context.Context) error) {
	BestEffort(ctx, s.Runner.Log, what, step)
}

// IgnorePostponed drops an error that only leaves work to a later call, if the scheduler will make one.
func (s *Session) IgnorePostponed(ctx context.Context, err error) error {
	if s.Runner.Runtime.Scheduled && isPostponed(ctx, err) {
		s.Runner.Log.Info("left for a later call", "job", s.lockedJob, "reason", err)
		return nil
	}
	return err
}

// ConfirmLease returns nil if no other writer can have taken over the session's locks.
func (s *Session) ConfirmLease(ctx context.Context) error { return s.holder.Lease.Await(ctx) }

// LockJob takes the right to make the job's passes.
func (s *Session) LockJob(ctx context.Context, name string) (*ledger.JobLock, error) {
	onWait := func() { s.Runner.Progress.Begin(progress.Waiting, "another pass of "+name) }
	s.lockedJob = name
	return acquire(ctx, s, func() (*ledger.JobLock, error) { return s.Runner.Ledger.LockJob(ctx, s.holder, name, onWait) })
}

// acquire tries for a lock until it is no longer busy, or only once if the scheduler will call again.
func acquire[Lock any](ctx context.Context, s *Session, try func() (*Lock, error)) (*Lock, error) {
	if s.holder == nil {
		holder, err := s.Runner.Ledger.Holders().Join(ctx)
		if err != nil {
			return nil, err
		}
		s.holder = holder
	}
	for {
		lock, err := try()
		if !errors.Is(err, lease.ErrBusy) || s.Runner.Runtime.Scheduled {
			return lock, err
		}
		if err := backoff.Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}

// takeOver reports whether to take a table from an execution that may still be running.
type takeOver func(execution string) bool

func never(string) bool { return false }

// withTableLock does the work with the table's lock.
func (s *Session) withTableLock(ctx context.Context, table store.TableName, takes takeOver, work func(*ledger.TableLock) error) error {
	onWait := func() { s.Runner.Progress.Begin(progress.Waiting, "another writer of "+table.Name) }
	options := ledger.LockOptions{OnWait: onWait, IsRunning: func(ctx context.Context, execution string) (bool, error) {
		if s.Runner.StateMachine == nil || takes(execution) {
			return false, nil
		}
		onWait()
		return s.Runner.StateMachine.Running(ctx, execution)
	}}
	lock, err := acquire(ctx, s, func() (*ledger.TableLock, error) { return s.Runner.Ledger.LockTable(ctx, s.holder, table, options) })
	if err != nil {
		return err
	}
	defer s.bestEffort(ctx, "release the table", lock.Release)
	return work(lock)
}

// FinishActiveRun finishes the run that anyone has left on the table.
func (s *Session) FinishActiveRun(ctx context.Context, table store.TableName) error {
	return s.withTableLock(ctx, table, never, func(lock *ledger.TableLock) error { return finish(ctx, s, lock, nil) })
}

// execute takes a run through its whole life, after finishing any that was left on the table.
// Prepare returns nil if there is nothing to do after all.
func (s *Session) execute(ctx context.Context, table store.TableName, prepare func() (*prepared, error)) error {
	return s.withTableLock(ctx, table, never, func(lock *ledger.TableLock) error {
		if err := finish(ctx, s, lock, nil); err != nil {
			return err
		}
		p, err := prepare()
		defer p.close()
		if p == nil || err != nil {
			return err
		}
		if err := commit(ctx, s.Runner, lock, p); err != nil {
			return err
		}
		return finish(ctx, s, lock, p)
	})
}

// warningsOnly keeps a dry run from logging steps that it has not really taken.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
