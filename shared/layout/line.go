package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/internal/words"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// cellClass is what a cell seems to be. It is coarser than schema.Class.
type cellClass uint8

const (
	blank       cellClass = iota
	placeholder           // n/a, a dash, an error
	word                  // any other text
	code                  // text with a digit and no space, or an email address
	value                 // a number, date, time or boolean
)

// The shapes that are not spelled out by shapeOf.
const (
	numberShape  = "number"
	yearShape    = "year"
	dateShape    = "date"
	booleanShape = "boolean"
	serialShape  = "serial"
)

// classOf also returns the cell's shape, which the cells of one column tend to share. Most words have none.
func classOf(cell format.Cell) (cellClass, string) {
	switch schema.ClassOf(cell) {
	case schema.ClassNumber:
		if len(cell.Text) == 4 && cell.Text >= "1900" && cell.Text <= "2100" {
			return value, yearShape
		}
		return value, numberShape
	case schema.ClassDate, schema.ClassDateTime, schema.ClassTime, schema.ClassShortYear, schema.ClassZeroDate:
		return value, dateShape
	case schema.ClassBoolean:
		return value, booleanShape
	case schema.ClassError:
		return placeholder, ""
	}
	switch {
	case cell.Kind == format.Empty:
		return blank, ""
	case cell.Kind == format.Padded || notation.IsAmount(cell.Text):
		return value, numberShape
	case placeholderWords.Has(cell.Text) || isRule(cell.Text):
		return placeholder, ""
	case !strings.Contains(cell.Text, " ") && strings.ContainsAny(cell.Text, "0123456789@"):
		return code, shapeOf(cell.Text)
	case len(cell.Text) > 1 && isUpper(cell.Text) && capital.MatchString(cell.Text): // perhaps a country, a currency or an IBAN
		return word, shapeOf(cell.Text)
	default:
		return word, ""
	}
}

// line is a row with its cells classified. Only the few rows that may be something other than a record become lines.
type line struct {
	row     spool.Row
	classes []cellClass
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
	l := line{row: row, classes: make([]cellClass, len(row.Cells)), shapes: make([]string, len(row.Cells))}
	for i, cell := range row.Cells {
		l.classes[i], l.shapes[i] = classOf(cell)
		if l.classes[i] == blank {
			continue
		}
		if l.filled == 0 {
			l.first = i
		}
		if l.classes[i] == value {
			l.values++
		}
		l.filled++
		l.end = i + 1
	}
	return l
}

func (l line) text(position int) string { return l.row.Cell(position).Text }

func (l line) firstText() string { return l.text(l.first) }

func (l line) class(position int) cellClass {
	if position >= len(l.classes) {
		return blank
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
	return l.filled == 2 && l.end == l.first+2 && (l.class(l.first) == word || l.class(l.first) == code)
}

// isLabelled reports whether the line starts with a label such as "Valid from:". A row of nothing but labels is a header.
func (l line) isLabelled() bool {
	return endsAsLabel(l.firstText()) && (l.filled == 1 || !endsAsLabel(l.text(l.end-1)))
}

func (l line) isRemark() bool {
	return isComment(l.firstText()) || remarkStart.MatchString(l.firstText())
}

func (l line) isRule() bool { return areRules(l.row.Cells) }

// mayBeHeader reports whether the line has several cells, and no values but for several years or dates.
func (l line) mayBeHeader() bool {
	if l.row.Fault != "" || l.filled < 2 || l.isLabelled() || l.isRule() {
		return false
	}
	return l.values != 1 && !slices.Contains(l.shapes, numberShape) && !slices.Contains(l.shapes, booleanShape)
}

// areRules tells a row of dashes from a record whose values are each a single dash.
func areRules(cells []format.Cell) bool {
	return !slices.ContainsFunc(cells, func(c format.Cell) bool { return !isRule(c.Text) }) &&
		slices.ContainsFunc(cells, func(c format.Cell) bool { return len(c.Text) > 1 && c.Text != "–" && c.Text != "—" })
}

func isFilled(cell format.Cell) bool { return cell.Kind != format.Empty }

// isLone reports whether just one of the cells is filled.
func isLone(cells []format.Cell) bool {
	first := slices.IndexFunc(cells, isFilled)
	return first >= 0 && !slices.ContainsFunc(cells[first+1:], isFilled)
}
