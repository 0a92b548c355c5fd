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
	"sluice/shared/importer"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// Only this file builds and calls the code under test.

type (
	executionInput = importer.Execution
	task           = importer.Task
	alert          = importer.Alert
)

var errNoJob = importer.ErrNoJob

// app is Sluice as one process has it.
type app struct{ importer *importer.Importer }

// newApp connects Sluice to the process's faulty stores. A command waits for locks, and a function does not.
func newApp(p *process, waitForLocks bool) app {
	faulty := store.Store{Entries: faultyEntries{p: p}, Blobs: faultyBlobs{p: p}, Tables: faultyTables{p: p}}
	book := ledger.New(faulty.Entries)
	book.Jitter = func(longest time.Duration) time.Duration { return longest / 2 }
	return app{importer: &importer.Importer{
		Store:       faulty,
		Ledger:      book,
		Jobs:        faultyJobs{p: p},
		Connect:     p.connect,
		Distributor: stateMachine{p: p},
		Observer:    observer{p: p},
		Limits:      importer.FunctionLimits,
		Log:         slog.New(slog.DiscardHandler),
		TempDir:     p.world.dir,
		Patient:     waitForLocks,
	}}
}

// newPlainApp can only import and roll back, on a store without faults.
func newPlainApp(dir string) app {
	plain := memstore.New()
	return app{importer: &importer.Importer{
		Store:   plain,
		Ledger:  ledger.New(plain.Entries),
		Limits:  importer.FunctionLimits,
		Log:     slog.New(slog.DiscardHandler),
		TempDir: dir,
	}}
}

// pass does nothing for a job that has been renamed meanwhile.
func (a app) pass(ctx context.Context, jobName string) error {
	_, err := a.importer.Pass(ctx, jobName)
	if errors.Is(err, errNoJob) {
		return nil
	}
	return err
}

func (a app) uploaded(ctx context.Context, path string) error {
	_, err := a.importer.Uploaded(ctx, []importer.Object{{Bucket: bucket, Key: path}})
	return err
}

// tick calls invoke with either a job to poll or a dataset to resume.
func (a app) tick(ctx context.Context, at time.Time, invoke func(ctx context.Context, jobName, dataset string) error) error {
	return a.importer.Tick(ctx, at, func(ctx context.Context, call importer.Call) error {
		return invoke(ctx, call.Job, call.Resume)
	})
}

func (a app) importFile(ctx context.Context, path string, rule job.Rule, force bool) error {
	_, err := a.importer.Import(ctx, importer.LocalFile{Path: path, Rule: rule}, importer.Options{Force: force})
	return err
}

func (a app) retry(ctx context.Context, runID string, force bool) error {
	_, err := a.importer.Retry(ctx, runID, importer.Options{Force: force})
	return err
}

func (a app) resume(ctx context.Context, dataset string) error {
	_, err := a.importer.Resume(ctx, dataset)
	return err
}

func (a app) abandon(ctx context.Context, dataset string) error {
	_, _, err := a.importer.Abandon(ctx, dataset)
	return err
}

func (a app) rollback(ctx context.Context, dataset string) error {
	_, err := a.importer.Rollback(ctx, dataset, importer.Options{})
	return err
}

func (a app) apply(ctx context.Context, t task) (task, error) {
	return a.importer.Apply(ctx, t)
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
