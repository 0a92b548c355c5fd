package job

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"sluice/shared/format"
)

// Position is where a column stands in a line of fixed width. Characters count from 1, and both ends are included.
type Position struct {
	// Name is the column's stored name.
	Name        string
	First, Last int
}

// Positions returns the columns that declare a position, from left to right. In a parsed job they do not overlap.
func (s Shape) Positions() []Position {
	var positions []Position
	for name, column := range s.Columns {
		position, valid := parsePosition(name, column.Position)
		if valid {
			positions = append(positions, position)
		}
	}
	slices.SortFunc(positions, func(a, b Position) int { return cmp.Or(a.First-b.First, cmp.Compare(a.Name, b.Name)) })
	return positions
}

var positionSyntax = regexp.MustCompile(`^\s*(\d{1,7})\s*(?:[-–]\s*(\d{1,7})\s*)?$`)

// parsePosition reads 1-10, or 7 for a single character.
func parsePosition(name, text string) (position Position, valid bool) {
	match := positionSyntax.FindStringSubmatch(text)
	if match == nil {
		return Position{}, false
	}
	first, _ := strconv.Atoi(match[1])
	last, _ := strconv.Atoi(cmp.Or(match[2], match[1]))
	return Position{Name: name, First: first, Last: last}, first >= 1 && first <= last && last <= format.MaxRowSize
}

func (p *problems) checkPositions(at settingPath, m *Method) {
	pathOf := func(name string) settingPath { return at.key("columns").key(name).key("position") }
	isFixed := m.Format == Fixed
	declared := false
	for _, name := range slices.Sorted(maps.Keys(m.Columns)) {
		text := m.Columns[name].Position
		if text == "" {
			continue
		}
		declared = true
		_, valid := parsePosition(name, text)
		switch {
		case !valid:
			p.addf(pathOf(name), "%q is not a position; give the first and the last character, counted from 1, such as 1-10", text)
		case !isFixed && !p.unparsed[at.key("file_format")]:
			p.addf(pathOf(name), "only for fixed width; set file_format to fixed, or remove it")
		}
	}
	if isFixed && !declared {
		p.addf(at.key("columns"), "missing; give each column of a fixed-width file a position, such as 1-10")
	}
	positions := m.Positions()
	for i := 1; i < len(positions); i++ {
		before, next := positions[i-1], positions[i]
		if next.First <= before.Last {
			p.addf(pathOf(next.Name), "starts at %d, but %s ends at %d; positions include both ends, so these overlap", next.First, before.Name, before.Last)
		}
	}
}
