// Package table turns rows of cells into typed records: it finds the header and
// the footer, types each column from all its values, and checks every row.
//
// Read copies a sheet's rows to a spool and gathers evidence of each column's
// type. The first and last rows give the frame: where the records start and end.
// Rows then replays the spool through one rule for each column.
package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/shared/schema"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/job"
	"sluice/shared/record"
)

// ErrNoTable is wrapped by the refusal for a sheet or file in which there is not even a header.
var ErrNoTable = errors.New("no table")

// Options says how to shape the records.
type Options struct {
	// Shape has the IDKeys that schema.ResolveKey returned.
	Shape job.Shape
	// Remembered is the dataset so far. Its spellings, types and notations hold unless Shape declares others.
	Remembered schema.Catalog
	// UserTable is nil unless the records go to a table that the user made.
	UserTable *schema.UserTable
	// KeysOnly reads and checks only the key columns, as a file of deletions needs.
	KeysOnly bool
	// Profile asks for Table.Profiles.
	Profile bool
	// MaxRows refuses a table of more rows. Zero is no limit.
	MaxRows int
}

// Table is the typed content of a sheet, or of several that are parts of one whole.
type Table struct {
	schema.Schema
	// Changes say how the Schema differs from Options.Remembered.
	Changes []schema.Change
	// Range is where the table stands in its first sheet, such as A4:F120.
	Range string
	// Properties come from label/value rows and from the workbook.
	Properties []record.Field
	// Warnings are few, whatever the file's size, and include a summary of the rows left out.
	Warnings []string
	// Profiles match Columns, and are there once Rows has run to its end.
	Profiles []schema.Profile
	// LineEnded says that the table is delimited text whose last line has a line end. Else it may have Unterminated values.
	LineEnded    bool
	Unterminated []UnterminatedValue

	options Options
	spool   spool.File
	parts   []*part
	// rules match Columns, and keys are the indexes of Keys in both.
	rules []schema.Converter
	keys  []int
}

// UnterminatedValue is a value that nothing follows, not even a line end, so that a cut inside it would not show.
type UnterminatedValue struct {
	Part, Number int
	Column       string
}

// Read goes through the sheets once, to find the table and type its columns.
func Read(ctx context.Context, sheets []Sheet, options Options) (*Table, error) {
	if len(sheets) == 0 {
		return nil, fault.Refusalf("%w: there is no sheet to read", ErrNoTable)
	}
	t := &Table{options: options, spool: spool.File{Dir: sheets[0].file.input.TempDir}}
	if err := t.read(ctx, sheets); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Table) read(ctx context.Context, sheets []Sheet) error {
	columns := &columnSet{table: t, byName: map[string]int{}}
	rows := 0
	for i, sheet := range sheets {
		p := &part{sheet: sheet, index: i, reading: sheet.file.input.Reading, options: &t.options, spool: &t.spool}
		t.parts = append(t.parts, p)
		found, err := p.read(ctx, rows)
		if errors.Is(err, ErrNoTable) && len(sheets) > 1 {
			// Not wrapped, as one empty part does not make the whole empty.
			return fault.Refusalf("a part is missing its table: %s", err.Error())
		} else if err != nil {
			return err
		}
		if err := columns.add(p, found); err != nil {
			return err
		}
		rows += p.rows
		t.addProperties(sheet.file.document.Properties)
		t.addProperties(p.properties)
	}
	t.Range = t.parts[0].area()
	doubts, err := columns.settle(ctx)
	if err != nil {
		return err
	}
	t.noteEnds()
	var leftOut, others []string
	for _, p := range t.parts {
		leftOut, others = append(leftOut, p.leftOut.summary(p)...), append(others, p.warnings...)
	}
	t.Warnings = slices.Concat(few(leftOut), few(others), few(doubts))
	return nil
}

func (t *Table) noteEnds() {
	t.LineEnded = true
	for _, p := range t.parts {
		open := p.details.OpenLine
		t.LineEnded = t.LineEnded && p.details.Layout == format.Delimited && open == 0
		if last := slices.Index(p.sources, p.fields-1); open > 0 && open == p.bottom && last >= 0 {
			t.Unterminated = append(t.Unterminated, UnterminatedValue{p.index, open, t.Columns[last].Name})
		}
	}
}

func (t *Table) addProperties(properties []record.Field) {
	for _, property := range properties {
		at := slices.IndexFunc(t.Properties, func(f record.Field) bool { return f.Name == property.Name })
		if at < 0 {
			t.Properties = append(t.Properties, property)
		} else {
			t.Properties[at] = property
		}
	}
}

// Empty returns the table of a file that has not even a header. It has no rows, and the dataset's key columns.
func Empty(ctx context.Context, options Options) (*Table, error) {
	t := &Table{options: options}
	if _, err := t.resolveSchema(ctx, schema.Seen{}); err != nil {
		return nil, err
	}
	return t, nil
}

// resolveSchema returns the warnings about the columns' types.
func (t *Table) resolveSchema(ctx context.Context, seen schema.Seen) ([]string, error) {
	result, err := schema.Resolve(ctx, schema.Input{
		Declared:   t.options.Shape,
		Remembered: t.options.Remembered,
		UserTable:  t.options.UserTable,
		Seen:       seen,
	})
	if err != nil {
		return nil, err
	}
	t.Schema = result.Schema
	t.Changes = result.Changes
	t.rules = result.Converters
	for _, key := range t.Keys {
		t.keys = append(t.keys, slices.IndexFunc(t.Columns, func(c schema.Column) bool { return c.Name == key }))
	}
	return result.Warnings, nil
}

// Description returns what a catalog keeps of the table. It has the profiles once Rows has run to its end.
func (t *Table) Description() schema.Description {
	description := schema.Description{
		Schema:       t.Schema,
		Profiles:     t.Profiles,
		Properties:   t.Properties,
		Range:        t.Range,
		LineEnded:    t.LineEnded,
		Unterminated: len(t.Unterminated) > 0,
	}
	if len(t.parts) > 0 {
		description.Sheet = t.parts[0].sheet.Name
	}
	return description
}

// Place names a row for a message, such as `prices.xlsx, sheet "May", row 7` or `prices.csv, line 7`.
func (t *Table) Place(part, number int) string {
	if part >= len(t.parts) {
		return fmt.Sprintf("line %d", number)
	}
	return t.parts[part].place(number)
}

// Close removes the temporary files.
func (t *Table) Close() error { return t.spool.Close() }

// Disposition is what became of a row.
type Disposition uint8

// The dispositions.
const (
	Record   Disposition = iota
	Deletion             // a record that delete_when marks; only its key is checked
	Rejected
	LeftOut // a title, note, total, trailer or property, or a row past last_row
)

// Row is one row of the file.
type Row struct {
	Disposition Disposition
	Fate        Disposition // TRANSITIONAL: the same as Disposition
	// Part is the index of the row's sheet among those read, and Number its line or row there.
	Part, Number int
	// Key is record.JoinKey of the key columns. It is empty without key columns, and in a
	// rejected or left-out row whose key cannot be trusted.
	Key string
	// Values match Table.Columns in a Record. A Deletion has only its key columns.
	Values []record.Value
	// Unmentioned has the indexes in Table.Columns, ascending, of the columns that a Record of JSON or XML does not mention,
	// as against those that it gives as null or empty. It is always empty for delimited text and worksheets.
	Unmentioned []int
	// Reason and Cells say why a row is rejected or left out, with the column and the remedy, and what it held.
	Reason string
	Cells  []string
}
