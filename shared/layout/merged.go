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

// countSpans counts the cells of the upper line that stand over several of the lower one.
func (ms merges) countSpans(upper, lower line) int {
	count := 0
	for _, m := range ms {
		if m.Top == upper.Row.Number && m.Right > m.Left && upper.Text(m.Left-1) != "" && lower.Text(m.Left) != "" {
			count++
		}
	}
	return count
}

// joinDown reports whether the lower line, with those rows under it, goes on with the header.
func (ms merges) joinDown(upper, lower line, rows []line) bool {
	if ms.spanBoth(upper, lower) {
		return lower.Values == 0 || lower.MayBeHeader()
	}
	fit := profileOf(rows).fit(lower)
	return ms.countSpans(upper, lower) > 0 && lower.MayBeHeader() && !fit.isRecord() && fit.clashes+lower.Values > 0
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
	case ms.countSpans(upper, lower) == 0, upper.Filled == 1 && upper.First <= lower.First:
		return false
	case len(foldedSet(joined)) > len(foldedSet(names)), slices.ContainsFunc(joined, isExpected):
		return true
	default: // The names need no label, and one such as "March 2024" would change them with each file.
		return hints.HeaderRow == nil && upper.First > lower.First && upper.Count(classify.IsGroupName) == upper.Filled
	}
}

// names names each column by the header's cells above it, from the top: "Q1" over "Sales" is "Q1 Sales".
// A cell that is merged across columns only adds to names, so that a banner gives none to a column that lacks one.
func (ms merges) names(header []line) []string {
	bottom := header[len(header)-1].Row.Number
	var names []string
	for _, l := range slices.Backward(header) {
		names = append(names, make([]string, max(l.End-len(names), 0))...)
		labels := l.Row.Texts()
		labels = append(labels, make([]string, max(len(names)-len(labels), 0))...)
		for _, m := range ms {
			if m.Top != l.Row.Number || m.Bottom >= bottom || m.Left == m.Right {
				continue
			}
			for i := m.Left - 1; i < min(m.Right, len(names)); i++ {
				labels[i] = ""
				if names[i] != "" {
					labels[i] = l.Text(m.Left - 1)
				}
			}
		}
		for i := range names {
			names[i] = strings.TrimSpace(record.OneLine(labels[i]) + " " + names[i])
		}
	}
	return names
}
