package anomaly

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"sluice/shared/finding"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

const (
	// maxColumns bounds memory: the columns after so many are not examined.
	maxColumns = 1024
	// sketchedValues is how many of a column's changed values are followed from row to row.
	sketchedValues = 128
)

// column is the evidence about one column, other than a key.
type column struct {
	name     string
	dataType record.Type
	// index is the column's place in the file's table, or -1 for one that the dataset has and a delta lacks.
	index int
	isNew bool

	// changed counts the stored values that get another value, and emptied those that get none.
	changed, emptied tally
	// turnover has a sample of the values that changed rows lose or gain.
	turnover bottomK[valueCount]
	rewrites rewrites

	// inFile has a cell of each sampled record, and sample of those that were stored before.
	inFile, sample cells
}

type valueCount struct{ lost, gained int }

// chooseColumns leaves out the columns that the job computes or a declaration changes, since that is no accident.
func (e *evidence) chooseColumns() []*column {
	t := e.in.Table
	changes := map[string]schema.ChangeKind{}
	for _, change := range t.Changes {
		changes[change.Column.Name] = change.Kind
	}
	var columns []*column
	inFile := map[string]bool{}
	for i, c := range t.Columns {
		inFile[c.Name] = true
		if len(columns) == maxColumns || slices.Contains(t.Keys, c.Name) {
			continue
		}
		isComputed := e.in.Method.Column(c.Name).Value != ""
		if !isComputed && changes[c.Name] != schema.ColumnRetyped && !e.past.isRedeclared(e.in.Method, c.Name) {
			columns = append(columns, &column{name: c.Name, dataType: c.Type, index: i, isNew: changes[c.Name] == schema.ColumnAdded})
		}
	}
	mayRename := !e.in.Method.IsSnapshot() && slices.ContainsFunc(columns, func(c *column) bool { return c.isNew })
	for _, c := range e.in.Remembered.Columns {
		if mayRename && !inFile[c.Name] && len(columns) < maxColumns && e.past.hasHad(c.Name) {
			columns = append(columns, &column{name: c.Name, dataType: c.Type, index: -1})
		}
	}
	for _, c := range columns {
		c.turnover = newBottomK[valueCount](sketchedValues)
	}
	slices.SortFunc(columns, func(a, b *column) int { return strings.Compare(a.name, b.name) })
	return columns
}

func (c *column) isLacking() bool { return c.index < 0 }

func (c *column) valueIn(row []record.Value) value {
	if c.isLacking() || c.index >= len(row) {
		return value{}
	}
	return valueOf(row[c.index])
}

func (c *column) countChange(key rowKey, before, after record.Value) {
	if c.isLacking() {
		return
	}
	if !isEmpty(after) {
		gained := c.turnover.add(xxh3.HashString(after.Text))
		if gained != nil {
			gained.gained++
		}
	}
	if isEmpty(before) {
		return
	}
	lost := c.turnover.add(xxh3.HashString(before.Text))
	if lost != nil {
		lost.lost++
	}
	if isEmpty(after) {
		c.emptied.add(key, before, after)
		return
	}
	c.changed.add(key, before, after)
	c.rewrites.add(key, before, after)
}

// identifies reports whether the old values are texts that tell the rows apart, as names and account numbers do.
func (c *column) identifies() bool {
	const minLength = 6
	filled := c.sample.where(func(c *cell) bool { return !c.before.isEmpty() })
	long := filled.where(func(c *cell) bool { return c.before.length >= minLength && !c.before.isDate })
	return c.dataType == record.TypeString && share(long.distinct(oldValue), len(filled)) >= 0.9
}

// finding words a finding about the column. What it does stands between the column's name and the count of rows.
func (c *column) finding(kind finding.Kind, rows int, examples []finding.Example, does, cause string) *finding.Finding {
	return &finding.Finding{
		Kind:     kind,
		Column:   c.name,
		Message:  fmt.Sprintf("column %s %s in %s: %s", text.Quote(c.name), does, text.Count(rows, "row"), cause),
		Rows:     rows,
		Examples: examples,
	}
}
