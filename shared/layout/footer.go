package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/record"
)

// footerOfList returns which of the lines of a single column starts its footer, at the earliest lowest.
// Only remarks that stand apart, or in brackets, can be told from its records.
func footerOfList(lines []line, lowest int) int {
	start := len(lines)
	for start > lowest && (lines[start-1].isRemark() || lines[start-1].isRuler()) {
		start--
	}
	if slices.ContainsFunc(lines[:start], line.isRemark) {
		return len(lines)
	}
	for start < len(lines) && !lines[start].afterBlank && !strings.HasPrefix(lines[start].firstText(), "(") {
		start++
	}
	return start
}

// footerFinder compares the closing rows of a table of several columns with its records.
type footerFinder struct {
	layout *Layout
	hints  Hints
	merged []format.Range
	// lines are some of the first rows and all of the last.
	lines       []line
	left, width int
	// totals has the indexes of the totals rows. find adds those that only their labels give away.
	totals map[int]bool

	// records are the lines that stand for the table, with their statistics and median count of filled cells.
	records []line
	stats   tableStats
	filled  int
}

// find returns which line starts the footer, at the earliest lowest: the first
// with evidence against it, after the last that is like a record.
func (f *footerFinder) find(lowest int) int {
	fullest := mostFilled(f.lines[:min(len(f.lines), sampleRows)])
	f.setRecords(slices.DeleteFunc(slices.Clone(f.lines), func(l line) bool {
		return l.filled*2 <= fullest || l.filled == 1 || l.isLabelled() || l.isPair() && fullest > 2
	}))
	start := len(f.lines)
	for ; start > lowest; start-- {
		l := f.lines[start-1]
		f.markIfSummary(l)
		if !f.isMarked(l) && f.isLikeRecord(l) {
			break
		}
	}
	f.setRecords(f.lines[:start])
	for ; start < len(f.lines); start++ {
		l := f.lines[start]
		f.markIfSummary(l)
		if f.isMarked(l) || f.standsOut(l, start+1 < len(f.lines)) {
			break
		}
	}
	return start
}

func (f *footerFinder) setRecords(lines []line) {
	f.records = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return f.totals[l.row.Index] || l.isRuler() })
	f.stats = statsOf(f.records)
	f.filled = medianFilled(f.records)
	if len(f.records) == 0 {
		f.filled = f.width
	}
}

// markIfSummary adds a line to the totals if it is one such as "Average" after a total, or says "Total" in a column of values.
func (f *footerFinder) markIfSummary(l line) {
	if l.isRuler() || f.isMergedAcross(l) {
		return
	}
	afterTotal := summaryWords.Has(l.firstText()) && f.followsTotal(l)
	labelAmongValues := totalsLabel(l.row.Cells) == l.first && f.stats.at(l.first).holdsValues() &&
		!slices.Contains(l.classes[l.first+1:], textual)
	if afterTotal || labelAmongValues {
		f.totals[l.row.Index] = true
	}
}

func (f *footerFinder) followsTotal(l line) bool {
	const reach = 5
	return slices.ContainsFunc(f.lines, func(above line) bool {
		distance := l.row.Index - above.row.Index
		return f.totals[above.row.Index] && distance > 0 && distance <= reach
	})
}

// isMarked reports whether the line says itself that it is no record.
func (f *footerFinder) isMarked(l line) bool {
	if f.totals[l.row.Index] || l.isRuler() || f.isMergedAcross(l) {
		return true
	}
	// What the first record does too is no mark.
	first := f.lines[0]
	if first.row.Index == l.row.Index || first.filled == 1 {
		first = line{}
	}
	alone := l.filled == 1 || f.isShort(l) && l.values == 0
	if alone && l.isRemark() && !first.isRemark() {
		return true
	}
	sparse := l.filled <= 2 || l.filled*2 <= f.width
	return sparse && l.isLabelled() && !first.isLabelled()
}

func (f *footerFinder) isShort(l line) bool {
	return f.layout.Kind == format.Delimited && len(l.row.Cells) < f.layout.Fields
}

