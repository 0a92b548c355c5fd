// Package ods streams the cells of an OpenDocument spreadsheet.
package ods

import (
	"archive/zip"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// Matches reports whether a zip archive is an OpenDocument file.
func Matches(archive *zip.Reader) bool {
	return member(archive, "mimetype") != nil || member(archive, "content.xml") != nil && member(archive, "META-INF/manifest.xml") != nil
}

func member(archive *zip.Reader, name string) *zip.File {
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == name })
	if i < 0 {
		return nil
	}
	return archive.File[i]
}

type workbook struct {
	archive  *zip.Reader
	maxBytes int64
	styles   styles
	active   string
	sheets   []format.Sheet
}

// Open reads a spreadsheet's structure. A maxBytes of zero puts no limit on its unpacked size.
func Open(ctx context.Context, archive *zip.Reader, tempDir string, maxBytes int64) (*format.Document, error) {
	if err := spreadsheet.CheckUnpackedSize(archive, maxBytes); err != nil {
		return nil, err
	}
	w := &workbook{archive: archive, maxBytes: maxBytes, styles: newStyles()}
	if err := w.scan(ctx, "META-INF/manifest.xml", refuseEncrypted); err != nil {
		return nil, err
	}
	if err := w.scan(ctx, "styles.xml", w.styles.read); err != nil {
		return nil, err
	}
	if err := w.scan(ctx, "settings.xml", w.readSettings); err != nil {
		return nil, err
	}
	content := member(archive, "content.xml")
	if content == nil {
		return nil, spreadsheet.Damaged("its part content.xml is missing")
	}
	var document *format.Document
	err := withText(content, func(text io.Reader) (err error) {
		document, err = spreadsheet.OpenCopy(ctx, text, tempDir, func(text *io.SectionReader) (*format.Document, error) {
			return w.indexContent(ctx, text)
		})
		return err
	})
	return document, err
}

// withText calls use with a part's text.
func withText(part *zip.File, use func(io.Reader) error) error {
	content, err := part.Open()
	if err != nil {
		return format.AsRefusal(err, "the workbook is damaged in %s", part.Name)
	}
	defer content.Close()
	text, err := format.Text(content, "")
	if err == nil {
		err = use(text)
	}
	return format.AsRefusal(err, "the workbook is damaged in %s", part.Name)
}

// scan calls visit at the root of a part, if the file has that part.
func (w *workbook) scan(ctx context.Context, name string, visit func(*xmlscan.Scanner)) error {
	part := member(w.archive, name)
	if part == nil {
		return nil
	}
	if err := spreadsheet.CheckSmallPart(part); err != nil {
		return err
	}
	return withText(part, func(text io.Reader) error { return spreadsheet.ScanXML(format.Cancellable(ctx, text), visit) })
}

func refuseEncrypted(s *xmlscan.Scanner) {
	for s.Child() {
		if s.Name == "encryption-data" {
			s.Stop(spreadsheet.Encrypted())
		}
		refuseEncrypted(s)
	}
}

func (w *workbook) readSettings(s *xmlscan.Scanner) {
	for s.Child() {
		if s.Name == "config-item" && s.Attr("name") == "ActiveTable" {
			w.active = s.Content()
		} else {
			w.readSettings(s)
		}
	}
}

// indexContent reads the styles in content.xml, and notes where its sheets are.
func (w *workbook) indexContent(ctx context.Context, text *io.SectionReader) (*format.Document, error) {
	err := spreadsheet.ScanXML(format.Stream(ctx, text), func(s *xmlscan.Scanner) {
		for s.Child() {
			if s.Name != "body" {
				w.styles.read(s)
				continue
			}
			for s.Child() {
				if s.Name != "spreadsheet" {
					s.Stop(fault.Refusalf("this is an OpenDocument file, but not a spreadsheet; send the data as .ods, .xlsx or .csv"))
				}
				w.indexSheets(s, text)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if len(w.sheets) == 0 {
		return nil, spreadsheet.NoWorksheet()
	}
	active := slices.IndexFunc(w.sheets, func(s format.Sheet) bool { return s.Name == w.active })
	w.sheets[max(active, 0)].Active = true
	return &format.Document{Sheets: w.sheets}, nil
}

func (w *workbook) indexSheets(s *xmlscan.Scanner, text *io.SectionReader) {
	for s.Child() {
		if s.Name != "table" {
			s.Skip()
			continue
		}
		s.Stop(spreadsheet.CheckEntries(len(w.sheets), s.Name))
		start := s.TokenOffset()
		sheet := format.Sheet{Name: strings.Clone(s.Attr("name")), Hidden: w.styles.hiddenTables[s.Attr("style-name")]}
		if sheet.Name == "" {
			sheet.Name = "Sheet" + strconv.Itoa(len(w.sheets)+1)
		}
		s.Skip()
		sheet.Rows = w.rowsOf(io.NewSectionReader(text, start, s.Offset()-start))
		w.sheets = append(w.sheets, sheet)
	}
}
