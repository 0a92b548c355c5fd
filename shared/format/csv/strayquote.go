package csv

import (
	"fmt"
	"strings"
	"unicode"
)

// Past this many delimiters, lines that have a row's count of them are no coincidence.
const delimitersOfProof = 6

// checkLineBreaks looks for rows between two stray quotes, which the grammar alone takes
// for one cell with line breaks. It returns a fault if they surely are rows, and warns if they may be.
func (p *parser) checkLineBreaks(raw string, index int) (fault string) {
	cell := p.cells[index].Text
	if p.delimiter == "" || !strings.Contains(cell, p.delimiter) || p.isProse(cell) && !p.isProse(raw) {
		return ""
	}
	lines := strings.FieldsFunc(" "+cell+" ", func(r rune) bool { return r == '\n' || r == '\r' })
	ownKey, _, _ := strings.Cut(p.cells[0].Text, p.delimiter)
	fitting, keysAlike := 0, true
	for i, line := range lines {
		fields := 1 + strings.Count(line, p.delimiter)
		if i == len(lines)-1 {
			fields += len(p.cells) - 1 - index
		}
		if i == 0 {
			fields += index
		} else if keysAlike {
			key, _, _ := strings.Cut(line, p.delimiter)
			keysAlike = shapeOf(key) == shapeOf(ownKey)
		}
		if fields > 1 && (fields == p.width || fields == len(p.cells)) {
			fitting++
		}
	}
	// Only a program that quotes properly doubles a quote, other than as an empty field.
	trusted := p.quoteDeclared || p.escape != "" || strings.Count(cell, p.quote) > strings.Count(cell, p.delimiter+p.quote)
	switch {
	case fitting*2 <= len(lines):
	case !trusted && (keysAlike || len(lines) > 2 && strings.Count(cell, p.delimiter) >= delimitersOfProof):
		return fmt.Sprintf("the quote that opens field %d is not closed on its line, and the lines after it look like rows; "+
			"close it, or set `quote` to \"\" if quotes are ordinary text, or to '%s' if those lines are one value", index+1, p.quote)
	case !p.warnedOfQuote:
		p.warnedOfQuote = true
		p.warnings = append(p.warnings, fmt.Sprintf("line %d: the lines inside the quotes of field %d are read as one value, "+
			"though they have as many fields as a row; if they are rows, remove the quote or set `quote` to \"\"", p.line, index+1))
	}
	return ""
}

// isProse reports whether every delimiter in text comes before a space, as punctuation does.
func (p *parser) isProse(text string) bool {
	return strings.Count(text, p.delimiter+" ") == strings.Count(text, p.delimiter)
}

// shapeOf writes each run of digits as 9 and each run of letters as A: SUP-0042 is A-9.
func shapeOf(text string) string {
	var last rune
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			r = '9'
		} else if unicode.IsLetter(r) {
			r = 'A'
		}
		if r == last {
			return -1
		}
		last = r
		return r
	}, strings.TrimSpace(text))
}
