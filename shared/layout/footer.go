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
		apart = apart || l.AfterBlank
		inFooter := start < len(lines)
		switch {
		case b.isBelowExcelTable(l) && b.isSecondHeader(l, apart):
			return min(start, i)
		case inFooter && classify.IsSummaryWord(l.FirstText()) && l.Values > 0 && l.Values == l.Filled-1:
			b.closingTotals[l.Row.Index] = true
		case b.isRecord(l, apart || inFooter && l.Filled == 1):
			start = len(lines)
			apart = false
		case !inFooter && b.isNote(l, apart):
			start = i
			// A sentence may be spread over rows.
			continues := i > 0 && !apart && classify.StartsLower(l.FirstText()) && lines[i-1].Filled == 1
			if continues && !b.isRecord(lines[i-1], b.isBelowExcelTable(lines[i-1])) {
				start--
			}
		}
	}
	return start
}

func (b *body) isBelowExcelTable(l line) bool {
	return b.layout.ExcelTable && l.Row.Number > b.excel.Range.Bottom
}

// isRecord reports whether the line is a record even among notes.
func (b *body) isRecord(l line, apart bool) bool {
	switch {
	case b.isTotal(l):
		return false
	case l.Row.Fault != "", l.Row.Number <= b.excel.Range.Bottom, classify.RepeatsHeader(l.Row.Cells, b.layout.Header):
		return true
	case b.declared && slices.ContainsFunc(b.keys, func(key int) bool { return l.Class(key) >= classify.Code && b.profile.matches(l, key) }):
		return true
	case b.isComment(l):
		return false
	default:
		isWhole := !b.profile.isSparse(l) && (!apart || !b.isShort(l))
		return b.hasKey(l, apart) || isWhole && b.profile.fit(l).isPossible()
	}
}

// isNote reports whether a line that is not surely a record is surely none.
func (b *body) isNote(l line, apart bool) bool {
	lacksKey := !slices.ContainsFunc(b.keys, func(key int) bool {
		return l.Class(key) != classify.Blank || b.profile.filled(key) < b.profile.rows
	})
	switch {
	case b.isTotal(l), b.isComment(l), b.isBelowExcelTable(l) && (apart || l.Filled == 1):
		return true
	case !b.profile.fit(l).isPossible():
		return apart || b.profile.isSparse(l)
	case l.Filled == 1 && classify.IsProse(l.FirstText()):
		return apart || lacksKey || b.first.Row.Index == l.Row.Index
	default:
		return apart && (b.isShort(l) || l.IsPair() && b.profile.width > 2 || lacksKey && l.Filled <= 2)
	}
}

func (b *body) isTotal(l line) bool {
	return b.closingTotals[l.Row.Index] || b.layout.Excluded[l.Row.Index] == totalsRow
}

// isComment reports whether the line says itself that it is no record. What the first record does too says nothing.
func (b *body) isComment(l line) bool {
	first := b.first
	if first.Filled == 1 || first.Row.Index == l.Row.Index {
		first = line{}
	}
	alone := l.Filled == 1 || b.isShort(l) && l.Values == 0
	switch {
	case l.IsRule(), l.Filled == 1 && b.banners[l.Row.Number]:
		return true
	case l.IsLabelled():
		return (l.Filled <= 2 || b.profile.isSparse(l)) && !first.IsLabelled()
	default:
		return alone && l.IsRemark() && !first.IsRemark()
	}
}

// hasKey reports whether a key column holds a key, rather than nothing or the text of a note.
func (b *body) hasKey(l line, apart bool) bool {
	return slices.ContainsFunc(b.keys, func(key int) bool {
		text := l.Text(key)
		clashes := b.profile.clashes(l, key)
		switch {
		case l.Class(key) == classify.Blank: // unless the cell above is merged down
			return slices.ContainsFunc(b.sheet.Details.Merged, func(m format.Range) bool {
				return m.Left == key+1 && m.Top < l.Row.Number && m.Bottom >= l.Row.Number
			})
		case l.Class(key) != classify.Word:
			return true
		case apart:
			isNote := b.isShort(l) || l.Filled == 1 && classify.IsProse(text) || l.Filled <= 2 && (clashes || b.isBelowExcelTable(l))
			return b.declared && !isNote
		case l.Filled == 1 && clashes:
			return !strings.Contains(text, " ") && (b.declared || classify.IsUpper(text))
		default:
			return b.declared || l.Filled > 1 && (!clashes || !strings.Contains(text, " "))
		}
	})
}

// footerOfList is findFooter for a single column. Only remarks that stand apart, or in brackets, can be told from its records.
func (b *body) footerOfList(lines []line) int {
	start := len(lines)
	for start > 0 && lines[start-1].Row.Number > b.excel.Range.Bottom && (lines[start-1].IsRemark() || lines[start-1].IsRule()) {
		start--
	}
	if slices.ContainsFunc(lines[:start], line.IsRemark) {
		start = len(lines)
	}
	for i, l := range lines {
		isRemark := i >= start || b.isBelowExcelTable(l) && !b.profile.fit(l).isLikely()
		if l.AfterBlank && isRemark || i >= start && strings.HasPrefix(l.FirstText(), "(") {
			return i
		}
	}
	return len(lines)
}
