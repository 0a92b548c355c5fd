package main

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/text"
)

// writtenFile is the outcome of a command that writes a file.
type writtenFile struct {
	File string `json:"file"`
	Rows *int   `json:"rows,omitempty"`
}

func (a *app) writeRejects(ctx context.Context, reader dataset.Reader, run ledger.Run, path string) error {
	format := job.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != job.CSV && format != job.XLSX {
		return fault.Settingsf("--rejects writes CSV or a workbook; name a .csv or .xlsx file")
	}
	var rows int
	err := a.writeTo(path, func(out io.Writer) (err error) {
		rows, err = reader.WriteRejects(ctx, out, run, format)
		return err
	})
	if err != nil {
		return err
	}
	return a.done(writtenFile{File: path, Rows: &rows}, "Wrote %s to %s.", text.Count(rows, "rejected row"), path)
}

func (a *app) writeOriginal(ctx context.Context, reader dataset.Reader, run ledger.Run, part, path string) error {
	if isStdout(path) && a.out.IsTerminal {
		return fault.Settingsf("the file may not be text; give --original a file's name")
	}
	err := a.writeTo(path, func(out io.Writer) error { return reader.WriteOriginal(ctx, out, run, part) })
	if err != nil || isStdout(path) {
		return err
	}
	return a.done(writtenFile{File: path}, "Wrote the file of run %s to %s.", run.ID, path)
}
