// Package htmltable streams the cells of a web page's tables. Each table that holds data is a sheet.
package htmltable

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// Open finds the data tables of a page, given as UTF-8. A maxBytes of zero puts no limit on the text of a table's cells.
func Open(ctx context.Context, text io.Reader, tempDir string, maxBytes int64) (*format.Document, error) {
	return spreadsheet.OpenCopy(ctx, text, tempDir, func(page *io.SectionReader) (*format.Document, error) {
		pageStyles := &styles{byClass: map[string]spreadsheet.NumberFormat{}}
		tables, err := findTables(format.Stream(ctx, page), pageStyles)
		if err != nil {
			return nil, err
		}
		document := &format.Document{}
		for i, t := range tables {
			rows := rowsOf(page, t, pageStyles, maxBytes)
			document.Sheets = append(document.Sheets, format.Sheet{Name: "Table " + strconv.Itoa(i+1), Active: i == 0, Rows: rows})
		}
		return document, nil
	})
}

// table is where a table's content is in the page, and what tells data from a page's layout.
type table struct {
	start, end int64
	// The foot is read last, as HTML 4 puts it before the body.
	footStart, footEnd int64
	// isText says that its cells are text unless they are marked otherwise, as <table x:str> does.
	isText bool

	isPresentation bool
	hasHeadings    bool
	filledRows     int
	widestRow      int

	filledCells int // of the open row
	cell        atom.Atom
}

func (t *table) holdsData() bool {
	return !t.isPresentation && (t.hasHeadings || t.filledRows >= 2 && t.widestRow >= 2)
}

// fillCell counts the open cell, at its first text.
func (t *table) fillCell() {
	if t.cell == 0 {
		return
	}
	t.hasHeadings = t.hasHeadings || t.cell == atom.Th
	t.cell = 0
	if t.filledCells == 0 {
		t.filledRows++
	}
	t.filledCells++
	t.widestRow = max(t.widestRow, t.filledCells)
}

// finder is the first pass over a page.
type finder struct {
	tokens *tokens
	open   []*table
	found  []table
	// number is the x:num of the open cell, until its first text.
	number string
}

// findTables also fills in the page's styles.
func findTables(page io.Reader, pageStyles *styles) ([]table, error) {
	f := &finder{tokens: newTokens(page)}
	f.tokens.styles = pageStyles
	for f.tokens.next() {
		var err error
		switch f.tokens.kind {
		case html.StartTagToken:
			err = f.startTag()
		case html.EndTagToken:
			f.endTag()
		default:
			f.text()
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case f.tokens.err != nil:
		return nil, f.tokens.err
	case len(f.open) > 0:
		return nil, fault.Refusalf("the page ends inside a table, so it is cut short; send it again")
	case len(f.found) == 0:
		return nil, fault.Refusalf("this is a web page (HTML) with no table of data, such as a sign-in or error page; " +
			"check how the file is downloaded")
	}
	slices.SortFunc(f.found, func(a, b table) int { return cmp.Compare(a.start, b.start) })
	return f.found, nil
}

func (f *finder) innermost() *table { return f.open[len(f.open)-1] }

func (f *finder) text() {
	text := f.tokens.text()
	if len(f.open) == 0 || isBlank(text) {
		return
	}
	f.innermost().fillCell()
	if f.number != "" {
		f.tokens.styles.readNumber(string(text), f.number)
		f.number = ""
	}
}

func (f *finder) startTag() error {
	tag := f.tokens.tag
	switch {
	case tag == atom.Input && f.tokens.attributes().kind == "password":
		return fault.Refusalf("this is a sign-in page (HTML), not the data; check how the file is downloaded")
	case tag == atom.Table && len(f.open) == format.MaxNesting:
		return fault.Refusalf("the page's tables are nested deeper than the limit of %d levels, or are not closed; export it again", format.MaxNesting)
	case tag == atom.Table:
		attrs := f.tokens.attributes()
		f.open = append(f.open, &table{start: f.tokens.end, isText: attrs.stored.kind == format.String, isPresentation: attrs.role == "presentation"})
		return spreadsheet.CheckEntries(len(f.found), "table")
	case len(f.open) == 0 && (tag == atom.Td || tag == atom.Th):
		return fault.Refusalf("the page has cells outside any table, so it is damaged; export it again")
	case len(f.open) == 0:
		return nil
	}
	t := f.innermost()
	switch tag {
	case atom.Td, atom.Th:
		t.cell = tag
		f.number = ""
		if !f.tokens.styles.showsPoint && f.tokens.mentions(`x:num="`) {
			f.number = f.tokens.attributes().stored.text
		}
	case atom.Tr:
		t.filledCells = 0
		t.cell = 0
	case atom.Tfoot:
		t.footStart = cmp.Or(t.footStart, f.tokens.start)
	case atom.Tbody:
		t.endFoot(f.tokens.start)
	}
	return nil
}

func (t *table) endFoot(offset int64) {
	if t.footStart > 0 && t.footEnd == 0 {
		t.footEnd = offset
	}
}

func (f *finder) endTag() {
	if len(f.open) == 0 {
		return
	}
	switch f.tokens.tag {
	case atom.Td, atom.Th:
		f.innermost().cell = 0
	case atom.Tfoot:
		f.innermost().endFoot(f.tokens.end)
	case atom.Table:
		f.closeTable()
	case atom.Html: // the page is whole, though its writer closed no table
		for len(f.open) > 0 {
			f.closeTable()
		}
	}
}

func (f *finder) closeTable() {
	t := f.innermost()
	f.open = f.open[:len(f.open)-1]
	t.end = f.tokens.start
	t.footStart = cmp.Or(t.footStart, t.end)
	t.endFoot(t.end)
	if t.holdsData() || f.continuesData(t) {
		f.found = append(f.found, *t)
	}
}

// continuesData reports whether a table is as wide as the last one of data. The last page of a report may have a single row.
func (f *finder) continuesData(t *table) bool {
	if len(f.found) == 0 || t.isPresentation {
		return false
	}
	previous := f.found[len(f.found)-1]
	return t.start > previous.end && t.widestRow >= 2 && t.widestRow == previous.widestRow
}
