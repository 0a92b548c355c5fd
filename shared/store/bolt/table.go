package bolt

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"go.etcd.io/bbolt"

	"sluice/shared/record"
	"sluice/shared/store"
)

// What a table's bucket holds.
var (
	descriptionKey = []byte("description")
	rowsBucket     = []byte("rows")
	journalBucket  = []byte("journal")
)

type description struct {
	ID      string        `json:"id"`
	Indexes []store.Index `json:"indexes,omitempty"`
	Rows    int64         `json:"rows"`
	Bytes   int64         `json:"bytes"`
}

type tables struct {
	db     *bbolt.DB
	mu     sync.Mutex
	opened map[string]*tableState
}

// tableState is what the handles of one table share.
type tableState struct {
	db   *bbolt.DB
	name string

	mu   sync.RWMutex // Write takes the read lock; whatever needs the journal unchanged takes the write lock
	info store.TableInfo
}

type table struct {
	*tableState
	whenOpened store.TableInfo
}

func (t *tables) Create(ctx context.Context, name store.TableName, indexes []store.Index) (store.Table, error) {
	opened, err := t.Open(ctx, name)
	if name.External || !errors.Is(err, store.ErrNotFound) {
		return opened, err
	}
	err = update(ctx, t.db, func(tx *bbolt.Tx) error {
		bucket, err := tx.Bucket(tablesBucket).CreateBucketIfNotExists([]byte(name.Name))
		if err != nil || bucket.Get(descriptionKey) != nil {
			return err
		}
		if _, err := bucket.CreateBucket(rowsBucket); err != nil {
			return err
		}
		return putDescription(bucket, store.TableInfo{ID: rand.Text()}.WithIndexes(indexes))
	})
	if err != nil {
		return nil, fmt.Errorf("create table %s: %w", name.Name, err)
	}
	return t.Open(ctx, name)
}

func putDescription(bucket *bbolt.Bucket, info store.TableInfo) error {
	encoded, err := json.Marshal(description{ID: info.ID, Indexes: indexesOf(info), Rows: info.Rows, Bytes: info.Bytes})
	if err != nil {
		return err
	}
	return bucket.Put(descriptionKey, encoded)
}

// indexesOf undoes store.TableInfo.WithIndexes.
func indexesOf(info store.TableInfo) []store.Index {
	indexes := make([]store.Index, len(info.Indexes))
	for i, index := range info.Indexes {
		indexes[i].Attribute = index.Key[0]
		if len(index.Key) > 1 {
			indexes[i].SortKey = index.Key[1]
		}
	}
	return indexes
}

func (t *tables) Open(ctx context.Context, name store.TableName) (store.Table, error) {
	if name.External {
		return nil, fmt.Errorf("table %s: %w in the embedded store; a table of your own needs --stack", name.Name, store.ErrNotFound)
	}
	c, err := t.find(ctx, name.Name)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", name.Name, err)
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return table{tableState: c, whenOpened: c.info}, nil
}

func (t *tables) find(ctx context.Context, name string) (*tableState, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := view(ctx, t.db, func(tx *bbolt.Tx) error {
		if t.opened[name] != nil {
			return nil
		}
		c := &tableState{db: t.db, name: name}
		if c.bucket(tx) == nil {
			return store.ErrNotFound
		}
		var d description
		if err := json.Unmarshal(c.bucket(tx).Get(descriptionKey), &d); err != nil {
			return err
		}
		c.info = store.TableInfo{Name: name, ID: d.ID, Key: store.OwnKey(), Rows: d.Rows, Bytes: d.Bytes}.WithIndexes(d.Indexes)
		t.opened[name] = c
		return nil
	})
	return t.opened[name], err
}

// Close merges the journals, so that the next command does not have to, and releases the store.
func (t *tables) Close() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.opened {
		err = errors.Join(err, c.mergeJournal(context.Background()))
	}
	clear(t.opened)
	return errors.Join(err, t.db.Close())
}

func (c *tableState) bucket(tx *bbolt.Tx) *bbolt.Bucket {
	return tx.Bucket(tablesBucket).Bucket([]byte(c.name))
}

func (c *tableState) rows(tx *bbolt.Tx) *bbolt.Bucket { return c.bucket(tx).Bucket(rowsBucket) }

func (t table) Info() store.TableInfo { return t.whenOpened }

func (t table) Scan(ctx context.Context, _ int64, each func(store.Row) error) (float64, error) {
	if err := t.mergeJournal(ctx); err != nil {
		return 0, err
	}
	size := 0
	err := walk(ctx, t.db, t.rows, false, func(stored pair) error {
		row := store.Row{Key: stored.key, Item: record.Item(stored.value)}
		size += t.whenOpened.Size(row)
		return each(row)
	})
	return float64(record.ReadUnits(size)), err
}

func (t table) Get(ctx context.Context, keys []string, each func(store.Row) error) (units float64, err error) {
	if err := t.mergeJournal(ctx); err != nil {
		return 0, err
	}
	for _, key := range store.Distinct(keys) {
		row, exists, err := t.row(ctx, key)
		units += float64(record.ReadUnits(t.whenOpened.Size(row)))
		if exists {
			err = each(row)
		}
		if err != nil {
			return units, err
		}
	}
	return units, nil
}

func (c *tableState) row(ctx context.Context, key string) (row store.Row, exists bool, err error) {
	err = view(ctx, c.db, func(tx *bbolt.Tx) error {
		var item []byte
		item, exists = lookUp(c.rows(tx), []byte(key))
		row = store.Row{Key: key, Item: record.Item(item)}
		return nil
	})
	return row, exists, err
}

// lookUp tells a row without attributes from a missing one, which Bucket.Get may not.
func lookUp(rows *bbolt.Bucket, key []byte) (item []byte, exists bool) {
	found, item := rows.Cursor().Seek(key)
	if found == nil || string(found) != string(key) {
		return nil, false
	}
	return item, true
}

// Find has no indexes to use: scanning a local file is quick.
func (t table) Find(_ context.Context, query store.Query, _ func(store.Row) error) (float64, error) {
	return 0, fmt.Errorf("index on %q: %w", query.Where.Name, store.ErrNotFound)
}

func (t table) Write(ctx context.Context, changes []store.Change) (store.Written, error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.appendToJournal(ctx, changes)
}

// Patch is for external tables, which this store does not have.
func (t table) Patch(ctx context.Context, _ store.Change) (store.Written, error) {
	return store.Written{}, cmp.Or(ctx.Err(), errors.ErrUnsupported)
}

// SetIndexes only notes the indexes, so that this store refuses the values that a stack would.
func (t table) SetIndexes(ctx context.Context, want []store.Index) ([]store.Index, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Equal(indexesOf(t.info), want) {
		return nil, nil
	}
	return nil, t.updateInfo(ctx, func(_ *bbolt.Tx, info *store.TableInfo) error {
		info.Indexes = nil
		info.IndexKeys = nil
		*info = info.WithIndexes(want)
		return nil
	})
}

// updateInfo runs a transaction that also changes the table's description. The caller holds the write lock.
func (c *tableState) updateInfo(ctx context.Context, edit func(*bbolt.Tx, *store.TableInfo) error) error {
	info := c.info
	err := update(ctx, c.db, func(tx *bbolt.Tx) error {
		if err := edit(tx, &info); err != nil {
			return err
		}
		return putDescription(c.bucket(tx), info)
	})
	if err != nil {
		return fmt.Errorf("table %s: %w", c.name, err)
	}
	c.info = info
	return nil
}

func (t table) LimitReads(int) store.Table { return t }
