package job

import (
	"slices"
	"strings"
	"time"

	"sluice/shared/notation"
	"sluice/shared/record"
)

// Filter is a condition that is ready to be tested. It has a predicate for each column, and may be shared by goroutines.
type Filter []Predicate

// Filter prepares the condition. That of an empty one takes every item.
func (c Condition) Filter() Filter {
	var filter Filter
	for _, column := range c.Columns() {
		filter = append(filter, c[column].Predicate(column))
	}
	return filter
}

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

// operand is a value or a bound. The zero operand is null, or no bound.
type operand struct {
	text string
	// kind is string, number, date (with a time or without) or time.
	kind record.Type
	// canonical is the text as a column of that kind would store it.
	canonical string
	// unclear marks text that looks like a number or a date, but not like just one.
	unclear bool
}

func newOperand(literal Literal) operand {
	text := record.KeyText(string(literal))
	if text == "" {
		return operand{}
	}
	number, err := record.ParseNumber(text)
	if err == nil {
		return operand{text: text, kind: record.TypeNumber, canonical: number.Text}
	}
	kind, iso := readDateOrTime(text)
	if kind != "" {
		return operand{text: text, kind: kind, canonical: iso}
	}
	unclear := new(notation.Number).Scan(text) || notation.IsAmount(text) || new(notation.DateTime).Scan(text)
	return operand{text: text, kind: record.TypeString, canonical: strings.ToLower(text), unclear: unclear}
}

// readDateOrTime returns no kind unless the text can be read in just one way.
func readDateOrTime(text string) (kind record.Type, iso string) {
	var written notation.DateTime
	var texts notation.Arena
	switch {
	case !written.Scan(text) || written.Zero || written.ShortYear || written.Fits == notation.Either:
		return "", ""
	case !written.HasDate:
		return record.TypeTime, written.Time(&texts)
	case written.HasClock:
		return record.TypeDate, written.DateTime(written.Fits, &texts)
	default:
		return record.TypeDate, written.Date(written.Fits, &texts)
	}
}

// equals takes a string for a code, not a number, so that 007 and 7 stay apart.
func (o *operand) equals(value record.Value, matchCase bool) bool {
	switch {
	case value.Kind == record.Number:
		return o.kind == record.TypeNumber && o.canonical == value.Text
	case o.text == value.Text, strings.EqualFold(o.text, value.Text) && (!matchCase || o.text == "true" || o.text == "false"):
		return true
	case o.kind == record.TypeDate || o.kind == record.TypeTime:
		order, comparable := o.compare(value)
		return comparable && order == 0
	default:
		return false
	}
}

// compare returns a negative order for a value below the operand, and a positive one for a value above.
func (o *operand) compare(value record.Value) (order int, comparable bool) {
	if o.kind == "" || value.Text == "" {
		return 0, false
	}
	switch o.kind {
	case record.TypeString:
		return strings.Compare(strings.ToLower(value.Text), o.canonical), value.Kind == record.String
	case record.TypeNumber:
		number, err := record.ParseNumber(value.Text)
		return record.CompareNumbers(number.Text, o.canonical), err == nil
	default:
		kind, iso := readDateOrTime(value.Text)
		if kind != o.kind {
			return 0, false
		}
		return compareTimes(iso, o.canonical), true
	}
}

// compareTimes takes ISO 8601. A date without a time stands for its whole day, and zones count only if both have one.
func compareTimes(a, b string) int {
	const day = len(time.DateOnly)
	if len(a) >= day && len(b) >= day && (len(a) == day || len(b) == day) {
		return strings.Compare(a[:day], b[:day])
	}
	aInstant, aErr := time.Parse(time.RFC3339, a)
	bInstant, bErr := time.Parse(time.RFC3339, b)
	if aErr == nil && bErr == nil {
		return aInstant.Compare(bInstant)
	}
	return strings.Compare(withoutZone(a), withoutZone(b))
}

func withoutZone(iso string) string {
	zone := strings.LastIndexAny(iso, "Z+-")
	if zone < len(time.DateOnly) {
		return iso
	}
	return iso[:zone]
}
