package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/text"
)

// Get returns the record whose key columns have those values, as a person typed them.
func (d *Dataset) Get(ctx context.Context, values []string) (record.Item, error) {
	stored, err := d.openTable(ctx)
	if err != nil {
		return "", err
	}
	parts, err := d.keyParts(values)
	if err != nil {
		return "", err
	}
	var found record.Item
	if err := byKey(ctx, stored, parts, func(row store.Row) error { found = row.Item; return nil }); err != nil || found != "" {
		return found, err
	}
	return "", fmt.Errorf("the dataset %q has no record with the key %q%s", d.Stored.Name, strings.Join(parts, ", "), d.paddingHint(parts))
}

// IsKeyPrefix reports whether the values are for some of the key columns, but not all.
func (d *Dataset) IsKeyPrefix(values []string) bool {
	return len(values) > 0 && len(values) < len(d.Catalog.Keys)
}

// GetByPrefix yields the records whose first key columns have those values, for which IsKeyPrefix holds.
// One of those columns must be the first of an index. It calls scanning as Find does.
func (d *Dataset) GetByPrefix(ctx context.Context, values []string, scanning func(ScanReason), each func(record.Item) error) error {
	stored, err := d.openTable(ctx)
	if err != nil {
		return err
	}
	if err := d.checkPrefix(stored.Info(), len(values)); err != nil {
		return err
	}
	wanted := make([]record.Field, len(values))
	parts := make([]string, len(values))
	for i, text := range values {
		wanted[i], err = d.field(d.Catalog.Keys[i], text)
		if err != nil {
			return err
		}
		parts[i] = wanted[i].Value.Text
	}
	found, err := d.newSearch(stored, wanted)
	if err != nil {
		return err
	}
	found.preferSortKey(d.Catalog.Keys[len(values)])
	records := 0
	err = found.run(ctx, scanning, func(item record.Item) error {
		records++
		return each(item)
	})
	if err != nil || records > 0 {
		return err
	}
	return fmt.Errorf("the dataset %q has no record whose key starts with %q%s", d.Stored.Name, strings.Join(parts, ", "), d.paddingHint(parts))
}

// checkPrefix says which index to add, unless one serves that many of the key's columns.
func (d *Dataset) checkPrefix(info store.TableInfo, parts int) error {
	if info.External {
		return nil // the first part is the table's partition key
	}
	keys := d.Catalog.Keys
	for _, key := range keys[:parts] {
		if slices.ContainsFunc(d.Catalog.Indexes, func(index job.Index) bool { return record.SameName(index[0], key) }) {
			return nil
		}
	}
	return fault.Settingsf("the dataset %q has the key %s; give one value for each of those columns, in that order, "+
		"or add the pair [%q, %q] to the rule's `indexes`", d.Stored.Name, text.List(keys), keys[0], keys[parts])
}

// keyParts reads what a person typed for the key columns as their stored texts.
func (d *Dataset) keyParts(values []string) ([]string, error) {
	keys := d.Catalog.Keys
	switch {
	case d.Stored.Catalog == "":
		return nil, fmt.Errorf("the dataset %q holds no records", d.Stored.Name)
	case len(keys) == 0:
		return nil, fault.Settingsf("the dataset %q has no key; look its records up by any column with `find`", d.Stored.Name)
	case len(values) != len(keys):
		return nil, fault.Settingsf("the dataset %q has the key %s; give one value for each of those columns, in that order",
			d.Stored.Name, text.List(keys))
	}
	parts := make([]string, len(values))
	for i, text := range values {
		field, err := d.field(d.Catalog.Keys[i], text)
		if err != nil {
			return nil, err
		}
		parts[i] = field.Value.Text
	}
	return parts, nil
}

func (d *Dataset) paddingHint(parts []string) string {
	for i, padding := range d.Catalog.Padding {
		if i < len(parts) && padding.Zeros && padding.Shortest == padding.Longest && len(parts[i]) < padding.Longest && record.AllDigits(parts[i]) {
			return fmt.Sprintf("; its %s values are padded with zeros to %d digits", d.Catalog.Keys[i], padding.Longest)
		}
	}
	return ""
}

func byKey(ctx context.Context, stored store.Table, parts []string, each func(store.Row) error) error {
	key := record.JoinKey(parts...)
	if stored.Info().CheckKey(key) != nil {
		return nil //nolint:nilerr // no row can have such a key
	}
	_, err := stored.Get(ctx, []string{key}, each)
	return err
}

// field reads what a person typed as a value of the named column. Nothing typed is an absent value.
func (d *Dataset) field(name, text string) (record.Field, error) {
	column, known := d.Catalog.Column(name)
	switch {
	case !known && d.Stored.Table.External: // others' attributes are not in the catalog
		column.Name = name
	case !known:
		return record.Field{}, fault.Settingsf("%w", Unknown("column", name, d.columnNames()))
	}
	text = strings.TrimSpace(text)
	if slices.Contains(d.Catalog.Keys, column.Name) {
		text = record.KeyText(text)
	}
	number, _ := record.ParseNumber(text)
	switch {
	case text == "":
		return record.Field{Name: column.Name}, nil
	case column.Type == record.TypeNumber && number.Text == text:
		// 2.125 is what Sluice prints, also for files that would write 2125 so.
		return record.Field{Name: column.Name, Value: number}, nil
	case column.Type == record.TypeList || column.Type == record.TypeMap:
		return record.Field{}, fault.Settingsf("the column %q holds a %s, which cannot be looked up; name another", column.Name, column.Type)
	}
	value, err := schema.Convert(record.StringOf(text), column)
	if err != nil {
		// Convert's own remedy is for a file's cell.
		return record.Field{}, fault.Settingsf("%q is not a %s, as the column %q holds; write it as `export` prints it", text, column.Type, column.Name)
	}
	return record.Field{Name: column.Name, Value: value}, nil
}

// Condition asks that a column has a value, as a person typed it. An empty one asks for an empty cell.
type Condition struct{ Column, Value string }

// Find yields the records that meet every condition, in the order of an index on one of them, or else of their keys.
// It calls scanning first if neither the key nor an index can find them.
func (d *Dataset) Find(ctx context.Context, conditions []Condition, scanning func(ScanReason), each func(record.Item) error) error {
	stored, err := d.openTable(ctx)
	if err != nil || d.Stored.Catalog == "" {
		return err
	}
	wanted := make([]record.Field, len(conditions))
	for i, condition := range conditions {
		wanted[i], err = d.field(condition.Column, condition.Value)
		if err != nil {
			return err
		}
	}
	found, err := d.newSearch(stored, wanted)
	if err != nil {
		return err
	}
	return found.run(ctx, scanning, each)
}

// sortedBytes is how much is kept in memory for the sake of order.
const sortedBytes = 64 << 20

// inOrder passes on the rows that read yields: sorted if they fit in sortedBytes, and otherwise as they come.
func inOrder(order func(a, b store.Row) int, read func(yield func(store.Row) error) error, each func(record.Item) error) error {
	const rowOverhead = 64
	var buffered []store.Row
	flush := func() error {
		for _, row := range buffered {
			if err := each(row.Item); err != nil {
				return err
			}
		}
		buffered = nil
		return nil
	}
	size := 0
	err := read(func(row store.Row) error {
		if size > sortedBytes {
			return each(row.Item)
		}
		buffered = append(buffered, row)
		size += rowOverhead + len(row.Key) + len(row.Item)
		if size > sortedBytes {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(buffered, order)
	return flush()
}
