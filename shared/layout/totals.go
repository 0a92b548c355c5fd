package layout

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/notation"
)

const (
	// maxSubtotals bounds memory. Past it, subtotals are records.
	maxSubtotals = 1 << 18
	// groupColumns is how many of the first columns may hold what a subtotal shares with its group.
	groupColumns = 32
)

// totalRows are a table's totals and subtotals.
type totalRows struct {
	// found has the indexes of those that are proved, and possible the first rows that only may be one.
	found    map[int]bool
	possible []line
}

// findTotals adds up the columns of a table that seems to have totals, to prove them.
func findTotals(ctx context.Context, sheet *Sheet, layout *Layout, left, width int) (totalRows, error) {
	t := totalsDetector{left: left, width: width, tailStart: layout.End - WindowRows}
	t.result.found = map[int]bool{}
	hasCandidate := sheet.Middle.mayHaveSubtotals
	aroundMiddle := [][2]int{{layout.First, min(sheet.Middle.First, layout.End)}, {max(sheet.Middle.End, layout.First), layout.End}}
	for _, span := range aroundMiddle {
		for row, err := range sheet.Rows.Rows(ctx, span[0], span[1]) {
			if err != nil {
				return totalRows{}, err
			}
			hasCandidate = hasCandidate || t.isCandidate(row)
		}
	}
	if !hasCandidate {
		return t.result, nil
	}
	for row, err := range sheet.Rows.Rows(ctx, layout.First, layout.End) {
		if err != nil {
			return totalRows{}, err
		}
		if row.Fault == "" && !repeatsHeader(row.Cells, layout.Header) && !areRulers(row.Cells) {
			t.add(row)
		}
	}
	return t.result, nil
}

// totalsDetector takes a table's rows in order, and compares each that may be a total with the sums so far.
type totalsDetector struct {
	left, width int
	// tailStart is the index from which rows may be in the footer.
	tailStart int

	columns []runningColumn
	// records counts the records so far, headings those of them that have one cell, and inGroup the rows since the last total.
	records, headings, inGroup int
	// pending are the totals that stand only if no record like the others follows.
	pending []int
	result  totalRows
	texts   notation.Arena
}

// runningColumn is what one column has held so far.
type runningColumn struct {
	// group is the sum since the last total.
	whole, group amount
	// filled counts its cells in the records that are not headings, and last is its latest text.
	filled int
	last   string
}

func (c *runningColumn) sumsTo(value amount) bool {
	return value.matches(c.whole) || value.matches(c.group)
}

func (t *totalsDetector) isCandidate(row *spool.Row) bool {
	if mayBeSubtotal(row.Cells) {
		return true
	}
	return row.Index >= t.tailStart && (totalsLabel(row.Cells) >= 0 || row.Cell(t.left).Kind == format.Empty)
}

func (t *totalsDetector) add(row *spool.Row) {
	t.columns = extend(t.columns, len(row.Cells))
	if t.isCandidate(row) && len(t.result.found) < maxSubtotals {
		l := lineOf(row.Clone())
		verdict := t.judge(l)
		if (verdict == possibleTotal || verdict == totalIfLast) && t.records > 1 && len(t.result.possible) < WindowRows {
			t.result.possible = append(t.result.possible, l)
		}
		if verdict == totalIfLast {
			t.pending = append(t.pending, row.Index)
		}
		if verdict == totalIfLast || verdict == provedTotal {
			t.result.found[row.Index] = true
			t.startGroup()
			return
		}
	}
	if len(t.pending) > 0 && t.continuesTable(row) {
		for _, index := range t.pending {
			delete(t.result.found, index)
		}
		t.pending = nil
	}
	// What follows a total may be a note, which must not change the picture of a record.
	if len(t.pending) == 0 {
		t.addRecord(row.Cells)
	}
	t.inGroup++
	for i, cell := range row.Cells {
		value, ok := t.amountOf(cell)
		if ok {
			t.columns[i].whole.add(value)
			t.columns[i].group.add(value)
		}
	}
}

func (t *totalsDetector) startGroup() {
	for i := range t.columns {
		t.columns[i].group = amount{}
	}
	t.inGroup = 0
}

// continuesTable reports whether a row after a total is a record like those before it.
func (t *totalsDetector) continuesTable(row *spool.Row) bool {
	if row.Index < t.tailStart {
		return true
	}
	l := lineOf(*row)
	return !t.hasGap(l) && !l.isLabelled() && !summaryWords.Has(l.firstText())
}

func (t *totalsDetector) addRecord(cells []format.Cell) {
	t.records++
	first := slices.IndexFunc(cells, func(c format.Cell) bool { return c.Kind != format.Empty })
	isHeading := t.width > 2 && !isFilled(cells[first+1:])
	if isHeading {
		t.headings++
	}
	for i, cell := range cells {
		if cell.Kind == format.Empty {
			continue
		}
		if !isHeading {
			t.columns[i].filled++
		}
		if i < t.left+groupColumns {
			t.columns[i].last = cell.Text
		}
	}
}

// hasGap reports whether the line leaves a column empty that all the records before it fill, headings aside.
func (t *totalsDetector) hasGap(l line) bool {
	for i := range t.columns {
		if t.columns[i].filled == t.records-t.headings && l.class(i) == blank {
			return true
		}
	}
	return false
}

type verdict uint8

const (
	noTotal verdict = iota
	possibleTotal
	// A totalIfLast is a total only if no record follows it.
	totalIfLast
	provedTotal
)

