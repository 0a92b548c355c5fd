// Package bolt is the embedded store: a folder with one bbolt file for the ledger and the tables,
// and a file for each blob. One process has it open at a time.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bberrors "go.etcd.io/bbolt/errors"

	"sluice/shared/store"
)

const (
	formatVersion = 1
	databaseFile  = "sluice.db"
	blobsFolder   = "sluice.blobs" // named so that expiry cannot meet a folder of the user's

	// Reads copy this much out of a transaction before they call back, since a caller that
	// wrote while one was open could wait for it for ever.
	pageBytes = 256 << 10
)

// The database's top-level buckets, and the one key in meta.
var (
	metaBucket    = []byte("meta")
	entriesBucket = []byte("entries")
	tablesBucket  = []byte("tables")
	formatKey     = []byte("format")
)

// Open opens the store in dir, and makes it if need be. While another process has it, Open waits until ctx ends.
func Open(ctx context.Context, dir string) (store.Store, io.Closer, error) {
	s, closer, err := open(ctx, dir)
	if err != nil {
		return store.Store{}, nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	return s, closer, nil
}

func open(ctx context.Context, dir string) (s store.Store, closer io.Closer, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return s, nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, blobsFolder), 0o700); err != nil {
		return s, nil, err
	}
	db, err := lock(ctx, filepath.Join(dir, databaseFile))
	if err != nil {
		return s, nil, err
	}
	db.MaxBatchDelay = time.Millisecond
	b := blobs{dir: filepath.Join(dir, blobsFolder)}
	err = checkFormat(db)
	if err == nil {
		err = b.renameMixedCase()
	}
	if err == nil {
		err = b.removeExpired(time.Now())
	}
	if err != nil {
		return s, nil, errors.Join(err, db.Close())
	}
	t := &tables{db: db, opened: map[string]*tableState{}}
	return store.Store{Entries: entries{db: db}, Blobs: b, Tables: t}, t, nil
}

func lock(ctx context.Context, path string) (*bbolt.DB, error) {
	for attempt := 0; ; attempt++ {
		db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: 200 * time.Millisecond})
		switch {
		case !errors.Is(err, bberrors.ErrTimeout):
			return db, err
		case ctx.Err() != nil:
			return nil, fmt.Errorf("another Sluice process is using it; let that one finish, or choose another --dir: %w", context.Cause(ctx))
		case attempt == 5:
			slog.WarnContext(ctx, "waiting for another Sluice process to finish with the store", "dir", filepath.Dir(path))
		}
	}
}

func checkFormat(db *bbolt.DB) error {
	var stored string
	err := db.View(func(tx *bbolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if meta != nil {
			stored = string(meta.Get(formatKey))
		}
		return nil
	})
	switch {
	case err != nil || stored == strconv.Itoa(formatVersion):
		return err
	case stored != "":
		return fmt.Errorf("its format %s is from a newer Sluice, and this version reads format %d: upgrade Sluice", stored, formatVersion)
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, entriesBucket, tablesBucket} {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(formatVersion)))
	})
	return errors.Join(err, syncDir(filepath.Dir(db.Path())))
}

func view(ctx context.Context, db *bbolt.DB, read func(*bbolt.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return db.View(read)
}

func update(ctx context.Context, db *bbolt.DB, write func(*bbolt.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return db.Update(write)
}

type pair struct{ key, value string }

// walk calls each, outside any transaction, with the pairs of a bucket, which may be missing.
func walk(ctx context.Context, db *bbolt.DB, find func(*bbolt.Tx) *bbolt.Bucket, descending bool, each func(pair) error) error {
	for last := ""; ; {
		var page []pair
		err := view(ctx, db, func(tx *bbolt.Tx) error {
			bucket := find(tx)
			if bucket != nil {
				page = pageAfter(bucket.Cursor(), last, descending)
			}
			return nil
		})
		if err != nil || len(page) == 0 {
			return err
		}
		for _, p := range page {
			if err := each(p); err != nil {
				return err
			}
		}
		last = page[len(page)-1].key
	}
}

func pageAfter(cursor *bbolt.Cursor, last string, descending bool) (page []pair) {
	step := cursor.Next
	if descending {
		step = cursor.Prev
	}
	key, value := cursor.Seek([]byte(last))
	switch {
	case descending && (last == "" || key == nil):
		key, value = cursor.Last()
	case descending || key != nil && string(key) == last:
		key, value = step()
	}
	for size := 0; key != nil && size < pageBytes; key, value = step() {
		page = append(page, pair{key: string(key), value: string(value)})
		size += len(key) + len(value)
	}
	return page
}
