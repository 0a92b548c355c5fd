package jobstore

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"sync"
	"time"

	"sluice/shared/job"
	"sluice/shared/store"
)

// The ledger entry whose version changes whenever a job is stored.
const revisionPartition, revisionKey = "jobstore", "revision"

// maxCacheAge bounds how long a Cache misses a job that was stored by other means than a Revised.
const maxCacheAge = time.Minute

// Revised is a Store that tells every Cache on the same entries when a job has been stored.
type Revised struct {
	Store
	Entries store.Entries
}

// Put implements Store.
func (r Revised) Put(ctx context.Context, j *job.Job, secrets *job.Secrets) error {
	if err := r.Store.Put(ctx, j, secrets); err != nil {
		return err
	}
	last, err := r.Entries.Get(ctx, revisionPartition, revisionKey)
	if err != nil {
		return err
	}
	next := store.Entry{Partition: revisionPartition, Key: revisionKey, Version: rand.Text(), Body: []byte("{}")}
	err = r.Entries.CompareAndSwap(ctx, next, last.Version)
	if errors.Is(err, store.ErrConflict) {
		return nil // the other's revision also came after this job
	}
	return err
}

// Cache is a Reader that keeps the list of jobs until one is stored. Every object in a watched bucket
// needs the list, and Parameter Store takes few calls a second for the whole account.
type Cache struct {
	Reader
	Entries store.Entries

	mutex    sync.Mutex
	texts    map[string][]byte
	revision string
	loaded   time.Time
}

// Texts implements Reader. It may still show a job that has just been removed, which Text does not.
func (c *Cache) Texts(ctx context.Context) (map[string][]byte, error) {
	revision, err := c.Entries.Get(ctx, revisionPartition, revisionKey)
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// A frozen function's monotonic clock may stand still, so this goes by the wall clock.
	now := time.Now().Round(0)
	if revision.Version != c.revision || now.Sub(c.loaded) >= maxCacheAge {
		texts, err := c.Reader.Texts(ctx)
		if err != nil {
			return nil, err
		}
		c.texts = texts
		c.revision = revision.Version
		c.loaded = now
	}
	return maps.Clone(c.texts), nil
}
