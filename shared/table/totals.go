package table

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/internal/words"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/notation"
)

const (
	totalsRow = "a totals row"
	// maxSubtotals bounds memory. Past it, subtotals are records.
	maxSubtotals = 1 << 18
	// groupColumns is how many of the first columns may hold what a subtotal shares with its group.
	groupColumns = 32
)

// totalsLabel returns the position of a cell such as "Total", "Total amount" or "Total: 12 lines", or -1.
func totalsLabel(cells []format.Cell) int {
	return slices.IndexFunc(cells, func(c format.Cell) bool {
		if c.Text == "" || isDigit(c.Text[0]) {
			return false
		}
		label, _, _ := strings.Cut(c.Text, ":")
		word, rest, _ := strings.Cut(label, " ")
		return totalsWords.Has(strings.Trim(label, "*= ")) || totalsWords.Has(word) && words.IsQuantity(rest)
	})
}

// mayBeSubtotal reports whether the row has a gap, and starts with a label such as "Subtotal" or "North Total", or starts with stars.
// It runs on every row, so it is quick to say no.
func mayBeSubtotal(cells []format.Cell) bool {
	label := -1
	hasGap := false
	for i := range cells {
		switch kind := cells[i].Kind; {
		case kind == format.Empty:
			hasGap = true
		case label < 0 && isStars(cells[i].Text):
			return true
		case label < 0:
			label = i
		case (kind == format.Untyped || kind == format.String) && cells[i].Text[0]|0x20-'a' < 26:
			return false
		}
	}
	if !hasGap || label < 0 {
		return false
	}
	text := strings.Trim(cells[label].Text, ":*= ")
	first, _, _ := strings.Cut(text, " ")
	return totalsWords.Has(strings.TrimSuffix(first, ":")) || totalsWords.Has(text[strings.LastIndexByte(text, ' ')+1:])
}

// isStars reports whether text is SAP's mark of a total, which has a star for each level.
func isStars(text string) bool { return text != "" && text[0] == '*' && strings.Trim(text, "*") == "" }

// findTotals looks for the rows that are proved to be totals or subtotals. Only a table that seems to have some is added up.
func (p *part) findTotals(ctx context.Context, d *draft, left, width int) (*adder, error) {
	a := &adder{left: left, width: width, closing: p.end - windowRows, found: map[int]bool{}}
	suspected := d.hasTotals
	for _, span := range [][2]int{{p.top, min(d.first, p.end)}, {max(d.end, p.top), p.end}} {
		for row, err := range p.each(ctx, span[0], span[1]) {
			if err != nil {
				return nil, err
			}
			suspected = suspected || a.isSuspect(row)
		}
	}
	if !suspected {
		return a, nil
	}
	for row, err := range p.each(ctx, p.top, p.end) {
		if err != nil {
			return nil, err
		}
		if row.Fault == "" && !repeats(row.Cells, p.header) && !areRulers(row.Cells) {
			a.take(row)
		}
	}
	return a, nil
}

// sums are a column's sum as read with a decimal point and with a comma. They are evidence and never stored, so floats do.
type sums [2]float64

// adder adds up the columns, over the whole table and since the last subtotal.
type adder struct {
	left, width, closing int
	whole, group         []sums
	rows, inGroup        int
	// filled counts each column's cells in the rows that are not headings, and above has the last text in each.
	filled   []int
	headings int
	above    []string
	// found has the indexes of the totals, and doubted the first rows that only may be one.
	found   map[int]bool
	doubted []line
	// pending are the totals that stand only if no record like the others follows.
	pending []int
	texts   notation.Arena
}

func (a *adder) isSuspect(row *spool.Row) bool {
	return mayBeSubtotal(row.Cells) ||
		row.Index >= a.closing && (totalsLabel(row.Cells) >= 0 || cellAt(row.Cells, a.left).Kind == format.Empty)
}

func (a *adder) take(row *spool.Row) {
	if missing := len(row.Cells) - len(a.whole); missing > 0 {
		a.whole, a.group = append(a.whole, make([]sums, missing)...), append(a.group, make([]sums, missing)...)
		a.filled, a.above = append(a.filled, make([]int, missing)...), append(a.above, make([]string, missing)...)
	}
	if a.isSuspect(row) && len(a.found) < maxSubtotals {
		l := lineOf(*row)
		verdict := a.judge(l)
		if verdict != noTotal && verdict != provedTotal && a.rows > 1 && len(a.doubted) < windowRows {
			a.doubted = append(a.doubted, l)
		}
		if verdict >= closingTotal {
			if a.found[row.Index] = true; verdict == closingTotal {
				a.pending = append(a.pending, row.Index)
			}
			clear(a.group)
			a.inGroup = 0
			return
		}
	}
	if len(a.pending) > 0 {
		if l := lineOf(*row); a.gapsIn(l) == 0 && !l.isLabelled() && !summaryWords.Has(l.lead()) || row.Index < a.closing {
			for _, index := range a.pending {
				delete(a.found, index)
			}
			a.pending = nil
		}
	}
	// What follows a total may be a note, which must not change the picture of a record.
	isRecord := len(a.pending) == 0
	isHeading := a.width > 2 && isLone(row.Cells)
	if a.inGroup++; isRecord {
		if a.rows++; isHeading {
			a.headings++
		}
	}
	for i, cell := range row.Cells {
		if cell.Kind != format.Empty && isRecord {
			if !isHeading {
				a.filled[i]++
			}
			if i < a.left+groupColumns {
				a.above[i] = cell.Text
			}
		}
		if values, ok := a.valuesOf(cell); ok {
			for n, value := range values {
				a.whole[i][n] += value
				a.group[i][n] += value
			}
		}
	}
}

