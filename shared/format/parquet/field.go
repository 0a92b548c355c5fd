package parquet

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	metadata "github.com/parquet-go/parquet-go/format"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/record"
)

// shape is what a field's values become.
type shape uint8

const (
	leaf      shape = iota
	structure       // a map of its children
	wrapper         // its one child's value: how Parquet wraps a list, and each of the list's elements
	keyed           // a map, from its one child's repeated pairs of key and value
)

// field is a node of the file's schema.
type field struct {
	name     string
	shape    shape
	repeated bool
	// A leaf's value that has at least this definition level has the field.
	// One that has this repetition level starts its next repeat.
	definition, repetition int
	children               []*field
	// cursors are those of the leaves below the field.
	cursors []*cursor
	convert converter
}

// newField builds a field and those below it, and gives each leaf a cursor.
func (r *reader) newField(column *parquet.Column) (*field, error) {
	if column.Depth() > format.MaxNesting {
		return nil, fault.Refusalf("the columns are nested deeper than the limit of %d levels; flatten them", format.MaxNesting)
	}
	f := &field{
		name:       strings.ToValidUTF8(column.Name(), "?"),
		repeated:   column.Repeated(),
		definition: column.MaxDefinitionLevel(),
		repetition: column.MaxRepetitionLevel(),
	}
	if column.Leaf() {
		f.convert = converterOf(column.Type())
		f.cursors = []*cursor{{}}
		r.cursors = append(r.cursors, f.cursors[0])
		return f, nil
	}
	names := map[string]bool{}
	for _, below := range column.Columns() {
		child, err := r.newField(below)
		if err != nil {
			return nil, err
		}
		if names[child.name] {
			return nil, fault.Refusalf("the Parquet file has the column %q twice; rename one", child.name)
		}
		names[child.name] = true
		f.children = append(f.children, child)
		f.cursors = append(f.cursors, child.cursors...)
	}
	if len(f.cursors) == 0 {
		return nil, fault.Refusalf("the Parquet file has no columns, or a group without any; write it with its columns")
	}
	f.setShape(logicalTypeOf(column.Type()))
	return f, nil
}

func (f *field) setShape(annotation metadata.LogicalTypeValue) {
	f.shape = structure
	only := f.children[0]
	if len(f.children) > 1 || !only.repeated {
		return
	}
	switch annotation.(type) {
	case *metadata.ListType:
		f.shape = wrapper
		// Under these two names, old writers repeat the element itself.
		if len(only.children) == 1 && only.name != "array" && only.name != f.name+"_tuple" {
			only.shape = wrapper
		}
	case *metadata.MapType:
		if len(only.children) == 2 {
			f.shape = keyed
		}
	}
}

// read returns a field's value in the open record.
func (r *reader) read(f *field) (format.Cell, error) {
	if !f.repeated {
		present, err := r.enter(f)
		if err != nil || !present {
			return format.Cell{}, err
		}
		return r.readPresent(f)
	}
	var members []record.Value
	err := r.eachRepeat(f, func() error {
		member, err := r.readPresent(f)
		members = append(members, r.nestedValue(f, member))
		return err
	})
	return format.Cell{Kind: format.List, Text: record.ListOf(members).Text}, err
}

// enter reports whether the record has the field. If not, it passes over the null that each leaf has in its place.
func (r *reader) enter(f *field) (bool, error) {
	r.rowSize++
	if r.rowSize > format.MaxRowSize {
		return false, format.RowTooLarge("record", r.row.Number)
	}
	first, err := f.cursors[0].peek()
	if err != nil {
		return false, err
	}
	if first.DefinitionLevel() >= f.definition {
		return true, nil
	}
	for _, c := range f.cursors {
		if _, err := c.peek(); err != nil {
			return false, err
		}
		c.at++
	}
	return false, nil
}

// eachRepeat calls visit for each repeat of a field, and visit reads it.
func (r *reader) eachRepeat(f *field, visit func() error) error {
	// Each member counts as this many bytes more, which bounds the memory that a list of empty ones takes.
	const memberSize = 8
	for {
		present, err := r.enter(f)
		if err != nil || !present {
			return err
		}
		r.rowSize += memberSize
		if err := visit(); err != nil {
			return err
		}
		next, err := f.cursors[0].peek()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil || next.RepetitionLevel() < f.repetition:
			return err
		}
	}
}

func (r *reader) readPresent(f *field) (format.Cell, error) {
	switch f.shape {
	case leaf:
		c := f.cursors[0]
		cell := f.convert(c.batch[c.at])
		c.at++
		r.rowSize += len(cell.Text)
		if r.rowSize > format.MaxRowSize {
			return cell, format.RowTooLarge("record", r.row.Number)
		}
		return cell, nil
	case wrapper:
		return r.read(f.children[0])
	case keyed:
		return r.readPairs(f.children[0])
	default:
		var members []record.Field
		for _, child := range f.children {
			value, err := r.readNested(child)
			if err != nil {
				return format.Cell{}, err
			}
			members = append(members, record.Field{Name: child.name, Value: value})
		}
		return format.Cell{Kind: format.Map, Text: record.MapOf(members).Text}, nil
	}
}

func (r *reader) readPairs(pair *field) (format.Cell, error) {
	var members []record.Field
	taken := map[string]bool{}
	err := r.eachRepeat(pair, func() error {
		key, err := r.readNested(pair.children[0])
		if err != nil {
			return err
		}
		value, err := r.readNested(pair.children[1])
		if key.Text == "" || taken[key.Text] || key.Kind == record.List || key.Kind == record.Map {
			r.row.Fault = "a map has a key that is empty, repeated or nested"
			return err
		}
		taken[key.Text] = true
		members = append(members, record.Field{Name: key.Text, Value: value})
		return err
	})
	return format.Cell{Kind: format.Map, Text: record.MapOf(members).Text}, err
}

func (r *reader) readNested(f *field) (record.Value, error) {
	cell, err := r.read(f)
	return r.nestedValue(f, cell), err
}

// nestedValue returns a cell as a member of a list or map. One that cannot be stored is a fault of the row.
func (r *reader) nestedValue(f *field, cell format.Cell) record.Value {
	switch cell.Kind {
	case format.Empty:
		return record.Value{Kind: record.Null}
	case format.Bool:
		return record.BoolOf(cell.Text == "true")
	case format.List:
		return record.Value{Kind: record.List, Text: cell.Text}
	case format.Map:
		return record.Value{Kind: record.Map, Text: cell.Text}
	case format.Number, format.Error:
		number, err := record.ParseNumber(cell.Text)
		if err != nil {
			r.row.Fault = fmt.Sprintf("%q holds %.60q, which cannot be stored", f.name, cell.Text)
		}
		return number
	default:
		return record.StringOf(cell.Text)
	}
}
