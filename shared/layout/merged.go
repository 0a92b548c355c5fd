package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/record"
)

const tallestHeader = 4

// merges are a sheet's merged cells, which may spread its header over several rows.
type merges []format.Range

// spanBoth reports whether a cell of the upper line reaches down into the lower one.
func (ms merges) spanBoth(upper, lower line) bool {
	return slices.ContainsFunc(ms, func(m format.Range) bool { return m.Top <= upper.Row.Number && m.Bottom >= lower.Row.Number })
}

// spanColumns reports whether a cell of the upper line stands over several of the lower one.
func (ms merges) spanColumns(upper, lower line) bool {
	return slices.ContainsFunc(ms, func(m format.Range) bool {
		return m.Top == upper.Row.Number && m.Right > m.Left && upper.Class(m.Left-1) != classify.Blank && lower.Class(m.Left) != classify.Blank
	})
}

// joinDown reports whether the lower line, with those rows under it, goes on with the header.
func (ms merges) joinDown(upper, lower line, rows []line) bool {
	if ms.spanBoth(upper, lower) {
		return lower.Values == 0 || lower.MayBeHeader()
	}
	fit := profileOf(rows).fit(lower)
	return ms.spanColumns(upper, lower) && lower.MayBeHeader() && !fit.isRecord() && fit.clashes+lower.Values > 0
}

// joinUp tells whether the first of the lines labels groups of the columns that the others name, or is a banner.
func (ms merges) joinUp(lines []line, hints Hints) bool {
	upper, lower := lines[0], lines[1]
	names, joined := ms.names(lines[1:]), ms.names(lines)
	isExpected := func(name string) bool { return hints.Expected[record.FoldName(name)] && !slices.Contains(names, name) }
	switch {
	case upper.IsLabelled():
		return false
	case ms.spanBoth(upper, lower):
		return true
	case !ms.spanColumns(upper, lower), upper.Filled == 1 && upper.First <= lower.First:
		return false
	case len(foldedSet(joined)) > len(foldedSet(names)), slices.ContainsFunc(joined, isExpected):
		return true
	default: // The names need no label, and one such as "March 2024" would change them with each file.
		return hints.HeaderRow == nil && upper.First > lower.First && upper.Count(classify.IsGroupName) == upper.Filled
	}
}

// names names each column by the header's cells above it, from the top: "Q1" over "Sales" is "Q1 Sales".
func (ms merges) names(header []line) []string {
	bottom := header[len(header)-1].Row.Number
	var names []string
	for _, l := range header {
		texts := make([]string, l.End)
		for i := range texts {
			texts[i] = record.OneLine(l.Text(i))
		}
		for _, m := range ms {
			if m.Top != l.Row.Number || m.Left > l.End || m.Bottom >= bottom {
				continue
			}
			texts = append(texts, make([]string, max(m.Right-len(texts), 0))...)
			for i := m.Left; i < m.Right; i++ {
				texts[i] = texts[m.Left-1]
			}
		}
		names = append(names, make([]string, max(len(texts)-len(names), 0))...)
		for i, text := range texts {
			names[i] = strings.TrimSpace(names[i] + " " + text)
		}
	}
	return names
}
