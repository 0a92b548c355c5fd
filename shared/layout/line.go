package layout

import (
	"slices"

	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
	"sluice/shared/internal/words"
	"sluice/shared/record"
)

// line is a row with its cells classified. Only the few rows that may be something other than a record become lines.
type line struct {
	row     spool.Row
	classes []classify.Class
	shapes  []string
	// filled counts the cells that are not empty, which stand from first up to end.
	filled, first, end int
	values             int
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
	l := line{row: row, classes: make([]classify.Class, len(row.Cells)), shapes: make([]string, len(row.Cells))}
	for i, cell := range row.Cells {
		l.classes[i], l.shapes[i] = classify.Cell(cell)
		if l.classes[i] == classify.Blank {
			continue
		}
		if l.filled == 0 {
			l.first = i
		}
		if l.classes[i] == classify.Value {
			l.values++
		}
		l.filled++
		l.end = i + 1
	}
	return l
}

func (l line) text(position int) string { return l.row.Cell(position).Text }

func (l line) firstText() string { return l.text(l.first) }

func (l line) class(position int) classify.Class {
	if position >= len(l.classes) {
		return classify.Blank
	}
	return l.classes[position]
}

// count counts the cells that are not empty and pass the test.
func (l line) count(test func(text string) bool) int {
	count := 0
	for _, cell := range l.row.Cells {
		if cell.Text != "" && test(cell.Text) {
			count++
		}
	}
	return count
}

// countNames counts the cells that are among some folded names.
func (l line) countNames(names map[string]bool) int {
	return l.count(func(text string) bool { return names[record.FoldName(text)] })
}

// countNameLike counts the cells that are much like a column's name.
func (l line) countNameLike() int { return l.count(words.LooksLikeColumnName) }

// isPair reports whether the line is just a text and, next to it, one more cell.
func (l line) isPair() bool {
	return l.filled == 2 && l.end == l.first+2 && (l.class(l.first) == classify.Word || l.class(l.first) == classify.Code)
}

// isLabelled reports whether the line starts with a label such as "Valid from:". A row of nothing but labels is a header.
func (l line) isLabelled() bool {
	return classify.EndsAsLabel(l.firstText()) && (l.filled == 1 || !classify.EndsAsLabel(l.text(l.end-1)))
}

func (l line) isRemark() bool {
	return classify.IsRemark(l.firstText())
}

func (l line) isRule() bool { return classify.AreRules(l.row.Cells) }

// mayBeHeader reports whether the line has several cells, and no values but for several years or dates.
func (l line) mayBeHeader() bool {
	if l.row.Fault != "" || l.filled < 2 || l.isLabelled() || l.isRule() {
		return false
	}
	return l.values != 1 && !slices.Contains(l.shapes, classify.NumberShape) && !slices.Contains(l.shapes, classify.BooleanShape)
}
