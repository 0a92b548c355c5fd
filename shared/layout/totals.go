package layout

import (
	"context"
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/internal/words"
	"sluice/shared/notation"
)

type verdict uint8

const (
	noTotal verdict = iota
	doubtfulTotal
	// A closingTotal is a total only if no record follows it.
	closingTotal
	provedTotal
)

// findTotals adds up the columns of a table that seems to have totals, to prove them. It returns the first rows that it cannot prove.
func (b *body) findTotals(ctx context.Context) (doubtful []line, err error) {
	hasCandidate := b.sheet.Middle.mayHaveSubtotals
	for row, err := range b.sheet.rows(ctx, b.layout, false) {
		if err != nil {
			return nil, err
		}
		hasCandidate = hasCandidate || b.mayBeTotal(row)
	}
	if !hasCandidate {
		return nil, nil
	}
	var s sums
	for row, err := range b.sheet.rows(ctx, b.layout, true) {
		if err != nil {
			return nil, err
		}
		if row.Fault != "" || b.layout.Excluded[row.Index] != "" || repeatsHeader(row.Cells, b.layout.Header) || areRules(row.Cells) {
			continue
		}
		s.columns = extend(s.columns, len(row.Cells))
		if !b.mayBeTotal(row) {
			s.add(row.Cells)
			continue
		}
		l := lineOf(row.Clone())
		verdict := b.judgeTotal(l, &s)
		if (verdict == doubtfulTotal || verdict == closingTotal) && s.records > 1 && len(doubtful) < WindowRows {
			doubtful = append(doubtful, l)
		}
		switch verdict {
		case provedTotal:
			err = b.exclude(row.Index, totalsRow)
			s.startGroup()
		case closingTotal:
			b.closingTotals[row.Index] = true
			s.startGroup()
		default:
			s.add(row.Cells)
		}
		if err != nil {
			return nil, err
		}
	}
	return doubtful, nil
}

func (b *body) mayBeTotal(row *spool.Row) bool {
	nearEnd := row.Index >= b.layout.End-WindowRows
	return mayBeSubtotal(row.Cells) || nearEnd && (totalsLabel(row.Cells) >= 0 || !isFilled(row.Cell(b.left)))
}

// judgeTotal asks for more proof of a total the weaker its label is.
func (b *body) judgeTotal(l line, s *sums) verdict {
	label := totalsLabel(l.row.Cells)
	isLoose := label < 0 && mayBeSubtotal(l.row.Cells) // "North Total", "Total for Acme", or stars
	if isLoose {
		label = l.first
	}
	c := s.compare(l, label)
	hasGap := b.profile.hasGap(l)
	allSum := c.sums > 0 && c.sums == c.numbers
	var isTotal, anywhere bool
	switch {
	case isStars(l.firstText()):
		// SAP's lists have a margin or a frame. Elsewhere a star among the records is more likely a wildcard.
		anywhere = b.left > 0
		closesGroups := s.inGroup == 0 && s.records > 0 && len(l.firstText()) > 1 && c.numbers > 0
		isTotal = hasGap && (closesGroups || allSum && c.words == 0 && (l.first < b.left || s.records > 1))
	case isLoose:
		group := s.columns[l.first].last
		namesGroup := group != "" && l.firstText() != group && strings.Contains(l.firstText(), group)
		anywhere = true
		isTotal = allSum && hasGap && c.words == 0 && (namesGroup || s.inGroup > 1 && c.sums > 1)
	case label == l.first:
		isBare := c.words == 0 && (c.repeats == 0 || s.inGroup > 1)
		anywhere = hasGap && isBare && c.sums > 0
		isTotal = c.sums > 0 && (isBare || hasGap && c.sums*2 >= c.numbers || allSum && c.sums > 1) ||
			c.words+c.repeats == 0 && (l.values == 0 || b.profile.clashes(l, label))
	case label >= 0: // something stands before the label, as a key would
		isTotal = allSum && c.words+c.repeats == 0 && s.records > 1 && (hasGap || c.sums > 1)
	default:
		isTotal = allSum && c.words+c.repeats == 0 && s.records > 1 && hasGap && !b.hasKey(l, false)
	}
	switch {
	case isTotal && anywhere:
		return provedTotal
	case isTotal && l.row.Index >= b.layout.End-WindowRows:
		return closingTotal
	case label >= 0 && (allSum || !isLoose && label == l.first && c.words == 0 && c.numbers > 0):
		return doubtfulTotal
	default:
		return noTotal
	}
}

// sums is what the records so far add up to.
type sums struct {
	columns []columnSums
	// inGroup counts the records since the last total.
	records, inGroup int
	texts            notation.Arena
}

type columnSums struct {
	whole, group amount
	// last is the column's latest text.
	last string
}

func (s *sums) add(cells []format.Cell) {
	s.records++
	s.inGroup++
	for i, cell := range cells {
		if !isFilled(cell) {
			continue
		}
		column := &s.columns[i]
		column.last = cell.Text
		number := s.amountOf(cell)
		column.whole.add(number)
		column.group.add(number)
	}
}

func (s *sums) startGroup() {
	s.inGroup = 0
	for i := range s.columns {
		s.columns[i].group = amount{}
	}
}

// comparison counts a line's cells after its label: the numbers but zero, those of them that are a sum or the count of records,
// the other cells that repeat the last record's, as a subtotal does its group's name or currency, and the remaining words.
type comparison struct{ numbers, sums, repeats, words int }

// compare takes the position of the label, or -1.
func (s *sums) compare(l line, label int) comparison {
	var c comparison
	for i := label + 1; i < l.end; i++ {
		column := &s.columns[i]
		number := s.amountOf(l.row.Cells[i])
		countsRecords := label >= 0 && column.whole == amount{} && number.withPoint == float64(s.records) && s.records > 0
		switch {
		case number.matches(column.whole) || number.matches(column.group) || countsRecords:
			c.numbers++
			c.sums++
		case l.classes[i] <= placeholder, l.classes[i] == value && number == amount{}:
		case l.text(i) == column.last && (l.classes[i] != value || isStars(l.firstText())):
			c.repeats++
		case l.classes[i] == value:
			c.numbers++
		case column.last != "" || !isStars(l.firstText()):
			c.words++
		}
	}
	return c
}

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
		kind := cells[i].Kind
		switch {
		case kind == format.Empty:
			hasGap = true
		case label < 0 && isStars(cells[i].Text):
			return true
		case label < 0:
			label = i
		case (kind == format.Untyped || kind == format.String) && isLetter(cells[i].Text[0]):
			return false
		}
	}
	if !hasGap || label < 0 {
		return false
	}
	text := strings.Trim(cells[label].Text, ":*= ")
	firstWord, _, _ := strings.Cut(text, " ")
	lastWord := text[strings.LastIndexByte(text, ' ')+1:]
	return totalsWords.Has(strings.TrimSuffix(firstWord, ":")) || totalsWords.Has(lastWord)
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

// isStars reports whether text is SAP's mark of a total, which has a star for each level.
func isStars(text string) bool { return text != "" && text[0] == '*' && strings.Trim(text, "*") == "" }
