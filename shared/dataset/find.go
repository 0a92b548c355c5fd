package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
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

// keyParts reads what a person typed for the key columns as their stored texts.
func (d *Dataset) keyParts(values []string) ([]string, error) {
	keys := d.Catalog.Keys
	switch {
	case d.Stored.Catalog == "":
		return nil, fmt.Errorf("the dataset %q holds no records", d.Stored.Name)
	case len(keys) == 0:
		return nil, fault.Settingsf("the dataset %q has no key; look its records up by any column with `find`", d.Stored.Name)
	case len(values) != len(keys):
		return nil, fault.Settingsf("the dataset %q has the key %q; give one value for each of those columns, in that order", d.Stored.Name, keys)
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

// Find yields the records that meet every condition. It calls scanning first if neither the key nor an index can find them.
func (d *Dataset) Find(ctx context.Context, conditions []Condition, scanning func(), each func(record.Item) error) error {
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
	return inKeyOrder(func(yield func(store.Row) error) error {
		return d.candidates(ctx, stored, wanted, scanning, func(row store.Row) error {
			// Texts are compared, since a column may have no type yet.
			if slices.ContainsFunc(wanted, func(f record.Field) bool { return row.Item.Get(f.Name).Text != f.Value.Text }) {
				return nil
			}
			return yield(row)
		})
	}, each)
}

// candidates yields, in the cheapest way, rows among which all the wanted ones are.
func (d *Dataset) candidates(ctx context.Context, stored store.Table, wanted []record.Field, scanning func(), each func(store.Row) error) error {
	var parts []string
	for _, key := range d.Catalog.Keys {
		at := slices.IndexFunc(wanted, func(f record.Field) bool { return f.Name == key })
		if at >= 0 {
			parts = append(parts, wanted[at].Value.Text)
		}
	}
	if len(parts) > 0 && len(parts) == len(d.Catalog.Keys) {
		return byKey(ctx, stored, parts, each)
	}
	for _, field := range wanted {
		indexed := slices.ContainsFunc(stored.Info().IndexKeys, func(key store.Attribute) bool {
			return key.Name == field.Name && key.Check(field.Value) == nil
		})
		if !indexed {
			continue
		}
		if _, err := stored.Find(ctx, field, each); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	scanning()
	_, err := stored.Scan(ctx, d.Stored.Bytes, each)
	return err
}

// sortedBytes is how much is kept in memory for the sake of order.
const sortedBytes = 64 << 20

// inKeyOrder passes on the rows that read yields: sorted if they fit in sortedBytes, and otherwise as they come.
func inKeyOrder(read func(yield func(store.Row) error) error, each func(record.Item) error) error {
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
	slices.SortFunc(buffered, func(a, b store.Row) int { return strings.Compare(a.Key, b.Key) })
	return flush()
}
