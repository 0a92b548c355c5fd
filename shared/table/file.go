package table

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/fixed"
	"sluice/shared/format/open"
	"sluice/shared/format/pgp"
	"sluice/shared/internal/spool"
	"sluice/shared/job"
	"sluice/shared/layout"
	"sluice/shared/record"
	"sluice/shared/text"
)

// Input is a file on the local disk.
type Input struct {
	// Path is where it is; Name is the file name that gives its format and appears in messages.
	Path, Name string
	Reading    job.Reading
	Secrets    job.Secrets
	// Positions are the columns of fixed width.
	Positions []job.Position
	// Enclosing are names such as ../id. JSON and XML give each as a column, with the value
	// that an element around the record has. Other formats ignore them.
	Enclosing []string
	// TempDir takes the temporary files.
	TempDir string
	// MaxBytes limits the file's unpacked size.
	MaxBytes int64
	// MaxRows refuses at once a file that states more rows, as Parquet does. Zero is no limit.
	MaxRows int
}

// File is an opened input. Closing it ends the use of its sheets, but not of the tables read from them.
type File struct {
	input               Input
	document            *format.Document
	size, unpackedBytes int64
}

// Sheet is a place in a file that may hold a table.
type Sheet struct {
	Name   string
	Hidden bool

	file    *File
	content format.Sheet
	// chosen says that the sheet was asked for, or is the only one, so whatever it holds is a table.
	chosen bool
	// passedOver are the other visible sheets that are not empty.
	passedOver []Sheet
}

