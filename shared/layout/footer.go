package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/classify"
)

// findFooter returns which of the last lines starts the footer: the first note that no record follows.
func (b *body) findFooter(lines []line) int {
	start := len(lines)
	// apart says that a blank row stands between the last record and the line.
	apart := false
	for i, l := range lines {
		apart = apart || l.afterBlank
		inFooter := start < len(lines)
		switch {
		case b.isBelowExcelTable(l) && b.isSecondHeader(l, apart):
			return min(start, i)
		case inFooter && classify.IsSummaryWord(l.firstText()) && l.values > 0 && l.values == l.filled-1:
			b.closingTotals[l.row.Index] = true
		case b.isRecord(l, apart || inFooter && l.filled == 1):
			start = len(lines)
			apart = false
		case !inFooter && b.isNote(l, apart):
			start = i
			// A sentence may be spread over rows.
			if i > 0 && !apart && classify.StartsLower(l.firstText()) && lines[i-1].filled == 1 && !b.isRecord(lines[i-1], false) {
				start--
			}
		}
	}
	return start
}

func (b *body) isBelowExcelTable(l line) bool {
	return b.layout.ExcelTable && l.row.Number > b.excel.Range.Bottom
}

// isRecord reports whether the line is a record even among notes.
func (b *body) isRecord(l line, apart bool) bool {
	switch {
	case b.isTotal(l):
		return false
	case l.row.Fault != "", l.row.Number <= b.excel.Range.Bottom, classify.RepeatsHeader(l.row.Cells, b.layout.Header):
		return true
	case b.declared && slices.ContainsFunc(b.keys, func(key int) bool { return l.class(key) >= classify.Code && b.profile.matches(l, key) }):
		return true
	case b.isComment(l):
		return false
	default:
		return b.hasKey(l, apart) || !b.profile.isSparse(l) && b.profile.fit(l).isPossible() && !(apart && b.isShort(l))
	}
}

// isNote reports whether a line that is not surely a record is surely none.
func (b *body) isNote(l line, apart bool) bool {
	lacksKey := !slices.ContainsFunc(b.keys, func(key int) bool { return l.class(key) != classify.Blank || b.profile.filled(key) < b.profile.rows })
	switch {
	case b.isTotal(l), b.isComment(l), b.isBelowExcelTable(l) && (apart || l.filled == 1):
		return true
	case !b.profile.fit(l).isPossible():
		return apart || b.profile.isSparse(l)
	case l.filled == 1 && classify.IsProse(l.firstText()):
		return apart || lacksKey || b.first.row.Index == l.row.Index
	default:
		return apart && (b.isShort(l) || l.isPair() && b.profile.width > 2 || lacksKey && l.filled <= 2)
	}
}

func (b *body) isTotal(l line) bool {
	return b.closingTotals[l.row.Index] || b.layout.Excluded[l.row.Index] == totalsRow
}

// isComment reports whether the line says itself that it is no record. What the first record does too says nothing.
func (b *body) isComment(l line) bool {
	firstIsRecord := b.first.filled > 1 && b.first.row.Index != l.row.Index
	alone := l.filled == 1 || b.isShort(l) && l.values == 0
	switch {
	case l.isRule(), l.filled == 1 && b.banners[l.row.Number]:
		return true
	case l.isLabelled():
		return (l.filled <= 2 || b.profile.isSparse(l)) && !(firstIsRecord && b.first.isLabelled())
	default:
		return alone && l.isRemark() && !(firstIsRecord && b.first.isRemark())
	}
}

// hasKey reports whether a key column holds a key, rather than nothing or the text of a note.
func (b *body) hasKey(l line, apart bool) bool {
	return slices.ContainsFunc(b.keys, func(key int) bool {
		text := l.text(key)
		clashes := b.profile.clashes(l, key)
		switch {
		case l.class(key) == classify.Blank: // unless the cell above is merged down
			return slices.ContainsFunc(b.sheet.Details.Merged, func(m format.Range) bool {
				return m.Left == key+1 && m.Top < l.row.Number && m.Bottom >= l.row.Number
			})
		case l.class(key) != classify.Word:
			return true
		case apart:
			isNote := b.isShort(l) || l.filled == 1 && classify.IsProse(text) || l.filled <= 2 && (clashes || b.isBelowExcelTable(l))
			return b.declared && !isNote
		case l.filled == 1 && clashes:
			return !strings.Contains(text, " ") && (b.declared || classify.IsUpper(text))
		default:
			return b.declared || l.filled > 1 && !(clashes && strings.Contains(text, " "))
		}
	})
}

// footerOfList is findFooter for a single column. Only remarks that stand apart, or in brackets, can be told from its records.
func (b *body) footerOfList(lines []line) int {
	start := len(lines)
	for start > 0 && lines[start-1].row.Number > b.excel.Range.Bottom && (lines[start-1].isRemark() || lines[start-1].isRule()) {
		start--
	}
	if slices.ContainsFunc(lines[:start], line.isRemark) {
		start = len(lines)
	}
	for i, l := range lines {
		if l.afterBlank && (i >= start || b.isBelowExcelTable(l) && !b.profile.fit(l).isLikely()) || i >= start && strings.HasPrefix(l.firstText(), "(") {
			return i
		}
	}
	return len(lines)
}
