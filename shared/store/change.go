package store

import (
	"errors"
	"fmt"
	"slices"

	"sluice/shared/record"
)

// CheckChanges refuses what no Write to this table takes.
func (info TableInfo) CheckChanges(changes ...Change) error {
	if len(changes) > MaxBatch {
		return fmt.Errorf("table %s: a write takes %d changes, not %d", info.Name, MaxBatch, len(changes))
	}
	for i, change := range changes {
		err := info.checkChange(change)
		if slices.ContainsFunc(changes[:i], func(earlier Change) bool { return earlier.Key == change.Key }) {
			err = errors.New("one write changes it twice")
		}
		if err != nil {
			return fmt.Errorf("table %s refuses key %.80q: %w", info.Name, change.Key, err)
		}
	}
	return nil
}

func (info TableInfo) checkChange(change Change) error {
	if err := info.CheckKey(change.Key); err != nil || change.Op == Delete {
		return err
	}
	if info.External {
		key := info.KeyOf(change.After)
		if key != change.Key {
			return fmt.Errorf("the item has key %.80q", key)
		}
		return info.CheckItem(change.After)
	}
	if change.After.Get(record.ID).Kind != record.Absent {
		return fmt.Errorf("the item has an attribute %q", record.ID)
	}
	return info.checkAttributes(change.After, info.Size(Row{Key: change.Key}))
}

// Size returns the bytes that DynamoDB counts for the row.
func (info TableInfo) Size(row Row) int {
	if info.External {
		return row.Item.Size()
	}
	return len(record.ID) + len(row.Key) + row.Item.Size()
}

// WriteUnits returns what the changes cost without indexes, if each Before is what the table holds.
func (info TableInfo) WriteUnits(changes ...Change) (units float64) {
	for _, c := range changes {
		before := info.Size(Row{Key: c.Key, Item: c.Before})
		after := info.Size(Row{Key: c.Key, Item: c.After})
		units += float64(record.WriteUnits(max(before, after)))
	}
	return units
}

// IsApplied reports whether the stored row already is as a Patch would leave it.
func (c Change) IsApplied(stored record.Item, exists bool) bool {
	if c.Op == Delete {
		return !exists
	}
	return exists && !slices.ContainsFunc(record.Diff(c.Before, c.After), func(d record.Difference) bool {
		return stored.Get(d.Name) != d.After
	})
}