// Open unwraps the input and opens it in its format.
func Open(ctx context.Context, input Input) (*File, error) {
	info, err := os.Stat(input.Path)
	if err != nil {
		return nil, err
	}
	var positions []fixed.Column
	for _, position := range input.Positions {
		positions = append(positions, fixed.Column(position))
	}
	opened, err := open.Document(ctx, input.Path, input.Name, open.Options{
		Format:        string(input.Reading.Format),
		Encoding:      input.Reading.Encoding,
		Delimiter:     input.Reading.Delimiter,
		Quote:         input.Reading.Quote,
		Escape:        input.Reading.Escape,
		FillShortRows: input.Reading.FillShortRows,
		ZipMember:     input.Reading.ZipMember,
		HeaderRow:     input.Reading.HeaderRow,
		Trailer:       input.Reading.Trailer,
		Positions:     positions,
		Enclosing:     input.Enclosing,
		RecordPath:    input.Reading.RecordPath,
		PGP: pgp.Secrets{
			PrivateKey: input.Secrets.PGPPrivateKey,
			Passphrase: input.Secrets.PGPPassphrase,
			Signers:    input.Secrets.PGPSigners,
		},
		TempDir:  input.TempDir,
		MaxBytes: input.MaxBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	if input.Reading.LastRow == 0 {
		if err := (rowLimit{max: input.MaxRows}).check(opened.StatedRows); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", input.Name, err), opened.Close())
		}
	}
	return &File{input: input, document: opened.Document, size: info.Size(), unpackedBytes: opened.UnpackedBytes}, nil
}

// isEmptyList reports whether a sheet without rows is a table all the same, as JSON's [] is and a file of no bytes is not.
func (f *File) isEmptyList(details format.Details) bool {
	return details.Layout == format.Named && f.size > 0
}

// UnpackedBytes returns the file's size without its wrappers and its format's compression.
func (f *File) UnpackedBytes() int64 { return f.unpackedBytes }

// Close removes the temporary files.
func (f *File) Close() error { return f.document.Close() }

// Sheets returns the sheets that sheet, worksheet_pattern and active_sheet_only leave, in order.
// A format without sheets has one, with no name.
func (f *File) Sheets() ([]Sheet, error) {
	reading := f.input.Reading
	var all, left []Sheet
	for _, content := range f.document.Sheets {
		sheet := Sheet{Name: content.Name, Hidden: content.Hidden, file: f, content: content}
		sheet.chosen = reading.Sheet != "" || len(f.document.Sheets) == 1
		all = append(all, sheet)
		if !f.document.HasSheets() || f.admits(content) {
			left = append(left, sheet)
		}
	}
	exact := slices.IndexFunc(left, func(s Sheet) bool { return s.Name == reading.Sheet })
	if exact >= 0 {
		return left[exact : exact+1], nil
	}
	switch {
	case len(left) > 0:
		return left, nil
	case len(all) == 0:
		return nil, fault.Refusalf("%s: %w: the workbook has no worksheet", f.input.Name, ErrNoTable)
	case reading.Sheet != "" && !slices.ContainsFunc(all, func(s Sheet) bool { return record.SameName(s.Name, reading.Sheet) }):
		return nil, fault.Refusalf("%s: there is no sheet %q%s; set `sheet` to one of %s",
			f.input.Name, reading.Sheet, suggestion(reading.Sheet, sheetNames(all)), text.List(sheetNames(all)))
	default:
		return nil, fault.Refusalf("%s: `worksheet_pattern` and `active_sheet_only` leave none of the sheets %s; change them",
			f.input.Name, text.List(sheetNames(all)))
	}
}

func (f *File) admits(sheet format.Sheet) bool {
	reading := f.input.Reading
	base := path.Base(f.input.Name)
	return (reading.Sheet == "" || record.SameName(sheet.Name, reading.Sheet)) && (sheet.Active || !reading.ActiveSheetOnly) &&
		reading.WorksheetPattern.Admits(sheet.Name, strings.TrimSuffix(base, path.Ext(base))+"."+sheet.Name)
}

// OnlySheet returns the one of those sheets that holds a table, or a refusal that lists the candidates.
func (f *File) OnlySheet(ctx context.Context) (Sheet, error) {
	sheets, err := f.Sheets()
	if err != nil {
		return Sheet{}, err
	}
	if len(sheets) == 1 {
		sheets[0].chosen = true
		return sheets[0], nil
	}
	var tables, notes, hidden []Sheet
	for _, sheet := range sheets {
		if sheet.Hidden {
			hidden = append(hidden, sheet)
			continue
		}
		top, _, err := sheet.peek(ctx)
		switch {
		case err != nil:
			return Sheet{}, err
		case layout.LooksLikeTable(top):
			tables = append(tables, sheet)
		case top.End > 0:
			notes = append(notes, sheet)
		}
	}
	if len(tables) == 0 {
		tables, notes = notes, nil
	}
	switch {
	case len(tables) == 0 && len(hidden) > 0:
		return Sheet{}, fault.Refusalf("%s: every visible sheet is empty; to read a hidden one, set `sheet` to one of %s",
			f.input.Name, text.List(sheetNames(hidden)))
	case len(tables) == 0:
		return Sheet{}, fault.Refusalf("%s: %w: every sheet is empty", f.input.Name, ErrNoTable)
	case len(tables) == 1:
		tables[0].chosen = true
		tables[0].passedOver = notes
		return tables[0], nil
	default:
		return Sheet{}, fault.SeveralSheets.Refusalf("%s: several sheets could hold the table; set `sheet` to one of %s",
			f.input.Name, text.List(sheetNames(tables)))
	}
}

// HoldsTable reports whether Read would find a table in the sheet, rather than nothing or only notes.
// It reads just the top of a long sheet.
func (s Sheet) HoldsTable(ctx context.Context) (bool, error) {
	top, details, err := s.peek(ctx)
	reading := s.file.input.Reading
	switch {
	case err != nil:
		return false, err
	case details == nil: // notes are never that long
		return true, nil
	case top.End == 0:
		return s.file.isEmptyList(*details), nil
	case s.chosen || reading.HeaderRow != nil || reading.Trailer != "":
		return true, nil
	default:
		hasExcelTable := slices.ContainsFunc(details.Tables, func(t format.DeclaredTable) bool { return t.HeaderRows > 0 })
		return hasExcelTable || layout.LooksLikeTable(top), nil
	}
}

var errBlockFull = errors.New("the block is full")

// peek returns the sheet's first block, and its details if it is so short that it was read to its end.
func (s Sheet) peek(ctx context.Context) (spool.Block, *format.Details, error) {
	var builder spool.Builder
	details, err := s.content.Rows(ctx, func(row format.Row) error {
		full := builder.Add(row)
		if full {
			return errBlockFull
		}
		return nil
	})
	switch {
	case errors.Is(err, errBlockFull):
		return builder.Take(), nil, nil
	case err != nil:
		return spool.Block{}, nil, fmt.Errorf("%s: %w", s.source(), err)
	default:
		return builder.Take(), &details, nil
	}
}

func (s Sheet) source() layout.Source {
	return layout.Source{File: s.file.input.Name, Workbook: s.file.document.HasSheets(), Sheet: s.Name}
}

func sheetNames(sheets []Sheet) []string {
	var names []string
	for _, sheet := range sheets {
		names = append(names, sheet.Name)
	}
	return names
}
