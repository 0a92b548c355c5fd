// Package match finds the record that a query means, by a dataset's match steps. It changes nothing.
//
// Candidates come from the index. The records of an answer come from the table, and are checked against the query again.
package match

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/shared/fault"
	"sluice/shared/fuzzy"
	"sluice/shared/match/index"
	"sluice/shared/record"
	"sluice/shared/text"
)

// The limits of a request.
const (
	MaxQueries    = 1000
	MaxValueBytes = 1000
	DefaultLimit  = 10
	MaxLimit      = 1000
	// MaxMatches bounds the number of queries times the limit.
	MaxMatches = MaxQueries * DefaultLimit
)

// Request asks for an answer to each of some queries. Its JSON, and that of the types below, is part of the function's contract.
type Request struct {
	Dataset string  `json:"dataset"`
	Queries []Query `json:"queries"`
	// Limit is the most records in one answer. Zero is DefaultLimit.
	Limit   int  `json:"limit"`
	Explain bool `json:"explain"`
}

// Query has values by column, as they were typed. An empty value is the same as none.
type Query map[string]string

// UnmarshalJSON takes numbers by their value, and null for an empty value.
func (q *Query) UnmarshalJSON(encoded []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &values); err != nil {
		return fmt.Errorf(`a query must be an object such as {"name": "Acme"}, not %s`, text.Quote(string(encoded)))
	}
	*q = Query{}
	for column, value := range values {
		typed := string(value)
		switch {
		case value[0] == '{' || value[0] == '[':
			return fmt.Errorf("a query's value for %q must be text or a number, not %s", column, text.Quote(typed))
		case bytes.Equal(value, []byte("null")):
			typed = ""
		case value[0] == '"':
			if err := json.Unmarshal(value, &typed); err != nil {
				return err
			}
		default:
			typed = plainNumber(typed)
		}
		(*q)[column] = typed
	}
	return nil
}

// plainNumber writes a JSON number as Sluice prints it. As written, 1.250 would be 1250 in a column with decimal commas.
func plainNumber(written string) string {
	number, err := record.ParseNumber(written)
	if err != nil {
		return written // true, false, or too many digits for a column of numbers
	}
	return number.Text
}

// Check refuses a query that is past the limits.
func (q Query) Check() error {
	for column, value := range q {
		if len(value) > MaxValueBytes {
			return fault.Settingsf("the value for %q takes %d bytes, over the limit of %d", column, len(value), MaxValueBytes)
		}
	}
	return nil
}

func (q Query) columns() []string { return slices.Sorted(maps.Keys(q)) }

func (r Request) check() error {
	switch {
	case r.Dataset == "":
		return fault.Settingsf("dataset is missing; name the dataset to search")
	case r.Limit < 1 || r.Limit > MaxLimit:
		return fault.Settingsf("the limit %d does not fit; use a whole number from 1 to %d", r.Limit, MaxLimit)
	case len(r.Queries) > MaxQueries:
		return fault.Settingsf("the call has %d queries, over the limit of %d; split it", len(r.Queries), MaxQueries)
	case len(r.Queries)*r.Limit > MaxMatches:
		return fault.Settingsf("%d queries with the limit %d ask for over %d records; split the call, or lower the limit",
			len(r.Queries), r.Limit, MaxMatches)
	}
	for i, query := range r.Queries {
		if err := query.Check(); err != nil {
			return fmt.Errorf("query %d: %w", i+1, err)
		}
	}
	return nil
}

// Response has an answer for each query, in order.
type Response struct {
	Answers []Answer `json:"answers"`
	// Run is the last run whose changes the answers are sure to see, and Imported is when a file was last imported.
	Run      string    `json:"run"`
	Imported time.Time `json:"imported,omitzero"`
}

// Answer is what the first step with a result found.
type Answer struct {
	Result fuzzy.Result `json:"result"`
	// Step counts from 1, and is 0 for none.
	Step    int     `json:"step,omitempty"`
	Matches []Match `json:"matches"`
	// More says that the limit may have cut matches off.
	More bool `json:"more,omitempty"`
	// Missing is set if every step was skipped, and has a column that each one needed.
	Missing []string    `json:"missing,omitempty"`
	Explain []StepTrace `json:"explain,omitempty"`
}

// Match is a record as the table holds it.
type Match struct {
	Score  float64         `json:"score"`
	Record json.RawMessage `json:"record"`
}

// StepTrace says what one step did with a query.
type StepTrace struct {
	Step int `json:"step"`
	// Missing is the column for want of which the step was skipped. It then has nothing more.
	Missing string       `json:"missing,omitempty"`
	Result  fuzzy.Result `json:"result,omitempty"`
	// Query has the normalised values.
	Query Query `json:"query,omitempty"`
	// MinScore and Margin are those of a fuzzy step.
	MinScore *float64 `json:"min_score,omitempty"`
	Margin   *float64 `json:"margin,omitempty"`
	// Candidates are the best records, also those that are not in the answer.
	Candidates []CandidateTrace `json:"candidates,omitempty"`
}

// CandidateTrace says how a record got its score.
type CandidateTrace struct {
	Key     string              `json:"key"`
	Score   float64             `json:"score"`
	Columns []index.ColumnScore `json:"columns"`
}
