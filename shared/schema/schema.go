// Package schema owns a dataset's columns, key and types.
//
// ResolveKey decides the key before a file is read. Resolve then types each of the file's columns:
// what the job declares comes first, then what the dataset remembers, then what is seen in the file.
// Only a declaration changes a type that is remembered. Catalog.With gives what is remembered next.
package schema

import (
	"cmp"
	"context"

	"sluice/shared/job"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/store"
)

// Schema is a file's columns and key, as the dataset spells and types them.
type Schema struct {
	// Columns are the stored columns that the file has, in its order.
	Columns []Column
	// Keys name the key columns.
	Keys []string
	// KeyAttributes match Keys in a table that the user made: they name the attributes that those columns fill.
	KeyAttributes []string
	// Padding is that of the stored keys. It is empty if the key changes.
	Padding []Padding
}

// ChangeKind says how a Schema differs from what the dataset remembers.
type ChangeKind uint8

// The kinds of change.
const (
	// ColumnAdded is not reported for the columns of a dataset's first file.
	ColumnAdded ChangeKind = iota + 1
	// ColumnRetyped follows from a declared type, format, pad or normaliser, or from making the column a key.
	// It also asks that the stored keys be checked when a file's keys are cleaned; From is then the column's own type.
	ColumnRetyped
	// KeyReplaced says that other columns make the key from now on. It has no Column.
	KeyReplaced
)

// Change is one difference between a Schema and what the dataset remembers.
type Change struct {
	Kind ChangeKind
	// Column is as it is now, and From the type that a retyped one had.
	Column Column
	From   record.Type
	// IsKey says that the column is among the Keys, so that retyping it may change stored keys.
	IsKey bool
}

// Input is all that decides a Schema.
type Input struct {
	// Declared has the IDKeys that ResolveKey returned.
	Declared   job.Shape
	Remembered Catalog
	// UserTable is nil unless the records go to a table that the user made.
	UserTable *UserTable
	Seen      Seen
	// Snapshot says that the file stands for the whole dataset.
	Snapshot bool
}

// Seen is what a file shows. The zero Seen is a file that has not even a header: its Schema has just
// the key columns, and no declaration retypes them.
type Seen struct {
	// Columns have their stored names, and include the key columns.
	Columns []SeenColumn
	// Workbook says that the cells come from a spreadsheet.
	Workbook bool
	// Encoding is the setting of that name, and Delimiter that of delimited text.
	Encoding, Delimiter string
	// Place names a row in a warning.
	Place func(RowRef) string
}

// usesDecimalComma reports whether a column of numbers proves a decimal comma, or else the delimiter suggests one.
func (s Seen) usesDecimalComma() bool {
	hasPoints := false
	for _, column := range s.Columns {
		e := column.Evidence
		if e.count(ClassNumber)+e.amounts < e.Total() || !e.marks.areConclusive() {
			continue
		}
		if e.marks.of(notation.Comma).count > 0 && !e.hasFewCommas() {
			return true
		}
		hasPoints = hasPoints || e.marks.of(notation.Point).count > 0
	}
	return s.Delimiter == ";" && !hasPoints
}

// SeenColumn is a column of a file.
type SeenColumn struct {
	Name     string
	Evidence *Evidence
}

// Result is what Resolve decides.
type Result struct {
	Schema  Schema
	Changes []Change
	// Converters match Schema.Columns.
	Converters []Converter
	// Warnings has at most one for each column.
	Warnings []string
}

// Resolve decides the spelling, type and notation of each of a file's columns. It refuses only garbled text.
func Resolve(ctx context.Context, in Input) (Result, error) {
	if err := checkEncoding(in.Seen); err != nil {
		return Result{}, err
	}
	r := resolver{in: in, remembered: map[string]Column{}, fileUsesComma: in.Seen.usesDecimalComma()}
	for _, column := range in.Remembered.Columns {
		r.remembered[record.FoldName(column.Name)] = column.Column
	}
	seen := in.Seen.Columns
	if len(seen) == 0 {
		for _, key := range in.Declared.IDKeys {
			seen = append(seen, SeenColumn{Name: key, Evidence: &Evidence{}})
		}
	}

	result := Result{Schema: Schema{Keys: make([]string, len(in.Declared.IDKeys)), Padding: in.Remembered.Padding}}
	if in.UserTable != nil {
		result.Schema.KeyAttributes = store.AttributeNames(in.UserTable.Info.Key)
	} else if !in.Remembered.isNew() && !sameNames(in.Declared.IDKeys, in.Remembered.Keys) {
		result.Schema.Padding = nil
		result.Changes = append(result.Changes, Change{Kind: KeyReplaced})
	}
	for _, column := range seen {
		typed, err := r.resolveColumn(ctx, column)
		if err != nil {
			return Result{}, err
		}
		converter := typed.converter
		result.Converters = append(result.Converters, converter)
		result.Schema.Columns = append(result.Schema.Columns, converter.Column)
		for i, key := range in.Declared.IDKeys {
			if record.SameName(key, column.Name) {
				result.Schema.Keys[i] = converter.Name
			}
		}
		change, changed := r.changeOf(converter, column.Evidence)
		if changed {
			result.Changes = append(result.Changes, change)
		}
		if typed.warning != "" {
			result.Warnings = append(result.Warnings, typed.warning)
		}
	}
	return result, nil
}

