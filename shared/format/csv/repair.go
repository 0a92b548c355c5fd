package csv

import (
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
)

// quotedLinesDelimiter finds the delimiter inside lines that are each quoted as a whole, as a spreadsheet
// saves a file that it has opened as one column. It returns nothing for any other file.
func quotedLinesDelimiter(s sample) (string, error) {
	var lines strings.Builder
	quoted := 0
	for row, raw := range s.parser("").sampleRows() {
		isQuoted := startsWith(raw, s.quote)
		if row.Fault != "" || !isQuoted && strings.ContainsAny(raw, strings.Join(usualDelimiters, "")) {
			return "", nil
		}
		if isQuoted {
			quoted++
		}
		lines.WriteString(row.Cells[0].Text + "\n")
	}
	if quoted < 2 {
		return "", nil
	}
	inner := sample{text: lines.String(), quote: s.quote, escape: s.escape, whole: true}
	trials := slices.DeleteFunc(inner.tables(), func(t trial) bool { return t.fitting < 2 })
	evident := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.prose || t.start > 0 })
	if len(evident) > 0 {
		return bestDelimiter(evident)
	}
	for _, t := range trials {
		if t.width > 2 && !t.rows[t.start].hasDigit && t.rows[len(t.rows)-1].hasDigit {
			return "", fault.Refusalf("each line is in quotes, and may be one value or a row of fields; "+
				"set `delimiter` to %q for fields, or `quote` to '%s' for one value", t.delimiter, s.quote)
		}
	}
	return "", nil
}

// mayBeQuotedLine reports whether the row is one value that holds the delimiter, and not as punctuation.
func (p *parser) mayBeQuotedLine(row format.Row) bool {
	return len(row.Cells) == 1 && row.Fault == "" && p.delimiter != "" && !p.isProse(row.Cells[0].Text)
}

// unquoteLine reads the fields inside a line that is quoted as a whole. A spreadsheet quotes only the lines that need it,
// so in a file with other lines it does that only if there are just as many as in the row before: over two, or with quotes of their own.
func (p *parser) unquoteLine(row format.Row) format.Row {
	if row.Fault != "" || !p.quotedLines && (p.quoteDeclared || !p.mayBeQuotedLine(row)) {
		return row
	}
	inner := sample{text: row.Cells[0].Text, quote: p.quote, escape: p.escape, whole: true}.parser(p.delimiter)
	inner.line = row.Number
	fields, err := inner.next()
	isOneRow := err == nil && inner.text == "" && len(fields.Cells) > 0
	isTelling := p.width > 2 || strings.Contains(row.Cells[0].Text, p.quote)
	fits := fields.Fault == "" && len(fields.Cells) == p.width && isTelling
	if isOneRow && (p.quotedLines || fits) {
		return fields
	}
	return row
}

// fullRow returns the line and width of the row that would be the header of a file whose other rows may be short:
// the first one of several fields that most later rows do not exceed.
func fullRow(rows []sampleRow) (line, width int) {
	for i, row := range rows {
		wider := 0
		for _, later := range rows[i+1:] {
			if later.fields > row.fields {
				wider++
			}
		}
		// A label with its value is narrower than the header, which has no digits.
		next := rows[min(i+1, len(rows)-1)]
		isLabel := row.fields == 2 && next.fields > 2 && (row.hasDigit || !next.hasDigit)
		if row.fields > 1 && wider*2 <= len(rows)-i-1 && !isLabel {
			return row.line, row.fields
		}
	}
	return 0, 0
}

// fillRow gives a short row its last fields. A comment and a whole line in quotes stay as they are, since they are no short rows.
func (p *parser) fillRow(row format.Row) format.Row {
	missing := p.fullWidth - len(row.Cells)
	if missing <= 0 || row.Fault != "" || row.Number < p.fullLine {
		return row
	}
	if strings.HasPrefix(row.Cells[0].Text, "# ") || p.mayBeQuotedLine(row) {
		return row
	}
	row.Cells = append(row.Cells, make([]format.Cell, missing)...)
	return row
}
