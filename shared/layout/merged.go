package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/record"
)

const tallestHeader = 4

// mergedHeader reads a header that merged cells spread over several rows.
type mergedHeader struct {
	ranges   []format.Range
	expected map[string]bool
	// guessed says that no setting gave the header's row.
	guessed bool
}

// rows returns the lines, from first up to end, that belong to the header.
func (h mergedHeader) rows(lines []line, header int) (first, end int) {
	first, end = header, header+1
	limit := min(len(lines), header+tallestHeader)
	for end < limit && !lines[end].AfterBlank && h.joinsDown(lines[end-1], lines[end], rowsUnder(lines, end)) {
		end++
	}
	for first > 0 && !lines[first].AfterBlank && h.joinsUp(lines[first-1:end]) {
		first--
	}
	return first, end
}

// spansBoth reports whether a cell of the upper line reaches down into the lower one.
func (h mergedHeader) spansBoth(upper, lower line) bool {
	return slices.ContainsFunc(h.ranges, func(m format.Range) bool { return m.Top <= upper.Row.Number && m.Bottom >= lower.Row.Number })
}

// spansColumns reports whether a cell of the upper line stands over several of the lower one.
func (h mergedHeader) spansColumns(upper, lower line) bool {
	return slices.ContainsFunc(h.ranges, func(m format.Range) bool {
		return m.Top == upper.Row.Number && m.Right > m.Left && upper.Class(m.Left-1) != classify.Blank && lower.Class(m.Left) != classify.Blank
	})
}

func (h mergedHeader) joinsDown(upper, lower line, rows []line) bool {
	if h.spansBoth(upper, lower) {
		return lower.Values == 0 || lower.MayBeHeader()
	}
	if !lower.MayBeHeader() || !h.spansColumns(upper, lower) {
		return false
	}
	fit := profileOf(rows).fit(lower)
	return !fit.isLikely() && (fit.clashes > 0 || lower.Values > 0)
}

// joinsUp tells whether the first of the lines labels groups of the columns that the others name, or is a banner.
func (h mergedHeader) joinsUp(lines []line) bool {
	upper, lower := lines[0], lines[1]
	switch {
	case upper.IsLabelled():
		return false
	case h.spansBoth(upper, lower):
		return true
	case !h.spansColumns(upper, lower) || upper.Filled == 1 && upper.First <= lower.First:
		return false
	}
	names := h.names(lines[1:])
	joined := h.names(lines)
	partsNames := len(foldedSet(joined)) > len(foldedSet(names))
	isExpected := slices.ContainsFunc(joined, func(name string) bool {
		return h.expected[record.FoldName(name)] && !slices.Contains(names, name)
	})
	banners := upper.Count(func(text string) bool { return strings.ContainsAny(text, ":./") || strings.Count(text, " ") > 1 })
	areLabels := banners == 0 && (upper.Filled > 1 || upper.CountNameLike() > 0)
	return partsNames || isExpected || h.guessed && upper.First > lower.First && areLabels
}

// names names each column by the header's cells above it, from the top: "Q1" over "Sales" is "Q1 Sales".
func (h mergedHeader) names(header []line) []string {
	bottom := header[len(header)-1].Row.Number
	var names []string
	for _, l := range header {
		texts := make([]string, l.End)
		for i := range texts {
			texts[i] = record.OneLine(l.Text(i))
		}
		for _, m := range h.ranges {
			if m.Top != l.Row.Number || m.Left > l.End || m.Bottom >= bottom {
				continue
			}
			texts = extend(texts, m.Right)
			for i := m.Left; i < m.Right; i++ {
				texts[i] = texts[m.Left-1]
			}
		}
		names = extend(names, len(texts))
		for i, text := range texts {
			names[i] = strings.TrimSpace(names[i] + " " + text)
		}
	}
	return names
}
