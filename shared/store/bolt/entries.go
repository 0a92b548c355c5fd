package bolt

import (
	"context"
	"errors"
	"iter"

	"go.etcd.io/bbolt"

	"sluice/shared/record"
	"sluice/shared/store"
)

// entries has a bucket for each partition. A value is the version, prefixed with its length, and then the body.
type entries struct{ db *bbolt.DB }

func partitionIn(tx *bbolt.Tx, name string) *bbolt.Bucket {
	return tx.Bucket(entriesBucket).Bucket([]byte(name))
}

func decodeEntry(partition string, stored pair) store.Entry {
	version, body := record.CutText(stored.value)
	return store.Entry{Partition: partition, Key: stored.key, Version: version, Body: []byte(body)}
}

func entryIn(tx *bbolt.Tx, partition, key string) store.Entry {
	bucket := partitionIn(tx, partition)
	if bucket != nil {
		value := bucket.Get([]byte(key))
		if value != nil {
			return decodeEntry(partition, pair{key: key, value: string(value)})
		}
	}
	return store.Entry{Partition: partition, Key: key}
}

func (e entries) Get(ctx context.Context, partition, key string) (entry store.Entry, err error) {
	err = view(ctx, e.db, func(tx *bbolt.Tx) error {
		entry = entryIn(tx, partition, key)
		return nil
	})
	return entry, err
}

func (e entries) List(ctx context.Context, partition string, descending bool) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		errStop := errors.New("the caller has stopped")
		err := walk(ctx, e.db, func(tx *bbolt.Tx) *bbolt.Bucket { return partitionIn(tx, partition) }, descending, func(stored pair) error {
			if !yield(decodeEntry(partition, stored), nil) {
				return errStop
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(store.Entry{}, err)
		}
	}
}

func (e entries) CompareAndSwap(ctx context.Context, entry store.Entry, old string) error {
	if len(entry.Body) > store.MaxBody {
		return store.EntryTooLarge(entry)
	}
	return update(ctx, e.db, func(tx *bbolt.Tx) error {
		stored := entryIn(tx, entry.Partition, entry.Key).Version
		if stored != old && stored != entry.Version {
			return store.ErrConflict
		}
		bucket, err := tx.Bucket(entriesBucket).CreateBucketIfNotExists([]byte(entry.Partition))
		switch {
		case err != nil:
			return err
		case entry.Version == "":
			return bucket.Delete([]byte(entry.Key))
		default:
			return bucket.Put([]byte(entry.Key), append(record.AppendText(nil, entry.Version), entry.Body...))
		}
	})
}
