package store

import (
	"fmt"
	"slices"

	"sluice/shared/record"
)

// OwnKey is the key of the tables that Sluice makes.
func OwnKey() []Attribute { return []Attribute{{Name: record.ID, Kind: record.String}} }

// Distinct returns the keys in order and without repeats.
func Distinct(keys []string) []string {
	keys = slices.Clone(keys)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// KeyOf returns the Row.Key of an item that holds the table's key attributes.
func (info TableInfo) KeyOf(item record.Item) string {
	partition := item.Get(info.Key[0].Name).Text
	if len(info.Key) == 1 {
		return partition
	}
	return record.JoinKey(partition, item.Get(info.Key[1].Name).Text)
}

// KeyFields undoes KeyOf. It fails for a key that no row of the table can have.
func (info TableInfo) KeyFields(key string) ([]record.Field, error) {
	parts := record.SplitKey(key, len(info.Key))
	if len(parts) != len(info.Key) {
		return nil, fmt.Errorf("key %q does not have the table's %d parts", key, len(info.Key))
	}
	fields := make([]record.Field, len(parts))
	for i, attribute := range info.Key {
		fields[i] = record.Field{Name: attribute.Name, Value: record.Value{Kind: attribute.Kind, Text: parts[i]}}
		if err := attribute.Check(fields[i].Value); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// CheckKey refuses a key that no row of the table can have.
func (info TableInfo) CheckKey(key string) error {
	if len(info.Key) == 1 {
		return info.Key[0].Check(record.Value{Kind: info.Key[0].Kind, Text: key})
	}
	_, err := info.KeyFields(key)
	return err
}

// MaxSize returns the most bytes that the key attribute takes.
func (a Attribute) MaxSize() int {
	if a.Sort {
		return record.MaxSortKeySize
	}
	return record.MaxKeySize
}

// Check refuses a value that DynamoDB does not take for this key attribute.
func (a Attribute) Check(value record.Value) error {
	limit := a.MaxSize()
	switch {
	case value.Kind != a.Kind:
		return fmt.Errorf("key attribute %q is missing, or has the wrong type for its table or index", a.Name)
	case value.Text == "" || len(value.Text) > limit:
		return fmt.Errorf("key attribute %q takes 1 to %d bytes, not %d", a.Name, limit, len(value.Text))
	case value.Kind == record.Number:
		number, _ := record.ParseNumber(value.Text)
		if number != value {
			return fmt.Errorf("key attribute %q takes a number in its shortest form, not %q", a.Name, value.Text)
		}
	}
	return nil
}

// CheckItem refuses a whole item, key attributes included, that DynamoDB does not take in this table.
func (info TableInfo) CheckItem(item record.Item) error {
	for _, attribute := range info.Key {
		if err := attribute.Check(item.Get(attribute.Name)); err != nil {
			return err
		}
	}
	return info.checkAttributes(item, 0)
}

func (info TableInfo) checkAttributes(item record.Item, keySize int) error {
	for _, attribute := range info.IndexKeys {
		value := item.Get(attribute.Name)
		if value.Kind != record.Absent {
			if err := attribute.Check(value); err != nil {
				return err
			}
		}
	}
	// No item's size is more than twice the length of its encoding.
	if keySize+2*len(item) > record.MaxItemSize && keySize+item.Size() > record.MaxItemSize {
		return fmt.Errorf("the item takes %d bytes, over the limit of %d", keySize+item.Size(), record.MaxItemSize)
	}
	return nil
}
