package xml

import (
	"cmp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
)

// layout is where the records are, and what they look like.
type layout struct {
	root   *node
	places []*node
	// record is the shape that the records of all the places share.
	record *node
	// names has the record's members, any text of its own, the attributes of its texts, and the enclosing values.
	names []string
	// views have only the wanted members of each element that records take values from.
	views    map[*node]*node
	warnings []string
}

func locate(root *node, options Options) (*layout, error) {
	places, err := findPlaces(root, options.RecordPath)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		place.isRecord = true
		for _, n := range place.trail() {
			n.leadsToRecords = true
			n.holdsRecords = n.holdsRecords || n != place
		}
	}
	l := &layout{root: root, places: places, record: mergedShape(places), views: map[*node]*node{}}
	l.record.assignLabels()
	l.record.markLists()
	l.nameColumns()
	l.addEnclosing(options.Enclosing)
	if len(l.names) > format.MaxColumns+1 {
		return nil, format.TooManyColumns("line", 1)
	}
	leftOut, err := leftOutUnder(root)
	l.warnings = recordpath.LeftOut(dotted(places[0]), leftOut)
	return l, err
}

func (l *layout) nameColumns() {
	for _, m := range l.record.members {
		l.names = append(l.names, m.label)
	}
	switch {
	case l.record.hasText && l.record.isLeaf():
		l.names = append(l.names, l.record.name.local)
	case l.record.hasText:
		l.names = append(l.names, l.record.textName)
	}
	for _, m := range l.record.members {
		if !m.isTextWithAttributes() {
			continue
		}
		for _, attribute := range m.members {
			m.attributeColumns = append(m.attributeColumns, attributeColumn{node: attribute, column: len(l.names)})
			l.names = append(l.names, m.label+"@"+strings.TrimPrefix(attribute.label, "@"))
		}
	}
}

// leftOutUnder names the data that is neither in a record nor taken by one.
func leftOutUnder(n *node) ([]string, error) {
	if n.isRecord {
		return nil, nil
	}
	var leftOut, further []string
	if n.hasText {
		leftOut = append(leftOut, "the text of "+dotted(n))
	}
	for _, m := range n.members {
		if !m.leadsToRecords {
			if !m.isWanted && (m.hasText || !m.isLeaf()) {
				leftOut = append(leftOut, dotted(m))
			}
			continue
		}
		for _, other := range n.members {
			if !other.leadsToRecords && other.name.local == m.name.local && !other.name.attribute {
				return nil, fault.Refusalf("<%s> occurs in two namespaces, %q and %q; "+
					"put all the records in one", m.name.local, m.name.space, other.name.space)
			}
		}
		under, err := leftOutUnder(m)
		if err != nil {
			return nil, err
		}
		further = append(further, under...)
	}
	return append(leftOut, further...), nil
}

func dotted(n *node) string { return strings.Join(n.path(), ".") }

func findPlaces(root *node, recordPath string) ([]*node, error) {
	nodes := listsUnder(root)
	candidates := make([]recordpath.Candidate, len(nodes))
	for i, n := range nodes {
		candidates[i].Path = n.path()
		if i < recordpath.Shown {
			candidates[i].Beside = fieldsAround(n)
		}
	}
	if recordPath != "" {
		found, err := followAll(root, recordPath)
		if found != nil || err != nil {
			return found, err
		}
		innermost := soleRecord(root)
		if innermost.isLeaf() && !innermost.hasText { // a file of no records
			return []*node{innermost}, nil
		}
		return nil, recordpath.Missing(recordPath, candidates)
	}
	chosen, err := recordpath.Choose(candidates)
	if err != nil {
		return nil, err
	}
	if chosen < 0 {
		return []*node{soleRecord(root)}, nil
	}
	return nodes[chosen : chosen+1], cmp.Or(checkOnlyPlace(root, nodes[chosen]), checkOnlyName(nodes[chosen]))
}

// listsUnder returns the outermost elements that repeat, or are named as if they might.
// The names make a file of one record read like yesterday's of many.
func listsUnder(n *node) []*node {
	var lists []*node
	for _, m := range n.members {
		switch {
		case m.isLeaf():
		case m.repeats || isPluralOf(n.name.local, m.name.local):
			lists = append(lists, m)
		default:
			inner := listsUnder(m)
			if len(inner) == 0 && isUsualRecord(m) {
				inner = []*node{m}
			}
			lists = append(lists, inner...)
		}
	}
	return lists
}

func isUsualRecord(n *node) bool {
	return slices.Contains([]string{"record", "row", "item", "entry"}, strings.ToLower(n.name.local))
}

func isPluralOf(plural, singular string) bool {
	plural, singular = strings.ToLower(plural), strings.ToLower(singular)
	return slices.Contains([]string{
		singular + "s", singular + "es", strings.TrimSuffix(singular, "y") + "ies",
		singular + "list", singular + "_list", singular + "set", "arrayof" + singular,
	}, plural)
}

// fieldsAround names the plain fields of the elements above n. The root's attributes describe the file.
func fieldsAround(n *node) []string {
	var names []string
	for _, above := range n.parent.trail() {
		for _, m := range above.members {
			if m.isLeaf() && m.hasText && (above.parent != nil || !m.name.attribute || strings.EqualFold(m.name.local, "id")) {
				names = append(names, m.name.local)
			}
		}
	}
	return names
}

// soleRecord goes down through elements that only wrap one other.
func soleRecord(n *node) *node {
	children := slices.DeleteFunc(slices.Clone(n.members), func(m *node) bool { return m.name.attribute })
	if len(children) != 1 || n.hasText || n.repeats || len(fieldsAround(children[0])) > 0 && len(children) < len(n.members) {
		return n
	}
	only := children[0]
	if only.isLeaf() && only.hasText && !only.repeats {
		return n
	}
	return soleRecord(children[0])
}
