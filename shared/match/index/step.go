// Package index keeps the files that give a dataset's match steps their candidates.
//
// An index is a large base segment, and a delta segment with the records that have changed since. It holds keys and
// no whole records, so whoever searches it reads the candidates from the table and checks them again.
//
//	step.go                    what a step compares, for records and queries alike
//	segment.go, builder.go     one file
//	base.go                    makes one from a table or a plan
//	index.go                   searches several segments as one
//	manifest.go, file.go       which files are current, and their way to and from the store
//	fingerprint.go             tells whether a table has been edited by hand
//	update.go                  brings the stored index up to date at the end of a run
package index

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"sluice/shared/fault"
	"sluice/shared/fuzzy"
	"sluice/shared/job"
	"sluice/shared/job/condition"
	"sluice/shared/normalize"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// Steps are a dataset's match steps, ready for use.
type Steps struct {
	List []Step
	// Digest differs between steps that cannot share an index.
	Digest string
	// columns are all that the steps name, sorted.
	columns []string
}

// Step names its columns as the dataset spells them. It takes a query in the form of a record.
type Step struct {
	// Equal are the columns of exact and within.
	Equal []Equality
	// Identifying are those of Equal that tell which record is meant. The others only narrow the search.
	Identifying []Equality
	Fuzzy       []string
	Weights     []float64
	Where       condition.Filter
	Thresholds  fuzzy.Thresholds
}

// Equality is a column in which a record must equal the query.
type Equality struct {
	Column     string
	Normalize  normalize.Kind
	IgnoreCase bool
}

// Compile prepares the catalog's steps.
func Compile(catalog schema.Catalog) Steps {
	var steps Steps
	resolve := func(name string) schema.Column {
		column, _ := catalog.Column(name)
		column.Name = cmp.Or(column.Name, name)
		steps.columns = append(steps.columns, column.Name)
		return column
	}
	for _, settings := range catalog.Match {
		steps.List = append(steps.List, compileStep(settings, resolve))
	}
	slices.Sort(steps.columns)
	steps.columns = slices.Compact(steps.columns)

	settings, _ := json.Marshal(catalog.Match) // they were read from JSON
	described := fmt.Sprintf("%d %d %s %q", format, fuzzy.Format, settings, steps.columns)
	for _, step := range steps.List {
		described += fmt.Sprint(step.Equal)
	}
	steps.Digest = fmt.Sprintf("%016x", xxh3.HashString(described))
	return steps
}

func compileStep(settings job.MatchStep, resolve func(name string) schema.Column) Step {
	step := Step{Thresholds: fuzzy.DefaultThresholds()}
	for _, name := range settings.Exact.Names() {
		column := resolve(name)
		kind := cmp.Or(settings.Exact[name], column.Normalize)
		step.Equal = append(step.Equal, Equality{Column: column.Name, Normalize: kind})
	}
	step.Identifying = slices.Clone(step.Equal)
	for _, name := range settings.Within {
		column := resolve(name)
		step.Equal = append(step.Equal, Equality{Column: column.Name, Normalize: column.Normalize, IgnoreCase: true})
	}
	if len(settings.Exact) == 0 && len(settings.Fuzzy) == 0 {
		step.Identifying = step.Equal
	}
	for _, column := range settings.Fuzzy {
		step.Fuzzy = append(step.Fuzzy, resolve(column.Name).Name)
		step.Weights = append(step.Weights, column.Weight)
	}
	for _, name := range settings.Where.Columns() {
		step.Where = append(step.Where, settings.Where[name].Predicate(resolve(name).Name))
	}
	if settings.MinScore != nil {
		step.Thresholds.MinScore = *settings.MinScore
	}
	if settings.Margin != nil {
		step.Thresholds.Margin = *settings.Margin
	}
	return step
}

