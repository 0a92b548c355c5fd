package table

import (
	"fmt"
	"slices"
	"strings"

	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"

	"sluice/shared/format"
)

const tallestHeader = 4

// headerBand returns the lines, from first up to end, that merged cells join to the header.
func headerBand(lines []line, header int, merged []format.Range) (first, end int) {
	first, end = header, header+1
	if len(merged) == 0 {
		return first, end
	}
	for end < min(len(lines), header+tallestHeader) && !lines[end].gap && joinsDown(lines[end-1], lines[end], under(lines, end), merged) {
		end++
	}
	for first > 0 && !lines[first].gap && joinsUp(lines[first-1], lines[first], merged) {
		first--
	}
	return first, end
}

func joinsDown(upper, lower line, rows []line, merged []format.Range) bool {
	return (lower.values == 0 || lower.mayBeHeader()) && slices.ContainsFunc(merged, func(m format.Range) bool {
		if m.Top > upper.Number || m.Bottom < upper.Number {
			return false
		}
		// A cell that is merged only to be wider has nothing under its second column.
		return m.Bottom >= lower.Number || m.Right > m.Left && lower.mayBeHeader() && lower.look(m.Left) != blank && lower.contrasts(rows) > 0
	})
}

func joinsUp(upper, lower line, merged []format.Range) bool {
	if upper.isLabelled() || upper.filled == 1 && upper.first <= lower.first && upper.Number == lower.Number-1 && !spansBoth(upper, lower, merged) {
		return false // a title
	}
	return spansBoth(upper, lower, merged) || slices.ContainsFunc(merged, func(m format.Range) bool {
		return m.Top == upper.Number && m.Right > m.Left && upper.look(m.Left-1) != blank && lower.look(m.Left) != blank
	})
}

func spansBoth(upper, lower line, merged []format.Range) bool {
	return slices.ContainsFunc(merged, func(m format.Range) bool { return m.Top <= upper.Number && m.Bottom >= lower.Number })
}

// joinNames names each column by the band's cells above it, from the top: "Q1" over "Sales" is "Q1 Sales".
func joinNames(band []line, merged []format.Range) []string {
	var names []string
	for row, l := range band {
		texts := make([]string, l.end)
		for i := range texts {
			texts[i] = record.OneLine(l.text(i))
		}
		for _, m := range merged {
			if m.Top != l.Number || m.Left > l.end || m.Bottom >= band[len(band)-1].Number || row == len(band)-1 {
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

// found is a column of a sheet.
type found struct {
	name     string
	position int
	evidence *schema.Evidence
}

// nameColumns gives each column that has a name or a value a name of its own.
func (p *part) nameColumns(all []schema.Evidence) []found {
	all = append(all, make([]schema.Evidence, max(len(p.names)-len(all), 0))...)
	written, taken := map[string]bool{}, map[string]int{}
	for _, name := range p.names {
		written[record.FoldName(name)] = true
	}
	var columns []found
	for i := range all {
		name, used := "", all[i].Total() > 0
		if i < len(p.names) {
			name = p.names[i]
		}
		if i < p.left || i >= p.right {
			if used {
				p.warnf("%s: column %s is outside the Excel table and is left out; extend the table to take it in", p.sheet.title(), letters(i))
			}
			continue
		}
		given := name
		if name == "" || taken[record.FoldName(name)] > 0 {
			if !used {
				continue
			}
			given = freeName(name, i, written, taken)
			p.explainName(name, given, i)
		}
		taken[record.FoldName(given)]++
		columns = append(columns, found{strings.Clone(given), i, &all[i]})
		p.lastColumn = i
	}
	if len(columns) > 0 {
		p.firstColumn = columns[0].position
	}
	return columns
}

func freeName(name string, position int, written map[string]bool, taken map[string]int) string {
	base := name
	if name == "" {
		base = fmt.Sprintf("column_%d", position+1)
	}
	given := base
	for written[record.FoldName(given)] || taken[record.FoldName(given)] > 0 {
		taken[record.FoldName(base)] = max(taken[record.FoldName(base)], 1) + 1
		given = fmt.Sprintf("%s_%d", base, taken[record.FoldName(base)])
	}
	return given
}

func (p *part) explainName(name, given string, position int) {
	const remedy = "; `columns.NAME.from` stores it under another name"
	switch {
	case name != "":
		p.warnf("%s: the name %s is repeated in column %s, which is read as %s"+remedy, p.sheet.title(), text.Quote(name), letters(position), text.Quote(given))
	case p.header != nil || p.details.Layout == format.Named:
		p.warnf("%s: column %s has values but no name, and is read as %q"+remedy, p.sheet.title(), letters(position), given)
	}
}

// letters names a position as a spreadsheet does.
func letters(position int) string {
	name := ""
	for column := position + 1; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}
