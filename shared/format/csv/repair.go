package csv

import (
	"slices"
	"strings"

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
	trials := slices.DeleteFunc(inner.tables(), func(t trial) bool { return t.prose || t.start > 0 || t.fitting < 2 })
	if len(trials) == 0 {
		return "", nil
	}
	return bestDelimiter(trials)
}

// unquoteLine reads the fields inside a line that is quoted as a whole.
func (p *parser) unquoteLine(row format.Row) (format.Row, error) {
	if len(row.Cells) != 1 || row.Fault != "" || row.Cells[0].Text == "" {
		return row, nil
	}
	inner := sample{text: row.Cells[0].Text, quote: p.quote, escape: p.escape, whole: true}.parser(p.delimiter)
	inner.line = row.Number
	fields, err := inner.next()
	if inner.text != "" {
		row.Fault = "the quotes around the line hold several lines; quote only the values that need it"
		return row, err
	}
	return fields, err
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

// fillRow gives a short row its last fields. A comment stays as it is, so that it is still known as one.
func (p *parser) fillRow(row format.Row) format.Row {
	missing := p.fullWidth - len(row.Cells)
	if missing <= 0 || row.Fault != "" || row.Number < p.fullLine || strings.HasPrefix(row.Cells[0].Text, "# ") {
		return row
	}
	row.Cells = append(row.Cells, make([]format.Cell, missing)...)
	return row
}
