// Package stack wires Sluice's parts together for each place where it runs: in a stack's Lambda functions,
// on the command line against a stack, and on the embedded store.
package stack

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/inbox"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/progress"
	"sluice/shared/run"
	"sluice/shared/store"
	"sluice/shared/store/bolt"
)

// Backend is a deployed stack or the embedded store, as the command line uses it.
type Backend struct {
	Store  store.Store
	Ledger *ledger.Ledger
	Jobs   jobstore.Store
	Runner *run.Runner
	Poller *inbox.Poller

	// A backend has one of these.
	embedded io.Closer
	poll     *pollFunction
	// identity is nil for the embedded store.
	identity *sts.Client
}

// Datasets returns the read side.
func (b *Backend) Datasets() dataset.Reader {
	return dataset.Reader{Store: b.Store, Ledger: b.Ledger}
}

// newBackend returns a backend for the command line, with no state machine and no publisher.
func newBackend(opened store.Store, jobs jobstore.Store, options Options) *Backend {
	runner := &run.Runner{
		Store:    opened,
		Ledger:   ledger.New(opened.Entries),
		Runtime:  run.CommandLine,
		Log:      cmp.Or(options.Log, slog.Default()),
		Progress: options.Progress,
	}
	connector := connector{config: sync.OnceValues(options.load), local: true}
	poller := &inbox.Poller{Runner: runner, Jobs: jobs, Connect: connector.connect}
	return &Backend{Store: opened, Ledger: runner.Ledger, Jobs: jobs, Runner: runner, Poller: poller}
}

// Options say how the command line reaches AWS. The configuration is loaded only when first needed.
type Options struct {
	Profile, Region string
	Log             *slog.Logger
	Progress        progress.Func
}

func (o Options) load() (aws.Config, error) {
	loaded, err := config.LoadDefaultConfig(context.Background(), config.WithSharedConfigProfile(o.Profile), config.WithRegion(o.Region))
	if err != nil {
		return loaded, fault.Settingsf("the AWS configuration: %w", err)
	}
	return loaded, nil
}

// Open returns a deployed stack, for the command line.
func Open(ctx context.Context, name string, options Options) (*Backend, error) {
	loaded, err := options.load()
	if err != nil {
		return nil, err
	}
	d, err := findDeployment(ctx, loaded, name)
	if err != nil {
		return nil, err
	}
	return d.backend(options), nil
}

// Embedded returns the store in dir, which it makes if need be. It calls AWS only for a job's own bucket.
func Embedded(ctx context.Context, dir string, options Options) (*Backend, error) {
	opened, closer, err := bolt.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	backend := newBackend(opened, jobstore.Folder{Dir: dir}, options)
	backend.embedded = closer
	// No other process has the store, so whoever holds a lock is dead.
	if err := backend.Ledger.Holders().RemoveAll(ctx); err != nil {
		return nil, errors.Join(err, backend.Close())
	}
	return backend, nil
}

// Close lets another process have the embedded store.
func (b *Backend) Close() error {
	if b.embedded == nil {
		return nil
	}
	return b.embedded.Close()
}
