package bolt

import (
	"context"
	"errors"
	"os"

	"go.etcd.io/bbolt"
	bberrors "go.etcd.io/bbolt/errors"

	"sluice/shared/store"
)

func (b blobs) Delete(ctx context.Context, name string) error {
	path, err := b.path(ctx, name)
	if err != nil {
		return err
	}
	return b.expire(path + retiredSuffix)
}

func (t *tables) Delete(ctx context.Context, name string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := update(ctx, t.db, func(tx *bbolt.Tx) error { return tx.Bucket(tablesBucket).DeleteBucket([]byte(name)) })
	if err != nil && !errors.Is(err, bberrors.ErrBucketNotFound) {
		return err
	}
	delete(t.opened, name)
	return nil
}

// Wipe implements store.Wiper. It overwrites the free pages in place,
// since a process that is waiting for the store would not see a compacted copy take the file's place.
func (t *tables) Wipe(ctx context.Context, name string) error {
	state, err := t.find(ctx, name)
	if err == nil {
		err = state.mergeJournal(ctx)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	// After this commit, the older of bbolt's two meta pages needs no free page that held data.
	if err := update(ctx, t.db, func(*bbolt.Tx) error { return nil }); err != nil {
		return err
	}
	file, err := os.OpenFile(t.db.Path(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	// The transaction keeps others from taking a free page meanwhile.
	err = update(ctx, t.db, func(tx *bbolt.Tx) error { return errors.Join(zeroFreePages(tx, file), file.Sync()) })
	return errors.Join(err, file.Close())
}

func zeroFreePages(tx *bbolt.Tx, file *os.File) error {
	zeros := make([]byte, tx.DB().Info().PageSize)
	for id := 0; ; id++ {
		page, err := tx.Page(id)
		if page == nil || err != nil {
			return err
		}
		if page.Type != "free" {
			id += page.OverflowCount
			continue
		}
		if _, err := file.WriteAt(zeros, int64(id)*int64(len(zeros))); err != nil {
			return err
		}
	}
}
