package input

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/progress"
	"sluice/shared/table"
)

// Read returns the table of the sheet with that name in each file, or without a name that of its only sheet.
func (s *Set) Read(ctx context.Context, sheetName string, options table.Options) (*table.Table, error) {
	if err := s.Fetch(ctx); err != nil {
		return nil, err
	}
	s.Workspace.Progress.Begin(progress.Reading, s.Name())
	files := s.dataFiles()
	var sheets []table.Sheet
	var paths []string
	for _, file := range files {
		sheet, err := s.sheet(ctx, file, sheetName)
		if errors.Is(err, table.ErrNoTable) && len(files) > 1 {
			// Not wrapped: one empty part does not make the whole snapshot empty.
			return nil, fault.Refusalf("a part of the snapshot is missing its table: %s", err.Error())
		}
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, sheet)
		paths = append(paths, file.Kept.Path)
	}
	options.MaxRows = s.Workspace.Limits.Rows
	options.Selection = s.Method.Selection
	options.Paths = paths
	options.Snapshot = s.Method.IsSnapshot()
	t, err := table.Read(ctx, sheets, options)
	for _, file := range files {
		file.unpackedBytes = file.opened.UnpackedBytes()
	}
	return t, err
}

// ReadOrEmpty is Read, but takes a file with nothing in it for a table without records, unless it must have a trailer.
func (s *Set) ReadOrEmpty(ctx context.Context, sheetName string, options table.Options) (*table.Table, error) {
	t, readErr := s.Read(ctx, sheetName, options)
	if !errors.Is(readErr, table.ErrNoTable) || len(s.dataFiles()) > 1 || s.Method.Trailer != "" {
		return t, readErr
	}
	empty, err := table.Empty(ctx, options)
	if err != nil {
		return nil, err
	}
	empty.Warnings = append(empty.Warnings, readErr.Error())
	return empty, nil
}

// SheetsWithTables names the sheets that hold a table, and the others.
func (s *Set) SheetsWithTables(ctx context.Context) (names, without []string, err error) {
	sheets, err := s.allSheets(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, sheet := range sheets {
		holds, err := sheet.HoldsTable(ctx)
		switch {
		case err != nil && !fault.IsRefusal(err):
			return nil, nil, err
		case err == nil && !holds && sheet.Name != "":
			without = append(without, sheet.Name)
		case !slices.Contains(names, sheet.Name): // its own run gives any refusal
			names = append(names, sheet.Name)
		}
	}
	if len(names) == 0 {
		return nil, nil, fault.Refusalf("%s: %w in any sheet (%s)", s.Name(), table.ErrNoTable, strings.Join(without, ", "))
	}
	return names, without, nil
}

func (s *Set) allSheets(ctx context.Context) ([]table.Sheet, error) {
	if err := s.Fetch(ctx); err != nil {
		return nil, err
	}
	var all []table.Sheet
	for _, file := range s.dataFiles() {
		opened, err := s.open(ctx, file)
		if err != nil {
			return nil, err
		}
		sheets, err := opened.Sheets()
		if err != nil {
			return nil, err
		}
		all = append(all, sheets...)
	}
	return all, nil
}

func (s *Set) sheet(ctx context.Context, file *File, name string) (table.Sheet, error) {
	opened, err := s.open(ctx, file)
	if err != nil {
		return table.Sheet{}, err
	}
	if name == "" {
		return opened.OnlySheet(ctx)
	}
	sheets, err := opened.Sheets()
	if err != nil {
		return table.Sheet{}, err
	}
	for _, sheet := range sheets {
		if sheet.Name == name {
			return sheet, nil
		}
	}
	return table.Sheet{}, fault.Refusalf("%w: there is no sheet %q", table.ErrNoTable, name)
}

func (s *Set) open(ctx context.Context, file *File) (*table.File, error) {
	if file.opened != nil {
		return file.opened, nil
	}
	in := table.Input{
		Path:      file.localPath,
		Name:      path.Base(file.Kept.Path),
		Reading:   s.Method.Reading,
		Enclosing: s.Method.EnclosingNames(),
		Positions: s.Method.Positions(),
		Secrets:   s.Secrets,
		TempDir:   s.Workspace.Dir,
		MaxBytes:  s.Workspace.Limits.Bytes,
		MaxRows:   s.Workspace.Limits.Rows,
	}
	if in.Reading.Format == job.Listing {
		in.Name = s.Name()
		in.Reading = job.Reading{Format: job.JSONL}
	}
	opened, err := table.Open(ctx, in)
	file.opened = opened
	return opened, err
}
