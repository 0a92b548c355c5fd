package dataset

import (
	"io"
	"slices"

	"sluice/shared/record"
)

// layout puts an item's attributes in the order of a dataset's columns. Those that are no column follow, as they are met.
type layout struct {
	names     []string
	positions map[string]int
	values    []record.Value
	// filled has the indexes of the values that the latest item has, ascending.
	filled []int
	// order has the same in the item's order, which the next item is likely to share.
	order []int
}

func newLayout(columns []string) *layout {
	l := &layout{positions: map[string]int{}}
	for _, name := range columns {
		l.add(name)
	}
	return l
}

func (l *layout) add(name string) int {
	l.positions[name] = len(l.names)
	l.names, l.values = append(l.names, name), append(l.values, record.Value{})
	return len(l.names) - 1
}

// positionOf tries the likely position first, and adds a name that is new.
func (l *layout) positionOf(name string, likely int) int {
	if likely >= 0 && l.names[likely] == name {
		return likely
	}
	at, known := l.positions[name]
	if !known {
		return l.add(name)
	}
	return at
}

// valuesOf returns the item's values, which match names. They are good until the next call.
func (l *layout) valuesOf(item record.Item) []record.Value {
	for _, at := range l.filled {
		l.values[at] = record.Value{}
	}
	previous := l.order
	l.order = l.order[:0]
	for name, value := range item.All() {
		likely := -1
		if len(l.order) < len(previous) {
			likely = previous[len(l.order)]
		}
		at := l.positionOf(name, likely)
		l.values[at] = value
		l.order = append(l.order, at)
	}
	l.filled = append(l.filled[:0], l.order...)
	slices.Sort(l.filled)
	return l.values
}

// Lines writes records as JSON Lines. It makes one Write for each, so its writer should buffer.
type Lines struct {
	out    io.Writer
	layout *layout
	// labels are the names, each quoted and with its colon.
	labels []string
	line   []byte
}

// NewLines returns a writer of records that have those columns.
func NewLines(out io.Writer, columns []string) *Lines {
	return &Lines{out: out, layout: newLayout(columns)}
}

// Lines returns a writer of the dataset's records.
func (d *Dataset) Lines(out io.Writer) *Lines { return NewLines(out, d.columnNames()) }

// Item writes a stored record.
func (l *Lines) Item(item record.Item) error {
	values := l.layout.valuesOf(item)
	_, err := l.out.Write(l.Encode(values, l.layout.filled))
	return err
}

// Encode returns the line of a record whose values match the columns, of which it takes those at the filled indexes.
// The line is good until the next call.
func (l *Lines) Encode(values []record.Value, filled []int) []byte {
	for _, name := range l.layout.names[len(l.labels):] {
		l.labels = append(l.labels, string(record.AppendQuoted(nil, name))+":")
	}
	line := append(l.line[:0], '{')
	for _, i := range filled {
		value := values[i]
		if value.Kind == record.Absent {
			continue
		}
		if len(line) > 1 {
			line = append(line, ',')
		}
		line = value.AppendJSON(append(line, l.labels[i]...))
	}
	l.line = append(line, '}', '\n')
	return l.line
}
