// Package fixed reads text whose columns stand at fixed positions in each line.
package fixed

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/record"
)

// Column is where a column stands. Characters count from 1, and both ends are included.
type Column struct {
	Name        string
	First, Last int
}

// Options say how a file is written.
type Options struct {
	// Columns run from left to right, and do not overlap.
	Columns  []Column
	Encoding string
	// HeaderRow is the last line before the records. If it is nil, the first line is a header if it names a column.
	HeaderRow *int
	// Trailer is the job's pattern. A last line that matches it is given whole, as one cell.
	Trailer string
}

// sampleLines is how many lines show whether all have one width.
const sampleLines = 100

// tallestHead is how many of the lines above the records are looked for again further down.
const tallestHead = 10

var (
	ruler = regexp.MustCompile(`^[-=+| ]*[-=]{3}[-=+| ]*$`)
	// These start the control lines that usually open and close such a file.
	headerMark  = regexp.MustCompile(`^(?i:HDR|HEADER|UHL)(\PL|$)`)
	trailerMark = regexp.MustCompile(`(?i)^(?:TRL|TLR|UTL|TRAILER|EOF|\(?\d+ rows?(?: affected| selected|\))|[-*= ]*end of (?:report|file|data|list))(?:\PL|$)`)
)

// Sheet returns the rows of a fixed-width file.
func Sheet(file *io.SectionReader, options Options) format.Sheet {
	return format.Sheet{Rows: func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		r, err := newReader(options)
		if err != nil {
			return format.Details{}, err
		}
		text, err := format.Text(format.Stream(ctx, file), options.Encoding)
		if err != nil {
			return format.Details{}, err
		}
		err = r.read(newLines(text), yield)
		return r.details, err
	}}
}

type reader struct {
	options Options
	trailer *regexp.Regexp
	details format.Details
	// end is the last column's last position.
	end int
	// width is that of every line, or 0 if they differ, as they do when spaces at their ends are dropped.
	width int
	// heads has the trimmed lines above the records, which each page of a printed list repeats.
	heads map[string]bool
	row   format.Row
}

func newReader(options Options) (*reader, error) {
	if len(options.Columns) == 0 {
		return nil, fault.Settingsf("fixed width needs the columns' positions; set `columns.NAME.position`, such as 1-10, for each")
	}
	r := &reader{options: options, end: options.Columns[len(options.Columns)-1].Last, heads: map[string]bool{}}
	r.details.Layout = format.Named
	r.details.MayHaveFooter = true
	for _, column := range options.Columns {
		r.details.Names = append(r.details.Names, column.Name)
	}
	if options.Trailer != "" {
		var err error
		r.trailer, err = regexp.Compile(`^(?:` + options.Trailer + `)`)
		if err != nil {
			return nil, fault.Settingsf("`trailer` is not a valid regular expression: %w", err)
		}
	}
	return r, nil
}

func (r *reader) read(source *lines, yield func(format.Row) error) error {
	if len(source.peek(1)) == 0 {
		r.details = format.Details{Layout: format.Delimited} // no table, where named columns would make an empty one
		return source.err
	}
	if r.options.HeaderRow != nil {
		r.skipThrough(source, *r.options.HeaderRow)
	}
	sample := source.peek(sampleLines)
	hasHeader, err := r.hasHeader(sample)
	if err != nil {
		return err
	}
	if hasHeader {
		r.skipThrough(source, sample[0].number)
	}
	r.width = commonWidth(source.peek(sampleLines), r.end)
	for source.next() {
		current := source.current
		if ruler.MatchString(current.text) || r.heads[strings.TrimSpace(current.text)] {
			r.details.SkippedLines++
			continue
		}
		isLast := len(source.peek(1)) == 0
		if source.err != nil {
			break
		}
		if isLast && current.isOpen && current.number == 1 && current.length() >= 2*r.end {
			return fault.Refusalf("the file has no line ends, so its records cannot be told apart; have each written on its own line")
		}
		if err := yield(r.rowOf(current, isLast)); err != nil {
			return err
		}
	}
	return source.err
}

// skipThrough passes over the lines above the records, up to and including the one of that number.
func (r *reader) skipThrough(source *lines, number int) {
	for len(source.peek(1)) > 0 && source.peek(1)[0].number <= number {
		source.next()
		r.details.SkippedLines++
		if len(r.heads) < tallestHead {
			r.heads[strings.TrimSpace(source.current.text)] = true
		}
	}
}

