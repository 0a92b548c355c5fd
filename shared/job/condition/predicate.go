package condition

import (
	"slices"

	"sluice/shared/record"
)

// Filter is a condition that is ready to be tested. It has a predicate for each column, and may be shared by goroutines.
type Filter []Predicate

// Matches reports whether a stored item meets the condition. One with a value that cannot be compared does not.
func (f Filter) Matches(item record.Item) bool {
	for i := range f {
		if f[i].Test(valueNamed(item, f[i].Column)) != Met {
			return false
		}
	}
	return true
}

func valueNamed(item record.Item, column string) record.Value {
	exact := item.Get(column)
	if exact.Kind != record.Absent {
		return exact
	}
	for name, value := range item.All() {
		if record.SameName(name, column) {
			return value
		}
	}
	return record.Value{}
}

// Outcome is what testing a value gives.
type Outcome uint8

// The outcomes.
const (
	NotMet Outcome = iota
	Met
	// Incomparable is a value of another kind than a range's bounds, such as a word in a range of numbers.
	Incomparable
)

// Predicate is a criterion that is ready to be tested.
type Predicate struct {
	Column string
	// MatchCase makes letter case count in a list of values.
	MatchCase bool

	negated bool
	// A predicate has values or bounds.
	values      []operand
	least, most operand
}

// Predicate prepares the criterion for a column.
func (c Criterion) Predicate(column string) Predicate {
	if c.Not != nil {
		predicate := c.Not.Predicate(column)
		predicate.negated = !predicate.negated
		return predicate
	}
	predicate := Predicate{Column: column, least: newOperand(c.Min), most: newOperand(c.Max)}
	for _, value := range c.Values {
		predicate.values = append(predicate.values, newOperand(value))
	}
	return predicate
}

// IsRange reports whether the predicate has bounds.
func (p *Predicate) IsRange() bool { return len(p.values) == 0 }

// Type returns what the predicate compares: a number, datetime or time if it names one, and otherwise a string.
func (p *Predicate) Type() record.Type {
	for _, o := range slices.Concat(p.values, []operand{p.least, p.most}) {
		switch o.kind {
		case record.TypeNumber, record.TypeTime:
			return o.kind
		case record.TypeDate:
			return record.TypeDateTime
		}
	}
	return record.TypeString
}

// Test compares numbers exactly, dates and times in order of time, and text apart from letter case and outer spaces.
// An empty value is in no range.
func (p *Predicate) Test(value record.Value) Outcome {
	switch value.Kind {
	case record.String:
		value.Text = record.KeyText(value.Text)
	case record.Number, record.Bool:
	case record.Absent, record.Null:
		value = record.StringOf("")
	default:
		value = record.StringOf(value.String())
	}
	var holds bool
	if p.IsRange() {
		toLeast, hasLeast := p.least.compare(value)
		toMost, hasMost := p.most.compare(value)
		if value.Text != "" && !hasLeast && !hasMost {
			return Incomparable
		}
		holds = value.Text != "" && toLeast >= 0 && toMost <= 0
	} else {
		for i := 0; i < len(p.values) && !holds; i++ {
			holds = p.values[i].equals(value, p.MatchCase)
		}
	}
	if holds == p.negated {
		return NotMet
	}
	return Met
}
