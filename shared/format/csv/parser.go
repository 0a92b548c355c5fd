package csv

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"sluice/shared/format"
	"sluice/shared/record"
)

// errNeedMore says that the row goes on past the text read so far.
var errNeedMore = errors.New("the row is incomplete")

// parser cuts rows off the front of text. Cells are substrings of it.
type parser struct {
	source           io.Reader
	block            []byte
	text             string
	atEOF            bool
	line             int
	delimiter, quote string
	escape           string
	delimiterStart   byte
	cells            []format.Cell
	width            int // of the latest sound row
	quoteDeclared    bool
	warnings         []string
	warnedOfQuote    bool
	openLine         int
	// quotedLines says that each line is quoted as a whole.
	quotedLines bool
	// Rows from fullLine on are filled up to fullWidth fields.
	fullLine, fullWidth int
}

// setDelimiter sets the delimiter, which is empty for a file of one column.
func (p *parser) setDelimiter(delimiter string) {
	p.delimiter = delimiter
	p.delimiterStart = '\n'
	if delimiter != "" {
		p.delimiterStart = delimiter[0]
	}
}

// fill at least doubles the text, so that a long row is parsed only a few times.
func (p *parser) fill() error {
	if len(p.block) < len(p.text) {
		p.block = make([]byte, len(p.text))
	}
	n, err := io.ReadFull(p.source, p.block)
	var text strings.Builder // += would copy the block twice
	text.Grow(len(p.text) + n)
	text.WriteString(p.text)
	text.Write(p.block[:n])
	p.text = text.String()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		p.atEOF = true
		return nil
	}
	return err
}

