// Package inspect says what a file holds and which columns would key it, and drafts a job for it. It stores nothing.
package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"sluice/shared/catalog"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/scratch"
	"sluice/shared/table"
)

const (
	sampleSize = 5
	// notesKept is for each of the rejected rows and those left out.
	notesKept = 20
)

// Input is a local file, and how to read it.
type Input struct {
	Path string
	// Rule has one method, whose settings apply.
	Rule    job.Rule
	Secrets job.Secrets
	// MaxRows and MaxBytes limit the file, unpacked.
	MaxRows  int
	MaxBytes int64
}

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
	// Key is the one given, and SuggestedKey is looked for without one.
	Key          []string                   `json:"key"`
	SuggestedKey []string                   `json:"suggested_key"`
	Columns      []dataset.Column           `json:"columns"`
	Properties   map[string]json.RawMessage `json:"properties"`
	Sample       []Record                   `json:"sample"`
	// Notes are the first of the rows rejected or left out.
	Notes    []plan.Note `json:"notes"`
	Warnings []string    `json:"warnings"`
	// Error is why an import would be refused. There are no Columns if the sheet could not be read.
	Error string `json:"error"`
}

// Record has a field for each column, in order.
type Record []record.Field

// MarshalJSON writes the record as `read` prints it.
func (r Record) MarshalJSON() ([]byte, error) { return record.AppendObject(nil, r), nil }

// File describes each sheet that the file's settings leave. A format without sheets has one.
func File(ctx context.Context, local Input) (tables []Table, err error) {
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
	method    job.Method
	maxRows   int
}

func withFile(ctx context.Context, local Input, work func(*table.File, inspection) error) (err error) {
	method := *local.Rule.Methods.All()[0]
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
		TempDir: folder.Path, MaxBytes: local.MaxBytes,
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return work(file, inspection{path: local.Path, dir: folder.Path, method: method, maxRows: local.MaxRows})
}

// sheet returns, with a refusal, what it has found so far.
func (in inspection) sheet(ctx context.Context, sheet table.Sheet) (Table, error) {
	found := Table{
		File: in.path, Sheet: sheet.Name, Hidden: sheet.Hidden, Key: []string{}, SuggestedKey: []string{}, Columns: []dataset.Column{},
		Properties: map[string]json.RawMessage{}, Sample: []Record{}, Notes: []plan.Note{}, Warnings: []string{},
	}
	t, err := table.Read(ctx, []table.Sheet{sheet}, table.Options{Shape: in.method.Shape, Profile: true, MaxRows: in.maxRows})
	if err != nil {
		return found, err
	}
	defer t.Close()
	if err := t.Rows(ctx, func(row *table.Row) error { found.add(t, row); return nil }); err != nil {
		return found, err
	}
	described := catalog.Catalog{}.With(t, true)
	found.Range = t.Range
	found.Key = described.Keys
	found.Columns = dataset.Columns(described)
	found.Properties = described.Properties
	found.Warnings = append(found.Warnings, t.Warnings...)
	if len(t.Keys) == 0 {
		key, err := suggestKey(ctx, t, found.Columns, found.Rows-found.Rejected)
		found.SuggestedKey = append(found.SuggestedKey, key...)
		if err != nil || found.Rejected == 0 {
			return found, err
		}
	}
	// The planner decides whether repeated keys or rejected rows would refuse the file.
	preview := plan.New(in.dir, plan.Target{})
	defer preview.Close()
	in.method.Action = job.Replace
	return found, preview.Preview(ctx, plan.File{Table: t, Method: in.method}, func(*table.Row) error { return nil })
}

func (found *Table) add(t *table.Table, row *table.Row) {
	if row.Fate != table.LeftOut {
		found.Rows++
	}
	note := func(fate plan.Fate, count *int) {
		*count++
		if *count <= notesKept {
			note := plan.Note{Fate: fate, Place: t.Place(row.Part, row.Number), Reason: strings.Clone(row.Reason), Key: strings.Clone(row.Key)}
			for _, cell := range row.Cells {
				note.Cells = append(note.Cells, strings.Clone(cell))
			}
			found.Notes = append(found.Notes, note)
		}
	}
	switch {
	case row.Fate == table.LeftOut:
		note(plan.LeftOut, &found.LeftOut)
	case row.Fate == table.Rejected:
		note(plan.Rejected, &found.Rejected)
	case row.Fate == table.Record && len(found.Sample) < sampleSize:
		sample := make(Record, len(row.Values))
		for i, value := range row.Values {
			sample[i] = record.Field{Name: t.Columns[i].Name, Value: record.Value{Kind: value.Kind, Text: strings.Clone(value.Text)}}
		}
		found.Sample = append(found.Sample, sample)
	}
}
