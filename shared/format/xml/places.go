package xml

import (
	"regexp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format/internal/recordpath"
)

var (
	prefixes = regexp.MustCompile(`[^./]*:`)
	// envelopeName is that of an element which describes the file, though it may have the fields of a record.
	envelopeName = regexp.MustCompile(`(?i)(?:header|footer|trailer|summary|totals?|metadata)$|^(?:head|meta|info|sender|receiver|recipient)$`)
)

// followAll takes paths that are parted by |. A file need not have records at each.
func followAll(root *node, recordPaths string) ([]*node, error) {
	var places []*node
	for recordPath := range strings.FieldsFuncSeq(recordPaths, func(r rune) bool { return r == '|' }) {
		found, err := follow(root, strings.TrimSpace(recordPath))
		if err != nil {
			return nil, err
		}
		for _, n := range found {
			if !slices.Contains(places, n) {
				places = append(places, n)
			}
		}
	}
	return places, nil
}

// follow finds the places of the records that a path names. A path from the root names one place.
// The end of a path also names the like elements further down, as in a chart of accounts, and after // it names every place.
func follow(root *node, recordPath string) ([]*node, error) {
	wanted := "." + recordpath.Normalize(prefixes.ReplaceAllString(recordPath, ""))
	if wanted == "." {
		return []*node{root}, nil
	}
	found := root.endingWith(wanted)
	if len(found) == 0 {
		return nil, nil
	}
	outermost := found[0]
	everywhere := strings.HasPrefix(recordPath, "//")
	isFromRoot := "."+dotted(outermost) == wanted && (outermost != root || strings.HasPrefix(recordPath, "/"))
	if len(found) == 1 || isFromRoot && !everywhere {
		return []*node{listIn(outermost)}, nil
	}
	var places []*node
	for _, n := range found {
		inRecord := slices.ContainsFunc(places, n.isUnder)
		isAlike := slices.ContainsFunc(places, n.isLike)
		isDeeper := n.depth() > outermost.depth() && n.isUnder(outermost.parent)
		switch {
		case n == outermost:
		case inRecord && !isAlike: // a field that has the record's name
			continue
		case everywhere || isDeeper && isAlike:
		case n.isLeaf() && !outermost.isLeaf():
			continue
		default:
			return nil, severalPlaces(found)
		}
		places = append(places, n)
	}
	for i, n := range places {
		places[i] = listIn(n)
	}
	return places, nil
}

func severalPlaces(found []*node) error {
	var paths []string
	for _, n := range found {
		paths = append(paths, dotted(n))
	}
	return fault.Refusalf("<%s> is not in one place; set `record_path` to one of %s, or to \"//%[1]s\" for them all",
		found[0].name.local, recordpath.List(paths))
}

// checkOnlyPlace refuses to guess the records' place if there are like elements elsewhere, or inside them.
func checkOnlyPlace(root, record *node) error {
	found := []*node{record}
	for _, n := range root.endingWith("." + record.name.local) {
		if n != record && !record.isUnder(n) && !n.isLeaf() && n.isLike(record) {
			found = append(found, n)
		}
	}
	if len(found) > 1 {
		return severalPlaces(found)
	}
	return nil
}

// checkOnlyName refuses to guess the records' name if an element beside them may be a record too.
func checkOnlyName(record *node) error {
	paths := []string{dotted(record)}
	for _, n := range record.parent.members {
		if n.name.local != record.name.local && n.mayBeRecordBeside(record) {
			paths = append(paths, dotted(n))
		}
	}
	if len(paths) == 1 {
		return nil
	}
	shown := paths[:min(len(paths), recordpath.Shown)]
	return fault.Refusalf("the records at %q have something like them beside them, at %s; "+
		"set `record_path` to %q to read them all, or to %[1]q to leave that out", paths[0], recordpath.List(paths[1:]), strings.Join(shown, "|"))
}

// mayBeRecordBeside reports whether n has the record's name in other letter case, is like it, or has just its first field.
func (n *node) mayBeRecordBeside(record *node) bool {
	if n.isLeaf() || envelopeName.MatchString(n.name.local) {
		return false
	}
	hasOnlyKey := len(n.members) == 1 && n.members[0].name == record.members[0].name
	return strings.EqualFold(n.name.local, record.name.local) || n.isLike(record) || hasOnlyKey
}

// endingWith returns the elements whose path ends so, the outermost first.
// Of those that differ only in a namespace it has the first, and leftOutUnder refuses the others.
func (n *node) endingWith(wanted string) []*node {
	var found []*node
	seen := map[string]bool{}
	for level := []*node{n}; len(level) > 0; {
		var next []*node
		for _, m := range level {
			next = append(next, m.members...)
			if m.name.attribute || !strings.HasSuffix(wanted, "."+m.name.local) {
				continue
			}
			path := "." + dotted(m)
			if strings.HasSuffix(path, wanted) && !seen[path] {
				seen[path] = true
				found = append(found, m)
			}
		}
		level = next
	}
	return found
}

// listIn lets a path stop at the element around the records, as a path in JSON stops at the array.
func listIn(n *node) *node {
	if !n.repeats && !n.hasText && len(n.members) == 1 && !n.members[0].isLeaf() && slices.Contains(listsUnder(n), n.members[0]) {
		return n.members[0]
	}
	return n
}

func (n *node) depth() int {
	if n.parent == nil {
		return 0
	}
	return n.parent.depth() + 1
}

func (n *node) isUnder(above *node) bool {
	return above == nil || slices.Contains(n.parent.trail(), above)
}

// isLike reports whether both are plain values, or share most of the fields of the one that has fewer.
// A lone field is a reference to a record rather than a record, unless that is all the other has.
func (n *node) isLike(other *node) bool {
	if n.isLeaf() || other.isLeaf() {
		return n.isLeaf() && other.isLeaf()
	}
	shared := 0
	for _, m := range n.members {
		if other.byName[m.name] != nil {
			shared++
		}
	}
	fields := 0
	for _, m := range other.members {
		if m.isLeaf() {
			fields++
		}
	}
	return shared*2 > min(len(n.members), len(other.members)) && shared >= min(2, fields)
}

// mergedShape returns one shape for the records of all the places. A record inside another is no part of that one.
func mergedShape(places []*node) *node {
	if len(places) == 1 {
		return places[0]
	}
	shape := &node{name: places[0].name, prefix: places[0].prefix}
	for _, place := range places {
		shape.merge(place)
	}
	shape.dropRecords()
	return shape
}

func (n *node) merge(other *node) {
	n.hasText = n.hasText || other.hasText
	for _, m := range other.members {
		own := n.byName[m.name]
		if own == nil {
			own = n.addMember(m.name, m.prefix)
		}
		own.repeats = own.repeats || m.repeats
		own.isRecord = own.isRecord || m.isRecord
		if !m.isRecord {
			own.merge(m)
		}
	}
}

// dropRecords removes the records under n, and the elements that hold nothing else.
func (n *node) dropRecords() {
	all := n.members
	n.members = nil
	for _, m := range all {
		m.dropRecords()
		if m.isRecord || m.partial && m.isLeaf() && !m.hasText {
			n.partial = true
			delete(n.byName, m.name)
			continue
		}
		m.index = len(n.members)
		n.members = append(n.members, m)
	}
}
