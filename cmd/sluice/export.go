package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/progress"
	"sluice/shared/text"
)

func (a *app) exportCommand() *cobra.Command {
	var formatName, path string
	command := a.command(&cobra.Command{
		Use:   "export DATASET",
		Short: "Write all of a dataset's records as JSON Lines, CSV or a workbook",
		Example: `  sluice export suppliers | jq .name
  sluice export suppliers --format csv
  sluice export suppliers -o suppliers.xlsx`,
	}, func(ctx context.Context, args []string) error {
		format, err := exportFormat(formatName, path)
		if err != nil {
			return err
		}
		toTerminal := isStdout(path) && a.out.IsTerminal
		if toTerminal && format == job.XLSX {
			return fault.Settingsf("a workbook cannot be shown on a terminal; name a file with -o")
		}
		opened, err := a.records(ctx, args[0])
		if err != nil {
			return err
		}
		var exported dataset.Exported
		err = a.writeTo(path, func(out io.Writer) (err error) {
			if toTerminal && format == job.CSV {
				out = terminal.EscapingWriter{Writer: out}
			}
			exported, err = opened.Export(ctx, out, format, func(records int) {
				if !isStdout(path) {
					a.console.Show(progress.Event{Phase: "exporting", Subject: opened.Stored.Name, Done: records, Total: opened.Stored.Rows})
				}
			})
			return err
		})
		if err != nil {
			return err
		}
		return a.sayExported(exported, path)
	})
	command.Flags().StringVar(&formatName, "format", "", "jsonl, csv or xlsx (default: by the file's extension, else jsonl)")
	command.Flags().StringVarP(&path, "output", "o", "", "write to this `file`; a failed export leaves no partial file")
	return command
}

func exportFormat(name, path string) (job.Format, error) {
	extension := job.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	switch {
	case slices.Contains(dataset.ExportFormats, job.Format(name)):
		return job.Format(name), nil
	case name != "":
		return "", fault.Settingsf("%q is not a format that export writes; use jsonl, csv or xlsx", name)
	case slices.Contains(dataset.ExportFormats, extension):
		return extension, nil
	case slices.Contains([]job.Format{job.TSV, job.XLSM, job.XML, "xls", "ods", "gz", "zip"}, extension):
		return "", fault.Settingsf("export does not write .%s files; name a .jsonl, .csv or .xlsx file, or give --format", extension)
	default:
		return job.JSONL, nil
	}
}

func (a *app) sayExported(exported dataset.Exported, path string) error {
	if exported.Guarded > 0 {
		a.console.Warn("an apostrophe was put before %s that a spreadsheet would run as a formula; "+
			"jsonl and xlsx keep every value as it is", text.Count(exported.Guarded, "text"))
	}
	if isStdout(path) {
		return nil
	}
	return a.done(struct {
		File    string `json:"file"`
		Records int    `json:"records"`
	}{File: path, Records: exported.Records}, "Wrote %s to %s.", text.Count(exported.Records, "record"), path)
}

func isStdout(path string) bool { return path == "" || path == "-" }

// writeTo fills stdout or, whole or not at all, the file at path.
func (a *app) writeTo(path string, fill func(io.Writer) error) error {
	if isStdout(path) {
		if err := fill(a.out); err != nil {
			return err
		}
		return a.out.Flush()
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = target
	}
	mode := os.FileMode(0o666)
	into := filepath.Join(filepath.Dir(path), ".sluice-"+rand.Text()+".tmp")
	old, err := os.Stat(path)
	if err == nil {
		mode = old.Mode().Perm()
		if !old.Mode().IsRegular() {
			into = path // a device or a pipe is not ours to replace
		}
	}
	file, err := os.OpenFile(into, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	err = fill(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if into == path {
		return errors.Join(err, file.Close())
	}
	defer os.Remove(into)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return os.Rename(into, path)
}
