// Package inspect says what a file holds and which columns would key it, and drafts a job for it. It stores nothing.
package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/guard"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/scratch"
	"sluice/shared/table"
)

const (
	sampleSize = 5
	// notesKept is for each of the rejected rows and those left out.
	notesKept = 20
)

// Table is what one sheet holds. Its JSON is part of the command line's contract.
type Table struct {
	File   string `json:"file"`
	Sheet  string `json:"sheet"`
	Hidden bool   `json:"hidden,omitempty"`
	Range  string `json:"range"`
	// Rows includes the rejected ones, as a run's count does.
	Rows     int `json:"rows"`
	Rejected int `json:"rejected"`
	LeftOut  int `json:"left_out"`
	// Filtered counts the rows that `where` does not take. They are not among Rows.
	Filtered int `json:"filtered,omitempty"`
	// Key is the one given, and SuggestedKey is looked for without one.
	Key          []string                   `json:"key"`
	SuggestedKey []string                   `json:"suggested_key"`
	Columns      []dataset.Column           `json:"columns"`
	Properties   map[string]json.RawMessage `json:"properties"`
	Sample       []Record                   `json:"sample"`
	// Notes are the first of the rows rejected or left out.
	Notes    []changeset.Note `json:"notes"`
	Warnings []string         `json:"warnings"`
	// LeftOutWarnings are those of the Warnings that sum up the rows left out.
	LeftOutWarnings []string `json:"-"`
	// Error is why an import would be refused. There are no Columns if the sheet could not be read.
	Error string `json:"error"`
}

// Record has a field for each column, in order.
type Record []record.Field

// MarshalJSON writes the record as `read` prints it.
func (r Record) MarshalJSON() ([]byte, error) { return record.AppendObject(nil, r), nil }

// File describes each sheet that the file's settings leave. A format without sheets has one.
func File(ctx context.Context, local input.Local) (tables []Table, err error) {
	err = withFile(ctx, local, func(file *table.File, in inspection) error {
		sheets, err := file.Sheets()
		for _, sheet := range sheets {
			found, err := in.sheet(ctx, sheet)
			if fault.IsRefusal(err) {
				found.Error = err.Error()
			} else if err != nil {
				return err
			}
			tables = append(tables, found)
		}
		return err
	})
	return tables, err
}

// inspection holds what is needed to read one file's sheets.
type inspection struct {
	path, dir string
	keptPath  string
	method    job.Method
}

func withFile(ctx context.Context, local input.Local, work func(*table.File, inspection) error) (err error) {
	method := *local.Method()
	info, err := os.Stat(local.Path)
	if err == nil && !info.Mode().IsRegular() || method.Format == job.Listing {
		return fault.Settingsf("%s: only an ordinary file can be inspected; `read` takes a pipe, and a folder with --set file_format=listing", local.Path)
	}
	folder, err := scratch.New("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Remove()) }()
	file, err := table.Open(ctx, table.Input{
		Path: local.Path, Name: filepath.Base(local.Path), Reading: method.Reading, Secrets: local.Secrets,
		Enclosing: method.EnclosingNames(), Positions: method.Positions(), TempDir: folder.Path, MaxBytes: input.CommandLineLimits.Bytes,
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return work(file, inspection{path: local.Path, dir: folder.Path, keptPath: local.KeptPath(), method: method})
}

// sheet returns, with a refusal, what it has found so far.
func (in inspection) sheet(ctx context.Context, sheet table.Sheet) (Table, error) {
	found := Table{
		File: in.path, Sheet: sheet.Name, Hidden: sheet.Hidden, Key: []string{}, SuggestedKey: []string{}, Columns: []dataset.Column{},
		Properties: map[string]json.RawMessage{}, Sample: []Record{}, Notes: []changeset.Note{}, Warnings: []string{},
	}
	t, err := table.Read(ctx, []table.Sheet{sheet}, table.Options{
		Shape:     in.method.Shape,
		Profile:   true,
		MaxRows:   input.CommandLineLimits.Rows,
		Selection: in.method.Selection,
		Paths:     []string{in.keptPath},
	})
	if err != nil {
		return found, err
	}
	defer t.Close()
	var counts changeset.Counts
	err = t.Rows(ctx, func(row *table.Row) error {
		plan.CountRow(&counts, row)
		found.keep(t, row, counts)
		return nil
	})
	found.Rows = counts.Rows
	found.Rejected = counts.Rejected
	found.LeftOut = counts.LeftOut
	found.Filtered = counts.Filtered
	if err != nil {
		return found, err
	}
	described := schema.Catalog{}.With(t.Description(), true)
	found.Range = t.Range
	found.Key = described.Keys
	found.Columns = dataset.Columns(described)
	found.Properties = described.Properties
	found.Warnings = append(found.Warnings, t.Warnings...)
	found.LeftOutWarnings = t.LeftOutWarnings
	if len(t.Keys) == 0 {
		key, err := suggestKey(ctx, t, found.Columns, found.Rows-found.Rejected)
		found.SuggestedKey = append(found.SuggestedKey, key...)
		if err != nil || found.Rejected == 0 {
			return found, err
		}
	}
	// The guards decide whether repeated keys or rejected rows would refuse the file.
	preview, err := plan.NewPreview(ctx, in.dir, t, in.method, func(*table.Row) error { return nil })
	if err != nil {
		return found, err
	}
	return found, guard.CheckRows(in.method, &preview.Result)
}

// keep adds a row to the notes or the sample, if it is among the first of its kind.
func (found *Table) keep(t *table.Table, row *table.Row, counts changeset.Counts) {
	switch {
	case row.Disposition == table.LeftOut && counts.LeftOut <= notesKept, row.Disposition == table.Rejected && counts.Rejected <= notesKept:
		found.Notes = append(found.Notes, plan.NoteOf(t, row))
	case row.Disposition == table.Record && len(found.Sample) < sampleSize:
		sample := make(Record, len(row.Values))
		for i, value := range row.Values {
			sample[i] = record.Field{Name: t.Columns[i].Name, Value: record.Value{Kind: value.Kind, Text: strings.Clone(value.Text)}}
		}
		found.Sample = append(found.Sample, sample)
	}
}
