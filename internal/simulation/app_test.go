package simulation

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sluice/internal/memstore"
	datasetpkg "sluice/shared/dataset"
	"sluice/shared/inbox"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/match"
	"sluice/shared/notify"
	runpkg "sluice/shared/run"
	"sluice/shared/scheduler"
	"sluice/shared/store"
)

// Only this file builds and calls the code under test.

type (
	executionInput = runpkg.Execution
	task           = runpkg.Task
	alert          = notify.Alert
)

var errNoJob = jobstore.ErrNotFound

// app is Sluice as one process has it.
type app struct {
	runner *runpkg.Runner
	poller *inbox.Poller
}

// newApp connects Sluice to the process's faulty stores. A command waits for locks, and a function does not.
func newApp(p *process, waitForLocks bool) app {
	faulty := store.Store{Entries: faultyEntries{p: p}, Blobs: faultyBlobs{p: p}, Tables: faultyTables{p: p}}
	book := ledger.New(faulty.Entries)
	book.Jitter = func(longest time.Duration) time.Duration { return longest / 2 }
	runner := &runpkg.Runner{
		Store:        faulty,
		Ledger:       book,
		Runtime:      runpkg.Runtime{Limits: input.FunctionLimits, Scheduled: !waitForLocks},
		Log:          slog.New(slog.DiscardHandler),
		TempDir:      p.world.dir,
		StateMachine: stateMachine{p: p},
		Publisher:    observer{p: p},
	}
	return app{runner: runner, poller: &inbox.Poller{Runner: runner, Jobs: faultyJobs{p: p}, Connect: p.connect}}
}

// newPlainApp can only import and roll back, on a store without faults.
func newPlainApp(dir string) app {
	plain := memstore.New()
	return app{runner: &runpkg.Runner{
		Store:   plain,
		Ledger:  ledger.New(plain.Entries),
		Runtime: runpkg.Function,
		Log:     slog.New(slog.DiscardHandler),
		TempDir: dir,
	}}
}

// newMatcher answers as the function does, which never scans.
func newMatcher(w *world) *match.Matcher {
	return &match.Matcher{Datasets: w.reader(), Dir: w.dir}
}

func (w *world) reader() datasetpkg.Reader {
	return datasetpkg.Reader{Store: w.store, Ledger: w.ledger}
}

// pass does nothing for a job that has been renamed meanwhile.
func (a app) pass(ctx context.Context, jobName string) error {
	_, err := a.poller.Pass(ctx, jobName)
	if errors.Is(err, errNoJob) {
		return nil
	}
	return err
}

func (a app) uploaded(ctx context.Context, path string) error {
	_, err := a.poller.Uploaded(ctx, []inbox.Object{{Bucket: bucket, Key: path}})
	return err
}

// tick calls invoke with either a job to poll or a dataset to resume.
func (a app) tick(ctx context.Context, at time.Time, invoke func(ctx context.Context, jobName, dataset string) error) error {
	ticker := scheduler.Scheduler{
		Ledger:     a.runner.Ledger,
		Jobs:       a.poller.Jobs,
		Notifier:   a.runner.Notifier(),
		Executions: a.runner.StateMachine,
		Invoke:     func(ctx context.Context, call scheduler.Call) error { return invoke(ctx, call.Job, call.Resume) },
	}
	return ticker.Tick(ctx, at)
}

func (a app) importFile(ctx context.Context, path string, rule job.Rule, force bool) error {
	_, err := a.runner.Import(ctx, input.Local{Path: path, Rule: rule}, runpkg.Options{Force: force})
	return err
}

func (a app) retry(ctx context.Context, runID string, force bool) error {
	_, err := a.poller.Retry(ctx, runID, runpkg.Options{Force: force})
	return err
}

func (a app) approve(ctx context.Context, runID string) error {
	_, err := a.poller.Approve(ctx, runID, runpkg.Options{})
	return err
}

func (a app) reject(ctx context.Context, runID string) error {
	_, err := a.poller.Reject(ctx, runID)
	return err
}

func (a app) resume(ctx context.Context, dataset string) error {
	_, err := a.runner.Resume(ctx, dataset)
	return err
}

func (a app) abandon(ctx context.Context, dataset string) error {
	_, _, err := a.runner.Abandon(ctx, dataset)
	return err
}

func (a app) rollback(ctx context.Context, dataset string) error {
	_, err := a.runner.Rollback(ctx, dataset, runpkg.Options{})
	return err
}

func (a app) apply(ctx context.Context, t task) (task, error) {
	return a.runner.Apply(ctx, t)
}

// warmUp has Sluice make its shared compressors outside any synctest bubble, since their channels would belong to that bubble.
func warmUp(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.csv")
	if err := os.WriteFile(path, []byte("id,name\n1,a\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	a := newPlainApp(dir)
	rule := job.Rule{Dataset: "a", Methods: job.Methods{Replace: &job.Method{Action: job.Replace}}}
	if err := a.importFile(t.Context(), path, rule, false); err != nil {
		t.Fatal(err)
	}
	if err := a.rollback(t.Context(), "a"); err != nil {
		t.Fatal(err)
	}
}
