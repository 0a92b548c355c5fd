package xml

import (
	"errors"
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
	"sluice/shared/format/internal/xmlscan"
	"sluice/shared/record"
)

var errChanged = errors.New("the file changed while it was read")

// reader reads the values of elements whose shape is known.
type reader struct {
	in *cursor
	// line places the element being read, and its size is counted from start.
	line  int
	start int64
	// found is a stack of the members of the open elements.
	found []member
}

type member struct {
	node  *node
	value record.Value
}

// read returns the text and the members of the element that has just started. The slice is reused.
func (r *reader) read(shape *node) (string, []member) {
	r.line = r.in.Line()
	r.start = r.in.Offset()
	r.found = r.found[:0]
	text := r.readContent(shape, 0)
	return text, r.found
}

func cellOf(value record.Value) format.Cell {
	switch {
	case value.Text == "":
		return format.Cell{}
	case value.Kind == record.List:
		return format.Cell{Kind: format.List, Text: value.Text}
	case value.Kind == record.Map:
		return format.Cell{Kind: format.Map, Text: value.Text}
	default:
		return format.Cell{Kind: format.Untyped, Text: value.Text}
	}
}

// readContent reads the open element, inside depth lists and maps. It returns its text and pushes its members.
func (r *reader) readContent(n *node, depth int) string {
	base := len(r.found)
	var previous *node
	for _, attr := range r.in.Attrs {
		previous = r.known(n, r.in.nameOf(attr), previous)
		if previous != nil {
			r.found = append(r.found, member{node: previous, value: textValue(attr.Value)})
		}
	}
	text, hasList := "", false
	var more []byte
	counted := r.in.Offset()
	for token := r.in.next(); token == xmlscan.Start || token == xmlscan.Text; token = r.in.next() {
		switch {
		case r.in.Offset()-r.start > format.MaxRowSize:
			r.in.Stop(format.RowTooLarge("line", r.line))
		case token == xmlscan.Start:
			previous = r.known(n, r.in.name(), previous)
			if previous == nil {
				r.skip(counted)
			} else {
				value := r.element(previous, depth)
				r.found = append(r.found, member{node: previous, value: value})
			}
			counted = r.in.Offset()
		case !n.hasText:
		case text == "":
			text = r.in.Text
		default:
			more = append(more, r.in.Text...)
		}
	}
	for _, m := range r.found[base:] {
		hasList = hasList || m.node.repeats
	}
	if hasList {
		r.found = append(r.found[:base], groupLists(r.found[base:])...)
	}
	if more != nil {
		return text + string(more)
	}
	return text
}

func (r *reader) known(parent *node, seen name, previous *node) *node {
	n := parent.member(seen, previous)
	if n == nil && !parent.partial {
		r.in.Stop(errChanged)
	}
	return n
}

// skip passes over an element. What lies after the offset does not count towards the row's size.
func (r *reader) skip(after int64) {
	r.in.skip()
	r.start += r.in.Offset() - after
}

func (r *reader) element(n *node, depth int) record.Value {
	if n.repeats {
		depth++
	}
	if !n.isLeaf() {
		depth++
	}
	if depth > record.MaxDepth {
		r.in.Stop(recordpath.TooDeep(r.in.Line()))
	}
	base := len(r.found)
	text := textValue(r.readContent(n, depth))
	// In a list or a map, an attribute changes only its own element. A column's are split off later, by its type.
	hasValue := func(m member) bool { return m.value.Kind != record.Absent }
	isInside := depth > 1
	if n.isLeaf() || isInside && !n.hasChildren() && !slices.ContainsFunc(r.found[base:], hasValue) {
		r.found = r.found[:base]
		return text
	}
	fields := append(make([]record.Field, 0, 8), record.Field{Name: n.textName, Value: text})
	for _, m := range r.found[base:] {
		fields = append(fields, record.Field{Name: m.node.label, Value: m.value})
	}
	r.found = r.found[:base]
	value := record.MapOf(fields)
	if value.Text != "" {
		return value
	}
	return record.Value{}
}

func textValue(text string) record.Value {
	text = strings.TrimSpace(text)
	if text != "" {
		return record.StringOf(text)
	}
	return record.Value{}
}

// groupLists joins the members of each node that repeats into one list. It reuses members.
func groupLists(members []member) []member {
	slices.SortStableFunc(members, func(a, b member) int { return a.node.index - b.node.index })
	grouped := members[:0]
	for at := 0; at < len(members); {
		first := members[at]
		var values []record.Value
		for ; at < len(members) && members[at].node == first.node; at++ {
			values = append(values, members[at].value)
		}
		if first.node.repeats && (len(values) > 1 || first.value.Kind != record.Absent) {
			first.value = record.ListOf(values)
		}
		grouped = append(grouped, first)
	}
	return grouped
}
