// Package excelxml streams the cells of a workbook in the XML of Excel 2003 (SpreadsheetML).
package excelxml

import (
	"context"
	"io"
	"regexp"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

var root = regexp.MustCompile(`^(?s:\s|<\?.*?\?>|<!--.*?-->)*<(\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet`)

// Matches reports whether a text that starts with head is such a workbook.
func Matches(head string) bool { return root.MatchString(head) }

type workbook struct {
	text     *io.SectionReader
	maxBytes int64
	styles   map[string]spreadsheet.NumberFormat
	sheets   []format.Sheet
	active   int
	date1904 bool
}

// Open reads the structure of a workbook, given as UTF-8. A maxBytes of zero puts no limit on the text of a sheet's cells.
func Open(ctx context.Context, text io.Reader, tempDir string, maxBytes int64) (*format.Document, error) {
	return spreadsheet.OpenCopy(ctx, text, tempDir, func(text *io.SectionReader) (*format.Document, error) {
		w := &workbook{text: text, maxBytes: maxBytes, styles: map[string]spreadsheet.NumberFormat{}}
		if err := spreadsheet.ScanXML(format.Stream(ctx, text), w.readRoot); err != nil {
			return nil, err
		}
		if len(w.sheets) == 0 {
			return nil, spreadsheet.NoWorksheet()
		}
		if w.active >= 0 && w.active < len(w.sheets) {
			w.sheets[w.active].Active = true
		}
		return &format.Document{Sheets: w.sheets}, nil
	})
}

func (w *workbook) readRoot(s *xmlscan.Scanner) {
	for s.Child() {
		switch s.Name {
		case "ExcelWorkbook":
			w.readSettings(s)
		case "Styles":
			for s.Child() {
				w.readStyle(s)
			}
		case "Worksheet":
			w.indexSheet(s)
		default:
			s.Skip()
		}
	}
}

func (w *workbook) readSettings(s *xmlscan.Scanner) {
	for s.Child() {
		name := s.Name
		content := strings.TrimSpace(s.Content())
		switch name {
		case "ActiveSheet":
			w.active, _ = strconv.Atoi(content) // else the first
		case "Date1904":
			w.date1904 = true
		}
	}
}

func (w *workbook) readStyle(s *xmlscan.Scanner) {
	s.Stop(spreadsheet.CheckEntries(len(w.styles), s.Name))
	id := strings.Clone(s.Attr("ID"))
	shown := w.styles[s.Attr("Parent")]
	for s.Child() {
		if s.Name == "NumberFormat" {
			shown = spreadsheet.ParseNamedFormat(s.Attr("Format"))
		}
		s.Skip()
	}
	w.styles[id] = shown
}

// indexSheet notes where a sheet is.
func (w *workbook) indexSheet(s *xmlscan.Scanner) {
	s.Stop(spreadsheet.CheckEntries(len(w.sheets), s.Name))
	start := s.TokenOffset()
	sheet := format.Sheet{Name: strings.Clone(s.Attr("Name"))}
	if sheet.Name == "" {
		sheet.Name = "Sheet" + strconv.Itoa(len(w.sheets)+1)
	}
	for s.Child() {
		if s.Name != "WorksheetOptions" {
			s.Skip()
			continue
		}
		for s.Child() {
			isVisibility := s.Name == "Visible"
			content := s.Content()
			sheet.Hidden = sheet.Hidden || isVisibility && strings.Contains(content, "Hidden")
		}
	}
	sheet.Rows = w.rowsOf(io.NewSectionReader(w.text, start, s.Offset()-start))
	w.sheets = append(w.sheets, sheet)
}
