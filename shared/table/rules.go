package table

import (
	"context"
	"fmt"

	"sluice/shared/format"
	"sluice/shared/internal/iban"
	"sluice/shared/internal/spool"
	"sluice/shared/job"
	"sluice/shared/job/condition"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// valueRule is one of a column's pattern, values, min, max and check. An empty value breaks none.
type valueRule struct {
	column  *reference
	setting string
	// test says how a value breaks the rule, or returns "". Its error is for a value that it cannot read.
	test func(cell format.Cell) (fault string, err error)
}

func (r *valueRule) check(row *spool.Row) error {
	cell, err := r.column.cell(row)
	if err != nil || cell.Kind == format.Empty {
		return err
	}
	fault, err := r.test(cell)
	if err != nil || fault == "" {
		return err
	}
	return fmt.Errorf("%s %s; correct it, or change `%s`", text.Quote(schema.CellText(cell)), fault, r.setting)
}

func (s *shaper) addRules(ctx context.Context, name string) error {
	declared := s.options.Shape.Columns[name]
	var listed []string
	for _, value := range declared.Values {
		listed = append(listed, string(value))
	}
	for _, rule := range []struct {
		isSet          bool
		setting, fault string
		criterion      condition.Criterion
	}{
		{isSet: listed != nil, setting: "values", fault: "is not one of " + text.List(listed), criterion: condition.Criterion{Values: declared.Values}},
		{isSet: declared.Min != "", setting: "min", fault: "is below " + string(declared.Min), criterion: condition.Criterion{Min: declared.Min}},
		{isSet: declared.Max != "", setting: "max", fault: "is above " + string(declared.Max), criterion: condition.Criterion{Max: declared.Max}},
	} {
		if !rule.isSet {
			continue
		}
		if err := s.addComparisonRule(ctx, name, rule.setting, rule.fault, rule.criterion); err != nil {
			return err
		}
	}
	if declared.Pattern != "" {
		if err := s.addPatternRule(ctx, name); err != nil {
			return err
		}
	}
	if declared.Check == job.IBAN {
		return s.addTextRule(ctx, name, "check", ibanFault)
	}
	return nil
}

func (s *shaper) addComparisonRule(ctx context.Context, name, setting, fault string, criterion condition.Criterion) error {
	setting = "columns." + name + "." + setting
	c, err := s.newComparison(ctx, name, setting, criterion)
	if err != nil {
		return err
	}
	c.predicate.MatchCase = true // readers of the table rely on the listed spelling
	test := func(cell format.Cell) (string, error) {
		holds, err := c.holdsFor(cell)
		if holds || err != nil {
			return "", err
		}
		// A date of zeros, or text that normalises to nothing, is empty too.
		value, err := c.column.convert(cell)
		if err == nil && value.Text == "" {
			return "", nil
		}
		return fault, nil
	}
	s.rules = append(s.rules, valueRule{column: c.column, setting: setting, test: test})
	return nil
}

func (s *shaper) addPatternRule(ctx context.Context, name string) error {
	declared := s.options.Shape.Columns[name]
	pattern, err := declared.WholePattern()
	if err != nil {
		return err
	}
	return s.addTextRule(ctx, name, "pattern", func(value string) string {
		if pattern.MatchString(record.KeyText(value)) {
			return ""
		}
		return "does not match the pattern " + text.Clip(declared.Pattern, 60)
	})
}

func (s *shaper) addTextRule(ctx context.Context, name, setting string, faultOf func(value string) string) error {
	setting = "columns." + name + "." + setting
	column, err := s.find(ctx, name, setting)
	if err != nil {
		return err
	}
	test := func(cell format.Cell) (string, error) {
		value, err := column.convert(cell)
		if err != nil || value.Text == "" {
			return "", err
		}
		return faultOf(value.String()), nil
	}
	s.rules = append(s.rules, valueRule{column: column, setting: setting, test: test})
	return s.readAs(ctx, column, s.options.Shape.Columns[name])
}

func ibanFault(value string) string {
	if err := iban.Check(value); err != nil {
		return "is not an IBAN, as " + err.Error()
	}
	return ""
}
