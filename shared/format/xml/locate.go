package xml

import (
	"regexp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format/internal/recordpath"
)

// layout is where the records are, and what they look like.
type layout struct {
	record   *node
	trail    []*node
	warnings []string
}

// names has one name for each of the record's members, then one for any text of its own.
func (l *layout) names() []string {
	var names []string
	for _, m := range l.record.members {
		names = append(names, m.label)
	}
	switch {
	case l.record.hasText && l.record.isLeaf():
		return []string{l.record.name.local}
	case l.record.hasText:
		return append(names, l.record.textName)
	default:
		return names
	}
}

func locate(root *node, recordPath string) (*layout, error) {
	record, err := findRecord(root, recordPath)
	if err != nil {
		return nil, err
	}
	record.assignLabels()
	record.markLists()
	l := &layout{record: record, trail: record.trail()}
	var leftOut []string
	for i, above := range l.trail[:len(l.trail)-1] {
		if above.hasText {
			leftOut = append(leftOut, "the text of "+dotted(above))
		}
		for _, m := range above.members {
			onTrail := l.trail[i+1]
			if m == onTrail {
				continue
			}
			if m.name.local == onTrail.name.local && !m.name.attribute {
				return nil, fault.Refusalf("<%s> occurs in two namespaces, %q and %q; "+
					"put all the records in one", m.name.local, onTrail.name.space, m.name.space)
			}
			if m.hasText || !m.isLeaf() {
				leftOut = append(leftOut, dotted(m))
			}
		}
	}
	l.warnings = recordpath.LeftOut(dotted(record), leftOut)
	return l, nil
}

func dotted(n *node) string { return strings.Join(n.path(), ".") }

func findRecord(root *node, recordPath string) (*node, error) {
	nodes := listsUnder(root)
	candidates := make([]recordpath.Candidate, len(nodes))
	for i, n := range nodes {
		candidates[i].Path = n.path()
		if i < recordpath.Shown {
			candidates[i].Beside = fieldsAround(n)
		}
	}
	if recordPath != "" {
		found := follow(root, recordPath)
		if found != nil {
			return found, nil
		}
		innermost := soleRecord(root)
		if innermost.isLeaf() && !innermost.hasText { // a file of no records
			return innermost, nil
		}
		return nil, recordpath.Missing(recordPath, candidates)
	}
	chosen, err := recordpath.Choose(candidates)
	if err != nil {
		return nil, err
	}
	if chosen < 0 {
		return soleRecord(root), nil
	}
	return nodes[chosen], nil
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

var prefixes = regexp.MustCompile(`[^./]*:`)

// follow finds the element whose path is the given one, or else the outermost whose path ends with it.
func follow(root *node, recordPath string) *node {
	wanted := "." + recordpath.Normalize(prefixes.ReplaceAllString(recordPath, ""))
	if wanted == "." {
		return root
	}
	for level := []*node{root}; len(level) > 0; {
		var found, next []*node
		for _, n := range level {
			if !n.name.attribute && strings.HasSuffix(wanted, "."+n.name.local) && strings.HasSuffix("."+dotted(n), wanted) {
				found = append(found, n)
			}
			next = append(next, n.members...)
		}
		if len(found) > 0 {
			return listIn(found)
		}
		level = next
	}
	return nil
}

// listIn lets a path stop at the element around the records, as a path in JSON stops at the array.
func listIn(found []*node) *node {
	n := found[0]
	switch {
	case slices.ContainsFunc(found, func(other *node) bool { return dotted(other) != dotted(n) }):
		return nil
	case !n.repeats && !n.hasText && len(n.members) == 1 && !n.members[0].isLeaf() && slices.Contains(listsUnder(n), n.members[0]):
		return n.members[0]
	default:
		return n
	}
}