// isMergedAcross reports whether the line is one cell that spans several columns, as the first record's does not.
func (f *footerFinder) isMergedAcross(l line) bool {
	startsMerged := func(l line) bool {
		return slices.ContainsFunc(f.merged, func(m format.Range) bool {
			return m.Top == l.row.Number && m.Left == l.first+1 && m.Right > m.Left
		})
	}
	return l.filled == 1 && startsMerged(l) && (f.lines[0].filled == 1 || !startsMerged(f.lines[0]))
}

func (f *footerFinder) isLikeRecord(l line) bool {
	switch {
	case l.row.Fault != "", f.fitsColumn(l, f.left), f.hasKey(l):
		return true
	case l.filled*2 <= f.filled, l.isPair() && f.filled > 2, l.filled == 1 && l.afterBlank:
		return false
	default:
		fits, misfits := f.countFits(l)
		return fits >= misfits
	}
}

// fitsColumn reports whether the cell at that position is a value or a code, as those of the records are.
func (f *footerFinder) fitsColumn(l line, position int) bool {
	column := f.stats.at(position)
	return column.holdsValues() && l.class(position) == column.usualValue() || column.holdsCodes() && shapeOf(l.text(position)) != ""
}

// hasKey reports whether the line has what looks like a key in each of the key's columns.
func (f *footerFinder) hasKey(l line) bool {
	for _, key := range f.hints.Keys {
		position := slices.IndexFunc(f.layout.Names, func(name string) bool { return record.SameName(key, name) })
		if position < 0 || !f.fitsColumn(l, position) {
			return false
		}
	}
	return len(f.hints.Keys) > 0
}

// countFits counts the line's values that fit their columns, and its words that stand in columns of values.
func (f *footerFinder) countFits(l line) (fits, misfits int) {
	for i, class := range l.classes {
		usual := f.stats.at(i).usualValue()
		switch {
		case usual == blank:
		case class == usual:
			fits++
		case class == textual:
			misfits++
		}
	}
	return fits, misfits
}

// standsOut reports whether the line differs from all the records in a way that no record would.
func (f *footerFinder) standsOut(l line, hasNext bool) bool {
	start := l.firstText()
	if len(f.records) == 0 {
		return l.filled == 1 && isSentence(start)
	}
	firstColumn := f.stats.at(f.left)
	sparse := l.filled*2 < f.filled || l.filled == 1

	lacksFirstColumn := l.first > f.left && sparse && f.filled > 2 && len(f.records) > 1 && firstColumn.filled == len(f.records)
	separateNote := l.afterBlank && (f.isShort(l) || l.filled == 1 && (isSentence(start) || noteHeading.MatchString(start)))
	separatePair := l.afterBlank && l.isPair() && l.first <= f.left && f.filled > 2 && shapeOf(start) == "" &&
		!slices.ContainsFunc(f.records, line.isPair)
	proseUnderCodes := l.filled == 1 && l.first == f.left && firstColumn.holdsCodes() && firstColumn.codes > 1 && strings.Count(start, " ") > 1
	if lacksFirstColumn || separateNote || separatePair || proseUnderCodes {
		return true
	}

	fits, _ := f.countFits(l)
	mayHeadTable := l.afterBlank && hasNext && l.mayBeHeader() && fits == 0
	if sparse || mayHeadTable {
		return f.hasMisplacedWord(l, l.end)
	}
	mayBeLabel := l.isPair() && l.first == f.left && (f.filled > 2 || l.afterBlank || !f.isText(f.left))
	return mayBeLabel && f.hasMisplacedWord(l, l.first+1)
}

// hasMisplacedWord reports whether a word, before that position, stands where the records have only values.
// What may be a code or the start of a value does not count.
func (f *footerFinder) hasMisplacedWord(l line, end int) bool {
	for i, class := range l.classes[:end] {
		column, text := f.stats.at(i), l.text(i)
		if class != textual || !column.holdsValues() || column.counts[textual] > 0 || isDigit(text[0]) {
			continue
		}
		mayBeKey := l.filled > 1 && !l.afterBlank && f.isText(i)
		mayBeCode := !strings.Contains(text, " ") && (mayBeKey || shapeOf(text) != "" || text == strings.ToUpper(text))
		if !mayBeCode || column.usualValue() == temporal {
			return true
		}
	}
	return false
}

func (f *footerFinder) isText(position int) bool {
	return position < len(f.layout.Names) && f.hints.IsText(f.layout.Names[position])
}
