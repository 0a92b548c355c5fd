package layout

import (
	"context"
	"strings"

	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
	"sluice/shared/internal/sums"
)

type verdict uint8

const (
	noTotal verdict = iota
	doubtfulTotal
	closingTotal // a total only if no record follows it
	provedTotal
)

// findTotals adds up the columns of a table that seems to have totals, to prove them.
func (b *body) findTotals(ctx context.Context) error {
	hasCandidate := b.sheet.Middle.mayHaveSubtotals
	for row, err := range b.rows(ctx, false) {
		if err != nil {
			return err
		}
		hasCandidate = hasCandidate || b.mayBeTotal(row)
	}
	if !hasCandidate {
		return nil
	}
	var running sums.Running
	for row, err := range b.rows(ctx, true) {
		if err != nil {
			return err
		}
		isPageBreak := classify.RepeatsHeader(row.Cells, b.layout.Header) || classify.AreRules(row.Cells)
		if row.Fault == "" && b.layout.Excluded[row.Index] == "" && !isPageBreak {
			b.addUp(row, &running)
		}
	}
	return nil
}

func (b *body) mayBeTotal(row *spool.Row) bool {
	nearEnd := row.Index >= b.layout.End-WindowRows
	return classify.MayBeSubtotal(row.Cells) || nearEnd && (classify.TotalsLabel(row.Cells) >= 0 || !classify.IsFilled(row.Cell(b.left)))
}

func (b *body) addUp(row *spool.Row, running *sums.Running) {
	found := noTotal
	if b.mayBeTotal(row) {
		found = b.judgeTotal(classify.LineOf(*row), running)
	}
	if (found == doubtfulTotal || found == closingTotal) && running.Records > 1 && b.doubtful == nil {
		b.doubtful = new(classify.LineOf(row.Clone()))
	}
	switch found {
	case provedTotal:
		b.exclude(row.Index, totalsRow)
	case closingTotal:
		b.closingTotals[row.Index] = true
	default:
		running.Add(row.Cells)
		return
	}
	running.StartGroup()
}

// judgeTotal asks for more proof of a total the weaker its label is.
func (b *body) judgeTotal(l line, running *sums.Running) verdict {
	label := classify.TotalsLabel(l.Row.Cells)
	isLoose := label < 0 && classify.MayBeSubtotal(l.Row.Cells) // "North Total", "Total for Acme", or stars
	if isLoose {
		label = l.First
	}
	c := compare(l, label, running)
	hasGap := b.profile.hasGap(l)
	allSum := c.sums > 0 && c.sums == c.numbers
	var isTotal, anywhere bool
	switch {
	case classify.IsStars(l.FirstText()):
		// SAP's lists have a margin or a frame. Elsewhere a star among the records is more likely a wildcard.
		anywhere = b.left > 0
		closesGroups := running.InGroup == 0 && running.Records > 0 && len(l.FirstText()) > 1 && c.numbers > 0
		isTotal = hasGap && (closesGroups || allSum && c.words == 0 && (l.First < b.left || running.Records > 1))
	case isLoose:
		group := running.Last(l.First)
		namesGroup := group != "" && l.FirstText() != group && strings.Contains(l.FirstText(), group)
		anywhere = true
		isTotal = allSum && hasGap && c.words == 0 && (namesGroup || running.InGroup > 1 && c.sums > 1)
	case label == l.First:
		isBare := c.words == 0 && (c.repeats == 0 || running.InGroup > 1)
		cannotBeRecord := c.words+c.repeats == 0 && (l.Values == 0 || b.profile.clashes(l, label))
		anywhere = hasGap && isBare && c.sums > 0
		isTotal = cannotBeRecord || c.sums > 0 && (isBare || hasGap && c.sums*2 >= c.numbers || allSum && c.sums > 1)
	default: // there is no label, or something stands before it as a key would
		standsOut := hasGap && (label >= 0 || !b.hasKey(l, false)) || label >= 0 && c.sums > 1
		isTotal = allSum && c.words+c.repeats == 0 && running.Records > 1 && standsOut
	}
	switch {
	case isTotal && anywhere:
		return provedTotal
	case isTotal && l.Row.Index >= b.layout.End-WindowRows:
		return closingTotal
	case label >= 0 && (allSum || !isLoose && label == l.First && c.words == 0 && c.numbers > 0):
		return doubtfulTotal
	default:
		return noTotal
	}
}

// comparison counts a line's cells after its label: the numbers but zero, those of them that are a sum or the count of records,
// the other cells that repeat the last record's, as a subtotal does its group's name or currency, and the remaining words.
type comparison struct{ numbers, sums, repeats, words int }

// compare takes the position of the label, or -1.
func compare(l line, label int, running *sums.Running) comparison {
	var c comparison
	isStarred := classify.IsStars(l.FirstText())
	for i := label + 1; i < l.End; i++ {
		cell := l.Row.Cells[i]
		isText := l.Classes[i] == classify.Word || l.Classes[i] == classify.Code
		switch {
		case running.IsSum(i, cell) || label >= 0 && running.IsCount(i, cell):
			c.numbers++
			c.sums++
		case cell.Text != "" && cell.Text == running.Last(i) && (isText || isStarred):
			c.repeats++
		case running.IsNonZero(cell):
			c.numbers++
		case isText && (running.Last(i) != "" || !isStarred):
			c.words++
		}
	}
	return c
}
