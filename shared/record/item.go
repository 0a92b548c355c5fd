package record

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"unsafe"
)

// Field is a named value.
type Field struct {
	Name  string
	Value Value
}

// Item is a record's attributes, encoded in name order as name, kind and text,
// with a varint length before each string. The encoding is part of the stored formats.
type Item string

// NewItem encodes the fields that are not absent. It reorders fields, whose names must differ.
func NewItem(fields []Field) Item {
	slices.SortFunc(fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	encoded := make([]byte, 0, 512)
	for _, field := range fields {
		encoded = AppendField(encoded, field.Name, field.Value)
	}
	return Item(encoded)
}

// AppendField adds a value, unless it is absent, to an item under construction.
// The caller appends in name order.
func AppendField(encoded []byte, name string, value Value) []byte {
	if value.Kind == Absent {
		return encoded
	}
	encoded = append(AppendText(encoded, name), byte(value.Kind))
	return AppendText(encoded, value.Text)
}

// All yields the attributes in name order.
func (item Item) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for rest := string(item); rest != ""; {
			var name string
			name, rest = CutText(rest)
			value := Value{Kind: Kind(rest[0])}
			value.Text, rest = CutText(rest[1:])
			if !yield(name, value) {
				return
			}
		}
	}
}

// Get returns the named attribute, which may be absent.
func (item Item) Get(name string) Value {
	for field, value := range item.All() {
		if field == name {
			return value
		}
	}
	return Value{}
}

// Fields returns the attributes in name order.
func (item Item) Fields() []Field {
	var fields []Field
	for name, value := range item.All() {
		fields = append(fields, Field{Name: name, Value: value})
	}
	return fields
}

// Difference is an attribute that two items do not agree on. Either side may be absent.
type Difference struct {
	Name          string
	Before, After Value
}

// Diff returns the attributes that differ, in name order.
func Diff(before, after Item) []Difference {
	var differences []Difference
	olds, news := before.Fields(), after.Fields()
	for len(olds) > 0 || len(news) > 0 {
		var next Difference
		if len(news) == 0 || len(olds) > 0 && olds[0].Name < news[0].Name {
			next.Name = olds[0].Name
		} else {
			next.Name = news[0].Name
		}
		if len(olds) > 0 && olds[0].Name == next.Name {
			next.Before, olds = olds[0].Value, olds[1:]
		}
		if len(news) > 0 && news[0].Name == next.Name {
			next.After, news = news[0].Value, news[1:]
		}
		if next.Before != next.After {
			differences = append(differences, next)
		}
	}
	return differences
}

// AppendText appends text behind its length.
func AppendText(encoded []byte, text string) []byte {
	return append(binary.AppendUvarint(encoded, uint64(len(text))), text...)
}

// CutText undoes AppendText, without copying.
func CutText(encoded string) (text, rest string) {
	length, rest := CutUvarint(encoded)
	return rest[:length], rest[length:]
}

// UnsafeString spares a copy of bytes that stay as they are for as long as the text is in use.
func UnsafeString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// CutUvarint undoes binary.AppendUvarint.
func CutUvarint(encoded string) (n int, rest string) {
	for i, shift := 0, 0; ; i, shift = i+1, shift+7 {
		n |= int(encoded[i]&0x7f) << shift
		if encoded[i] < 0x80 {
			return n, encoded[i+1:]
		}
	}
}