func isLone(cells []format.Cell) bool {
	first := slices.IndexFunc(cells, func(c format.Cell) bool { return c.Kind != format.Empty })
	return !isFilled(cells[first+1:])
}

// gapsIn counts the columns that the line leaves empty and all the rows before it fill, headings aside.
func (a *adder) gapsIn(l line) (gaps int) {
	for i, count := range a.filled {
		if count == a.rows-a.headings && l.look(i) == blank {
			gaps++
		}
	}
	return gaps
}

type verdict uint8

const (
	noTotal verdict = iota
	doubtfulTotal
	// A closingTotal is one only if no record follows it.
	closingTotal
	provedTotal
)

func verdictOf(isTotal, anywhere, isDoubtful bool) verdict {
	switch {
	case isTotal && anywhere:
		return provedTotal
	case isTotal:
		return closingTotal
	case isDoubtful:
		return doubtfulTotal
	default:
		return noTotal
	}
}

func (a *adder) judge(l line) verdict {
	if isStars(l.lead()) {
		return a.judgeStarred(l)
	}
	label := totalsLabel(l.Cells)
	numbers, matches, words, shared := 0, 0, 0, 0
	for i := label + 1; i < l.end; i++ {
		if l.looks[i] == wordy {
			if words++; l.text(i) == a.above[i] {
				shared++
			}
		}
		if values, ok := a.valuesOf(l.Cells[i]); ok && values != (sums{}) {
			if numbers++; values.match(a.whole[i]) || values.match(a.group[i]) || label >= 0 && a.whole[i] == (sums{}) && values[0] == float64(a.rows) {
				matches++
			}
		}
	}
	sparse, exact := a.gapsIn(l) > 0, matches > 0 && matches == numbers
	named := label >= 0 || mayBeSubtotal(l.Cells)
	isDoubtful := named && (exact || sparse && numbers > 0 && (label == l.first && words == 0 || a.inGroup == 0))
	switch {
	case label == l.first && l.values+words == 0:
		return closingTotal
	case label == l.first:
		// A subtotal may repeat its group's currency or unit.
		anywhere := sparse && (words == 0 || exact && shared == words && a.inGroup > 1)
		return verdictOf(matches > 0 && (words == 0 || sparse && matches*2 >= numbers || exact && matches > 1), anywhere, isDoubtful)
	case label >= 0: // something stands before the word, as a key would
		return verdictOf(exact && words == 0 && a.rows > 1 && (sparse || matches > 1), false, isDoubtful)
	case words == 0:
		return verdictOf(exact && sparse && a.rows > 1, false, isDoubtful)
	default:
		namesGroup := a.above[l.first] != "" && strings.Contains(l.lead(), a.above[l.first]) && l.lead() != a.above[l.first]
		return verdictOf(exact && sparse && words == 1 && named && (namesGroup || a.inGroup > 1 && matches > 1), true, isDoubtful)
	}
}

// judgeStarred tells a total from a wildcard or a marked record: it has gaps, and only sums and what its group shares.
func (a *adder) judgeStarred(l line) verdict {
	if a.rows == 0 || a.gapsIn(l) == 0 || l.values == 0 {
		return noTotal
	}
	matches, others := 0, 0
	for i := l.first + 1; i < l.end; i++ {
		switch values, isNumber := a.valuesOf(l.Cells[i]); {
		case isNumber && (values.match(a.whole[i]) || values.match(a.group[i])):
			matches++
		case l.looks[i] == blank, isNumber && values == (sums{}), l.text(i) == a.above[i], !isNumber && a.above[i] == "":
		default:
			others++
		}
	}
	inMargin, closesGroups := l.first < a.left, a.inGroup == 0 && len(l.lead()) > 1
	// SAP's lists have a margin or a frame. Elsewhere a star among the records is more likely a wildcard.
	return verdictOf(closesGroups || matches > 0 && others == 0 && (inMargin || a.rows > 1), a.left > 0, matches > 0 || inMargin)
}

func (a *adder) valuesOf(cell format.Cell) (values sums, ok bool) {
	if cell.Kind == format.Number {
		value, err := strconv.ParseFloat(cell.Text, 64)
		return sums{value, value}, err == nil
	}
	if cell.Kind != format.Untyped && cell.Kind != format.String {
		return values, false
	}
	var number notation.Number
	ok = number.Scan(strings.Trim(cell.Text, "$€£¥ "))
	for i, choice := range []notation.Choice{notation.Point, notation.Comma} {
		if !ok || !number.Fits.Admits(choice) {
			continue
		}
		if exact, err := number.Value(choice, &a.texts); err == nil {
			values[i], _ = strconv.ParseFloat(exact.Text, 64)
		}
	}
	return values, ok
}

// match allows for the rounding of the figures that are shown.
func (s sums) match(sum sums) bool {
	for i, value := range s {
		if value != 0 && math.Abs(value-sum[i]) <= min(0.051, math.Abs(value)/1000)+math.Abs(value)/1e9 {
			return true
		}
	}
	return false
}
