package run

import (
	"fmt"
	"slices"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/match/index"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/table"
	"sluice/shared/text"
)

// replacesAll is false for a late snapshot, which leaves what newer deltas have brought.
func replacesAll(run *ledger.Run) bool { return run.Origin.Snapshot && run.After.Delta.IsZero() }

// paddingAfter describes the dataset's keys once a file's have been imported.
func paddingAfter(action job.Action, whole bool, stored, found []schema.Padding) []schema.Padding {
	after := slices.Clone(found)
	for i := range min(len(stored), len(found)) {
		switch {
		case action == job.Update || action == job.Delete: // these add no key
			after[i] = stored[i]
		case !whole:
			after[i] = stored[i].Merge(found[i])
		}
	}
	return after
}

// schemaWarnings tells a person how a run changes the dataset's columns.
func schemaWarnings(changes []schema.Change, next schema.Catalog, mode store.TableMode) []string {
	var warnings, added []string
	for _, change := range changes {
		switch {
		case change.Kind == schema.ColumnAdded:
			added = append(added, change.Column.Name)
		case change.Kind == schema.ColumnRetyped && change.From == change.Column.Type && change.Column.Normalize != "" && mode != store.SharedTable:
			warnings = append(warnings, fmt.Sprintf("column %q is normalized as %s, in the stored rows too", change.Column.Name, change.Column.Normalize))
		case change.Kind == schema.ColumnRetyped && change.From != change.Column.Type && mode != store.SharedTable:
			warnings = append(warnings, fmt.Sprintf("column %q changes from %s to %s, in the stored rows too",
				change.Column.Name, change.From, change.Column.Type))
		}
	}
	if len(added) > 0 {
		warnings = append(warnings, fmt.Sprintf("new columns: %s", text.List(added)))
	}
	if err := index.Compile(next).Check(next); err != nil {
		warnings = append(warnings, fmt.Sprintf("matching will fail: %v", err))
	}
	return warnings
}

func (ip *importPlanner) nextCatalog(t *table.Table) schema.Catalog {
	run := &ip.prepared.run
	next := ip.prepared.catalog.With(t.Description(), replacesAll(run))
	next.Source = run.File
	next.FileRows = run.Rows
	next.LastFile = ip.lastFile(t)
	if ip.in.Rule.Indexes != nil {
		next.Indexes = slices.Clone(ip.in.Rule.Indexes)
	}
	if ip.in.Rule.Match != nil {
		next.Match = ip.in.Rule.Match
	}
	next.Sensitive = run.Sensitive
	return next.WithoutValuesOf(next.IsSensitive)
}

func (ip *importPlanner) lastFile(t *table.Table) *schema.LastFile {
	run := &ip.prepared.run
	last := schema.LastFileOf(t.Description())
	last.Whole = replacesAll(run) || !run.Before.HoldsRows()
	last.Root = run.Origin.Root
	if run.Job == "" {
		last.Root = job.LocalRoot
	}
	if ip.method.Format == job.Listing {
		last.Parts = nil // its rows come from no file
	}
	return last
}
