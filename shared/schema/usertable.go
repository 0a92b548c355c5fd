package schema

import (
	"context"
	"errors"

	"sluice/shared/record"
	"sluice/shared/store"
)

// UserTable is a table that the user made. Applications read its attributes, so a new column takes
// their spelling and type: a code that they hold as text must not become a number.
type UserTable struct {
	Info store.TableInfo
	// Scan yields the table's rows, and returns each's error. Resolve calls it at most once,
	// only if the file has a column that is new to the dataset, and stops it after a sample.
	Scan func(ctx context.Context, each func(store.Row) error) error
}

const sampleSize = 1000

var errSampleFull = errors.New("the sample is full")

var typeOfKind = map[record.Kind]record.Type{
	record.String: record.TypeString,
	record.Number: record.TypeNumber,
	record.Bool:   record.TypeBoolean,
	record.List:   record.TypeList,
	record.Map:    record.TypeMap,
}

// attributeTypes are a table's attributes by name. One with values of several kinds has no type.
type attributeTypes map[string]record.Type

// sample returns the attributes of the table's first items and of its indexes.
func (u *UserTable) sample(ctx context.Context) (attributeTypes, error) {
	types := attributeTypes{}
	rows := 0
	err := u.Scan(ctx, func(row store.Row) error {
		for name, value := range row.Item.All() {
			types.add(name, typeOfValue(value))
		}
		rows++
		if rows == sampleSize {
			return errSampleFull
		}
		return nil
	})
	if err != nil && !errors.Is(err, errSampleFull) {
		return nil, err
	}
	for _, key := range u.Info.IndexKeys {
		if types[key.Name].Kind() != key.Kind {
			types[key.Name] = typeOfKind[key.Kind]
		}
	}
	return types, nil
}

func (a attributeTypes) add(name string, found record.Type) {
	before, seen := a[name]
	switch {
	case found == "" || found == before:
	case !seen:
		a[name] = found
	case before.Kind() == record.String && found.Kind() == record.String:
		a[name] = record.TypeString
	default:
		a[name] = ""
	}
}

// column returns the attribute of exactly that name, or else the first that is record.SameName.
// If there is none, the column keeps its name and has no type.
func (a attributeTypes) column(name string) Column {
	exact, found := a[name]
	if found {
		return Column{Name: name, Type: exact}
	}
	best := name
	for other := range a {
		if record.SameName(other, name) && (best == name || other < best) {
			best = other
		}
	}
	return Column{Name: best, Type: a[best]}
}

// typeOfValue takes a string for a date or a time only if it is written just as Sluice would store one.
func typeOfValue(value record.Value) record.Type {
	if value.Kind == record.String {
		for _, candidate := range []record.Type{record.TypeDate, record.TypeDateTime, record.TypeTime} {
			converted, err := Convert(value, Column{Type: candidate})
			if err == nil && converted == value {
				return candidate
			}
		}
	}
	return typeOfKind[value.Kind]
}
