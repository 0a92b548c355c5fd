package report

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/ledger"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/text"
)

// datasetView is a line of the overview and, once described, a section.
type datasetView struct {
	Stored     ledger.Dataset
	Active     *ledger.Run
	Due        time.Time
	conditions []condition

	// Anchor is empty if the dataset has no section.
	Anchor string
	// Runs are the latest, the newest first.
	Runs      []ledger.Run
	OlderRuns bool
	Warnings  limited[string]
	Failures  limited[*failure]
	Schema    columnTable
}

// Condition is the gravest that applies.
func (d *datasetView) Condition() condition {
	switch {
	case len(d.conditions) > 0:
		return slices.Min(d.conditions)
	case d.Stored.Catalog == "":
		return noData
	case !d.Due.IsZero():
		return onTime
	case d.OnlyCatalogued():
		return catalogued
	}
	return imported
}

// OnlyCatalogued reports whether the dataset's files are described and no rows are stored.
func (d *datasetView) OnlyCatalogued() bool {
	return d.Stored.Catalog != "" && d.Stored.Table.Name == ""
}

// describe fails only if the ledger does. A blob that cannot be read is reported in its place on the page.
func (d *datasetView) describe(ctx context.Context, reader dataset.Reader) error {
	var failures []*failure
	for run, err := range reader.Ledger.Runs(ctx, d.Stored.Name) {
		if err != nil {
			return err
		}
		if len(d.Runs) == maxRuns {
			d.OlderRuns = true
			break
		}
		run.Summary = run.Masked()
		d.Runs = append(d.Runs, run)
		if run.Error != "" || run.Rejected > 0 {
			failures = append(failures, &failure{Run: run})
		}
	}
	if len(d.Runs) > 0 {
		d.Warnings = first(maxWarnings, d.Runs[0].Warnings)
	}
	d.Failures = first(maxFailures, failures)
	for _, f := range d.Failures.Shown {
		f.readRejects(ctx, reader.Store.Blobs)
	}
	d.Schema = readSchema(ctx, reader.Store.Blobs, d.Stored.Catalog)
	return nil
}

// failure is a run that was refused, stalled or abandoned, or that rejected rows.
type failure struct {
	Run     ledger.Run
	Rejects limited[reject]
	Expired bool
	Fault   error
}

type reject struct {
	Place, Reason string
	Cells         limited[string]
}

func (f *failure) readRejects(ctx context.Context, blobs store.Blobs) {
	f.Rejects.Total = f.Run.Rejected
	if f.Run.Notes == "" || f.Run.Rejected == 0 {
		return
	}
	read := 0
	for note, err := range changeset.Notes(ctx, blobs, f.Run.Notes) {
		f.Expired, f.Fault = errors.Is(err, store.ErrNotFound), err
		if note.Kind == changeset.Rejected {
			if len(f.Run.Sensitive) > 0 {
				note.Reason = text.MaskValues(note.Reason)
				note.Cells = nil
			}
			// Neither the file's name nor the row's reason is shown twice.
			place := strings.TrimPrefix(note.Place, path.Base(f.Run.File)+", ")
			f.Run.Error = withoutLine(f.Run.Error, note.String())
			f.Rejects.Shown = append(f.Rejects.Shown, reject{Place: place, Reason: note.Reason, Cells: first(maxCells, note.Cells)})
		}
		read++
		if read == maxNotesRead || len(f.Rejects.Shown) == min(maxRejects, f.Run.Rejected) {
			return
		}
	}
}

func withoutLine(message, line string) string {
	lines := strings.Split(message, "\n")
	rest := slices.DeleteFunc(lines[1:], func(one string) bool { return strings.TrimSpace(one) == line })
	return strings.Join(lines[:1+len(rest)], "\n")
}

// columnTable is what is shown of a catalog.
type columnTable struct {
	Source, Sheet string
	FileRows      int
	Keys          []string
	Columns       limited[column]
	Properties    limited[property]
	// Estimates means that some figure shown is one.
	Estimates bool
	Fault     error
}

type column struct {
	schema.ProfiledColumn
	Key, Indexed bool
}

// Estimated reports whether that figure of the profile is an estimate.
func (c column) Estimated(figure string) bool { return slices.Contains(c.Profile.Estimated, figure) }

type property struct{ Name, Value string }

func readSchema(ctx context.Context, blobs store.Blobs, name string) columnTable {
	c, err := schema.LoadCatalog(ctx, blobs, name)
	if err != nil {
		return columnTable{Fault: err}
	}
	s := columnTable{Source: c.Source, Sheet: c.Sheet, FileRows: c.FileRows, Keys: c.Keys}
	s.Columns.Total, s.Properties.Total = len(c.Columns), len(c.Properties)
	for _, one := range first(maxColumns, c.Columns).Shown {
		s.Columns.Shown = append(s.Columns.Shown, column{ProfiledColumn: one, Key: slices.Contains(c.Keys, one.Name), Indexed: c.Indexed(one.Name)})
		s.Estimates = s.Estimates || one.Profile != nil && len(one.Profile.Estimated) > 0
	}
	for _, name := range first(maxProperties, slices.Sorted(maps.Keys(c.Properties))).Shown {
		var value string
		if json.Unmarshal(c.Properties[name], &value) != nil { // not text, so shown as JSON
			value = string(c.Properties[name])
		}
		s.Properties.Shown = append(s.Properties.Shown, property{Name: name, Value: value})
	}
	return s
}
