package classify

import (
	"maps"
	"slices"
	"strings"
)

// AreFixedWidth reports whether a rule in pieces is under the first line, or runs of spaces line up in the first field of most lines.
// Values may hold two spaces by chance, so those count only if the first line has a run too.
func AreFixedWidth(lines []Line) bool {
	first := lines[0].Text(0)
	hasGap := strings.Contains(first, "  ")
	if lines[0].Filled > 1 && !hasGap {
		return false
	}
	if len(lines) > 1 && lines[1].IsRule() && strings.Contains(lines[1].FirstText(), "-- -") {
		return true
	}
	gaps := map[int]int{} // by position, the lines that have two spaces there
	for _, l := range lines {
		text := []rune(l.Text(0))
		for i := 1; i < len(text); i++ {
			if text[i-1] == ' ' && text[i] == ' ' {
				gaps[i]++
			}
		}
	}
	maps.DeleteFunc(gaps, func(_, count int) bool { return count*2 <= len(lines) })
	return len(gaps) > 1 || len(gaps) > 0 && hasGap
}

// AreUnsplit reports whether a header of one cell and most rows under it hold the same delimiter,
// as they do when a spreadsheet has opened delimited text as one column.
func AreUnsplit(header Line, rows []Line) bool {
	for _, delimiter := range []string{",", ";", "|", "\t"} {
		holdsFields := func(l Line) bool {
			return strings.Count(l.FirstText(), delimiter) > strings.Count(l.FirstText(), delimiter+" ")
		}
		others := slices.DeleteFunc(slices.Clone(rows), holdsFields)
		if header.Filled == 1 && holdsFields(header) && len(others)*2 < len(rows) {
			return true
		}
	}
	return false
}

// LookLikeTable tells the lines of a table from those of a cover or a page of notes.
func LookLikeTable(lines []Line) bool {
	prose := 0
	for _, l := range lines {
		switch {
		case l.IsLabelled(), l.IsSentence(), l.Filled == 1 && l.IsRemark():
			prose++
		case l.Filled > 1:
			return true
		}
	}
	return len(lines) > 1 && prose*2 < len(lines)
}
