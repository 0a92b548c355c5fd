package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store"
	"sluice/shared/table"
)

// parcel is the file of a delivery, or the parts of a combined one, brought to the local disk when first needed.
type parcel struct {
	*session
	method  *job.Method
	secrets job.Secrets
	parts   []*part
	// title names a parcel whose parts' paths would say nothing to a user.
	title string
}

type part struct {
	ledger.KeptFile
	size  int64
	fetch func(context.Context, *os.File) error
	// local is the path of the fetched copy.
	local  string
	opened *table.File
}

// name says what the parcel holds.
func (p *parcel) name() string {
	const named = 5
	if p.title != "" {
		return p.title
	}
	var paths []string
	for _, part := range p.content() {
		paths = append(paths, part.Path)
	}
	if len(paths) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:named], ", "), len(paths)-named)
	}
	return strings.Join(paths, ", ")
}

// content returns the parts that hold rows.
func (p *parcel) content() (parts []*part) {
	for _, part := range p.parts {
		if !p.method.IsReadyFile(part.Path) {
			parts = append(parts, part)
		}
	}
	return parts
}

func (p *parcel) files() (files []ledger.KeptFile) {
	for _, part := range p.parts {
		files = append(files, part.KeptFile)
	}
	return files
}

func (p *parcel) fetch(ctx context.Context) error {
	var size int64
	for _, part := range p.parts {
		size += part.size
	}
	if size > p.Limits.Bytes {
		return fault.Refusalf("%s has %d MB, over the limit of %d MB; split it, or import it from the command line, whose limit is %d MB",
			p.name(), size>>20, p.Limits.Bytes>>20, CommandLineLimits.Bytes>>20)
	}
	for _, part := range p.parts {
		if part.local != "" {
			continue
		}
		p.show(Progress{Phase: Fetching, Subject: part.Path})
		var err error
		if part.local, err = p.download(ctx, part.fetch); err != nil {
			return fmt.Errorf("fetch %s: %w", part.Path, err)
		}
	}
	return nil
}

// download returns the path of a new temporary file that fetch has filled.
func (s *session) download(ctx context.Context, fetch func(context.Context, *os.File) error) (string, error) {
	file, err := os.CreateTemp(s.dir, "file-")
	if err != nil {
		return "", err
	}
	if err := errors.Join(fetch(ctx, file), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// keep stores a copy of each fetched part, named for its content.
func (p *parcel) keep(ctx context.Context) error {
	for _, part := range p.parts {
		if part.Blob != "" {
			continue
		}
		digest, err := digestOf(part.local)
		if err == nil {
			err = store.PutFile(ctx, p.Store.Blobs, store.FileBlobs+digest, part.local)
		}
		if err != nil {
			return fmt.Errorf("keep a copy of %s: %w", part.Path, err)
		}
		part.Blob = store.FileBlobs + digest
	}
	return nil
}

func (s *session) keptCopy(blob string) func(context.Context, *os.File) error {
	return func(ctx context.Context, into *os.File) error {
		body, err := s.Store.Blobs.Open(ctx, blob, 0, -1)
		if err != nil {
			return err
		}
		defer body.Close()
		_, err = io.Copy(into, body)
		return err
	}
}

func digestOf(local string) (string, error) {
	file, err := os.Open(local)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func (p *parcel) open(ctx context.Context, part *part) (_ *table.File, err error) {
	if part.opened != nil {
		return part.opened, nil
	}
	input := table.Input{Path: part.local, Name: path.Base(part.Path), Reading: p.method.Reading, Secrets: p.secrets, TempDir: p.dir, MaxBytes: p.Limits.Bytes}
	if input.Reading.Format == job.Listing {
		input.Name, input.Reading = p.name(), job.Reading{Format: job.JSONL}
	}
	part.opened, err = table.Open(ctx, input)
	return part.opened, err
}

// sheets returns the sheet of that name in each part, or without a name its only one.
func (p *parcel) sheets(ctx context.Context, name string) (sheets []table.Sheet, err error) {
	for _, part := range p.content() {
		file, err := p.open(ctx, part)
		if err != nil {
			return nil, err
		}
		sheet, err := sheetIn(ctx, file, name)
		if errors.Is(err, table.ErrNoTable) && len(p.content()) > 1 {
			// Not wrapped: one empty part does not make the whole snapshot empty.
			return nil, fault.Refusalf("a part of the snapshot is missing its table: %s", err.Error())
		} else if err != nil {
			return nil, err
		}
		sheets = append(sheets, sheet)
	}
	return sheets, nil
}

func sheetIn(ctx context.Context, file *table.File, name string) (table.Sheet, error) {
	if name == "" {
		return file.OnlySheet(ctx)
	}
	sheets, err := file.Sheets()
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

func (p *parcel) readTable(ctx context.Context, sheet string, options table.Options) (*table.Table, error) {
	p.show(Progress{Phase: Reading, Subject: p.name()})
	options.MaxRows = p.Limits.Rows
	sheets, err := p.sheets(ctx, sheet)
	if err != nil {
		return nil, err
	}
	return table.Read(ctx, sheets, options)
}

// read takes a file with nothing in it for a table without records, unless it must have a trailer.
func (p *parcel) read(ctx context.Context, sheet string, options table.Options) (*table.Table, error) {
	t, err := p.readTable(ctx, sheet, options)
	if errors.Is(err, table.ErrNoTable) && len(p.content()) == 1 && p.method.Trailer == "" {
		empty, emptyErr := table.Empty(ctx, options)
		if emptyErr != nil {
			return nil, emptyErr
		}
		empty.Warnings = append(empty.Warnings, err.Error())
		return empty, nil
	}
	return t, err
}

// close frees the disk. The parcel can be fetched again.
func (p *parcel) close() {
	if p == nil {
		return
	}
	for _, part := range p.parts {
		if part.opened != nil {
			_ = part.opened.Close()
		}
		if part.local != "" && part.fetch != nil {
			_ = os.Remove(part.local)
		}
		part.opened, part.local = nil, ""
	}
}
