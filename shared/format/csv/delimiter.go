package csv

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
)

const (
	sampleRows = 1000
	// A block of more rows than this is a table, not an address above one.
	maxTitleRows = 10
)

// trial is the table that one delimiter makes of the start of a file.
type trial struct {
	delimiter string
	rows      []sampleRow
	width     int // the commonest count of fields, of two or more
	fitting   int // how many rows have it
	start     int // the index of the row that would be the header
	// prose says that every comma could be punctuation or a decimal mark.
	prose bool
	// strayQuotes counts the fitting rows that have a quote in mid-field.
	strayQuotes int
}

type sampleRow struct {
	line, lastLine, fields      int
	hasDigit, prose, strayQuote bool
}

var (
	usualDelimiters = []string{"\t", ";", "|", ","}
	// rareDelimiters count only where they part the first row too, or many fields.
	rareDelimiters = []string{"~", "^", "¦", "§", "¬", "\x01", "\x1f"}
	// doubtfulDelimiters are as often part of a value, so they are never chosen.
	doubtfulDelimiters = []string{":", "#", "!", "*", "@", "=", "$", "%", "`", `\`, "þ"}
)

// sample is the start of a file, or all of it if it is whole.
type sample struct {
	text, quote, escape string
	whole               bool
}

func (s sample) parser(delimiter string) *parser {
	p := &parser{text: s.text, quote: s.quote, escape: s.escape, atEOF: s.whole, line: 1}
	p.setDelimiter(delimiter)
	return p
}

// sampleRows yields the first rows that are not blank, each with its text.
func (p *parser) sampleRows() iter.Seq2[format.Row, string] {
	return func(yield func(format.Row, string) bool) {
		for count := 0; p.text != "" && count < sampleRows; {
			before := p.text
			row, err := p.next()
			if err != nil {
				return
			}
			raw := before[:len(before)-len(p.text)]
			if len(row.Cells) == 0 || strings.TrimSpace(raw) == "" || strings.HasPrefix(raw, "# ") && isComment(row) {
				continue
			}
			count++
			if !yield(row, raw) {
				return
			}
		}
	}
}

// findDelimiter returns the delimiter, or nothing for a file of one column.
func (s sample) findDelimiter() (string, error) {
	trials := s.tables()
	if len(trials) > 0 {
		return bestDelimiter(trials)
	}
	for _, delimiter := range rareDelimiters {
		t := s.try(delimiter, nil)
		if t.makesTable() && t.fitting == len(t.rows)-t.start && !t.rows[t.start].hasDigit {
			return "", t.errColumnsOrTitle()
		}
	}
	for _, delimiter := range doubtfulDelimiters {
		t := s.try(delimiter, nil)
		if t.width > 2 && len(t.rows) > 1 && t.fitting == len(t.rows) && !t.rows[0].hasDigit {
			return "", fault.Refusalf("line %d: every line holds %q equally often; "+
				"set `delimiter` to that if it separates the fields, or to \",\" for one column", t.headerLine(), delimiter)
		}
	}
	if s.try(",", nil).prose {
		return "", nil
	}
	return ",", nil
}

// tables returns the trials that make a table. Lines that one of them finds inside a quoted value
// are no rows for the others, or a table in a cell could outnumber the file's own.
func (s sample) tables() []trial {
	trials := s.tryAll(nil)
	quoted := map[int]bool{}
	for _, t := range trials {
		for _, row := range t.rows {
			for line := row.line + 1; line <= row.lastLine && row.fields > 1; line++ {
				quoted[line] = true
			}
		}
	}
	if len(quoted) > 0 && len(trials) > 1 {
		return s.tryAll(quoted)
	}
	return trials
}

func (s sample) tryAll(skippedLines map[int]bool) []trial {
	var trials []trial
	for _, delimiter := range slices.Concat(usualDelimiters, rareDelimiters) {
		if !strings.Contains(s.text, delimiter) {
			continue
		}
		t := s.try(delimiter, skippedLines)
		if t.makesTable() && (slices.Contains(usualDelimiters, delimiter) || t.isEven()) {
			trials = append(trials, t)
		}
	}
	return trials
}

func bestDelimiter(trials []trial) (string, error) {
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(b.fitting, a.fitting) })
	best := trials[0]
	if best.prose && best.width == 2 && best.start == 1 && len(trials) == 1 {
		return "", best.errColumnsOrTitle()
	}
	for _, other := range trials[1:] {
		switch {
		case best.beats(other):
		case other.beats(best):
			best = other
		default:
			return "", fault.Refusalf("line %d: both %q and %q could separate the fields; "+
				"set `delimiter`", best.headerLine(), best.delimiter, other.delimiter)
		}
	}
	return best.delimiter, nil
}

func (s sample) try(delimiter string, skippedLines map[int]bool) trial {
	t := trial{delimiter: delimiter, prose: delimiter == ","}
	p := s.parser(delimiter)
	counts := map[int]int{}
	for row, raw := range p.sampleRows() {
		if skippedLines[row.Number] {
			continue
		}
		seen := describe(row, raw, s.quote)
		seen.lastLine = p.line - 1
		t.rows = append(t.rows, seen)
		if seen.fields > 1 {
			t.prose = t.prose && seen.prose
			counts[seen.fields]++
			count := counts[seen.fields]
			if count >= t.fitting {
				t.width, t.fitting = seen.fields, count
			}
		}
	}
	if len(t.rows) == 0 && p.text != "" && len(p.cells) > 1 { // the first row is longer than the sample
		return trial{delimiter: delimiter, rows: []sampleRow{{line: 1, fields: len(p.cells)}}, width: len(p.cells), fitting: 1}
	}
	t.locate()
	return t
}

// isComment tells "# exported daily, at noon" from the header "# of units;price".
func isComment(row format.Row) bool {
	return !slices.ContainsFunc(row.Cells[1:], func(c format.Cell) bool { return !strings.HasPrefix(c.Text, " ") })
}

func describe(row format.Row, raw, quote string) sampleRow {
	seen := sampleRow{line: row.Number, fields: len(row.Cells), hasDigit: strings.ContainsAny(raw, "0123456789"), prose: true}
	if row.Fault != "" {
		seen.strayQuote = true
	}
	for i, cell := range row.Cells {
		if quote != "" && strings.Count(cell.Text, quote)%2 == 1 {
			seen.strayQuote = true
		}
		if i > 0 && !strings.HasPrefix(cell.Text, " ") {
			left := row.Cells[i-1].Text
			seen.prose = seen.prose && left != "" && cell.Text != "" && isDigit(left[len(left)-1]) && isDigit(cell.Text[0])
		}
	}
	return seen
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// locate finds the header: the start of the first run of fitting rows.
func (t *trial) locate() {
	t.start = max(0, slices.IndexFunc(t.rows, func(row sampleRow) bool { return row.fields == t.width }))
	for i := len(t.rows) - 1; i >= 0; i-- {
		if t.rows[i].fields != t.width {
			continue
		}
		if t.rows[i].strayQuote {
			t.strayQuotes++
		}
		if i+1 < len(t.rows) && t.rows[i+1].fields == t.width {
			t.start = i
		}
	}
	// A trailing delimiter may be on the header alone, or on all but the header.
	if t.start > 0 {
		above := t.rows[t.start-1].fields
		if above > 1 && max(above-t.width, t.width-above) == 1 {
			t.start--
			t.fitting++
		}
	}
}

// makesTable tells a delimiter from a character that some values of a lone column hold.
func (t trial) makesTable() bool {
	if t.fitting == 0 || t.rows[0].fields > 1 {
		return t.fitting > 0
	}
	split := 0
	for _, row := range t.rows[t.start:] {
		if row.fields > 1 {
			split++
		}
	}
	unsplit := len(t.rows) - t.start - split
	if t.prose {
		return split >= 2 && (unsplit == 0 || t.width > 2 && split > unsplit) && !t.rows[t.start].hasDigit
	}
	return split >= 2 && (split > unsplit || t.width > 2 || unsplit <= maxTitleRows) || t.width > 2 && unsplit == 0
}

// isEven reports whether most rows are parted, from the first one or else into many fields.
func (t trial) isEven() bool {
	if len(t.rows) == 1 {
		return t.width > 2
	}
	split := 0
	for _, row := range t.rows {
		if row.fields > 1 {
			split++
		}
	}
	return split >= 2 && split*2 > len(t.rows)-t.start && (t.rows[0].fields > 1 || t.width > 2)
}

func (t trial) errColumnsOrTitle() error {
	return fault.Refusalf("line %d: this is either one column whose values hold %q or two columns under a title; "+
		"set `delimiter` to %[2]q for two, or to \";\" for one", t.headerLine(), t.delimiter)
}

func (t trial) headerLine() int { return t.rows[t.start].line }

// fitsLine reports whether the line is part of a fitting row.
func (t trial) fitsLine(line int) bool {
	after := sort.Search(len(t.rows), func(i int) bool { return t.rows[i].line > line })
	return after > 0 && t.rows[after-1].fields == t.width
}

// beats reports whether t is clearly the better reading. If neither is, the file is ambiguous.
func (t trial) beats(other trial) bool {
	switch {
	case t.prose:
		return t.proseBeats(other)
	case other.prose && other.proseBeats(t):
		return false
	case other.prose:
		return t.headerLine() <= other.headerLine() || !other.fitsLine(t.headerLine()) && t.fitting >= other.fitting
	case t.outnumbers(other) || other.outnumbers(t):
		return t.outnumbers(other)
	case t.headerLine() != other.headerLine():
		return t.headerLine() < other.headerLine() && t.fitsLine(other.headerLine())
	case t.strayQuotes != other.strayQuotes:
		return t.strayQuotes < other.strayQuotes
	default:
		return t.delimiter == "\t"
	}
}

// proseBeats is beats for commas that could be text, which need more in their favour.
func (t trial) proseBeats(other trial) bool {
	if t.outnumbers(other) && (t.fitting > maxTitleRows || other.fitting == 1 || t.fitsLine(other.headerLine())) {
		return t.headerLine() < other.headerLine() || t.fitting > 2*other.fitting
	}
	return t.headerLine() < other.headerLine() && t.fitsLine(other.headerLine()) && other.rows[other.start].hasDigit
}

func (t trial) outnumbers(other trial) bool { return t.fitting*4 > other.fitting*5 }
