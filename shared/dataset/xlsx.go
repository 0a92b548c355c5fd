package dataset

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"

	"sluice/shared/format"
	"sluice/shared/record"
)

// The workbook is written by hand, since excelize's stream writer takes three times as long.

const (
	maxSheetRecords = 1<<20 - 1
	otherFormats    = "write csv instead"
)

var errTooManyRecords = fmt.Errorf("a worksheet holds %d records, and the dataset has more; %s", maxSheetRecords, otherFormats)

// writeWorkbook writes nothing if a value is refused.
func (d *Dataset) writeWorkbook(ctx context.Context, out io.Writer, g *spool) error {
	if len(g.layout.names) > format.MaxColumns {
		return fmt.Errorf("a worksheet holds %d columns, and the dataset has %d; %s", format.MaxColumns, len(g.layout.names), otherFormats)
	}
	file, err := os.Create(filepath.Join(g.dir, "workbook"))
	if err != nil {
		return err
	}
	defer file.Close()

	// One goroutine writes the sheet while the other compresses it.
	sheetReader, sheetWriter := io.Pipe()
	var group errgroup.Group
	group.Go(func() error {
		err := writeArchive(file, sheetReader)
		sheetReader.CloseWithError(err)
		return err
	})
	sheetWriter.CloseWithError(d.writeSheet(ctx, sheetWriter, g))
	if err := group.Wait(); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(out, file)
	return err
}

const pipeBuffer = 256 << 10

func writeArchive(out io.Writer, sheet io.Reader) error {
	buffered := bufio.NewWriterSize(out, pipeBuffer)
	archive := zip.NewWriter(buffered)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	now := time.Now().UTC()
	add := func(name string, content io.Reader) error {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate})
		if err != nil {
			return err
		}
		_, err = io.CopyBuffer(part, content, make([]byte, pipeBuffer))
		return err
	}
	for _, part := range fixedParts(now) {
		if err := add(part.name, strings.NewReader(xmlDeclaration+part.content)); err != nil {
			return err
		}
	}
	if err := add(sheetPart, sheet); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

func (d *Dataset) writeSheet(ctx context.Context, out io.Writer, g *spool) error {
	columns := make([]sheetColumn, len(g.layout.names))
	for i := range columns {
		columns[i].letters = format.ColumnLetters(i)
	}
	for i, column := range d.Catalog.Columns {
		columns[i].dates = dateStyles[column.Type]
	}
	buffered := bufio.NewWriterSize(out, pipeBuffer)
	fmt.Fprintf(buffered, sheetStart, max(len(columns), 1))
	var row sheetRow
	err := g.rows(ctx, func(values []record.Value, filled []int) error {
		row.start()
		for _, i := range filled {
			if err := row.add(&columns[i], values[i]); err != nil {
				return fmt.Errorf("%s, column %q: %w; %s", d.placeOf(row.number, values), g.layout.names[i], err, otherFormats)
			}
		}
		_, err := buffered.Write(row.end())
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprint(buffered, sheetEnd)
	return buffered.Flush()
}

func (d *Dataset) placeOf(row int, values []record.Value) string {
	if row == 1 || len(d.Catalog.Keys) == 0 {
		return fmt.Sprintf("row %d", row)
	}
	var parts []string
	for _, key := range d.Catalog.Keys {
		parts = append(parts, values[slices.Index(d.columnNames(), key)].Text)
	}
	return fmt.Sprintf("the record with the key %q", strings.Join(parts, ", "))
}
