// Package parquet streams the records of a Parquet file, with the file's own types.
package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"sluice/shared/fault"
	"sluice/shared/format"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

const (
	encryptedMagic = "PARE"
	maxFooter      = 16 << 20
	damaged        = "the Parquet file is cut short or damaged; send it again"
)

// File is an opened Parquet file.
type File struct {
	content  *io.SectionReader
	file     *parquet.File
	maxBytes int64
}

// Open reads a file's footer. A maxBytes of zero puts no limit on its unpacked size.
func Open(content *io.SectionReader, maxBytes int64) (*File, error) {
	if err := checkFooter(content); err != nil {
		return nil, err
	}
	f := &File{content: content, maxBytes: maxBytes}
	err := decode(func() (err error) {
		f.file, err = parquet.OpenFile(content, content.Size(),
			parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs...))
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func checkFooter(content *io.SectionReader) error {
	tail := make([]byte, 8)
	if _, err := content.ReadAt(tail, content.Size()-int64(len(tail))); err != nil {
		return format.AsRefusal(err, damaged)
	}
	magic := string(tail[4:])
	switch {
	case magic == encryptedMagic:
		return fault.Refusalf("the Parquet file is encrypted; write it without that, and use PGP if it must be encrypted")
	case magic != Magic:
		return fault.Refusalf("the file has no Parquet footer, so it is cut short or in another format; send it again")
	case binary.LittleEndian.Uint32(tail) > maxFooter:
		return fault.Refusalf("the Parquet file's footer is larger than the limit of %d MB; write fewer, larger row groups", maxFooter>>20)
	default:
		return nil
	}
}

// decode calls the library, whose decoders panic on some damage, and turns its complaints into refusals.
func decode(call func() error) (err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		err = format.AsRefusal(err, damaged)
	}()
	return call()
}

// Records returns the count of records that the footer states.
func (f *File) Records() int { return int(f.file.NumRows()) }

// UnpackedBytes estimates the size of the values. A column that repeats itself takes almost no room in the file.
func (f *File) UnpackedBytes() int64 {
	const bytesInValue = 8
	var size int64
	for _, group := range f.file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			size += max(chunk.MetaData.TotalUncompressedSize, bytesInValue*chunk.MetaData.NumValues)
		}
	}
	return max(size, f.content.Size())
}

// Sheet returns the file's records.
func (f *File) Sheet() format.Sheet {
	return format.Sheet{Rows: func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		r := &reader{file: f, yield: yield}
		var names []string
		err := decode(func() (err error) {
			names, err = r.prepare(ctx)
			return err
		})
		for _, group := range f.file.RowGroups() {
			if err == nil {
				err = r.readGroup(ctx, group)
			}
		}
		return format.Details{Layout: format.Named, Names: names}, err
	}}
}

// reader is one pass over a file.
type reader struct {
	file    *File
	yield   func(format.Row) error
	fields  []*field
	cursors []*cursor
	row     format.Row
	// rowSize is the text of the open row, and size that of all rows so far.
	rowSize int
	size    int64
}

// prepare checks the file against the limits before any value is decoded, and returns the columns' names.
func (r *reader) prepare(ctx context.Context) ([]string, error) {
	root, err := r.newField(r.file.file.Root())
	if err != nil {
		return nil, err
	}
	r.fields = root.children
	if len(r.cursors) > format.MaxColumns {
		return nil, format.TooManyColumns("record", 1)
	}
	var names []string
	for _, f := range r.fields {
		names = append(names, f.name)
	}
	return names, r.file.checkPages(ctx)
}

func (r *reader) readGroup(ctx context.Context, group parquet.RowGroup) (err error) {
	for i, chunk := range group.ColumnChunks() {
		r.cursors[i].open(chunk)
	}
	defer func() {
		for _, c := range r.cursors {
			err = errors.Join(err, c.close())
		}
	}()
	for range group.NumRows() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := decode(r.readRow); err != nil {
			return err
		}
		if err := r.yield(r.row); err != nil {
			return err
		}
	}
	return decode(r.checkAllRead)
}

func (r *reader) readRow() error {
	r.row.Number++
	r.row.Fault = ""
	r.row.Cells = r.row.Cells[:0]
	r.row.Cleared = r.row.Cleared[:0]
	r.rowSize = 0
	for i, f := range r.fields {
		cell, err := r.read(f)
		if err != nil {
			return err
		}
		if cell.Kind == format.String {
			cell = keptAsText(cell.Text)
		}
		if cell.Kind == format.Empty {
			r.row.Cleared = append(r.row.Cleared, i)
		}
		r.row.Cells = append(r.row.Cells, cell)
	}
	r.size += int64(r.rowSize)
	if r.file.maxBytes > 0 && r.size > r.file.maxBytes {
		return format.TooLarge(r.file.maxBytes)
	}
	return nil
}

func (r *reader) checkAllRead() error {
	for _, c := range r.cursors {
		_, err := c.peek()
		if err == nil {
			return errors.New("a column has more values than there are records")
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}
