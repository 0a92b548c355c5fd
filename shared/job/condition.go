package job

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/shared/record"
)

// Condition says what some columns must hold. All of its criteria must be met.
type Condition map[string]Criterion

// Criterion is what a condition asks of one column. It has Values, Not, or one or both bounds.
type Criterion struct {
	// Values are those of which the column must have one.
	Values   []Literal
	Not      *Criterion
	Min, Max Literal
}

// Columns returns the names of the condition's columns, sorted.
func (c Condition) Columns() []string { return slices.Sorted(maps.Keys(c)) }

// UnmarshalJSON reads a condition as a job file has it.
func (c *Condition) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	d := decoder{problems: newProblems()}
	d.decodeFile(text, reflect.ValueOf(c).Elem())
	return d.err("where")
}

// MarshalJSON writes the criterion in its shortest form.
func (c Criterion) MarshalJSON() ([]byte, error) {
	switch {
	case len(c.Values) == 1:
		return encodeJSON(c.Values[0])
	case len(c.Values) > 1:
		return encodeJSON(c.Values)
	default:
		return encodeJSON(struct {
			Not *Criterion `json:"not,omitempty"`
			Min Literal    `json:"min,omitempty"`
			Max Literal    `json:"max,omitempty"`
		}{Not: c.Not, Min: c.Min, Max: c.Max})
	}
}

// Literal is a value as it was written, so that a number is exact and 0100 keeps its zero. The empty one is null.
type Literal string

// UnmarshalJSON reads null, a number or a string.
func (l *Literal) UnmarshalJSON(text []byte) error {
	if text[0] == '"' || string(text) == "null" {
		return json.Unmarshal(text, (*string)(l))
	}
	*l = Literal(text)
	return nil
}

// MarshalJSON writes null, a number or a string.
func (l Literal) MarshalJSON() ([]byte, error) {
	if l == "" {
		return []byte("null"), nil
	}
	number, err := record.ParseNumber(string(l))
	if err == nil && number.Text == string(l) {
		return []byte(l), nil
	}
	return encodeJSON(string(l))
}

// encodeJSON leaves <, > and & as they are.
func encodeJSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// decodeCondition also checks it, so that a condition is checked wherever a setting holds one.
func (d *decoder) decodeCondition(node *yaml.Node, at settingPath) Condition {
	if node.Kind != yaml.MappingNode {
		d.rejectf(at, `expected values by column, as in {"country": "DE"}`)
		return nil
	}
	condition := Condition{}
	d.eachPair(node, at, func(key, value *yaml.Node) {
		d.lines[at.key(key.Value)] = key.Line
		condition[key.Value] = d.decodeCriterion(resolve(value), at.key(key.Value), true)
	})
	d.checkColumnNames(at, condition.Columns())
	return condition
}

func (d *decoder) decodeCriterion(node *yaml.Node, at settingPath, mayNegate bool) Criterion {
	switch node.Kind {
	case yaml.MappingNode:
		return d.decodeOperators(node, at, mayNegate)
	case yaml.SequenceNode:
		var values []Literal
		for i, member := range node.Content {
			values = append(values, d.decodeLiteral(member, at.index(i)))
		}
		if len(values) == 0 {
			d.addf(at, "the list is empty, so nothing would match; list the values, or use null for an empty column")
		}
		return Criterion{Values: values}
	default:
		return Criterion{Values: []Literal{d.decodeLiteral(node, at)}}
	}
}

func (d *decoder) decodeOperators(node *yaml.Node, at settingPath, mayNegate bool) Criterion {
	var c Criterion
	d.eachPair(node, at, func(key, value *yaml.Node) {
		inner := at.key(key.Value)
		switch {
		case key.Value == "min":
			c.Min = d.decodeLiteral(value, inner)
		case key.Value == "max":
			c.Max = d.decodeLiteral(value, inner)
		case key.Value == "not" && mayNegate:
			c.Not = new(d.decodeCriterion(resolve(value), inner, false))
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

func (d *decoder) decodeLiteral(node *yaml.Node, at settingPath) Literal {
	var text string
	if !isNull(resolve(node)) {
		d.decode(node, reflect.ValueOf(&text).Elem(), at, "")
	}
	return Literal(strings.TrimSpace(text))
}

// checkBounds checks the min and max of a criterion or a column.
func (p *problems) checkBounds(at settingPath, minText, maxText Literal) {
	least, most := newOperand(minText), newOperand(maxText)
	const unclear = "%q could be misread; write a number like 1234.5, and a date like 2024-03-25"
	switch {
	case least.unclear:
		p.addf(at.key("min"), unclear, minText)
	case most.unclear:
		p.addf(at.key("max"), unclear, maxText)
	case minText == "" || maxText == "":
	case least.kind != most.kind:
		p.addf(at, "min is a %s and max is a %s; make them alike", least.kind, most.kind)
	default:
		order, _ := most.compare(record.StringOf(least.canonical))
		if order > 0 {
			p.addf(at, "min %s is above max %s, so nothing would match; swap them", minText, maxText)
		}
	}
}
