package layout

import (
	"cmp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/internal/classify"
	"sluice/shared/text"
)

// findFooter returns which of the last lines starts the footer: the first note that no proved record follows.
func (b *body) findFooter(lines []line) int {
	start := len(lines)
	apart := false
	for i, l := range lines {
		apart = apart || l.AfterBlank
		inFooter := start < len(lines)
		var found proof
		switch {
		case b.isBelowExcelTable(l) && b.isSecondHeader(l, apart):
			return min(start, i)
		case b.totals[l.Row.Index], inFooter && b.isSummary(l):
			b.totals[l.Row.Index] = true
			found = provedNote
		case l.Row.Fault != "", b.layout.isHeaderAgain(&l.Row), l.Row.Number <= b.layout.ExcelBottom:
			found = provedRecord
		case b.isList:
			found = b.judgeInList(l, apart)
		case inFooter && b.isSentence(l), b.startsSentence(l, lines[i+1:]):
			found = provedNote
		default:
			found = b.judge(l, apart || inFooter && l.Filled == 1)
		}
		if found == provedNote {
			start = min(start, i)
		}
		if found == provedRecord {
			start = len(lines)
			apart = false
		}
	}
	return start
}

// isSummary tells "VAT 20%" from a record such as "Net Services": a phrase counts only in a line that is unlike a record.
func (b *body) isSummary(l line) bool {
	return l.IsSummary() && (!strings.Contains(l.FirstText(), " ") || b.profile.hasGap(l) || b.hasOddLabel(l))
}

// mayBeRecord reports whether a sparse line has what may be a key, and beside it only what its column holds.
// Words with small letters count only on a line that has all its fields, and a phrase only in a declared key.
func (b *body) mayBeRecord(l line) bool {
	isKey := func(position int) bool {
		key := l.Text(position)
		mayBeSmall := !b.isShort(l) && (b.declared || !strings.Contains(key, " ") || b.keyOf(l) == wordKey && classify.IsProperName(key))
		return classify.MayBeKey(key) && (classify.IsUpper(key) || mayBeSmall)
	}
	isMisfit := func(i int) bool { return !slices.Contains(b.keys, i) && b.profile.columns[i].classes[l.Class(i)] == 0 }
	return slices.ContainsFunc(b.keys, isKey) && !slices.ContainsFunc(l.Row.Filled, isMisfit) && !b.isComment(l)
}

// excludeFooter refuses a row that may as well be a record, unless it is among notes or is their heading.
func (b *body) excludeFooter(footer []line) error {
	for i, l := range footer {
		b.layout.End = min(b.layout.End, l.Row.Index)
		isApart := i == 0 || b.totals[footer[i-1].Row.Index] || l.AfterBlank && classify.IsUpper(l.FirstText())
		isHeading := l.Filled == 1 && i+1 < len(footer) && footer[i+1].IsSentence() && !footer[i+1].IsRemark()
		if b.totals[l.Row.Index] {
			b.layout.Excluded[l.Row.Index] = totalsRow
		} else if isApart && !isHeading && !b.hints.HasFooter && b.mayBeRecord(l) {
			return fault.Refusalf("%s: %s may be a record or a note; set `footer` to none if it is a record, or to auto if it is a note",
				b.sheet.Source.Place(l.Row.Number), text.Quote(l.FirstText()))
		}
	}
	b.layout.addProperties(footer)
	return nil
}

// startsSentence reports whether a lone word, which is no declared key of the table, goes on in the next line.
func (b *body) startsSentence(l line, below []line) bool {
	if l.Filled != 1 || len(below) == 0 {
		return false
	}
	next := below[0]
	goesOn := next.IsSentence() && !next.AfterBlank && classify.StartsLower(next.FirstText()) && b.keyOf(next) == noKey
	return goesOn && b.keyOf(l) < codeKey && (!b.declared || b.isBelowExcelTable(l))
}

func (b *body) isBelowExcelTable(l line) bool {
	return b.layout.ExcelBottom > 0 && l.Row.Number > b.layout.ExcelBottom
}

// checkOneTable refuses the header of another table among the last records.
func (b *body) checkOneTable(records []line) error {
	for i, l := range records[:max(len(records)-1, 0)] {
		underTitle := i > 0 && records[i-1].AfterBlank && records[i-1].Filled == 1
		if b.isSecondHeader(l, l.AfterBlank || underTitle) {
			return cmp.Or(b.layout.CheckOrder(b.sheet.Source, &l.Row), errSecondTable(b.sheet.Source, l.Row.Number, ""))
		}
	}
	return nil
}

// isSecondHeader reports whether the line has mostly the header's names or, after a blank row, other names.
func (b *body) isSecondHeader(l line, apart bool) bool {
	if !l.MayBeHeader() || b.layout.isHeaderAgain(&l.Row) || b.profile.fit(l).isRecord() {
		return false
	}
	known := l.CountNames(b.layout.FoldedNames())
	if apart {
		return known*2 > l.Filled || l.CountNameLike()*3 > l.Filled*2
	}
	return known*2 > l.Filled && known > 2
}
