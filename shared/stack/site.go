// Package stack builds an importer for each place where Sluice runs: in a stack's functions,
// on the command line against a stack, and on the embedded store.
package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store/bolt"
)

// Site is an importer with the place where its jobs are stored.
type Site struct {
	*importer.Importer
	// Shelf holds the same jobs, writable.
	Shelf Shelf

	// A site has one of these.
	embedded io.Closer
	poll     *pollFunction
}

// Shelf is where jobs and their secrets are stored.
type Shelf interface {
	importer.Jobs
	// Put stores a job. Nil secrets keep the stored ones; the caller has resolved job.Mask.
	Put(ctx context.Context, j *job.Job, secrets *job.Secrets) error
	// Remove deletes a job and its secrets, or returns an error that wraps importer.ErrNoJob.
	Remove(ctx context.Context, name string) error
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

// Bare returns an importer with no store, for Read and Check.
func Bare(options Options) *importer.Importer {
	return &importer.Importer{
		Connect: connector{config: sync.OnceValues(options.load), local: true}.connect,
		Limits:  importer.CommandLineLimits,
		Log:     cmp.Or(options.Log, slog.Default()),
		Patient: true,
	}
}

// Open returns a deployed stack, for the command line.
func Open(ctx context.Context, name string, options Options) (*Site, error) {
	loaded, err := options.load()
	if err != nil {
		return nil, err
	}
	d, err := find(ctx, loaded, name)
	if err != nil {
		return nil, err
	}
	site := &Site{Importer: Bare(options), Shelf: d.shelf(), poll: d.pollFunction()}
	d.equip(site.Importer)
	return site, nil
}

// Embedded returns the store in dir, which it makes if need be. It calls AWS only for a job's own bucket.
func Embedded(ctx context.Context, dir string, options Options) (*Site, error) {
	store, closer, err := bolt.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	site := &Site{Importer: Bare(options), Shelf: folderShelf{dir}, embedded: closer}
	site.Store, site.Ledger, site.Jobs = store, ledger.New(store.Entries), site.Shelf
	// No other process has the store, so whoever holds a lock is dead.
	if err := site.Ledger.DismissHolders(ctx); err != nil {
		return nil, errors.Join(err, site.Close())
	}
	return site, nil
}

// Close lets another process have the embedded store.
func (s *Site) Close() error {
	if s.embedded == nil {
		return nil
	}
	return s.embedded.Close()
}

func noJob(name string) error {
	return fmt.Errorf("%w as %q; `sluice job list` lists them", importer.ErrNoJob, name)
}
