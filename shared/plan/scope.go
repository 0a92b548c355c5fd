package plan

import (
	"slices"
	"strings"

	"sluice/shared/job"
	"sluice/shared/record"
)

// scope is the part of a table that a file speaks for, beyond the keys that it names.
type scope struct {
	wholeTable bool
	groups
	// ceded are the groups that newer files have replaced.
	ceded []groups
}

// groups is a set of combinations of values in some columns.
type groups struct {
	within []string
	held   map[string]bool
}

func newScope(file File) scope {
	s := scope{wholeTable: file.Method.Action == job.Replace && len(file.Method.ReplaceWithin) == 0}
	s.held = map[string]bool{}
	for _, name := range file.Method.ReplaceWithin {
		for _, column := range file.Table.Columns {
			if record.SameName(column.Name, name) {
				s.within = append(s.within, column.Name)
			}
		}
	}
	return s
}

// of returns the item's group. An item that lacks one of the values is in none,
// so that one incomplete row cannot replace all the others.
func (g groups) of(item record.Item) (string, bool) {
	values := make([]string, len(g.within))
	for i, name := range g.within {
		if values[i] = record.KeyText(item.Get(name).Text); values[i] == "" {
			return "", false
		}
	}
	return record.JoinKey(values...), true
}

func (g groups) hold(item record.Item) bool {
	if len(g.held) == 0 {
		return false
	}
	group, ok := g.of(item)
	return ok && g.held[group]
}

func (s *scope) include(item record.Item) {
	if len(s.within) == 0 {
		return
	}
	if group, ok := s.of(item); ok && !s.held[group] {
		s.held[strings.Clone(group)] = true
	}
}

func (s *scope) cede(within []string, group string) {
	if last := len(s.ceded) - 1; last < 0 || !slices.Equal(s.ceded[last].within, within) {
		s.ceded = append(s.ceded, groups{within, map[string]bool{}})
	}
	s.ceded[len(s.ceded)-1].held[strings.Clone(group)] = true
}

func (s *scope) covers(item record.Item) bool { return s.wholeTable || s.hold(item) }

func (s *scope) hasCeded(item record.Item) bool {
	return slices.ContainsFunc(s.ceded, func(g groups) bool { return g.hold(item) })
}
