package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/record"
)

const tallestHeader = 4

// headerRows returns the lines, from first up to end, that merged cells join to the header.
func headerRows(lines []line, header int, merged []format.Range) (first, end int) {
	first, end = header, header+1
	if len(merged) == 0 {
		return first, end
	}
	limit := min(len(lines), header+tallestHeader)
	for end < limit && !lines[end].afterBlank && joinsDown(lines[end-1], lines[end], rowsUnder(lines, end), merged) {
		end++
	}
	for first > 0 && !lines[first].afterBlank && joinsUp(lines[first-1], lines[first], merged) {
		first--
	}
	return first, end
}

func joinsDown(upper, lower line, rows []line, merged []format.Range) bool {
	if lower.values > 0 && !lower.mayBeHeader() {
		return false
	}
	return slices.ContainsFunc(merged, func(m format.Range) bool {
		if m.Top > upper.row.Number || m.Bottom < upper.row.Number {
			return false
		}
		if m.Bottom >= lower.row.Number {
			return true
		}
		// A cell that is merged only to be wider has nothing under its second column.
		return m.Right > m.Left && lower.mayBeHeader() && lower.class(m.Left) != blank && countContrasts(lower, rows) > 0
	})
}

func joinsUp(upper, lower line, merged []format.Range) bool {
	if upper.isLabelled() {
		return false
	}
	spansBoth := func(m format.Range) bool { return m.Top <= upper.row.Number && m.Bottom >= lower.row.Number }
	if slices.ContainsFunc(merged, spansBoth) {
		return true
	}
	isTitle := upper.filled == 1 && upper.first <= lower.first && upper.row.Number == lower.row.Number-1
	return !isTitle && slices.ContainsFunc(merged, func(m format.Range) bool {
		return m.Top == upper.row.Number && m.Right > m.Left && upper.class(m.Left-1) != blank && lower.class(m.Left) != blank
	})
}

// joinNames names each column by the header's cells above it, from the top: "Q1" over "Sales" is "Q1 Sales".
func joinNames(header []line, merged []format.Range) []string {
	bottom := header[len(header)-1].row.Number
	var names []string
	for _, l := range header {
		texts := make([]string, l.end)
		for i := range texts {
			texts[i] = record.OneLine(l.text(i))
		}
		for _, m := range merged {
			if m.Top != l.row.Number || m.Left > l.end || m.Bottom >= bottom {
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

// MergedOverRecords returns the first cell that is merged over several records, given the number of the table's last row.
func (l *Layout) MergedOverRecords(merged []format.Range, bottom int) (format.Range, bool) {
	underHeader := l.HeaderTop + l.HeaderEnd - l.HeaderFirst
	for _, m := range merged {
		if m.Top >= underHeader && m.Top < bottom && m.Bottom > m.Top {
			return m, true
		}
	}
	return format.Range{}, false
}
