// Package xls streams the cells of a binary workbook of Excel 5 to 2003 (BIFF5 and BIFF8).
// The records are read here, as no Go library for them is maintained.
package xls

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// Options say how to read a workbook.
type Options struct {
	// Encoding overrides the code page of BIFF5.
	Encoding string
	TempDir  string
	// MaxBytes limits the text of a sheet's cells. Zero is no limit.
	MaxBytes int64
}

// bareStream matches the first record of each version, which simple writers put in no compound file.
var bareStream = regexp.MustCompile(`^\x09[\x00\x02\x04\x08][\x04-\x14]\x00`)

// Matches reports whether a file that starts with head is for this package.
func Matches(head []byte) bool {
	return bytes.HasPrefix(head, []byte(CompoundMagic)) || bareStream.Match(head) && bytes.Contains(head[4:], []byte{0, 0})
}

type workbook struct {
	options  Options
	stream   *io.SectionReader
	isBIFF8  bool
	codePage int
	date1904 bool
	styles   []spreadsheet.NumberFormat
	strings  spreadsheet.Strings
	// placeholders says that the writer calculates nothing, and stores an empty text for each result.
	placeholders bool
}

// Open reads a workbook's structure and its table of texts.
func Open(ctx context.Context, file *io.SectionReader, options Options) (*format.Document, error) {
	open := func(stream *io.SectionReader) (*format.Document, error) {
		w := &workbook{options: options, stream: stream, strings: spreadsheet.Strings{TempDir: options.TempDir}}
		sheets, err := w.readSheets(ctx)
		if err != nil {
			return nil, errors.Join(err, w.strings.Close())
		}
		return &format.Document{Sheets: sheets, Close: w.strings.Close}, nil
	}
	head, err := io.ReadAll(io.NewSectionReader(file, 0, int64(len(CompoundMagic))))
	if err != nil {
		return nil, err
	}
	if string(head) != CompoundMagic {
		return open(file)
	}
	stream, err := workbookStream(file)
	if err != nil {
		return nil, err
	}
	return spreadsheet.OpenCopy(ctx, stream, options.TempDir, open)
}

// sheetEntry is a BoundSheet record.
type sheetEntry struct {
	name                string
	offset              int64
	hidden, isWorksheet bool
}

// globals is what the first substream says, besides what the workbook keeps.
type globals struct {
	entries   []sheetEntry
	active    int
	formats   spreadsheet.FormatsByID
	formatIDs []int // of each style
}

func (w *workbook) readSheets(ctx context.Context) ([]format.Sheet, error) {
	const biff8, worksheet = 0x0600, 0x0010
	r := &records{ctx: ctx, stream: w.stream}
	if r.next() && r.kind != kindBOF {
		return nil, fault.Refusalf("the workbook is damaged, or of Excel 4 or older, which cannot be read; save it as .xlsx")
	}
	w.isBIFF8 = r.uint16() == biff8
	isLoneSheet := r.uint16() == worksheet
	g := globals{formats: spreadsheet.FormatsByID{}}
	for r.next() && r.kind != kindEOF {
		w.readGlobal(r, &g)
	}
	if r.err != nil {
		return nil, r.err
	}
	for _, id := range g.formatIDs {
		w.styles = append(w.styles, g.formats.Get(id))
	}
	if isLoneSheet {
		g.entries = []sheetEntry{{name: "Sheet1", isWorksheet: true}}
	}
	var sheets []format.Sheet
	taken := map[int64]bool{}
	for i, entry := range g.entries {
		if !entry.isWorksheet {
			continue
		}
		if taken[entry.offset] {
			return nil, spreadsheet.Damaged("the sheet %q has the content of another", entry.name)
		}
		taken[entry.offset] = true
		sheets = append(sheets, format.Sheet{Name: entry.name, Hidden: entry.hidden, Active: i == g.active, Rows: w.rowsAt(entry.offset)})
	}
	if len(sheets) == 0 {
		return nil, spreadsheet.NoWorksheet()
	}
	return sheets, nil
}

func (w *workbook) readGlobal(r *records, g *globals) {
	switch r.kind {
	case kindFilePass:
		r.stop(spreadsheet.Encrypted())
	case kindWriteAccess:
		const xlwtOwner = "None    " // Python's xlwt writes this, and without the length that others put first
		w.placeholders = bytes.HasPrefix(r.data, []byte(xlwtOwner))
	case kindCodePage:
		w.codePage = r.uint16()
	case kindDate1904:
		w.date1904 = r.uint16() != 0
	case kindWindow1:
		r.take(10) // its place, size and flags
		g.active = r.uint16()
	case kindFormat:
		id := r.uint16()
		g.formats[id] = spreadsheet.ParseFormat(w.text(r, w.formatLength(r)))
	case kindXF:
		r.stop(spreadsheet.CheckEntries(len(g.formatIDs), "XF"))
		r.take(2) // its font
		g.formatIDs = append(g.formatIDs, r.uint16())
	case kindBoundSheet:
		r.stop(spreadsheet.CheckEntries(len(g.entries), "BoundSheet"))
		g.entries = append(g.entries, w.readSheetEntry(r))
	case kindSST:
		r.stop(w.readStrings(r))
	}
}

func (w *workbook) formatLength(r *records) int {
	if w.isBIFF8 {
		return r.uint16()
	}
	return r.uint8()
}

func (w *workbook) readSheetEntry(r *records) sheetEntry {
	const hiddenOrVeryHidden = 3
	var entry sheetEntry
	entry.offset = int64(r.uint32())
	entry.hidden = r.uint8()&hiddenOrVeryHidden != 0
	entry.isWorksheet = r.uint8() == 0
	entry.name = w.text(r, r.uint8())
	if entry.name == "" {
		r.stop(spreadsheet.Damaged("a sheet has no name"))
	}
	return entry
}

func (w *workbook) readStrings(r *records) error {
	if err := w.strings.Close(); err != nil { // a later table replaces an earlier one
		return err
	}
	r.take(4) // how often they are used
	count := r.uint32()
	return w.strings.Load(uint64(w.stream.Size()/2), func(add func(string) error) error {
		// Some writers overstate the count. A cell that needs a missing text is refused.
		for i := 0; i < count && r.hasMore(); i++ {
			r.stop(add(unicodeText(r, r.uint16())))
		}
		return r.err
	})
}
