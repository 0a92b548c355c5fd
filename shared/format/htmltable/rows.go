package htmltable

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// maxRowspan is HTML's limit. A rowspan of 0 runs to the end of its group of rows.
const maxRowspan = 65534

// rowReader is one pass over a table's content.
type rowReader struct {
	grid        spreadsheet.Grid
	row, column int // of the latest cell
	inRow       bool
	inCell      bool
	width       int // of the latest cell
	text        []byte
	stored      storedValue
	styles      *styles
	isText      bool // as the table is
	// byStyle saves parsing a cell's own style again in each row.
	byStyle map[string]spreadsheet.NumberFormat
	// nested counts the open tables inside a cell, which give only their text.
	nested int
	// spannedTo is, for each column, the last row that a cell from above covers.
	spannedTo []int
	// groupMerged is where the merged cells of the open group of rows start, in the grid's list.
	groupMerged int
}

func rowsOf(page *io.SectionReader, t table, pageStyles *styles, maxBytes int64) func(context.Context, func(format.Row) error) (format.Details, error) {
	return func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		between := func(start, end int64) io.Reader { return io.NewSectionReader(page, start, end-start) }
		content := io.MultiReader(between(t.start, t.footStart), between(t.footEnd, t.end), between(t.footStart, t.footEnd))
		tokens := newTokens(format.Cancellable(ctx, content))
		r := &rowReader{grid: spreadsheet.NewGrid(yield, maxBytes), styles: pageStyles, isText: t.isText}
		r.byStyle = map[string]spreadsheet.NumberFormat{}
		for tokens.next() {
			if err := r.add(tokens); err != nil {
				return format.Details{}, err
			}
		}
		if tokens.err != nil {
			return format.Details{}, tokens.err
		}
		err := r.endGroup()
		return r.grid.Details, err
	}
}

func (r *rowReader) add(t *tokens) error {
	if t.kind == html.TextToken {
		return r.addText(t.text())
	}
	isStart := t.kind == html.StartTagToken
	switch t.tag {
	case atom.Table:
		if isStart {
			r.nested++
		} else {
			r.nested--
		}
		r.breakLine()
	case atom.Br, atom.P, atom.Div, atom.Li:
		r.breakLine()
	case atom.Td, atom.Th, atom.Tr, atom.Thead, atom.Tbody, atom.Tfoot:
		if r.nested > 0 {
			return r.addText([]byte(" "))
		}
		return r.addTableTag(t, isStart)
	}
	return nil
}

// addTableTag closes what the tag implies, since the end tags of cells and rows are optional.
func (r *rowReader) addTableTag(t *tokens, isStart bool) error {
	switch t.tag {
	case atom.Td, atom.Th:
		if err := r.endCell(); err != nil || !isStart {
			return err
		}
		return r.startCell(t.attributes())
	case atom.Tr:
		if err := r.endRow(); err != nil || !isStart {
			return err
		}
		r.startRow()
		return nil
	default:
		return r.endGroup()
	}
}

// addText joins white space into one space, as a browser does. A no-break space becomes a plain one, and is not joined.
func (r *rowReader) addText(text []byte) error {
	if !r.inCell {
		return nil
	}
	for _, b := range text {
		switch {
		case b > ' ':
			r.text = append(r.text, b)
		case len(r.text) > 0 && r.text[len(r.text)-1] > ' ':
			r.text = append(r.text, ' ')
		}
	}
	if len(r.text) > format.MaxRowSize {
		return format.RowTooLarge("row", r.row)
	}
	return nil
}

// breakLine ends a line of the open cell, unless that line is empty.
func (r *rowReader) breakLine() {
	r.text = bytes.TrimRight(r.text, " \n")
	if len(r.text) > 0 {
		r.text = append(r.text, '\n')
	}
}

func (r *rowReader) startRow() {
	r.row++
	r.column = 1
	r.width = 0
	r.inRow = true
}

func (r *rowReader) startCell(attrs attributes) error {
	if !r.inRow {
		r.startRow()
	}
	r.column += r.width
	for r.column <= len(r.spannedTo) && r.spannedTo[r.column-1] >= r.row {
		r.column++
	}
	r.inCell = true
	r.stored = attrs.stored
	if r.stored.kind == format.Number {
		r.stored.numberFormat, r.stored.hasFormat = r.formatOf(attrs.class, attrs.style)
	}
	if r.stored.kind == format.Empty && r.isText {
		r.stored.kind = format.String
	}
	r.width = max(span(attrs.colspan, format.MaxColumns), 1)
	height := span(attrs.rowspan, maxRowspan)
	if height == 0 {
		height = maxRowspan
	}
	merged := format.Range{Top: r.row, Bottom: r.row + height - 1, Left: r.column, Right: min(r.column+r.width-1, format.MaxColumns)}
	for column := merged.Left; height > 1 && column <= merged.Right; column++ {
		for len(r.spannedTo) < column {
			r.spannedTo = append(r.spannedTo, 0)
		}
		r.spannedTo[column-1] = merged.Bottom
	}
	// That is how Excel marks text which only runs on over empty cells.
	if r.width > 1 && bytes.Contains(attrs.style, []byte("mso-ignore:colspan")) {
		return nil
	}
	return r.grid.Merge(merged)
}

// formatOf returns a cell's number format, and reports false if the page does not give one.
func (r *rowReader) formatOf(classes, style []byte) (spreadsheet.NumberFormat, bool) {
	const mostStyles, longestStyle = 1024, 1024
	numberFormat, found := r.byStyle[string(style)]
	if found {
		return numberFormat, true
	}
	code := formatCode(style)
	if code != "" {
		numberFormat = spreadsheet.ParseNamedFormat(code)
		if len(r.byStyle) < mostStyles && len(style) <= longestStyle {
			r.byStyle[string(style)] = numberFormat
		}
		return numberFormat, true
	}
	for class := range bytes.FieldsSeq(classes) {
		numberFormat, found = r.styles.byClass[string(class)]
		if found {
			break
		}
	}
	return numberFormat, found
}

// span reads a colspan or rowspan. As in a browser, one that is no count is 1.
func span(text string, limit int) int {
	if text == "" {
		return 1
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		return 1
	}
	return min(count, limit)
}

func (r *rowReader) endCell() error {
	if !r.inCell {
		return nil
	}
	shown := strings.ReplaceAll(string(bytes.TrimSpace(r.text)), "\u00a0", " ")
	r.inCell = false
	r.text = r.text[:0]
	return r.grid.Set(r.row, r.column, r.styles.cellOf(r.stored, shown))
}

func (r *rowReader) endRow() error {
	if err := r.endCell(); err != nil {
		return err
	}
	r.inRow = false
	return r.grid.EndRow(r.row)
}

// endGroup ends a head, body or foot. No cell spans beyond that.
func (r *rowReader) endGroup() error {
	merged := r.grid.Details.Merged
	for i := r.groupMerged; i < len(merged); i++ {
		merged[i].Bottom = min(merged[i].Bottom, r.row)
	}
	r.groupMerged = len(merged)
	r.spannedTo = r.spannedTo[:0]
	return r.endRow()
}
