package table

import (
	"context"
	"maps"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/job"
	"sluice/shared/layout"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// shaper ties the settings that name columns (where, value and the rules for values) to one part.
type shaper struct {
	part    *part
	options *Options
	// fileValues and properties are what a template may name besides columns.
	fileValues map[string]string
	properties []record.Field
	// width is past the position of the sheet's last column.
	width int

	// filter is nil without `where`.
	filter *filter
	// computed are the stored columns that have a `value`. Their positions count from firstComputed.
	computed []computedColumn
	rules    []valueRule
}

// firstComputed is past the position of any cell.
const firstComputed = format.MaxColumns

type computedColumn struct {
	name     string
	template *template
	evidence *schema.Evidence
}

func newShaper(ctx context.Context, p *part, from Sheet, options *Options) (*shaper, error) {
	filePath := from.file.input.Name
	if p.index < len(options.Paths) {
		filePath = options.Paths[p.index]
	}
	s := &shaper{
		part:       p,
		options:    options,
		width:      format.MaxColumns,
		fileValues: options.Selection.FileValues(filePath, from.Name),
		properties: slices.Concat(p.layout.Properties, from.file.document.Properties),
	}
	if err := s.measureWidth(ctx); err != nil {
		return nil, err
	}
	if err := s.addFilter(ctx); err != nil {
		return nil, err
	}
	if err := s.fitFields(ctx, options.layoutHints(from)); err != nil {
		return nil, err
	}
	for _, column := range options.requiredColumns() {
		if err := s.addComputed(ctx, column); err != nil {
			return nil, err
		}
	}
	if options.KeysOnly {
		return s, nil
	}
	for _, name := range slices.Sorted(maps.Keys(options.Shape.Columns)) {
		if err := s.addRules(ctx, name); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// measureWidth finds the widest row of a sheet without names, in which column_9 would otherwise always seem to be there.
func (s *shaper) measureWidth(ctx context.Context) error {
	found, shape := s.part.layout, s.options.Shape
	if found.Header != nil || found.Kind == format.Named || len(shape.Where) == 0 && !shape.HasComputedColumns() {
		return nil
	}
	s.width = 0
	for row, err := range s.part.sheet.Rows.Rows(ctx, 0, s.part.sheet.Rows.Len()) {
		if err != nil {
			return err
		}
		s.width = max(s.width, len(row.Cells))
	}
	return nil
}

func (s *shaper) addComputed(ctx context.Context, column requiredColumn) error {
	declared := s.options.Shape.Column(column.name)
	if declared.Value == "" {
		return nil
	}
	found, err := s.find(ctx, column.name, column.setting)
	if err != nil {
		return err
	}
	computed := computedColumn{name: column.name, template: found.template, evidence: &schema.Evidence{}}
	if hasNotation(declared) {
		computed.evidence, err = s.evidenceOf(ctx, found)
	}
	s.computed = append(s.computed, computed)
	return err
}

// find returns the column that the settings call so, without a converter.
func (s *shaper) find(ctx context.Context, name, setting string) (*reference, error) {
	declared := s.options.Shape.Column(name)
	if declared.Value == "" {
		return s.findInFile(s.options.requiredColumn(name, setting))
	}
	segments, err := declared.Value.Segments()
	if err != nil {
		return nil, fault.Settingsf("`columns.%s.value`: %w", name, err)
	}
	computed := &template{isKey: s.options.isKey(name) && !declared.IsOptional()}
	for _, segment := range segments {
		next := term{text: segment.Text}
		if segment.IsName {
			next, err = s.termFor(ctx, segment.Text, name)
		}
		if err != nil {
			return nil, err
		}
		computed.terms = append(computed.terms, next)
	}
	return &reference{name: name, template: computed}, nil
}

func (s *shaper) findInFile(column requiredColumn) (*reference, error) {
	found := s.part.layout
	position, err := column.positionIn(s.part.sheet.Source, s.positionOf)
	if err == nil && position < 0 && !hasNoNames(found) {
		err = errMissingColumn(s.part.sheet.Source, found, column, found.Names)
	}
	return &reference{name: column.name, position: position, nullValues: s.options.Shape.NullValues}, err
}

// positionOf also knows the names that are made up for a column whose own is missing or repeated.
func (s *shaper) positionOf(name string) int {
	found := s.part.layout
	position := found.PositionOf(name)
	if position >= 0 && position < s.width {
		return position
	}
	columns, _ := sheetColumns(found, s.part.sheet.Source, slices.Repeat([]bool{true}, len(found.Names)))
	for _, column := range columns {
		if record.SameName(column.Name, name) {
			return column.Position
		}
	}
	return -1
}

// hasNoNames reports whether the sheet is JSON or XML without records, which cannot be said to lack a column.
func hasNoNames(found *layout.Layout) bool {
	return found.Kind == format.Named && found.First == found.End
}

// termFor resolves a name in the value of owner. What the file's place gives comes first, then columns, then properties.
func (s *shaper) termFor(ctx context.Context, name, owner string) (term, error) {
	setting := "columns." + owner + ".value"
	value, isFileValue := s.fileValues[name]
	if isFileValue {
		return term{text: value}, nil
	}
	if s.options.Selection.IsFileValue(name) {
		return term{}, fault.Refusalf("%s: the name does not match `file_match_regex`, so there is no {%s} for `%s`; rename the file",
			s.part.sheet.Source, name, setting)
	}
	declared := s.options.Shape.Column(name)
	if record.SameName(name, owner) {
		declared = job.Column{} // the file's column, which the computed one replaces
	}
	isColumn := declared.Value != "" || declared.From != nil || s.positionOf(name) >= 0
	property := slices.IndexFunc(s.properties, func(field record.Field) bool { return record.SameName(field.Name, name) })
	if !isColumn && property >= 0 {
		return term{text: s.properties[property].Value.String()}, nil
	}
	var column *reference
	var err error
	if record.SameName(name, owner) {
		column, err = s.findInFile(requiredColumn{name: name, setting: setting})
	} else {
		column, err = s.find(ctx, name, setting)
	}
	if err != nil {
		return term{}, err
	}
	return term{column: column, optional: declared.IsOptional()}, s.readAs(ctx, column, declared)
}

// hasNotation reports whether the declared type may depend on how the column writes its numbers or dates.
func hasNotation(declared job.Column) bool {
	return declared.Format != "" || declared.Type != "" && declared.Type != record.TypeString
}

// readAs sets the reference to read its column as declared, which is as text if no type or format is.
func (s *shaper) readAs(ctx context.Context, column *reference, declared job.Column) (err error) {
	evidence := &schema.Evidence{}
	if hasNotation(declared) {
		evidence, err = s.evidenceOf(ctx, column)
	} else {
		declared.Type = record.TypeString
	}
	if err != nil {
		return err
	}
	column.converter, err = s.converterFor(ctx, column.name, declared, evidence)
	return err
}

// evidenceOf goes through the records that the filter so far takes. Words say nothing of a notation, so they are passed over.
func (s *shaper) evidenceOf(ctx context.Context, column *reference) (*schema.Evidence, error) {
	evidence := &schema.Evidence{}
	rows, found := s.part.sheet.Rows, s.part.layout
	for row, err := range rows.Rows(ctx, found.First, found.End) {
		if err != nil {
			return nil, err
		}
		class, _ := found.Classify(row)
		if class != layout.Record || s.filter != nil && s.filter.excludes(row) {
			continue
		}
		cell, err := column.cell(row)
		if err != nil || cell.Kind == format.Empty {
			continue
		}
		if schema.ClassOf(cell) != schema.ClassText || notation.IsAmount(cell.Text) {
			evidence.Add(cell, schema.RowRef{Part: s.part.index, Number: row.Number})
		}
	}
	return evidence, nil
}

// converterFor types one column by itself, as if it were stored and no key.
func (s *shaper) converterFor(ctx context.Context, name string, declared job.Column, evidence *schema.Evidence) (schema.Converter, error) {
	source := s.part.sheet.Source
	result, err := schema.Resolve(ctx, schema.Input{
		Declared:   job.Shape{Columns: map[string]job.Column{name: declared}, Decimal: s.options.Shape.Decimal},
		Remembered: s.options.Remembered,
		Seen: schema.Seen{
			Columns:   []schema.SeenColumn{{Name: name, Evidence: evidence}},
			Workbook:  source.Workbook,
			Delimiter: s.part.layout.Delimiter,
			Place:     func(row schema.RowRef) string { return source.Place(row.Number) },
		},
	})
	if err != nil {
		return schema.Converter{}, err
	}
	return result.Converters[0], nil
}

// storedEvidence returns what types a stored column, given the evidence of the records' cells at its position.
func (s *shaper) storedEvidence(ctx context.Context, column sourceColumn, seen *schema.Evidence) (*schema.Evidence, error) {
	if column.position >= firstComputed {
		return s.computed[column.position-firstComputed].evidence, nil
	}
	compared := s.filter.notationEvidence(column.position)
	if compared == nil {
		return seen, nil
	}
	// The dates that a range keeps may not prove the order of day and month by which they were chosen.
	converter, err := s.converterFor(ctx, column.name, job.Column{}, seen)
	if err == nil && isAmbiguous(converter) {
		return compared, nil
	}
	return seen, err
}

// cell returns a row's cell of the stored column at that position.
func (s *shaper) cell(row *spool.Row, position int) (format.Cell, error) {
	if position >= firstComputed {
		return s.computed[position-firstComputed].template.cell(row)
	}
	return row.Cell(position), nil
}

// sourcesOf returns the positions of the cells that give the value of the stored column at that position.
func (s *shaper) sourcesOf(position int) []int {
	if position >= firstComputed {
		return s.computed[position-firstComputed].template.positions()
	}
	return []int{position}
}