// hasHeader judges the first line, unless header_row has settled it. In doubt it refuses the file.
func (r *reader) hasHeader(sample []line) (bool, error) {
	if r.options.HeaderRow != nil || len(sample) == 0 {
		return false, nil
	}
	first := slices.Clone(r.split(sample[0].text).Cells)
	// A word can also be a value, as with a column `type` that holds TYPE.
	namesColumn := false
	for i, cell := range first {
		namesColumn = namesColumn || record.SameName(cell.Text, r.options.Columns[i].Name) && !r.holds(sample[1:], i, cell.Text)
	}
	isRuled := len(sample) > 1 && ruler.MatchString(sample[1].text)
	if namesColumn || isRuled {
		return true, nil
	}
	if headerMark.MatchString(sample[0].text) || r.lacksDigits(first, sample[1:]) {
		return false, fault.Refusalf("line %d may be a header; set `header_row` to %[1]d if it is, or to 0 if it is a record", sample[0].number)
	}
	return false, nil
}

// holds reports whether a column has that text in any of the lines.
func (r *reader) holds(lines []line, column int, text string) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return r.split(l.text).Cells[column].Text == text })
}

// lacksDigits reports whether the first line has a word in a column where all the others have a digit.
func (r *reader) lacksDigits(first []format.Cell, others []line) bool {
	if r.trailer != nil && len(others) > 0 {
		others = others[:len(others)-1]
	}
	hasDigit := func(cell format.Cell) bool { return strings.ContainsAny(cell.Text, "0123456789") }
	for i, cell := range first {
		isException := func(l line) bool { return !hasDigit(r.split(l.text).Cells[i]) }
		if cell.Text != "" && !hasDigit(cell) && len(others) > 0 && !slices.ContainsFunc(others, isException) {
			return true
		}
	}
	return false
}

// commonWidth returns the width that the lines share, in characters or in bytes, if it covers all columns.
// The last line is left out, as it may be cut short or a trailer.
func commonWidth(sample []line, end int) int {
	sample = slices.DeleteFunc(slices.Clone(sample), func(l line) bool { return ruler.MatchString(l.text) })
	if len(sample) < 2 {
		return 0
	}
	sample = sample[:len(sample)-1]
	for _, width := range []int{sample[0].length(), len(sample[0].text)} {
		differs := func(l line) bool { return l.length() != width && len(l.text) != width }
		if width >= end && !slices.ContainsFunc(sample, differs) {
			return width
		}
	}
	return 0
}

func (r *reader) rowOf(current line, isLast bool) format.Row {
	if isLast && r.trailer != nil && r.trailer.MatchString(strings.TrimSpace(current.text)) {
		return format.Row{Number: current.number, Cells: []format.Cell{{Kind: format.Untyped, Text: current.text}}}
	}
	row := r.split(current.text)
	row.Number = current.number
	length := current.length()
	switch {
	case isLast && r.trailer == nil && trailerMark.MatchString(current.text):
		row.Fault = "the line looks like a control line; set `trailer` to match it"
	case r.width == 0 || length == r.width:
	case len(current.text) == r.width:
		row.Fault = "the line is padded by bytes, not by characters, so its columns are shifted; have it padded by characters"
	case length < r.width && current.isOpen:
		row.Fault = "the line is shorter than the others and has no line end, so the file is cut short; send it again"
	case length > r.width && r.width == r.end && strings.TrimSpace(current.text[offsetAfter(current.text, r.end):]) != "":
		row.Fault = "the line is longer than the others, so its columns may be shifted; shorten the value that is too long"
	}
	return row
}

// split cuts a line into cells. The row's slices are reused.
func (r *reader) split(text string) format.Row {
	row := &r.row
	row.Cells = row.Cells[:0]
	row.Cleared = row.Cleared[:0]
	passed := 0
	for i, column := range r.options.Columns {
		text = text[offsetAfter(text, column.First-1-passed):]
		end := offsetAfter(text, column.Last-column.First+1)
		cell := format.Cell{Kind: format.Untyped, Text: strings.TrimSpace(text[:end])}
		if cell.Text == "" {
			cell.Kind = format.Empty
			row.Cleared = append(row.Cleared, i)
		}
		row.Cells = append(row.Cells, cell)
		text = text[end:]
		passed = column.Last
	}
	return *row
}

// offsetAfter returns how many bytes the first count characters take.
func offsetAfter(text string, count int) int {
	for offset := range text {
		if count <= 0 {
			return offset
		}
		count--
	}
	return len(text)
}
