package job

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/shared/job/condition"
	"sluice/shared/job/internal/syntax"
)

// Condition says what some columns must hold. All of its criteria must be met.
type Condition map[string]condition.Criterion

// Columns returns the names of the condition's columns, sorted.
func (c Condition) Columns() []string { return slices.Sorted(maps.Keys(c)) }

// Filter prepares the condition. That of an empty one takes every item.
func (c Condition) Filter() condition.Filter {
	var filter condition.Filter
	for _, column := range c.Columns() {
		filter = append(filter, c[column].Predicate(column))
	}
	return filter
}

// UnmarshalJSON reads a condition as a job file has it.
func (c *Condition) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	d := decoder{problems: newProblems()}
	d.decodeFile(text, reflect.ValueOf(c).Elem())
	return d.err("where")
}

// decodeCondition also checks it, so that a condition is checked wherever a setting holds one.
func (d *decoder) decodeCondition(node *yaml.Node, at settingPath) Condition {
	if node.Kind != yaml.MappingNode {
		d.rejectf(at, `expected values by column, as in {"country": "DE"}`)
		return nil
	}
	where := Condition{}
	d.eachPair(node, at, func(key, value *yaml.Node) {
		d.lines[at.key(key.Value)] = key.Line
		where[key.Value] = d.decodeCriterion(syntax.Resolve(value), at.key(key.Value), true)
	})
	d.checkColumnNames(at, where.Columns())
	return where
}

func (d *decoder) decodeCriterion(node *yaml.Node, at settingPath, mayNegate bool) condition.Criterion {
	switch node.Kind {
	case yaml.MappingNode:
		return d.decodeOperators(node, at, mayNegate)
	case yaml.SequenceNode:
		var values []condition.Literal
		for i, member := range node.Content {
			values = append(values, d.decodeLiteral(member, at.index(i)))
		}
		if len(values) == 0 {
			d.addf(at, "the list is empty, so nothing would match; list the values, or use null for an empty column")
		}
		return condition.Criterion{Values: values}
	default:
		return condition.Criterion{Values: []condition.Literal{d.decodeLiteral(node, at)}}
	}
}

func (d *decoder) decodeOperators(node *yaml.Node, at settingPath, mayNegate bool) condition.Criterion {
	var c condition.Criterion
	d.eachPair(node, at, func(key, value *yaml.Node) {
		inner := at.key(key.Value)
		switch {
		case key.Value == "min":
			c.Min = d.decodeLiteral(value, inner)
		case key.Value == "max":
			c.Max = d.decodeLiteral(value, inner)
		case key.Value == "not" && mayNegate:
			c.Not = new(d.decodeCriterion(syntax.Resolve(value), inner, false))
		default:
			d.rejectf(at, `%q is not known here; give a value, a list, null, {"not": …} or {"min": …, "max": …}`, key.Value)
		}
	})
	hasBound := c.Min != "" || c.Max != ""
	switch {
	case c.Not != nil && hasBound:
		d.addf(at, "has both not and a bound; keep one")
	case c.Not == nil && !hasBound:
		d.addf(at, "missing; give not, min or max")
	default:
		d.checkBounds(at, c.Min, c.Max)
	}
	return c
}

func (d *decoder) decodeLiteral(node *yaml.Node, at settingPath) condition.Literal {
	var text string
	if !syntax.IsNull(syntax.Resolve(node)) {
		d.decode(node, reflect.ValueOf(&text).Elem(), at, "")
	}
	return condition.Literal(strings.TrimSpace(text))
}

// checkBounds checks the min and max of a criterion or a column.
func (p *problems) checkBounds(at settingPath, least, most condition.Literal) {
	const ambiguous = "%q could be misread; write a number like 1234.5, and a date like 2024-03-25"
	switch {
	case least.IsAmbiguous():
		p.addf(at.key("min"), ambiguous, least)
	case most.IsAmbiguous():
		p.addf(at.key("max"), ambiguous, most)
	case least == "" || most == "":
	case least.Type() != most.Type():
		p.addf(at, "min is a %s and max is a %s; make them alike", least.Type(), most.Type())
	case least.IsAbove(most):
		p.addf(at, "min %s is above max %s, so nothing would match; swap them", least, most)
	}
}
