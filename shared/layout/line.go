package layout

import (
	"slices"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// cellClass is what a cell seems to be. It is coarser than schema.Class, and all that finding a header or a footer needs.
type cellClass uint8

const (
	blank cellClass = iota
	// placeholder stands in for a value: n/a, a dash, an error.
	placeholder
	textual
	numeric
	temporal
	logical
)

func (c cellClass) isValue() bool { return c >= numeric }

func classOf(cell format.Cell) cellClass {
	switch schema.ClassOf(cell) {
	case schema.ClassNumber:
		return numeric
	case schema.ClassDate, schema.ClassDateTime, schema.ClassTime, schema.ClassShortYear, schema.ClassZeroDate:
		return temporal
	case schema.ClassBoolean:
		return logical
	case schema.ClassError:
		return placeholder
	}
	switch {
	case cell.Kind == format.Empty:
		return blank
	case cell.Kind == format.Padded || notation.IsAmount(cell.Text):
		return numeric
	case placeholderWords.Has(cell.Text) || isRuler(cell.Text):
		return placeholder
	default:
		return textual
	}
}

// line is a row with its cells classified. Only the few rows that may be a header, a footer or a total become lines.
type line struct {
	row     spool.Row
	classes []cellClass
	// filled counts the cells that are not empty, which stand from first up to end.
	filled, first, end int
	// values counts the numbers, dates, times and booleans.
	values int
	// afterBlank says that a blank row comes before it.
	afterBlank bool
}

func linesOf(rows []spool.Row) []line {
	lines := make([]line, len(rows))
	for i, row := range rows {
		lines[i] = lineOf(row)
	}
	return lines
}

func lineOf(row spool.Row) line {
	l := line{row: row, classes: make([]cellClass, len(row.Cells))}
	for i, cell := range row.Cells {
		class := classOf(cell)
		l.classes[i] = class
		if class == blank {
			continue
		}
		if l.filled == 0 {
			l.first = i
		}
		if class.isValue() {
			l.values++
		}
		l.filled++
		l.end = i + 1
	}
	return l
}

func (l line) text(position int) string { return l.row.Cell(position).Text }

func (l line) class(position int) cellClass {
	if position >= len(l.classes) {
		return blank
	}
	return l.classes[position]
}

// firstText returns the text of the first cell that is not empty.
func (l line) firstText() string { return l.text(l.first) }

// isPair reports whether the line is just a word and, next to it, a value.
func (l line) isPair() bool {
	return l.filled == 2 && l.end == l.first+2 && l.class(l.first) == textual
}

// isLabelled reports whether the line starts with a label such as "Valid from:". A row of nothing but labels is a header.
func (l line) isLabelled() bool {
	return endsAsLabel(l.firstText()) && (l.filled == 1 || !endsAsLabel(l.text(l.end-1)))
}

func (l line) isRemark() bool {
	return isComment(l.firstText()) || noteStart.MatchString(l.firstText())
}

func (l line) isRuler() bool { return areRulers(l.row.Cells) }

// areRulers tells a row of dashes from a record whose values are each a single dash.
func areRulers(cells []format.Cell) bool {
	return !slices.ContainsFunc(cells, func(c format.Cell) bool { return !isRuler(c.Text) }) &&
		slices.ContainsFunc(cells, func(c format.Cell) bool { return len(c.Text) > 1 && c.Text != "–" && c.Text != "—" })
}

func isFilled(cells []format.Cell) bool {
	return slices.ContainsFunc(cells, func(c format.Cell) bool { return c.Kind != format.Empty })
}

// countNames counts the cells that are among some folded names.
func (l line) countNames(names map[string]bool) int {
	if len(names) == 0 {
		return 0
	}
	count := 0
	for i, class := range l.classes {
		if class != blank && names[record.FoldName(l.text(i))] {
			count++
		}
	}
	return count
}

// countNameLike counts the cells that are much like a column's name.
func (l line) countNameLike() int {
	count := 0
	for i, class := range l.classes {
		if class == textual && looksLikeColumnName(l.text(i)) {
			count++
		}
	}
	return count
}

// mayBeHeader reports whether the line is all words, or words and then a series of years or dates.
func (l line) mayBeHeader() bool {
	if l.row.Fault != "" || l.filled < 2 || l.isLabelled() || l.isRuler() {
		return false
	}
	return l.values == 0 || l.values > 1 && l.isSeries()
}

// isSeries reports whether the line's values are all different years, or all different dates.
func (l line) isSeries() bool {
	series := blank
	seen := map[string]bool{}
	for i, class := range l.classes {
		if !class.isValue() {
			continue
		}
		text := l.text(i)
		isYear := class == numeric && len(text) == 4 && text >= "1900" && text <= "2100"
		if !isYear && class != temporal || series != blank && class != series || seen[text] {
			return false
		}
		series = class
		seen[text] = true
	}
	return true
}
