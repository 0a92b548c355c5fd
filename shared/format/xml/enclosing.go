package xml

import (
	"slices"
	"strings"

	"sluice/shared/format/internal/recordpath"
	"sluice/shared/record"
)

// enclosingValue is where a column such as ../id is, for the records of one place.
type enclosingValue struct {
	column int
	// path leads from the enclosing element down to the value.
	path []*node
}

func (v enclosingValue) element() *node { return v.path[0].parent }

// addEnclosing makes a column of each of the names that some place has a value for.
func (l *layout) addEnclosing(names []string) {
	for _, name := range names {
		column := len(l.names)
		for _, place := range l.places {
			path := findEnclosing(place, recordpath.ParseEnclosing(name))
			if path == nil {
				continue
			}
			if len(l.names) == column {
				l.names = append(l.names, name)
			}
			place.enclosing = append(place.enclosing, enclosingValue{column: column, path: path})
			l.want(path[0])
		}
	}
}

// want adds a member to the view of its element.
func (l *layout) want(m *node) {
	view := l.views[m.parent]
	if view == nil {
		view = &node{partial: true, byName: map[name]*node{}}
		l.views[m.parent] = view
	}
	view.byName[m.name] = m
	m.isWanted = true
	m.assignLabels()
}

// findEnclosing counts every element on the way up, as XPath does. If that finds nothing, it passes over
// those that only wrap a list, such as <lines>, so that a name means the same as in JSON.
func findEnclosing(place *node, wanted recordpath.Enclosing) []*node {
	above := place.parent.trail()
	withoutWrappers := slices.DeleteFunc(slices.Clone(above), func(n *node) bool { return len(n.members) == 1 })
	for _, elements := range [][]*node{above, withoutWrappers} {
		if wanted.Up < 1 || wanted.Up > len(elements) {
			continue
		}
		path := elements[len(elements)-wanted.Up].pathTo(wanted.Path)
		if path != nil && !path[0].leadsToRecords {
			return path
		}
	}
	return nil
}

// pathTo returns the nodes under n that the dotted names lead through, or nil. With @ a name is an attribute's.
func (n *node) pathTo(names string) []*node {
	names, onlyAttribute := strings.CutPrefix(prefixes.ReplaceAllString(names, ""), "@")
	var found []*node
	for _, m := range n.members {
		rest, onPath := recordpath.CutName(names, m.name.local)
		switch {
		case !onPath || onlyAttribute && !m.name.attribute:
		case rest == "": // an element comes after an attribute of its name, and wins
			found = []*node{m}
		case !m.repeats:
			inner := m.pathTo(rest)
			if inner != nil {
				found = append([]*node{m}, inner...)
			}
		}
	}
	return found
}

// pick returns the value from among the wanted members of its enclosing element, and whether that mentions it.
func (v enclosingValue) pick(members []member) (record.Value, bool) {
	at := slices.IndexFunc(members, func(m member) bool { return m.node == v.path[0] })
	if at < 0 {
		return record.Value{}, false
	}
	value := members[at].value
	for _, step := range v.path[1:] {
		if value.Kind != record.Map {
			return record.Value{}, true
		}
		value = record.Item(value.Text).Get(step.label)
	}
	return value, true
}
