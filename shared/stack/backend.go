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

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/store"
	"sluice/shared/store/bolt"
)

// Backend is a deployed stack or the embedded store, as the command line uses it.
type Backend struct {
	Store  store.Store
	Ledger *ledger.Ledger
	Jobs   jobstore.Store
	// StateMachine is nil where there is none.
	StateMachine importer.Distributor
	Importer     *importer.Importer

	// A backend has one of these.
	embedded io.Closer
	poll     *pollFunction
}

// Datasets returns the read side.
func (b *Backend) Datasets() dataset.Reader {
	return dataset.Reader{Store: b.Store, Ledger: b.Ledger}
}

// attach makes im the backend's importer, on the backend's stores.
func (b *Backend) attach(im *importer.Importer) {
	im.Store = b.Store
	im.Ledger = b.Ledger
	im.Jobs = b.Jobs
	im.Distributor = b.StateMachine
	b.Importer = im
}

// Options say how the command line reaches AWS. The configuration is loaded only when first needed.
type Options struct {
	Profile, Region string
	Log             *slog.Logger
}

func (o Options) load() (aws.Config, error) {
	loaded, err := config.LoadDefaultConfig(context.Background(), config.WithSharedConfigProfile(o.Profile), config.WithRegion(o.Region))
	if err != nil {
		return loaded, fault.Settingsf("the AWS configuration: %w", err)
	}
	return loaded, nil
}

// NewWithoutStore returns an importer with no store, for Read and Check.
func NewWithoutStore(options Options) *importer.Importer {
	return &importer.Importer{
		Connect: connector{config: sync.OnceValues(options.load), local: true}.connect,
		Limits:  importer.CommandLineLimits,
		Log:     cmp.Or(options.Log, slog.Default()),
		Patient: true,
	}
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
	return d.backend(NewWithoutStore(options)), nil
}

// Embedded returns the store in dir, which it makes if need be. It calls AWS only for a job's own bucket.
func Embedded(ctx context.Context, dir string, options Options) (*Backend, error) {
	opened, closer, err := bolt.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	backend := &Backend{Store: opened, Ledger: ledger.New(opened.Entries), Jobs: jobstore.Folder{Dir: dir}, embedded: closer}
	backend.attach(NewWithoutStore(options))
	// No other process has the store, so whoever holds a lock is dead.
	if err := backend.Ledger.DismissHolders(ctx); err != nil {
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
