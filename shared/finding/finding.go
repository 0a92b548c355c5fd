// Package finding is the evidence for holding a file, in the form that runs store and people are shown.
package finding

import (
	"fmt"
	"strings"
)

// Kind names what was found. Kinds are stored, so one is never renamed.
type Kind string

// Finding is one reason to doubt a file.
type Finding struct {
	Kind Kind `json:"kind"`
	// Column is empty in a finding about the whole file.
	Column string `json:"column,omitempty"`
	// Message says what looks wrong and in how many rows. It holds no cell values.
	Message string `json:"message"`
	Rows    int    `json:"rows,omitempty"`
	// Examples are at most MaxExamples.
	Examples []Example `json:"examples,omitempty"`
}

// MaxExamples is enough for a person to decide by.
const MaxExamples = 3

// Example is a record that shows a finding. Its values are shortened, and empty where there is none.
type Example struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// IsSame reports whether both say the same of the same column, whatever their counts.
func (f Finding) IsSame(other Finding) bool { return f.Kind == other.Kind && f.Column == other.Column }

// Describe returns the findings as lines of text, each with its examples under it.
func Describe(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.Message)
		for _, example := range f.Examples {
			lines = append(lines, fmt.Sprintf("    %q: %s -> %s", example.Key, describeValue(example.Before), describeValue(example.After)))
		}
	}
	return strings.Join(lines, "\n  ")
}

func describeValue(value string) string {
	if value == "" {
		return "(none)"
	}
	return fmt.Sprintf("%q", value)
}
