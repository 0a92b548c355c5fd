package layout

import (
	"fmt"
	"strings"

	"sluice/shared/format"
	"sluice/shared/record"
	"sluice/shared/text"
)

// Column is a column of a sheet, with a name that no other has.
type Column struct {
	Name     string
	Position int
}

// Columns returns each column that has a name or a value. hasValues says, by position, which the records fill.
func (l *Layout) Columns(source Source, hasValues []bool) (columns []Column, warnings []string) {
	const remedy = "`columns.NAME.from` stores it under another name"
	warnf := func(message string, args ...any) {
		warnings = append(warnings, source.String()+": "+fmt.Sprintf(message, args...))
	}
	names := uniqueNames{inHeader: foldedSet(l.Names), taken: map[string]int{}}
	for position, hasValue := range extend(hasValues, len(l.Names)) {
		name, letters := l.name(position), format.ColumnLetters(position)
		if position < l.Left || position >= l.Right {
			if hasValue {
				warnf("column %s is outside the Excel table and is left out; extend the table to take it in", letters)
			}
			continue
		}
		unique := name
		switch {
		case name != "" && names.taken[record.FoldName(name)] == 0:
		case !hasValue:
			continue
		case name != "":
			unique = names.unused(name)
			warnf("the name %s is repeated in column %s, which is read as %s; %s", text.Quote(name), letters, text.Quote(unique), remedy)
		default:
			unique = names.unused(defaultName(position))
			if l.Header != nil || l.Kind == format.Named {
				warnf("column %s has values but no name, and is read as %q; %s", letters, unique, remedy)
			}
		}
		names.taken[record.FoldName(unique)]++
		columns = append(columns, Column{Name: strings.Clone(unique), Position: position})
	}
	return columns, warnings
}

// PositionOf returns the position of the first column of that name, or -1.
func (l *Layout) PositionOf(name string) int {
	hasNames := l.Header != nil || l.Names != nil
	for position := l.Left; position < l.Right; position++ {
		own := l.name(position)
		if !hasNames {
			own = defaultName(position)
		}
		if own != "" && record.SameName(own, name) {
			return position
		}
	}
	return -1
}

func defaultName(position int) string { return fmt.Sprintf("column_%d", position+1) }

// foldedSet leaves out empty names.
func foldedSet(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[record.FoldName(name)] = true
	}
	delete(set, "")
	return set
}

// uniqueNames numbers the names that repeat. Its keys are folded.
type uniqueNames struct {
	inHeader map[string]bool
	// taken has the last number tried for each name, so that many repeats stay quick.
	taken map[string]int
}

// unused returns base, or the first of base_2, base_3 and so on that no column has.
func (u uniqueNames) unused(base string) string {
	folded := record.FoldName(base)
	name := base
	for u.inHeader[record.FoldName(name)] || u.taken[record.FoldName(name)] > 0 {
		u.taken[folded] = max(u.taken[folded], 1) + 1
		name = fmt.Sprintf("%s_%d", base, u.taken[folded])
	}
	return name
}