// Check refuses steps that do not fit the dataset. A misspelt column in a where would otherwise let every record through.
func (s Steps) Check(catalog schema.Catalog) error {
	for _, name := range s.columns {
		_, known := catalog.Column(name)
		if !known {
			return fault.Settingsf("match names %q, which is not a column of the dataset; correct it, and import a file", name)
		}
	}
	for _, name := range s.Inputs() {
		column, _ := catalog.Column(name)
		if column.Type == record.TypeList || column.Type == record.TypeMap {
			return fault.Settingsf("match names %q, which holds a %s; name a column of single values", name, column.Type)
		}
	}
	return nil
}

// Inputs returns the columns that some step takes from a query.
func (s Steps) Inputs() []string {
	var names []string
	for _, step := range s.List {
		for _, equality := range step.Equal {
			names = append(names, equality.Column)
		}
		names = append(names, step.Fuzzy...)
	}
	return names
}

// project returns the part of a record that the steps look at.
func (s Steps) project(item record.Item) record.Item {
	projected := make([]byte, 0, 256)
	for name, value := range item.All() {
		if slices.Contains(s.columns, name) {
			projected = record.AppendField(projected, name, value)
		}
	}
	return record.Item(projected)
}

func textOf(item record.Item, column string) string {
	value := item.Get(column)
	if value.Kind == record.Null {
		return ""
	}
	return value.String()
}

// Value returns the item's value as it is compared.
func (e Equality) Value(item record.Item) string {
	text := textOf(item, e.Column)
	switch {
	case e.Normalize != "":
		return e.Normalize.Apply(text)
	case e.IgnoreCase:
		return strings.ToLower(record.KeyText(text))
	default:
		return record.KeyText(text)
	}
}

// lookupValue is the same for all values that are equal, and is empty for none.
func (e Equality) lookupValue(item record.Item) string {
	if e.Normalize != "" {
		return e.Normalize.Key(textOf(item, e.Column))
	}
	return e.Value(item)
}

// Holds reports whether the record equals the query in this column.
func (e Equality) Holds(query, item record.Item) bool {
	if e.Normalize != "" {
		return e.Normalize.Match(textOf(query, e.Column), textOf(item, e.Column))
	}
	return e.Value(query) == e.Value(item)
}

// Missing returns a column that the step needs and the query lacks, or "".
func (s *Step) Missing(query record.Item) string {
	for _, equality := range s.Equal {
		if equality.lookupValue(query) == "" {
			return equality.Column
		}
	}
	// A placeholder would find whichever record has the same one.
	for _, equality := range s.Identifying {
		if equality.Normalize.IsPlaceholder(textOf(query, equality.Column)) {
			return equality.Column
		}
	}
	if len(s.Fuzzy) > 0 && normalize.Text.IsPlaceholder(textOf(query, s.Fuzzy[0])) {
		return s.Fuzzy[0]
	}
	return ""
}

// fuzzyQuery returns the query's values for the fuzzy columns, with placeholders left empty.
func (s *Step) fuzzyQuery(query record.Item) []string {
	values := s.appendFuzzyValues(nil, query)
	for i, value := range values {
		if normalize.Text.IsPlaceholder(value) {
			values[i] = ""
		}
	}
	return values
}

// partition names the records that may equal the item in all of Equal. There is none if it lacks a value.
func (s *Step) partition(item record.Item) (name string, ok bool) {
	joined := make([]byte, 0, 64)
	for _, equality := range s.Equal {
		value := equality.lookupValue(item)
		if value == "" {
			return "", false
		}
		joined = record.AppendText(joined, value)
	}
	return string(joined), true
}

// admits reports whether the record meets all of the step but its fuzzy columns.
func (s *Step) admits(query, item record.Item) bool {
	differs := func(equality Equality) bool { return !equality.Holds(query, item) }
	return s.Where.Matches(item) && !slices.ContainsFunc(s.Equal, differs)
}

func (s *Step) appendFuzzyValues(values []string, item record.Item) []string {
	for _, column := range s.Fuzzy {
		values = append(values, textOf(item, column))
	}
	return values
}
