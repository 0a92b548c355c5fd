package table

import (
	"context"
	"fmt"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/job/condition"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// comparison tests a column of each row against a criterion, of `where` or of a rule for values.
type comparison struct {
	column    *reference
	predicate condition.Predicate
	// setting names the criterion in messages.
	setting string
	// evidence is that of the column's notation, or nil if the comparison needed none.
	evidence *schema.Evidence
}

// newComparison reads the column as it is declared or, failing that, as the criterion suggests.
func (s *shaper) newComparison(ctx context.Context, name, setting string, criterion condition.Criterion) (comparison, error) {
	column, err := s.find(ctx, name, setting)
	if err != nil {
		return comparison{}, err
	}
	c := comparison{column: column, predicate: criterion.Predicate(name), setting: setting}
	declared := s.options.Shape.Column(name)
	isDeclared := hasNotation(declared) || declared.Type != "" || declared.Pad > 0 || declared.Normalize != ""
	if isDeclared || c.predicate.Type() == record.TypeString {
		err = s.readAs(ctx, column, declared)
		c.predicate = column.asStored(criterion).Predicate(name)
		return c, err
	}
	c.evidence, err = s.evidenceOf(ctx, column)
	if err != nil {
		return c, err
	}
	// A number in a list of values may be a code, in which 1.1 is not 1.10. The column's own type tells.
	if !c.predicate.IsRange() && c.predicate.Type() == record.TypeNumber {
		column.converter, err = s.converterFor(ctx, name, declared, c.evidence)
		if err != nil || column.converter.Type != "" && !isAmbiguous(column.converter) {
			return c, err
		}
	}
	declared.Type = c.predicate.Type()
	column.converter, err = s.converterFor(ctx, name, declared, c.evidence)
	return c, err
}

// isAmbiguous reports whether a column is text only because its values do not prove their notation.
func isAmbiguous(converter schema.Converter) bool {
	return converter.Type == record.TypeString && converter.Notation != ""
}

// asStored returns the criterion with its values padded, normalised or typed as the column's are,
// so that a job may give them either as the file has them or as they are stored.
func (r *reference) asStored(criterion condition.Criterion) condition.Criterion {
	convert := func(literal condition.Literal) condition.Literal {
		_, notPlain := record.ParseNumber(string(literal))
		if literal == "" || notPlain == nil && r.converter.Type == record.TypeNumber {
			return literal
		}
		converter := r.converter
		if converter.Type == record.TypeDateTime {
			converter.Type = record.TypeDate // a date stands for its whole day
		}
		value, err := converter.Convert(format.Cell{Kind: format.Untyped, Text: string(literal)}, &notation.Arena{})
		if err != nil || value.Text == "" || converter.Type != r.converter.Type && strings.Contains(string(literal), ":") {
			return literal
		}
		return condition.Literal(value.String())
	}
	stored := condition.Criterion{Min: convert(criterion.Min), Max: convert(criterion.Max)}
	for _, value := range criterion.Values {
		stored.Values = append(stored.Values, convert(value))
	}
	if criterion.Not != nil {
		stored.Not = new(r.asStored(*criterion.Not))
	}
	return stored
}

// holds returns an error for a value that could be on either side of the criterion.
func (c *comparison) holds(row *spool.Row) (bool, error) {
	cell, err := c.column.cell(row)
	if err != nil {
		return false, err
	}
	return c.holdsFor(cell)
}

func (c *comparison) holdsFor(cell format.Cell) (bool, error) {
	value, err := c.column.convert(cell)
	if err != nil {
		// A word in a column of numbers or dates can still be looked for in a list.
		if schema.ClassOf(cell) != schema.ClassText {
			return false, err
		}
		value = record.StringOf(cell.Text)
	}
	outcome := c.predicate.Test(value)
	if outcome == condition.Incomparable {
		return false, fmt.Errorf("%s cannot be compared with `%s`; correct it, or list it in `null_values`",
			text.Quote(schema.CellText(cell)), c.setting)
	}
	return outcome == condition.Met, nil
}
