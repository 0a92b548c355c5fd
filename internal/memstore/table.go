package memstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"sluice/shared/record"
	"sluice/shared/store"
)

type tables struct {
	mu     sync.Mutex
	byName map[store.TableName]*contents
	made   int
}

type contents struct {
	info    store.TableInfo // with the user's indexes only
	indexes []store.Index
	rows    map[string]record.Item
}

// AddExternal gives a store from New an empty table such as a user would make, described by
// info's Name, Key, IndexKeys and WriteCapacity.
func AddExternal(s store.Store, info store.TableInfo) {
	t := s.Tables.(*tables)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, attribute := range info.IndexKeys {
		info.AddIndex(store.TableIndex{Name: "by-" + attribute.Name, Key: []store.Attribute{attribute}, Ready: true})
	}
	t.add(store.TableName{Name: info.Name, External: true}, info, nil)
}

// DeleteTable removes a table from a store from New.
func DeleteTable(s store.Store, name store.TableName) {
	t := s.Tables.(*tables)
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byName, name)
}

func (t *tables) Delete(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	DeleteTable(store.Store{Tables: t}, store.TableName{Name: name})
	return nil
}

func (t *tables) add(name store.TableName, info store.TableInfo, indexes []store.Index) {
	t.made++
	info.ID, info.External = strconv.Itoa(t.made), name.External
	t.byName[name] = &contents{info: info, indexes: slices.Clone(indexes), rows: map[string]record.Item{}}
}

func (t *tables) Create(ctx context.Context, name store.TableName, indexes []store.Index) (store.Table, error) {
	t.mu.Lock()
	if t.byName[name] == nil && !name.External && ctx.Err() == nil {
		t.add(name, store.TableInfo{Name: name.Name, Key: store.OwnKey()}, indexes)
	}
	t.mu.Unlock()
	return t.Open(ctx, name)
}

func (t *tables) Open(ctx context.Context, name store.TableName) (store.Table, error) {
	opened := &table{tables: t, name: name}
	err := opened.locked(ctx, func(c *contents) error {
		opened.info = c.describe()
		for key, item := range c.rows {
			opened.info.Rows++
			opened.info.Bytes += int64(c.info.Size(store.Row{Key: key, Item: item}))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

func (c *contents) describe() store.TableInfo { return c.info.WithIndexes(c.indexes) }

// table finds its rows by name at each call, so that it reaches a table that was made again, as in DynamoDB.
type table struct {
	tables *tables
	name   store.TableName
	info   store.TableInfo
}

func (t *table) Info() store.TableInfo { return t.info }

func (t *table) locked(ctx context.Context, do func(*contents) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t.tables.mu.Lock()
	defer t.tables.mu.Unlock()
	c := t.tables.byName[t.name]
	if c == nil {
		return fmt.Errorf("table %s: %w", t.name.Name, store.ErrNotFound)
	}
	return do(c)
}

// read yields those of the chosen keys that exist, outside the lock, and returns their size.
func (t *table) read(ctx context.Context, choose func(*contents) ([]string, error), each func(store.Row) error) (size int, err error) {
	var rows []store.Row
	err = t.locked(ctx, func(c *contents) error {
		keys, err := choose(c)
		for _, key := range store.Distinct(keys) {
			item, ok := c.rows[key]
			if ok {
				rows = append(rows, store.Row{Key: key, Item: item})
			}
		}
		return err
	})
	for i := 0; i < len(rows) && err == nil; i++ {
		size += t.info.Size(rows[i])
		err = each(rows[i])
	}
	return size, err
}

func readUnits(size int) float64 { return float64(record.ReadUnits(size)) }

func (t *table) Scan(ctx context.Context, _ int64, each func(store.Row) error) (float64, error) {
	size, err := t.read(ctx, func(c *contents) ([]string, error) { return slices.Collect(maps.Keys(c.rows)), nil }, each)
	return readUnits(size), err
}

func (t *table) Get(ctx context.Context, keys []string, each func(store.Row) error) (float64, error) {
	units := float64(len(store.Distinct(keys)))
	_, err := t.read(ctx, func(*contents) ([]string, error) { return keys, nil }, func(row store.Row) error {
		units += readUnits(t.info.Size(row)) - 1
		return each(row)
	})
	return units, err
}

func (t *table) Find(ctx context.Context, query store.Query, each func(store.Row) error) (float64, error) {
	where, want := query.Where, query.Index()
	size, err := t.read(ctx, func(c *contents) (keys []string, err error) {
		indexes := c.describe().Indexes
		if t.name.External {
			indexes = append(slices.Clip(indexes), store.TableIndex{Key: c.info.Key})
		}
		if !slices.ContainsFunc(indexes, func(x store.TableIndex) bool { return x.Serves(want, c.info.Key) }) {
			return nil, fmt.Errorf("index on %q: %w", where.Name, store.ErrNotFound)
		}
		for key, item := range c.rows {
			if item.Get(where.Name) == where.Value && !want.Omits(item) {
				keys = append(keys, key)
			}
		}
		return keys, nil
	}, each)
	return readUnits(size) / 2, err
}

func (t *table) Write(ctx context.Context, changes []store.Change) (written store.Written, err error) {
	err = t.locked(ctx, func(c *contents) (err error) {
		written.Units, err = t.write(c, changes...)
		return err
	})
	return written, err
}

func (t *table) Patch(ctx context.Context, change store.Change) (written store.Written, err error) {
	err = t.locked(ctx, func(c *contents) (err error) {
		stored, exists := c.rows[change.Key]
		if patchApplies(change, stored, exists) {
			written.Units, err = t.write(c, wholeRowChange(change, stored))
		} else {
			written = store.Written{Units: 1, Conflict: !change.IsApplied(stored, exists)}
		}
		return err
	})
	return written, err
}

func (t *table) write(c *contents, changes ...store.Change) (units float64, err error) {
	info := c.describe()
	if err := info.CheckChanges(changes...); err != nil {
		return 0, err
	}
	for _, change := range changes {
		change.Before = c.rows[change.Key]
		units += info.WriteUnits(change)
		if change.Op == store.Delete {
			delete(c.rows, change.Key)
		} else {
			c.rows[change.Key] = change.After
		}
	}
	return units, nil
}

func (t *table) SetIndexes(ctx context.Context, want []store.Index) ([]store.Index, error) {
	return nil, t.locked(ctx, func(c *contents) error {
		c.indexes = slices.Clone(want)
		return nil
	})
}

func (t *table) LimitReads(int) store.Table { return t }
