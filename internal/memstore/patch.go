package memstore

import (
	"slices"

	"sluice/shared/record"
	"sluice/shared/store"
)

// patchApplies reports whether the stored row is as a Patch expects it.
func patchApplies(c store.Change, stored record.Item, exists bool) bool {
	if c.Op == store.Insert {
		return !exists
	}
	return exists && !slices.ContainsFunc(record.Diff(c.Before, c.After), func(d record.Difference) bool {
		return stored.Get(d.Name) != d.Before
	})
}

// wholeRowChange turns a Patch into the same change of the whole stored row.
func wholeRowChange(c store.Change, stored record.Item) store.Change {
	if c.Op == store.Update {
		fields := stored.Fields()
		for _, d := range record.Diff(c.Before, c.After) {
			fields = slices.DeleteFunc(fields, func(f record.Field) bool { return f.Name == d.Name })
			fields = append(fields, record.Field{Name: d.Name, Value: d.After})
		}
		c.After = record.NewItem(fields)
	}
	c.Before = stored
	return c
}