// verdictOf takes whether a row adds up, whether that proves a total even among records, and whether it is worth a warning otherwise.
func verdictOf(isTotal, anywhere, isPossible bool) verdict {
	switch {
	case isTotal && anywhere:
		return provedTotal
	case isTotal:
		return totalIfLast
	case isPossible:
		return possibleTotal
	default:
		return noTotal
	}
}

// comparison is how a line's cells after its label compare with the rows above.
type comparison struct {
	// numbers counts those that are not zero, and matches those of them that are a sum or the count of records.
	numbers, matches int
	// repeated counts the words that the last record has too.
	words, repeated int
}

// compare takes the position of the label, or -1.
func (t *totalsDetector) compare(l line, label int) comparison {
	var c comparison
	for i := label + 1; i < l.end; i++ {
		column := &t.columns[i]
		if l.classes[i] == textual {
			c.words++
			if l.text(i) == column.last {
				c.repeated++
			}
		}
		value, ok := t.amountOf(l.row.Cells[i])
		if !ok || value.isZero() {
			continue
		}
		c.numbers++
		countsRecords := label >= 0 && column.whole.isZero() && value.withPoint == float64(t.records)
		if column.sumsTo(value) || countsRecords {
			c.matches++
		}
	}
	return c
}

func (t *totalsDetector) judge(l line) verdict {
	if isStars(l.firstText()) {
		return t.judgeStarred(l)
	}
	label := totalsLabel(l.row.Cells)
	c := t.compare(l, label)
	sparse := t.hasGap(l)
	allMatch := c.matches > 0 && c.matches == c.numbers
	labelled := label >= 0 || mayBeSubtotal(l.row.Cells)
	shapedLikeTotal := sparse && c.numbers > 0 && (label == l.first && c.words == 0 || t.inGroup == 0)
	isPossible := labelled && (allMatch || shapedLikeTotal)
	switch {
	case label == l.first && l.values+c.words == 0:
		return totalIfLast
	case label == l.first:
		isTotal := c.matches > 0 && (c.words == 0 || sparse && c.matches*2 >= c.numbers || allMatch && c.matches > 1)
		// A subtotal may repeat its group's currency or unit.
		repeatsGroup := allMatch && c.repeated == c.words && t.inGroup > 1
		return verdictOf(isTotal, sparse && (c.words == 0 || repeatsGroup), isPossible)
	case label >= 0: // something stands before the label, as a key would
		isTotal := allMatch && c.words == 0 && t.records > 1 && (sparse || c.matches > 1)
		return verdictOf(isTotal, false, isPossible)
	case c.words == 0:
		return verdictOf(allMatch && sparse && t.records > 1, false, isPossible)
	default:
		group := t.columns[l.first].last
		namesGroup := group != "" && l.firstText() != group && strings.Contains(l.firstText(), group)
		isTotal := allMatch && sparse && c.words == 1 && labelled && (namesGroup || t.inGroup > 1 && c.matches > 1)
		return verdictOf(isTotal, true, isPossible)
	}
}

// judgeStarred tells a total from a wildcard or a marked record: it has gaps, and only sums and what its group shares.
func (t *totalsDetector) judgeStarred(l line) verdict {
	if t.records == 0 || !t.hasGap(l) || l.values == 0 {
		return noTotal
	}
	matches, others := 0, 0
	for i := l.first + 1; i < l.end; i++ {
		column := &t.columns[i]
		value, isNumber := t.amountOf(l.row.Cells[i])
		switch {
		case isNumber && column.sumsTo(value):
			matches++
		case l.classes[i] == blank, isNumber && value.isZero(), l.text(i) == column.last, !isNumber && column.last == "":
		default:
			others++
		}
	}
	inMargin := l.first < t.left
	closesGroups := t.inGroup == 0 && len(l.firstText()) > 1
	isTotal := closesGroups || matches > 0 && others == 0 && (inMargin || t.records > 1)
	// SAP's lists have a margin or a frame. Elsewhere a star among the records is more likely a wildcard.
	return verdictOf(isTotal, t.left > 0, matches > 0 || inMargin)
}

// amount is a number as read with each decimal mark, or 0 where it cannot be read so.
// It is evidence and never stored, so floats do.
type amount struct{ withPoint, withComma float64 }

func (t *totalsDetector) amountOf(cell format.Cell) (amount, bool) {
	if cell.Kind == format.Number {
		value, err := strconv.ParseFloat(cell.Text, 64)
		return amount{withPoint: value, withComma: value}, err == nil
	}
	if cell.Kind != format.Untyped && cell.Kind != format.String {
		return amount{}, false
	}
	var number notation.Number
	if !number.Scan(strings.Trim(cell.Text, "$€£¥ ")) {
		return amount{}, false
	}
	return amount{withPoint: t.floatOf(&number, notation.Point), withComma: t.floatOf(&number, notation.Comma)}, true
}

func (t *totalsDetector) floatOf(number *notation.Number, mark notation.Choice) float64 {
	if !number.Fits.Admits(mark) {
		return 0
	}
	exact, err := number.Value(mark, &t.texts)
	if err != nil {
		return 0
	}
	value, _ := strconv.ParseFloat(exact.Text, 64)
	return value
}

func (a *amount) add(other amount) {
	a.withPoint += other.withPoint
	a.withComma += other.withComma
}

func (a *amount) isZero() bool { return *a == amount{} }

func (a *amount) matches(sum amount) bool {
	return isRoundedSum(a.withPoint, sum.withPoint) || isRoundedSum(a.withComma, sum.withComma)
}

// isRoundedSum allows for the rounding of the figures that are shown, and for that of floats.
func isRoundedSum(value, sum float64) bool {
	tolerance := min(0.051, math.Abs(value)/1000) + math.Abs(value)/1e9
	return value != 0 && math.Abs(value-sum) <= tolerance
}
