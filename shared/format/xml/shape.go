package xml

import (
	"slices"
	"strconv"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/xmlscan"
)

const maxNodes = 4 * format.MaxColumns

// node is what all the elements or attributes at one path have in common.
type node struct {
	name     name
	prefix   string
	parent   *node
	index    int     // among the parent's members
	members  []*node // attributes and children, in order of first appearance
	byName   map[name]*node
	repeats  bool
	hasText  bool
	count    int
	seenIn   int // the parent's count when this was last seen
	label    string
	textName string

	// isRecord marks the places of the records, holdsRecords what stands above one, and leadsToRecords both.
	isRecord, holdsRecords, leadsToRecords bool
	// isWanted says that records take a value from here, and enclosing is what the records of this place take.
	isWanted  bool
	enclosing []enclosingValue
	// partial says that the elements have more than these members, and that the rest is to be skipped.
	partial bool
	// attributeColumns are those of a record's field that is text with attributes.
	attributeColumns []attributeColumn
}

type attributeColumn struct {
	node   *node
	column int
}

func (n *node) addMember(named name, prefix string) *node {
	m := &node{name: named, prefix: prefix, parent: n, index: len(n.members)}
	if n.byName == nil {
		n.byName = map[name]*node{}
	}
	n.members = append(n.members, m)
	n.byName[named] = m
	return m
}

func (n *node) hasChildren() bool {
	return slices.ContainsFunc(n.members, func(m *node) bool { return !m.name.attribute })
}

func (n *node) isTextWithAttributes() bool {
	return n.hasText && !n.repeats && n.textName == format.TextName && !n.hasChildren()
}

// member tries the one after the previous first, as elements mostly keep one order.
func (n *node) member(wanted name, previous *node) *node {
	likely := 0
	if previous != nil {
		likely = previous.index + 1
	}
	if likely < len(n.members) && n.members[likely].name == wanted {
		return n.members[likely]
	}
	return n.byName[wanted]
}

func (n *node) isLeaf() bool { return len(n.members) == 0 }

// trail returns the nodes from the root down to n.
func (n *node) trail() []*node {
	if n == nil {
		return nil
	}
	return append(n.parent.trail(), n)
}

func (n *node) path() []string {
	var path []string
	for _, step := range n.trail() {
		path = append(path, step.name.local)
	}
	return path
}

// assignLabels names the members under n. Names that collide keep their prefix, or gain an @.
func (n *node) assignLabels() {
	uses, taken := map[string]int{}, map[string]int{}
	for _, m := range n.members {
		uses[m.name.local]++
	}
	unique := func(label string) string {
		taken[label]++
		if taken[label] > 1 {
			return label + "#" + strconv.Itoa(taken[label])
		}
		return label
	}
	for _, m := range n.members {
		label := m.name.local
		if uses[label] > 1 && m.prefix != "" {
			label = m.prefix + ":" + label
		} else if uses[label] > 1 && m.name.attribute {
			label = "@" + label
		}
		m.label = unique(label)
		m.assignLabels()
	}
	n.textName = unique(format.TextName)
}

// markLists makes a list of a <phone> in <phones>, so that it has one shape also in a file where it never repeats.
func (n *node) markLists() {
	for _, m := range n.members {
		for _, inner := range m.members {
			inner.repeats = inner.repeats || !inner.name.attribute && isPluralOf(m.name.local, inner.name.local)
		}
		m.markLists()
	}
}

// shapeReader is the first pass, which builds the tree of nodes.
type shapeReader struct {
	in               *cursor
	nodes, nameBytes int
}

func (s *shapeReader) element(n *node) {
	n.count++
	var previous *node
	for _, attr := range s.in.Attrs {
		previous = s.visit(n, s.in.nameOf(attr), attr.Prefix, previous)
		previous.hasText = previous.hasText || !isBlank(attr.Value)
	}
	for {
		switch s.in.next() {
		case xmlscan.Start:
			previous = s.visit(n, s.in.name(), s.in.Prefix, previous)
			s.element(previous)
		case xmlscan.Text:
			n.hasText = n.hasText || !isBlank(s.in.Text)
		default:
			return
		}
	}
}

func (s *shapeReader) visit(parent *node, seen name, prefix string, previous *node) *node {
	n := parent.member(seen, previous)
	if n == nil {
		s.nodes++
		s.nameBytes += len(seen.local) + len(seen.space) + len(prefix)
		if len(parent.members) == format.MaxColumns {
			s.in.Stop(format.TooManyColumns("line", s.in.Line()))
		} else if s.nodes > maxNodes || s.nameBytes > 4*format.MaxRowSize {
			s.in.Stop(fault.Refusalf("line %d: the file has more kinds of element than the limit of %d; "+
				"give the records one element name", s.in.Line(), maxNodes))
		}
		seen.space, seen.local = strings.Clone(seen.space), strings.Clone(seen.local)
		n = parent.addMember(seen, strings.Clone(prefix))
	}
	n.repeats = n.repeats || n.seenIn == parent.count
	n.seenIn = parent.count
	return n
}
