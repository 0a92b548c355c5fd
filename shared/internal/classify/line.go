package classify

import (
	"slices"
	"strings"

	"sluice/shared/internal/spool"
	"sluice/shared/internal/words"
	"sluice/shared/record"
)

// Line is a row with its cells classified. Only the few rows that may be something other than a record become lines.
type Line struct {
	Row     spool.Row
	Classes []Class
	Shapes  []string
	// Filled counts the cells that are not empty, which stand from First up to End.
	Filled, First, End int
	Values             int
	// AfterBlank says that a blank row comes before it. The caller sets it.
	AfterBlank bool
}

// LinesOf classifies rows.
func LinesOf(rows []spool.Row) []Line {
	lines := make([]Line, len(rows))
	for i, row := range rows {
		lines[i] = LineOf(row)
	}
	return lines
}

// LineOf classifies a row, and keeps its cells.
func LineOf(row spool.Row) Line {
	l := Line{Row: row, Classes: make([]Class, len(row.Cells)), Shapes: make([]string, len(row.Cells))}
	for i, cell := range row.Cells {
		l.Classes[i], l.Shapes[i] = Cell(cell)
		if l.Classes[i] == Blank {
			continue
		}
		if l.Filled == 0 {
			l.First = i
		}
		if l.Classes[i] == Value {
			l.Values++
		}
		l.Filled++
		l.End = i + 1
	}
	return l
}

// MostFilled returns the most cells that one of the lines fills.
func MostFilled(lines []Line) int {
	most := 0
	for _, l := range lines {
		most = max(most, l.Filled)
	}
	return most
}

// CommonestWidth returns the count of fields that most of the lines have.
func CommonestWidth(lines []Line, preferred int) int {
	counts := map[int]int{}
	for _, l := range lines {
		if l.Row.Fault == "" {
			counts[len(l.Row.Cells)]++
		}
	}
	best := preferred
	for _, l := range lines {
		if counts[len(l.Row.Cells)] > counts[best] {
			best = len(l.Row.Cells)
		}
	}
	return best
}

// Text returns the text at a position, which may be past the row's end.
func (l Line) Text(position int) string { return l.Row.Cell(position).Text }

// FirstText returns the text of the first cell that is not empty.
func (l Line) FirstText() string { return l.Text(l.First) }

// Class returns the class at a position, which may be past the row's end.
func (l Line) Class(position int) Class {
	if position >= len(l.Classes) {
		return Blank
	}
	return l.Classes[position]
}

// Count counts the cells that are not empty and pass the test.
func (l Line) Count(test func(text string) bool) int {
	count := 0
	for _, cell := range l.Row.Cells {
		if cell.Text != "" && test(cell.Text) {
			count++
		}
	}
	return count
}

// CountNames counts the cells that are among some folded names.
func (l Line) CountNames(names map[string]bool) int {
	return l.Count(func(text string) bool { return names[record.FoldName(text)] })
}

// CountNameLike counts the cells that are much like a column's name.
func (l Line) CountNameLike() int { return l.Count(words.LooksLikeColumnName) }

// IsName reports whether a cell is a usual name of a column, or is numbered like its neighbour, as col1 and col2 are.
func (l Line) IsName(position int) bool {
	const longestNumberedName = 12
	text := l.Text(position)
	isInSeries := func(other int) bool {
		return l.Class(other) == Code && l.Shapes[other] == l.Shapes[position] && l.Text(other) != text
	}
	isNumbered := l.Class(position) == Code && l.Shapes[position] != emailShape && !IsUpper(text) && len(text) <= longestNumberedName
	return words.IsColumnName(text) || isNumbered && (isInSeries(position+1) || isInSeries(max(position-1, 0)))
}

// IsPeriod reports whether a cell is a year, a date or a time.
func (l Line) IsPeriod(position int) bool {
	return l.Shapes[position] == yearShape || l.Shapes[position] == dateShape
}

// HasOnlyNames reports whether each of the line's cells is much like a column's name.
func (l Line) HasOnlyNames() bool { return l.CountNameLike() == l.Filled }

// HasOnlySystemNames reports whether each of the line's cells is written as LIFNR or vendor_id is.
func (l Line) HasOnlySystemNames() bool { return l.Count(IsSystemName) == l.Filled }

// SharesPrefix reports whether most of the line's cells start as its first does, as the names VNDNO, VNNAM and VNCTY do.
func (l Line) SharesPrefix() bool {
	const length = 2
	first := l.FirstText()
	if len(first) <= length {
		return false
	}
	sharing := l.Count(func(text string) bool { return strings.HasPrefix(text, first[:length]) })
	return sharing > 2 && sharing*2 > l.Filled
}

// HasRepeats reports whether two cells side by side have the same text, as when a merged cell is saved to each of its columns.
func (l Line) HasRepeats() bool {
	return slices.ContainsFunc(l.Row.Filled, func(position int) bool { return l.Text(position) == l.Text(position+1) })
}

// IsPair reports whether the line is just a text and, next to it, one more cell.
func (l Line) IsPair() bool {
	return l.Filled == 2 && l.End == l.First+2 && (l.Class(l.First) == Word || l.Class(l.First) == Code)
}

// IsLabelled reports whether the line starts with a label such as "Valid from:". A row of nothing but labels is a header.
func (l Line) IsLabelled() bool {
	return EndsAsLabel(l.FirstText()) && (l.Filled == 1 || !EndsAsLabel(l.Text(l.End-1)))
}

// IsRemark reports whether the line starts like a comment, or like a remark that reports often have.
func (l Line) IsRemark() bool {
	return IsComment(l.FirstText()) || remarkStart.MatchString(l.FirstText())
}

// IsSentence reports whether the line is one cell of prose.
func (l Line) IsSentence() bool { return l.Filled == 1 && IsProse(l.FirstText()) }

// StartsAsTotal reports whether the line's first text is a TotalsLabel.
func (l Line) StartsAsTotal() bool { return TotalsLabel(l.Row.Cells) == l.First }

// IsSummary reports whether the line is values under a label that follows a total, as "Average" and "VAT 19%" do.
func (l Line) IsSummary() bool {
	word, _, _ := strings.Cut(l.FirstText(), " ")
	return (summaryWords.Has(word) || totalsWords.Has(word)) && l.Values > 0 && l.Values == l.Filled-1
}

// IsStarred reports whether the line starts with SAP's mark of a total, which has a star for each level.
func (l Line) IsStarred() bool { return isStars(l.FirstText()) }

// HasOnlyTypes reports whether each of the line's cells names a type, as char(20) does.
func (l Line) HasOnlyTypes() bool { return l.Count(typeName.MatchString) == l.Filled }

// IsRule reports whether the line is only drawn, as ----- is.
func (l Line) IsRule() bool { return AreRules(l.Row.Cells) }

// MayBeHeader reports whether the line has several cells, and no values but for several years or dates.
func (l Line) MayBeHeader() bool {
	if l.Row.Fault != "" || l.Filled < 2 || l.IsLabelled() || l.IsRule() {
		return false
	}
	return l.Values != 1 && !slices.Contains(l.Shapes, numberShape) && !slices.Contains(l.Shapes, booleanShape)
}
