// Package condition tests values against what a setting asks of a column: some values, none of them, or a range.
package condition

import (
	"encoding/json"

	"sluice/shared/job/internal/syntax"
	"sluice/shared/record"
)

// Criterion is what a condition asks of one column. It has Values, Not, or one or both bounds.
type Criterion struct {
	// Values are those of which the column must have one.
	Values   []Literal
	Not      *Criterion
	Min, Max Literal
}

// MarshalJSON writes the criterion in its shortest form.
func (c Criterion) MarshalJSON() ([]byte, error) {
	switch {
	case len(c.Values) == 1:
		return syntax.EncodeJSON(c.Values[0])
	case len(c.Values) > 1:
		return syntax.EncodeJSON(c.Values)
	default:
		return syntax.EncodeJSON(struct {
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
	return syntax.EncodeJSON(string(l))
}

// Type returns what the literal is compared as: a string, number, date or time.
func (l Literal) Type() record.Type { return newOperand(l).kind }

// IsAmbiguous reports whether the literal looks like a number or a date, but not like just one.
func (l Literal) IsAmbiguous() bool { return newOperand(l).ambiguous }

// IsAbove compares two literals of one type.
func (l Literal) IsAbove(other Literal) bool {
	bound := newOperand(other)
	order, _ := bound.compare(record.StringOf(newOperand(l).canonical))
	return order > 0
}
