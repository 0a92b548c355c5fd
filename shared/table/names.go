package table

import (
	"fmt"
	"strings"

	"sluice/shared/format"
	"sluice/shared/layout"
	"sluice/shared/record"
	"sluice/shared/text"
)

// sheetColumn is a column of a sheet, with a name that no other has.
type sheetColumn struct {
	Name     string
	Position int
}

// sheetColumns returns each column that has a name or a value. hasValues says, by position, which the records fill.
func sheetColumns(l *layout.Layout, source layout.Source, hasValues []bool) (columns []sheetColumn, warnings []string) {
	const remedy = "`columns.NAME.from` stores it under another name"
	warnf := func(message string, args ...any) {
		warnings = append(warnings, source.String()+": "+fmt.Sprintf(message, args...))
	}
	names := uniqueNames{inHeader: l.FoldedNames(), taken: map[string]int{}}
	for position := range max(len(hasValues), len(l.Names)) {
		hasValue := position < len(hasValues) && hasValues[position]
		name, letters := l.Name(position), format.ColumnLetters(position)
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
			unique = names.unused(layout.DefaultName(position))
			if l.Header != nil || l.Kind == format.Named {
				warnf("column %s has values but no name, and is read as %q; %s", letters, unique, remedy)
			}
		}
		names.taken[record.FoldName(unique)]++
		columns = append(columns, sheetColumn{Name: strings.Clone(unique), Position: position})
	}
	return columns, warnings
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

// cellRange returns the table's cells in the manner of a spreadsheet, such as A4:F120, given the number of its last row.
func cellRange(l *layout.Layout, columns []sheetColumn, bottom int) string {
	if l.Kind == format.Named || bottom == 0 {
		return ""
	}
	left, right := 0, 0
	if len(columns) > 0 {
		left = columns[0].Position
		right = columns[len(columns)-1].Position
	}
	return fmt.Sprintf("%s%d:%s%d", format.ColumnLetters(left), max(l.HeaderTop, 1), format.ColumnLetters(right), bottom)
}
