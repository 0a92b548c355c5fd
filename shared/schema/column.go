package schema

import (
	"sluice/shared/normalize"
	"sluice/shared/record"
)

// Column is what a dataset remembers of a column. It is stored as JSON.
type Column struct {
	Name string `json:"name"`
	// Type is empty until the column has held a value.
	Type record.Type `json:"type,omitempty"`
	// Notation is how the files write its numbers or dates, once that has been proved or declared.
	Notation string `json:"notation,omitempty"`
	// Normalize is the normaliser that its stored values have been through.
	Normalize normalize.Kind `json:"normalize,omitempty"`
}

// Profile describes one column's values in a file. It is stored as JSON.
type Profile struct {
	Empty    int      `json:"empty"`
	Distinct int      `json:"distinct"`
	Min      string   `json:"min,omitempty"`
	Max      string   `json:"max,omitempty"`
	Mean     *float64 `json:"mean,omitempty"`
	Median   *float64 `json:"median,omitempty"`
	StdDev   *float64 `json:"stddev,omitempty"`
	Samples  []string `json:"samples,omitempty"`
	// Integers means that the column has numbers, and that all are whole and fit in 64 bits.
	Integers bool `json:"integers,omitempty"`
	// Estimated names the figures above that are estimates.
	Estimated []string `json:"estimated,omitempty"`
}