// resolver is one call of Resolve.
type resolver struct {
	in Input
	// remembered is by folded name.
	remembered map[string]Column
	// attributes is nil until the user's table has been sampled.
	attributes    attributeTypes
	fileUsesComma bool
}

func (r *resolver) resolveColumn(ctx context.Context, seen SeenColumn) (*columnTyper, error) {
	facts := r.factsOf(seen)
	typed, err := typeColumn(facts)
	if err != nil {
		return nil, err
	}
	getsFirstType := facts.remembered.Type == "" && typed.converter.Type != ""
	if r.in.UserTable == nil || facts.isKey || !getsFirstType {
		return typed, nil
	}
	if r.attributes == nil {
		r.attributes, err = r.in.UserTable.sample(ctx)
		if err != nil {
			return nil, err
		}
	}
	attribute := r.attributes.column(facts.name)
	if attribute.Name == facts.name && (attribute.Type == "" || attribute.Type == typed.converter.Type) {
		return typed, nil
	}
	facts.name = attribute.Name
	facts.remembered = attribute
	return typeColumn(facts)
}

func (r *resolver) factsOf(seen SeenColumn) columnFacts {
	remembered := r.remembered[record.FoldName(seen.Name)]
	key := indexOfName(r.in.Declared.IDKeys, seen.Name)
	facts := columnFacts{
		name:          cmp.Or(remembered.Name, seen.Name),
		declared:      r.in.Declared.Column(seen.Name),
		remembered:    remembered,
		evidence:      seen.Evidence,
		isKey:         key >= 0,
		wasKey:        indexOfName(r.in.Remembered.Keys, seen.Name) >= 0,
		decimal:       r.in.Declared.Decimal,
		delimiter:     r.in.Seen.Delimiter,
		inferTypes:    r.in.Declared.InferTypes == nil || *r.in.Declared.InferTypes,
		workbook:      r.in.Seen.Workbook,
		place:         r.in.Seen.Place,
		fileUsesComma: r.fileUsesComma,
	}
	if len(r.in.Seen.Columns) == 0 && remembered.Type != "" {
		facts.declared = job.Column{}
	}
	// The stored keys have lost what was normalised away, so a file that adds to them must lose it too.
	keepsKeys := facts.isKey && !r.in.Snapshot
	if keepsKeys || len(r.in.Seen.Columns) == 0 {
		facts.declared.Normalize = cmp.Or(facts.declared.Normalize, remembered.Normalize)
	}
	attribute, found := r.keyAttribute(key)
	if found {
		facts.attributeType = typeOfKind[attribute.Kind]
		if remembered.Name == "" && record.SameName(attribute.Name, seen.Name) {
			facts.name = attribute.Name
		}
	}
	return facts
}

// keyAttribute returns the attribute of the user's table that the key column with that index fills.
func (r *resolver) keyAttribute(key int) (store.Attribute, bool) {
	if r.in.UserTable == nil || key < 0 || key >= len(r.in.UserTable.Info.Key) {
		return store.Attribute{}, false
	}
	return r.in.UserTable.Info.Key[key], true
}

func (r *resolver) changeOf(converter Converter, evidence *Evidence) (Change, bool) {
	before, known := r.remembered[record.FoldName(converter.Name)]
	isCleaned := evidence.invisible > 0 || evidence.guarded > 0 && r.in.Seen.Delimiter != ""
	switch {
	case !known && len(r.remembered) > 0:
		return Change{Kind: ColumnAdded, Column: converter.Column, IsKey: converter.IsKey}, true
	case before.Type != "" && (before.Type != converter.Type || converter.Normalize != "" && converter.Normalize != before.Normalize):
		return Change{Kind: ColumnRetyped, Column: converter.Column, From: before.Type, IsKey: converter.IsKey}, true
	case converter.IsKey && before.Type == record.TypeString && isCleaned && !r.in.Snapshot:
		// Earlier versions stored such keys as they came, and those rows must not be added a second time.
		column := Column{Name: converter.Name, Type: converter.Type, Notation: cleanKeys}
		return Change{Kind: ColumnRetyped, Column: column, From: before.Type, IsKey: true}, true
	default:
		return Change{}, false
	}
}
