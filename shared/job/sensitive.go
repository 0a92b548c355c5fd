package job

import (
	"maps"
	"slices"

	"sluice/shared/record"
)

// SensitiveColumns returns the columns that are declared sensitive, those that a dataset remembers as such
// unless they are declared otherwise, and those that are computed from either.
func (s Shape) SensitiveColumns(remembered []string) []string {
	var names []string
	isListed := func(name string) bool {
		return slices.ContainsFunc(names, func(listed string) bool { return record.SameName(listed, name) })
	}
	for _, name := range remembered {
		if s.Column(name).Sensitive == nil {
			names = append(names, name)
		}
	}
	for found := true; found; {
		found = false
		for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
			column := s.Columns[name]
			isSensitive := slices.ContainsFunc(column.Value.Names(), isListed)
			if column.Sensitive != nil {
				isSensitive = *column.Sensitive
			}
			if isSensitive && !isListed(name) {
				names = append(names, name)
				found = true
			}
		}
	}
	return names
}