func (p *parser) rows(yield func(format.Row) error) error {
	for p.text != "" || !p.atEOF {
		row, err := p.next()
		switch {
		case errors.Is(err, errNeedMore):
			err = p.fill()
		case err == nil && len(row.Cells) > 0:
			if len(row.Cells) == 1 {
				row = p.unquoteLine(row)
			}
			if p.fullWidth > 0 {
				row = p.fillRow(row)
			}
			err = yield(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// next cuts off one row, which has no cells if its line is empty.
func (p *parser) next() (format.Row, error) {
	row, text := format.Row{Number: p.line}, p.text
	p.cells = p.cells[:0]
	at, breaks := 0, 0
	multiline, multilineAt := -1, 0 // the first cell with a line break, and where it starts
	for {
		var field string
		var end, lineEnds int
		open := p.skipSpaces(at)
		switch {
		case p.quoteAt(open):
			field, end, lineEnds = p.quotedField(open + len(p.quote))
			if end < 0 || end > format.MaxRowSize || !p.isBoundary(end) {
				return p.unclosedQuote(row, at, end, breaks)
			}
		case p.escape != "":
			field, end, lineEnds = p.escapedField(at, false)
		default:
			end = p.plainEnd(at)
			field = text[at:end]
		}
		if breaks == 0 && lineEnds > 0 {
			multiline, multilineAt = len(p.cells), at
		}
		breaks += lineEnds
		if len(p.cells) == format.MaxColumns {
			return row, format.TooManyColumns("line", row.Number)
		}
		cell := cellOf(field)
		if field != "" && field[0] == '\'' {
			cell = guardedCell(field)
		}
		p.cells = append(p.cells, cell)
		if end == len(text) || text[end] == '\n' || text[end] == '\r' {
			at = end
			break
		}
		at = end + len(p.delimiter)
	}
	if multiline >= 0 && (at < len(text) || p.atEOF) {
		row.Fault = p.checkLineBreaks(text[:at], multiline)
		if row.Fault != "" {
			p.cells = p.cells[:multiline]
			return p.endBadRow(row, multilineAt, 0)
		}
	}
	if at > 0 && (text[0] != dosEndOfFile || strings.Trim(text[:at], string(dosEndOfFile)) != "") {
		row.Cells = p.cells
		if at == len(text) && p.atEOF {
			p.openLine = row.Number
		}
	}
	err := p.finish(at, breaks)
	if err == nil && len(row.Cells) > 1 {
		p.width = len(row.Cells)
	}
	return row, err
}

// unclosedQuote handles a quoted field that does not end with its closing quote, unless more text may yet close it.
func (p *parser) unclosedQuote(row format.Row, start, end, breaks int) (format.Row, error) {
	mayYetClose := end < 0 || len(p.text)-end < len(p.delimiter)
	if mayYetClose && !p.atEOF && len(p.text) <= format.MaxRowSize {
		return row, errNeedMore
	}
	field := len(p.cells) + 1
	row, err := p.endBadRow(row, start, breaks)
	remedy := "close it, double any quote inside, or set `quote` to \"\" if quotes are ordinary text"
	if p.escape == "" && strings.Contains(row.Cells[field-1].Text, `\`+p.quote) {
		remedy = "set `escape` to \\ if a backslash marks the quotes inside a value"
	}
	row.Fault = fmt.Sprintf("the quote that opens field %d is not closed at the end of that field; %s", field, remedy)
	return row, err
}

const dosEndOfFile = '\x1a'

func cellOf(text string) format.Cell {
	if text == "" {
		return format.Cell{}
	}
	return format.Cell{Kind: format.Untyped, Text: text}
}

// guardedCell drops the apostrophe that an export puts before text that a spreadsheet would run.
func guardedCell(text string) format.Cell {
	text, guarded := record.CutFormulaGuard(text)
	if guarded {
		return format.Cell{Kind: format.String, Text: text}
	}
	return format.Cell{Kind: format.Untyped, Text: text}
}

// plainEnd returns the end of a field that has no quotes.
func (p *parser) plainEnd(at int) int {
	text := p.text
	for at < len(text) {
		word := record.WordAt(text, at)
		found := word.Equal(p.delimiterStart) | word.Equal('\n') | word.Equal('\r')
		if found == 0 {
			at += record.WordSize
			continue
		}
		at += record.FirstFound(found)
		if len(p.delimiter) == 1 || at >= len(text) || p.isBoundary(at) {
			break
		}
		at++
	}
	return min(at, len(text))
}

// quotedField reads on from an opening quote. The end is negative if that is not closed.
func (p *parser) quotedField(start int) (field string, end, lineEnds int) {
	if p.escape != "" {
		return p.escapedField(start, true)
	}
	text := p.text
	mark := p.quote[0]
	doubled := false
	for at := start; at < len(text); at++ {
		b := text[at]
		switch {
		case b != mark && b > '\r':
		case b == '\r' || b == '\n' && text[at-1] != '\r':
			lineEnds++
		case !p.quoteAt(at):
		case p.quoteAt(at + len(p.quote)):
			at, doubled = at+2*len(p.quote)-1, true
		default:
			field = text[start:at]
			if doubled {
				field = strings.ReplaceAll(field, p.quote+p.quote, p.quote)
			}
			return field, p.afterQuote(at), lineEnds
		}
	}
	return "", -1, 0
}

// afterQuote returns where the field ends whose closing quote is at that place.
func (p *parser) afterQuote(at int) int {
	at = p.skipSpaces(at + len(p.quote))
	for at < len(p.text) && p.text[at] == dosEndOfFile && !p.isBoundary(at) {
		at++
	}
	return at
}

func (p *parser) quoteAt(at int) bool { return startsWith(p.text[at:], p.quote) }

// startsWith is false for an empty mark, and quick for a mark of one byte.
func startsWith(text, mark string) bool {
	return text != "" && mark != "" && text[0] == mark[0] && (len(mark) == 1 || strings.HasPrefix(text, mark))
}

func (p *parser) skipSpaces(at int) int {
	for at < len(p.text) && (p.text[at] == ' ' || p.text[at] == '\t') && !p.isBoundary(at) {
		at++
	}
	return at
}

// isBoundary reports whether a field can end at that place.
func (p *parser) isBoundary(at int) bool {
	rest := p.text[at:]
	return rest == "" || rest[0] == '\n' || rest[0] == '\r' || startsWith(rest, p.delimiter)
}

// endBadRow ends a row with the line on which its bad field starts, so that no later row is lost.
func (p *parser) endBadRow(row format.Row, start, breaks int) (format.Row, error) {
	end := len(p.text)
	found := strings.IndexAny(p.text[start:], "\r\n")
	if found >= 0 {
		end = start + found
	}
	p.cells = append(p.cells, cellOf(p.text[start:end]))
	row.Cells = p.cells
	return row, p.finish(end, breaks)
}

// finish drops the row that ends at end, and its line end.
func (p *parser) finish(end, breaks int) error {
	rest := p.text[end:]
	switch {
	case end > format.MaxRowSize:
		return format.RowTooLarge("line", p.line)
	case !p.atEOF && (rest == "" || rest == "\r"):
		return errNeedMore
	case strings.HasPrefix(rest, "\r\n"):
		rest = rest[2:]
	case rest != "":
		rest = rest[1:]
	}
	p.text, p.line = rest, p.line+breaks+1
	return nil
}
