// Package xlsx streams the cells of an Office Open XML workbook.
package xlsx

import (
	"context"
	"io"
	"path"
	"strconv"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

type workbook struct {
	parts    parts
	styles   []spreadsheet.NumberFormat
	strings  *sharedStrings
	maxBytes int64
	date1904 bool
	// uncalculated says that the writer left its formulas for Excel to work out.
	uncalculated bool
	// placeholders says that the writer calculates nothing, and stores 0 for each result that it is not given.
	placeholders bool
}

type sheetEntry struct {
	name, relation string
	hidden         bool
}

// Open reads a workbook's structure. A maxBytes of zero puts no limit on its unpacked size.
func Open(ctx context.Context, file *io.SectionReader, tempDir string, maxBytes int64) (*format.Document, error) {
	archive, err := format.OpenZip(file)
	if err != nil {
		return nil, format.AsRefusal(err, "the workbook is cut short or damaged; send it again")
	}
	w := &workbook{maxBytes: maxBytes}
	w.parts, err = indexParts(archive, maxBytes)
	if err != nil {
		return nil, err
	}
	top, err := w.parts.relationsOf(ctx, "")
	if err != nil {
		return nil, err
	}
	main := w.parts.find(top, "officeDocument", "xl/workbook.xml")
	if err := w.checkKind(main); err != nil {
		return nil, err
	}
	related, err := w.parts.relationsOf(ctx, main)
	if err != nil {
		return nil, err
	}
	w.strings = &sharedStrings{part: w.parts.find(related, "sharedStrings", "xl/sharedStrings.xml")}
	w.strings.table.TempDir = tempDir
	document := &format.Document{Close: w.strings.table.Close}
	document.Sheets, err = w.readSheets(ctx, main, related)
	if err != nil {
		return nil, err
	}
	w.styles, err = readStyles(ctx, w.parts, related)
	if err != nil {
		return nil, err
	}
	document.Properties, err = readProperties(ctx, w.parts, top)
	if err != nil {
		return nil, err
	}
	return document, nil
}

func (w *workbook) checkKind(main string) error {
	switch {
	case strings.EqualFold(path.Ext(main), ".bin") || w.parts["/xl/workbook.bin"] != nil:
		return fault.Refusalf("this is a binary .xlsb workbook, which cannot be read; save it as .xlsx")
	case main == "":
		return fault.Refusalf("this is a zip archive, not a workbook; name it .zip")
	default:
		return nil
	}
}

func (w *workbook) readSheets(ctx context.Context, main string, related relations) ([]format.Sheet, error) {
	var entries []sheetEntry
	var activeTabs []string
	err := w.parts.scanSmall(ctx, main, func(s *xmlscan.Scanner) {
		switch s.Name {
		case "sheets":
			each(s, "sheet", func() {
				state := s.Attr("state")
				entries = keep(s, entries, sheetEntry{unescape(s.Attr("name")), s.Attr("id"), state != "" && state != "visible"})
			})
			return
		case "bookViews":
			each(s, "workbookView", func() { activeTabs = keep(s, activeTabs, s.Attr("activeTab")) })
			return
		case "workbookPr":
			w.date1904 = isTrue(s.Attr("date1904"))
		case "calcPr":
			const xlsxWriter = "124519"
			w.uncalculated = isTrue(s.Attr("fullCalcOnLoad"))
			w.placeholders = w.uncalculated && s.Attr("calcId") == xlsxWriter
		}
		s.Skip()
	})
	if err != nil {
		return nil, err
	}
	active := 0
	if len(activeTabs) > 0 {
		active = numberOr(activeTabs[0], 0)
	}
	byID := map[string]relation{}
	for _, r := range related {
		byID[r.id] = r
	}
	var sheets []format.Sheet
	for i, entry := range entries {
		r, found := byID[entry.relation]
		if !found && !entry.hidden {
			return nil, spreadsheet.Damaged("the sheet %q has no content", entry.name)
		}
		if r.kind == "worksheet" {
			sheets = append(sheets, format.Sheet{Name: entry.name, Hidden: entry.hidden, Active: i == active, Rows: w.rowsOf(r.target)})
		}
	}
	if len(sheets) == 0 {
		return nil, spreadsheet.NoWorksheet()
	}
	return sheets, nil
}

func isTrue(text string) bool { return text == "1" || strings.EqualFold(text, "true") }

func numberOr(text string, fallback int) int {
	number, err := strconv.Atoi(text)
	if err == nil {
		return number
	}
	return fallback
}
