package schema

import (
	"fmt"
	"slices"

	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/store"
)

// Indexed reports whether that column keys an index that the dataset asks for.
func (c Catalog) Indexed(name string) bool {
	return slices.ContainsFunc(c.Indexes, func(index job.Index) bool { return indexOfName(index, name) >= 0 })
}

// TypedIndexes returns the indexes to make. One with a column that has no type yet waits for it.
func (c Catalog) TypedIndexes() ([]store.Index, error) {
	var indexes []store.Index
	for _, columns := range c.Indexes {
		index, typed, err := c.TypedIndex(columns)
		if err != nil {
			return nil, err
		}
		if typed {
			indexes = append(indexes, index)
		}
	}
	return indexes, nil
}

// TypedIndex gives an index its columns' stored names and kinds, if they all have a type.
func (c Catalog) TypedIndex(columns job.Index) (index store.Index, typed bool, err error) {
	typed = true
	for i, name := range columns {
		column, _ := c.Column(name)
		kind := column.Type.Kind()
		switch {
		case kind == record.Absent:
			typed = false
		case kind != record.String && kind != record.Number:
			return store.Index{}, false, fmt.Errorf("indexes: DynamoDB cannot index %q, a %s column; "+
				"declare columns.%[1]s.type as string, or index another", name, column.Type)
		case i == 0:
			index.Attribute = store.Attribute{Name: column.Name, Kind: kind}
		default:
			index.SortKey = store.Attribute{Name: column.Name, Kind: kind, Sort: true}
		}
	}
	return index, typed, nil
}
