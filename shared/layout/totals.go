package layout

import (
	"strings"

	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
	"sluice/shared/internal/sums"
)

func (b *body) mayBeTotal(row *spool.Row) bool {
	nearEnd := row.Index >= b.layout.End-WindowRows
	return classify.MayBeSubtotal(row) || nearEnd && (classify.TotalsLabel(row.Cells) >= 0 || !classify.IsFilled(row.Cell(b.left)))
}

// addUp notes a total, or adds a record to the sums.
func (b *body) addUp(row *spool.Row, running *sums.Running) {
	if !b.mayBeTotal(row) {
		running.Add(row.Cells)
		return
	}
	l := classify.LineOf(*row)
	c := compare(l, running)
	isTotal := b.isTotal(l, c, running)
	// Among the records, a total must also have its label in front and no words, and be unlike a record. SAP's stars stand in a margin.
	isUnlike := b.profile.hasGap(l) && (b.left > 0 || !l.IsStarred()) || b.hasOddLabel(l)
	if isTotal && c.label == l.First && c.words == 0 && isUnlike && (c.sums > 0 || l.IsStarred() || b.keyOf(l) <= oddKey && l.Values == 0) {
		b.layout.Excluded[row.Index] = totalsRow
	} else if c.label >= 0 && running.Records > 1 && (c.allSum() || l.StartsAsTotal() && c.words == 0) {
		b.suspect(l)
	}
	if isTotal && row.Index >= b.layout.End-WindowRows {
		b.totals[row.Index] = true
	}
	if b.totals[row.Index] || b.layout.Excluded[row.Index] != "" {
		running.StartGroup()
	} else {
		running.Add(row.Cells)
	}
}

// isTotal asks for more proof the weaker the label is.
func (b *body) isTotal(l line, c comparison, running *sums.Running) bool {
	hasGap := b.profile.hasGap(l)
	onlyValues := c.words+c.repeats == 0
	beyondChance := hasGap || c.sums > 1 || b.hasOddLabel(l) // a record may equal one sum by chance
	group := running.Last(l.First)
	switch {
	case l.StartsAsTotal() && onlyValues:
		isOnlyKey := b.declared && l.Filled == 1 && b.keyOf(l) == wordKey
		return c.sums > 0 || l.Values == 0 && !isOnlyKey || b.hasOddLabel(l)
	case l.StartsAsTotal():
		return c.sums > 0 && (c.words == 0 && running.InGroup > 1 || c.sums*2 >= c.numbers && beyondChance)
	case l.IsStarred(): // two stars or more close the groups above
		return hasGap && (c.allSum() && c.words == 0 || running.InGroup == 0 && running.Records > 0 && len(l.FirstText()) > 1)
	case !c.allSum() || c.words > 0:
		return false
	case c.label == l.First: // "North Total" or "Total for Acme", but not "Total Energies"
		namesGroup := group != "" && l.FirstText() != group && strings.Contains(l.FirstText(), group)
		return namesGroup || running.InGroup > 1 && (c.sums > 1 || b.hasOddLabel(l))
	case c.label >= 0: // something stands before the label, as a key would
		return onlyValues && running.Records > 1 && beyondChance
	default:
		return onlyValues && running.Records > 1 && hasGap && b.keyOf(l) == noKey
	}
}

// hasOddLabel reports whether the line starts with a word where the records have codes or values.
func (b *body) hasOddLabel(l line) bool { return b.profile.columns[l.First].clashes(l.Class(l.First)) }

// comparison counts a line's cells after its label: the numbers but zero, those of them that are a sum or the count of records,
// the other cells that repeat the last record's, as a subtotal does its group's name or currency, and the remaining words.
type comparison struct {
	// label is the position of a totals word, of a name that holds one, or of stars. It may be -1.
	label                         int
	numbers, sums, repeats, words int
}

func (c comparison) allSum() bool { return c.sums > 0 && c.sums == c.numbers }

func compare(l line, running *sums.Running) comparison {
	c := comparison{label: classify.TotalsLabel(l.Row.Cells)}
	if c.label < 0 && classify.MayBeSubtotal(&l.Row) {
		c.label = l.First
	}
	for i := c.label + 1; i < l.End; i++ {
		cell := l.Row.Cells[i]
		isText := l.Classes[i] == classify.Word || l.Classes[i] == classify.Code
		switch {
		case running.IsSum(i, cell) || c.label >= 0 && running.IsCount(i, cell):
			c.numbers++
			c.sums++
		case cell.Text != "" && cell.Text == running.Last(i) && (isText || l.IsStarred()):
			c.repeats++
		case running.IsNonZero(cell):
			c.numbers++
		case isText && (running.Last(i) != "" || !l.IsStarred()):
			c.words++
		}
	}
	return c
}
