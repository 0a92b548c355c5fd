// Package record defines values, items and keys in one canonical form, so that
// two of them mean the same to DynamoDB exactly when they are ==.
package record

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Kind is a DynamoDB attribute type. The numbers are part of the stored formats.
type Kind uint8

// Files give only the kinds up to Null. The rest occur in tables that others write to.
const (
	Absent Kind = iota
	String
	Number
	Bool
	List
	Map
	Null
	Binary
	StringSet
	NumberSet
	BinarySet
)

// Value is one attribute's value. The zero Value is an absent attribute.
type Value struct {
	Kind Kind
	// Text is the string, the number as ParseNumber gives it, "true" or "false",
	// the raw bytes, or the encoded members of a list, map or set.
	Text string
}

// StringOf returns text as a value.
func StringOf(text string) Value { return Value{Kind: String, Text: text} }

// BoolOf returns b as a value.
func BoolOf(b bool) Value { return Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// MapOf returns the fields as a map value. It reorders fields, whose names must differ.
func MapOf(fields []Field) Value { return Value{Kind: Map, Text: string(NewItem(fields))} }

// ListOf returns the members as a list value. An absent member becomes null, to keep its place.
func ListOf(members []Value) Value { return sequence(List, members) }

// SetOf returns the members as a set of the given kind. It reorders members.
func SetOf(kind Kind, members []Value) Value {
	slices.SortFunc(members, func(a, b Value) int { return strings.Compare(a.Text, b.Text) })
	return sequence(kind, members)
}

func sequence(kind Kind, members []Value) Value {
	var encoded []byte
	for _, member := range members {
		if member.Kind == Absent {
			member.Kind = Null
		}
		encoded = AppendField(encoded, "", member)
	}
	return Value{Kind: kind, Text: string(encoded)}
}

// Members yields a map's fields in name order, or the members of a list or set under empty names.
func (v Value) Members() iter.Seq2[string, Value] { return Item(v.Text).All() }

// String returns a string as it is, an absent value as nothing, and any other value as JSON.
func (v Value) String() string {
	switch v.Kind {
	case Absent, String, Number, Bool:
		return v.Text
	default:
		return string(v.AppendJSON(nil))
	}
}

// Type is the type of a column. Dates and times are stored as ISO 8601 strings.
type Type string

// A column that has never held a value has the empty Type.
const (
	TypeString   Type = "string"
	TypeNumber   Type = "number"
	TypeBoolean  Type = "boolean"
	TypeDate     Type = "date"
	TypeDateTime Type = "datetime"
	TypeTime     Type = "time"
	TypeList     Type = "list"
	TypeMap      Type = "map"
)

// Kind returns the kind of value that a column of this type holds.
func (t Type) Kind() Kind {
	switch t {
	case "":
		return Absent
	case TypeNumber:
		return Number
	case TypeBoolean:
		return Bool
	case TypeList:
		return List
	case TypeMap:
		return Map
	default:
		return String
	}
}
