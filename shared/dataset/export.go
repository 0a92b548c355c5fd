package dataset

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"

	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/scratch"
	"sluice/shared/store"
)

// ExportFormats are the formats that Export writes, the default first.
var ExportFormats = []job.Format{job.JSONL, job.CSV, job.XLSX}

// Exported is what an export wrote.
type Exported struct {
	Records int
	// Guarded counts the CSV texts that got an apostrophe before them, so that no spreadsheet takes them for formulas.
	Guarded int
}

// Export writes every record to out, which should buffer. It calls progress now and then with the number read.
func (d *Dataset) Export(ctx context.Context, out io.Writer, format job.Format, progress func(records int)) (exported Exported, err error) {
	stored, err := d.openTable(ctx)
	if err != nil {
		return exported, err
	}
	records := func(each func(record.Item) error) error {
		return inOrder(compareKeys, func(yield func(store.Row) error) error {
			_, err := stored.Scan(ctx, d.Stored.Bytes, func(row store.Row) error {
				exported.Records++
				if exported.Records%1024 == 0 {
					progress(exported.Records)
				}
				if format == job.XLSX && exported.Records > maxSheetRecords {
					return errTooManyRecords
				}
				return yield(row)
			})
			return err
		}, each)
	}
	if format == job.JSONL {
		err = records(d.Lines(out).Item)
		return exported, err
	}
	folder, err := scratch.New("")
	if err != nil {
		return exported, err
	}
	defer func() { err = errors.Join(err, folder.Remove()) }()
	g := &spool{layout: newLayout(d.columnNames()), dir: folder.Path}
	err = g.fill(records)
	if err != nil {
		return exported, err
	}
	if format == job.XLSX {
		return exported, d.writeWorkbook(ctx, out, g)
	}
	exported.Guarded, err = writeCSV(ctx, out, g)
	return exported, err
}

// spool keeps records in a temporary file, since a header must name every attribute, also one that only the last record has.
type spool struct {
	layout *layout
	dir    string
}

func (g *spool) path() string { return filepath.Join(g.dir, "records") }

func (g *spool) fill(records func(each func(record.Item) error) error) error {
	file, err := os.Create(g.path())
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	err = records(func(item record.Item) error {
		g.layout.valuesOf(item)
		_, err := buffered.Write(record.AppendText(buffered.AvailableBuffer(), string(item)))
		return err
	})
	if err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}

// rows yields the header and then each record's values, with the indexes of those that it has.
func (g *spool) rows(ctx context.Context, each func(values []record.Value, filled []int) error) error {
	if len(g.layout.names) == 0 {
		return nil
	}
	var header []record.Value
	var allColumns []int
	for i, name := range g.layout.names {
		header = append(header, record.StringOf(name))
		allColumns = append(allColumns, i)
	}
	if err := each(header, allColumns); err != nil {
		return err
	}
	file, err := os.Open(g.path())
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReaderSize(file, 1<<16)
	var encoded []byte
	for ctx.Err() == nil {
		length, err := binary.ReadUvarint(buffered)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		encoded = append(encoded[:0], make([]byte, length)...)
		if _, err := io.ReadFull(buffered, encoded); err != nil {
			return err
		}
		values := g.layout.valuesOf(record.Item(encoded))
		if err := each(values, g.layout.filled); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// textOf returns a value as a cell shows it: lists and maps as JSON, bytes in Base64.
func textOf(value record.Value) string {
	switch value.Kind {
	case record.Null:
		return ""
	case record.Binary:
		return base64.StdEncoding.EncodeToString([]byte(value.Text))
	default:
		return value.String()
	}
}
