// Package table turns a file's sheets into typed, checked rows.
//
// Read copies a sheet's rows to a spool and gathers the evidence of each column's type. Package layout
// says where the records are, and package schema what their columns and types are. Rows then replays
// the spool through one converter for each column.
package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// ErrNoTable is wrapped by the refusal for a sheet or file in which there is not even a header.
var ErrNoTable = layout.ErrNoTable

// Table is the typed content of a sheet, or of several that are parts of one whole.
type Table struct {
	schema.Schema
	// Changes say how the Schema differs from Options.Remembered.
	Changes []schema.Change
	// Range is where the table stands in its first sheet, such as A4:F120.
	Range string
	// Properties come from label/value rows and from the workbook.
	Properties []record.Field
	// Warnings are few, whatever the file's size, and start with LeftOutWarnings, which sum up the rows left out.
	Warnings, LeftOutWarnings []string
	// Profiles match Columns, and are there once Rows has run to its end.
	Profiles []schema.Profile
	// profiled is how many rows went into Profiles.
	profiled int
	// LineEnded says that the table is delimited text whose last line has a line end. Else it may have Unterminated values.
	LineEnded    bool
	Unterminated []UnterminatedValue

	options Options
	spool   *spool.File
	parts   []*part
	// converters match Columns.
	converters []schema.Converter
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
	t := &Table{options: options, spool: spool.NewFile(sheets[0].file.input.TempDir)}
	if err := t.read(ctx, sheets); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Table) read(ctx context.Context, sheets []Sheet) error {
	columns := columnSet{indexes: map[string]int{}}
	limit := rowLimit{max: t.options.MaxRows}
	for i, sheet := range sheets {
		p, own, err := readPart(ctx, i, sheet, t.spool, &t.options, limit)
		if errors.Is(err, ErrNoTable) && len(sheets) > 1 {
			// Not wrapped, as one empty part does not make the whole empty.
			return fault.Refusalf("a part is missing its table: %s", err.Error())
		}
		if err != nil {
			return err
		}
		positions, differing := columns.add(own)
		if i > 0 {
			if err := checkSameColumns(t.parts[0], p, differing); err != nil {
				return err
			}
		}
		p.positions = positions
		t.parts = append(t.parts, p)
		limit.used += p.stats.rows
		t.addProperties(sheet.file.document.Properties)
		t.addProperties(p.layout.Properties)
	}
	t.Range = t.parts[0].area

	typeWarnings, err := t.resolveSchema(ctx, schema.Seen{
		Columns:   columns.columns,
		Workbook:  sheets[0].source().Workbook,
		Encoding:  sheets[0].file.input.Reading.Encoding,
		Delimiter: t.parts[0].sheet.Details.Delimiter,
		Place:     func(row schema.RowRef) string { return t.Place(row.Part, row.Number) },
	})
	if err != nil {
		return err
	}
	var leftOut, others []string
	for _, p := range t.parts {
		addedLater := len(t.Columns) - len(p.positions)
		p.positions = append(p.positions, slices.Repeat([]int{-1}, addedLater)...)
		p.columns = newColumnIndex(p.positions, t.converters)
		leftOut = append(leftOut, p.stats.leftOut.warnings(p.sheet.Source, p.kept)...)
		others = append(others, p.warnings...)
	}
	t.LeftOutWarnings = limitWarnings(leftOut)
	t.Warnings = slices.Concat(t.LeftOutWarnings, limitWarnings(others), limitWarnings(typeWarnings))
	t.findLineEnds()
	return nil
}

// findLineEnds sets LineEnded and Unterminated.
func (t *Table) findLineEnds() {
	t.LineEnded = true
	for _, p := range t.parts {
		openLine := p.sheet.Details.OpenLine
		t.LineEnded = t.LineEnded && p.layout.Kind == format.Delimited && openLine == 0
		lastColumn := slices.Index(p.positions, p.layout.Fields-1)
		if openLine > 0 && openLine == p.stats.lastNumber && lastColumn >= 0 {
			t.Unterminated = append(t.Unterminated, UnterminatedValue{Part: p.index, Number: openLine, Column: t.Columns[lastColumn].Name})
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
	t := &Table{options: options, spool: spool.NewFile("")}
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
		Snapshot:   t.options.Snapshot,
	})
	if err != nil {
		return nil, err
	}
	t.Schema = result.Schema
	t.Changes = result.Changes
	t.converters = result.Converters
	return result.Warnings, nil
}

// Description returns what a catalog keeps of the table. It has the profiles once Rows has run to its end.
func (t *Table) Description() schema.Description {
	description := schema.Description{
		Schema:       t.Schema,
		Profiles:     t.Profiles,
		Records:      t.profiled,
		Properties:   t.Properties,
		Range:        t.Range,
		LineEnded:    t.LineEnded,
		Unterminated: len(t.Unterminated) > 0,
	}
	if len(t.parts) > 0 {
		description.Sheet = t.parts[0].sheet.Source.Sheet
	}
	for i, path := range t.options.Paths[:min(len(t.options.Paths), len(t.parts))] {
		description.Parts = append(description.Parts, schema.FilePart{Path: path, Sheet: t.parts[i].sheet.Source.Sheet})
	}
	return description
}

// Place names a row for a message, such as `prices.xlsx, sheet "May", row 7` or `prices.csv, line 7`.
func (t *Table) Place(part, number int) string {
	if part >= len(t.parts) {
		return fmt.Sprintf("line %d", number)
	}
	return t.parts[part].sheet.Source.Place(number)
}

// Close removes the temporary files.
func (t *Table) Close() error { return t.spool.Close() }
