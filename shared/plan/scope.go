package plan

import (
	"strings"

	"sluice/shared/record"
)

// scope is the part of a table that a file replaces, beyond the keys that it names.
type scope struct {
	wholeTable bool
	// groups are those of replace_within that the file holds.
	groups groups
}

// groups is a set of combinations of values in some columns.
type groups struct {
	columns []string
	members map[string]bool
}

func newScope(file File) *scope {
	s := &scope{wholeTable: file.Method.IsSnapshot(), groups: groups{members: map[string]bool{}}}
	for _, name := range file.Method.ReplaceWithin {
		for _, column := range file.Table.Columns {
			if record.SameName(column.Name, name) {
				s.groups.columns = append(s.groups.columns, column.Name)
			}
		}
	}
	return s
}

// groupOf returns the item's group. An item that lacks one of the values is in none,
// so that one incomplete row cannot replace all the others.
func (g groups) groupOf(item record.Item) (string, bool) {
	values := make([]string, len(g.columns))
	for i, name := range g.columns {
		values[i] = record.KeyText(item.Get(name).Text)
		if values[i] == "" {
			return "", false
		}
	}
	return record.JoinKey(values...), true
}

func (g groups) contain(item record.Item) bool {
	if len(g.members) == 0 {
		return false
	}
	group, ok := g.groupOf(item)
	return ok && g.members[group]
}

func (g groups) add(item record.Item) {
	if len(g.columns) == 0 {
		return
	}
	group, ok := g.groupOf(item)
	if ok && !g.members[group] {
		g.members[strings.Clone(group)] = true
	}
}

// covers reports whether a stored row goes if the file lacks its key.
func (s *scope) covers(item record.Item) bool { return s.wholeTable || s.groups.contain(item) }
