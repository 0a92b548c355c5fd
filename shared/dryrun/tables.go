package dryrun

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/store"
)

// Tables shows real tables as some plans would leave them. The plans stay on disk, and are read
// only if a later file is compared with the table. One goroutine uses it at a time.
type Tables struct {
	base   store.Tables
	tables map[store.TableName]*table
}

// NewTables returns tables that read through to base.
func NewTables(base store.Tables) *Tables {
	return &Tables{base: base, tables: map[store.TableName]*table{}}
}

// Open implements store.Tables.
func (t *Tables) Open(ctx context.Context, name store.TableName) (store.Table, error) {
	if t.tables[name] == nil {
		base, err := t.base.Open(ctx, name)
		if err != nil {
			return nil, err
		}
		t.tables[name] = &table{base: base, info: base.Info()}
	}
	return t.tables[name], nil
}

// Create implements store.Tables.
func (t *Tables) Create(ctx context.Context, name store.TableName, indexes []store.Index) (store.Table, error) {
	_, err := t.Open(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		t.tables[name] = &table{info: store.TableInfo{Name: name.Name, ID: "dry run", Key: store.OwnKey()}.WithIndexes(indexes)}
	} else if err != nil {
		return nil, err
	}
	return t.tables[name], nil
}

// Apply makes a table that has been opened seem to have the plan's changes.
func (t *Tables) Apply(name store.TableName, plan *changeset.Reader) {
	t.tables[name].plans = append(t.tables[name].plans, plan)
}

type table struct {
	// base is nil for a table that the dry run has made.
	base  store.Table
	info  store.TableInfo
	plans []*changeset.Reader
}

var errOnlyPlans = errors.New("a dry run's table takes whole plans, and has no indexes")

func (t *table) Info() store.TableInfo { return t.info }

func (t *table) LimitReads(unitsPerSecond int) store.Table {
	limited := *t
	if t.base != nil {
		limited.base = t.base.LimitReads(unitsPerSecond)
	}
	return &limited
}

func (t *table) Scan(ctx context.Context, expectedBytes int64, each func(store.Row) error) (float64, error) {
	changed, err := t.readPlans(ctx, each)
	if err != nil || t.base == nil {
		return 0, err
	}
	return t.base.Scan(ctx, expectedBytes, func(row store.Row) error {
		if changed[row.Key] {
			return nil
		}
		return each(row)
	})
}

func (t *table) Get(ctx context.Context, keys []string, each func(store.Row) error) (float64, error) {
	keys = store.Distinct(keys)
	changed, err := t.readPlans(ctx, func(row store.Row) error {
		_, wanted := slices.BinarySearch(keys, row.Key)
		if !wanted {
			return nil
		}
		return each(row)
	})
	if err != nil || t.base == nil {
		return 0, err
	}
	return t.base.Get(ctx, slices.DeleteFunc(keys, func(key string) bool { return changed[key] }), each)
}

// readPlans yields the rows that the plans have put, and returns all the keys that they have changed.
func (t *table) readPlans(ctx context.Context, each func(store.Row) error) (map[string]bool, error) {
	changed := map[string]bool{}
	for _, plan := range slices.Backward(t.plans) {
		for change, err := range plan.All(ctx) {
			if err != nil {
				return nil, err
			}
			if changed[change.Key] {
				continue
			}
			changed[strings.Clone(change.Key)] = true
			if change.Op == store.Delete {
				continue
			}
			if err := each(store.Row{Key: change.Key, Item: change.After}); err != nil {
				return nil, err
			}
		}
	}
	return changed, nil
}

func (*table) Find(context.Context, store.Query, func(store.Row) error) (float64, error) {
	return 0, errOnlyPlans
}

func (*table) Write(context.Context, []store.Change) (store.Written, error) {
	return store.Written{}, errOnlyPlans
}

func (*table) Patch(context.Context, store.Change) (store.Written, error) {
	return store.Written{}, errOnlyPlans
}

func (*table) SetIndexes(context.Context, []store.Index) ([]store.Index, error) {
	return nil, errOnlyPlans
}

// Delete implements store.Tables. No run deletes a table.
func (*Tables) Delete(context.Context, string) error { return errors.ErrUnsupported }
