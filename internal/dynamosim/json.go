package dynamosim

import (
	"sluice/shared/record"
	"sluice/shared/store/dynamo/wire"
)

// Item is an item that encoding/json reads and writes in DynamoDB's form.
type Item record.Item

// Get returns the named attribute, which may be absent.
func (item Item) Get(name string) record.Value { return record.Item(item).Get(name) }

// MarshalJSON implements json.Marshaler.
func (item Item) MarshalJSON() ([]byte, error) { return wire.AppendItem(nil, record.Item(item)), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (item *Item) UnmarshalJSON(data []byte) error {
	d := wire.NewDecoder(string(data))
	*item = Item(d.Item())
	return d.Err()
}

// Value is a value that encoding/json reads in DynamoDB's form.
type Value record.Value

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	d := wire.NewDecoder(string(data))
	*v = Value(d.Value())
	return d.Err()
}
