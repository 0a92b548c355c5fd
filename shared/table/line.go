package table

import (
	"slices"
	"strings"
	"unicode"

	"sluice/shared/schema"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/notation"
)

// look is what a cell seems to be at a glance, which is all that finding a header or a footer needs.
type look uint8

const (
	blank look = iota
	// filler stands in for a value: n/a, a dash, an error.
	filler
	wordy
	numeric
	temporal
	logical
)

func (l look) isValue() bool { return l >= numeric }

func lookOf(cell format.Cell) look {
	switch schema.ClassOf(cell) {
	case schema.ClassNumber:
		return numeric
	case schema.ClassDate, schema.ClassDateTime, schema.ClassTime, schema.ClassShortYear, schema.ClassZeroDate:
		return temporal
	case schema.ClassBoolean:
		return logical
	case schema.ClassError:
		return filler
	}
	switch {
	case cell.Kind == format.Empty:
		return blank
	case cell.Kind == format.Padded || notation.IsAmount(cell.Text):
		return numeric
	case fillerWords.Has(cell.Text) || isRuler(cell.Text):
		return filler
	default:
		return wordy
	}
}

// line is a row near the start or the end of a sheet.
type line struct {
	spool.Row
	looks []look
	// filled counts the cells that are not empty, which stand from first up to end.
	filled, first, end int
	values             int
	// gap says that a blank row comes before it.
	gap bool
}

// linesOf returns the block's rows whose indexes are from first up to end.
func linesOf(block spool.Block, first, end int) (lines []line) {
	for row := range block.Rows() {
		if row.Index >= first && row.Index < end {
			lines = append(lines, lineOf(*row))
		}
	}
	return lines
}

func lineOf(row spool.Row) line {
	row.Cells = slices.Clone(row.Cells)
	l := line{Row: row, looks: make([]look, len(row.Cells))}
	for i, cell := range row.Cells {
		if l.looks[i] = lookOf(cell); l.looks[i] == blank {
			continue
		}
		if l.filled == 0 {
			l.first = i
		}
		if l.looks[i].isValue() {
			l.values++
		}
		l.filled, l.end = l.filled+1, i+1
	}
	return l
}

func cellAt(cells []format.Cell, position int) format.Cell {
	if position < 0 || position >= len(cells) {
		return format.Cell{}
	}
	return cells[position]
}

func (l line) text(position int) string { return cellAt(l.Cells, position).Text }

func (l line) look(position int) look {
	if position >= len(l.looks) {
		return blank
	}
	return l.looks[position]
}

// lead returns the first text in the line.
func (l line) lead() string { return l.text(l.first) }

// isPair reports whether the line is just a word and, next to it, a value.
func (l line) isPair() bool { return l.filled == 2 && l.end == l.first+2 && l.look(l.first) == wordy }

// isLabelled reports whether the line starts with a label such as "Valid from:". A row of nothing but labels is a header.
func (l line) isLabelled() bool {
	return endsAsLabel(l.lead()) && (l.filled == 1 || !endsAsLabel(l.text(l.end-1)))
}

func endsAsLabel(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "=") || strings.HasSuffix(text, "：")
}

func (l line) isRuler() bool { return areRulers(l.Cells) }

// areRulers tells a row of dashes from a record whose values are each a single dash.
func areRulers(cells []format.Cell) bool {
	return !slices.ContainsFunc(cells, func(c format.Cell) bool { return !isRuler(c.Text) }) &&
		slices.ContainsFunc(cells, func(c format.Cell) bool { return len(c.Text) > 1 && c.Text != "–" && c.Text != "—" })
}

func isRuler(text string) bool { return strings.Trim(text, "-=_*+–— ") == "" }

// isComment tells "# exported daily" from the order "#1001" and the colour "#fff".
func isComment(text string) bool {
	return text == "#" || strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##") || strings.HasPrefix(text, "// ") ||
		strings.HasPrefix(text, "-- ") || strings.HasPrefix(text, "#") && strings.Contains(text, " ") && !isDigit(text[1])
}

// isSentence tells prose from a name, whose words mostly have capitals.
func isSentence(text string) bool {
	words, lower := 0, 0
	for word := range strings.FieldsSeq(text) {
		if words++; unicode.IsLower([]rune(word)[0]) {
			lower++
		}
	}
	return words >= 4 && lower*2 >= words || words >= 3 && lower >= 2 && strings.HasSuffix(text, ".")
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// shapeOf writes each run of digits as 9 and each run of letters as A: SUP-0042 is A-9.
// Text that is no code, because it has a space or no digit, has no shape.
func shapeOf(text string) string {
	if len(text) > 40 || strings.Contains(text, " ") || !strings.ContainsAny(text, "0123456789") {
		return ""
	}
	shape := []rune(text)
	for i, r := range shape {
		if unicode.IsDigit(r) {
			shape[i] = '9'
		} else if unicode.IsLetter(r) {
			shape[i] = 'A'
		}
	}
	return string(slices.Compact(shape))
}

// stemOf returns what a series such as V-1, V-2 or "Page 9", "Page 10" has in common. Email addresses are one series.
func stemOf(text string) string {
	if emailAddress.MatchString(text) {
		return "@"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

// habit is what some lines hold in one column.
type habit struct {
	filled, words int
	counts        [logical + 1]int
	// codes counts the words that have a shape.
	codes int
}

// habits match the positions of the cells.
type habits []habit

func habitsOf(lines []line) (all habits) {
	for _, l := range lines {
		if l.end > len(all) {
			all = append(all, make(habits, l.end-len(all))...)
		}
		for i, look := range l.looks[:l.end] {
			h := &all[i]
			if h.counts[look]++; look != blank {
				h.filled++
			}
			if look == wordy {
				if h.words++; shapeOf(l.text(i)) != "" {
					h.codes++
				}
			}
		}
	}
	return all
}

func (all habits) at(position int) habit {
	if position >= len(all) {
		return habit{}
	}
	return all[position]
}

// usual returns the kind of value that the column mostly holds, or blank if it mostly holds words.
func (h habit) usual() look {
	most := numeric + look(slices.Index(h.counts[numeric:], slices.Max(h.counts[numeric:])))
	if h.counts[most] == 0 || h.counts[most] < 2*h.words {
		return blank
	}
	return most
}

// holdsCodes reports whether the column holds nothing but codes such as S-17.
func (h habit) holdsCodes() bool { return h.codes > 0 && h.codes == h.words }

// typicalFill returns the median count of filled cells, or 0 without lines.
func typicalFill(lines []line) int {
	counts := []int{0}
	for _, l := range lines {
		counts = append(counts, l.filled)
	}
	slices.Sort(counts)
	return counts[min((len(counts)+1)/2, len(counts)-1)]
}
