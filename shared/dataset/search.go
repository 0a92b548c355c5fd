package dataset

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"sluice/shared/record"
	"sluice/shared/store"
)

// ScanReason says why records are looked for in the whole table.
type ScanReason int

// The reasons for a scan.
const (
	// NoIndex means that the dataset asks for no index that could find the records.
	NoIndex ScanReason = iota
	// IndexNotReady means that it asks for one, which the store does not have or cannot query yet.
	IndexNotReady
	// IndexIncomplete means that the index may lack records, for want of a sort key.
	IndexIncomplete
)

// search looks for the records that have some values.
type search struct {
	dataset *Dataset
	table   store.Table
	wanted  []record.Field
	// indexes are the ones that could find the records, those with a sort key first.
	indexes []store.Index
}

func (d *Dataset) newSearch(table store.Table, wanted []record.Field) (search, error) {
	asked, err := d.Catalog.TypedIndexes()
	if err != nil {
		return search{}, err
	}
	var sorted, unsorted []store.Index
	for _, field := range wanted {
		for _, index := range asked {
			if index.IsSorted() && takes(index.Attribute, field) {
				sorted = append(sorted, index)
			}
		}
		index := store.Query{Where: field}.Index()
		if takes(index.Attribute, field) && (slices.Contains(asked, index) || canQuery(table.Info(), index)) {
			unsorted = append(unsorted, index)
		}
	}
	return search{dataset: d, table: table, wanted: wanted, indexes: slices.Concat(sorted, unsorted)}, nil
}

// takes reports whether an index with that partition key can be asked for the field.
func takes(partition store.Attribute, field record.Field) bool {
	return partition.Name == field.Name && partition.Check(field.Value) == nil
}

// canQuery reports whether the table's own key, or an index of anybody's, stands for that one.
func canQuery(info store.TableInfo, index store.Index) bool {
	if info.External && info.Key[0] == index.Attribute {
		return true
	}
	return slices.ContainsFunc(info.Indexes, func(x store.TableIndex) bool { return x.Serves(index, info.Key) })
}

// preferSortKey puts first an index that is sorted by that column, if there is one.
func (s search) preferSortKey(column string) {
	at := slices.IndexFunc(s.indexes, func(index store.Index) bool { return index.SortKey.Name == column })
	if at > 0 {
		s.indexes[0], s.indexes[at] = s.indexes[at], s.indexes[0]
	}
}

// order is that of the first index, or of a user's table, whether or not the records are found that way.
func (s search) order() func(a, b store.Row) int {
	info := s.table.Info()
	var sortKey store.Attribute
	switch {
	case len(s.indexes) == 0:
	case len(info.Key) > 1 && s.indexes[0].Attribute == info.Key[0]:
		sortKey = info.Key[1]
	default:
		sortKey = s.indexes[0].SortKey
	}
	if sortKey.Name == "" {
		return compareKeys
	}
	return func(a, b store.Row) int {
		return cmp.Or(compareSortKeys(a.Item.Get(sortKey.Name), b.Item.Get(sortKey.Name)), compareKeys(a, b))
	}
}

func compareKeys(a, b store.Row) int { return strings.Compare(a.Key, b.Key) }

// compareSortKeys orders numbers by value and texts by their bytes, as DynamoDB does. An absent value comes last.
func compareSortKeys(a, b record.Value) int {
	switch {
	case a.Kind != b.Kind:
		return cmp.Compare(b.Kind, a.Kind)
	case a.Kind == record.Number:
		return record.CompareNumbers(a.Text, b.Text)
	default:
		return strings.Compare(a.Text, b.Text)
	}
}

// run yields the wanted records in order.
func (s search) run(ctx context.Context, scanning func(ScanReason), each func(record.Item) error) error {
	return inOrder(s.order(), func(yield func(store.Row) error) error {
		return s.candidates(ctx, scanning, func(row store.Row) error {
			// Texts are compared, since a column may have no type yet.
			if slices.ContainsFunc(s.wanted, func(f record.Field) bool { return row.Item.Get(f.Name).Text != f.Value.Text }) {
				return nil
			}
			return yield(row)
		})
	}, each)
}

func (s search) field(name string) (record.Field, bool) {
	at := slices.IndexFunc(s.wanted, func(f record.Field) bool { return f.Name == name })
	if at < 0 {
		return record.Field{}, false
	}
	return s.wanted[at], true
}

// candidates yields, in the cheapest way, rows among which all the wanted ones are.
func (s search) candidates(ctx context.Context, scanning func(ScanReason), each func(store.Row) error) error {
	keys := s.dataset.Catalog.Keys
	var parts []string
	for _, key := range keys {
		field, given := s.field(key)
		if given {
			parts = append(parts, field.Value.Text)
		}
	}
	if len(parts) > 0 && len(parts) == len(keys) {
		return byKey(ctx, s.table, parts, each)
	}
	reason := NoIndex
	for _, index := range s.indexes {
		if s.mayMissRecords(index) {
			reason = IndexIncomplete
			continue
		}
		where, _ := s.field(index.Name)
		_, err := s.table.Find(ctx, store.Query{Where: where, SortKey: index.SortKey}, each)
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		reason = IndexNotReady
	}
	scanning(reason)
	_, err := s.table.Scan(ctx, s.dataset.Stored.Bytes, each)
	return err
}

// mayMissRecords reports whether a wanted record could be one that the index omits.
func (s search) mayMissRecords(index store.Index) bool {
	if !index.IsSorted() {
		return false
	}
	sortField, _ := s.field(index.SortKey.Name)
	if takes(index.SortKey, sortField) {
		return false
	}
	omitted, known := s.dataset.omitted(s.table.Info(), index)
	return omitted > 0 || !known
}
