package classify

import (
	"maps"
	"slices"
	"strings"

	"sluice/shared/internal/words"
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

// MayLabelTable reports whether a line of two cells may be a label and its value above the header. That is so if its second
// cell is no usual name, and just one row under it has such a name there: beside another name, or over values.
func MayLabelTable(l Line, rows []Line) bool {
	const mostLabels = 5
	second := l.First + 1
	hasName := func(row Line) bool { return words.LooksLikeColumnName(row.Text(second)) }
	at := slices.IndexFunc(rows, hasName)
	if !l.IsPair() || hasName(l) || at < 0 || at >= min(mostLabels, len(rows)-1) {
		return false
	}
	candidate, under := rows[at], rows[at+1:]
	overValues := !slices.ContainsFunc(under, func(row Line) bool { return row.Class(second) != Value })
	return candidate.IsPair() && !slices.ContainsFunc(under, hasName) && (candidate.CountNameLike() == 2 || overValues)
}

// NamesColumns reports whether half the line's cells are types, tags, usual names, or the header's names in another spelling.
// That tells vendor_id from a value such as jane_doe.
func NamesColumns(l, header Line) bool {
	names := 0
	for _, position := range l.Row.Filled {
		text := l.Text(position)
		firstWord, _, _ := strings.Cut(header.Text(position), " ")
		echoesHeader := len(firstWord) > 2 && strings.Contains(strings.ToLower(text), strings.ToLower(firstWord))
		if echoesHeader || typeName.MatchString(text) || strings.HasPrefix(text, "#") || words.LooksLikeColumnName(text) {
			names++
		}
	}
	return names*2 >= l.Filled
}

// NamesKey reports whether the line starts with one word that usually names a key, such as id or SKU.
func NamesKey(l Line) bool {
	first := l.FirstText()
	return !strings.Contains(first, " ") && words.LooksLikeColumnName(first) && words.SuggestsCode(first)
}

// NumbersColumns reports whether two neighbouring cells are numbered names, such as col1 and col2, which no row under them continues.
func NumbersColumns(l Line, rows []Line) bool {
	for _, position := range l.Row.Filled {
		name, next := l.Text(position), l.Text(position+1)
		isSeries := l.Class(position) == Code && StartsLower(name) && name != next && Stem(name) == Stem(next)
		continues := func(row Line) bool { return Stem(row.Text(position)) == Stem(name) }
		if isSeries && !slices.ContainsFunc(rows, continues) {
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
