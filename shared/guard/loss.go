package guard

import (
	"maps"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/schema"
	"sluice/shared/table"
	"sluice/shared/text"
)

// smallDataset is the size up to which any share of a dataset may be deleted.
const smallDataset = 10

func emptySnapshot(in Input) error {
	hasRecords := in.Result.Rows > in.Result.Rejected
	if in.Force || in.Method.AllowEmpty || !in.Method.IsSnapshot() || hasRecords {
		return nil
	}
	return fault.EmptySnapshot.Refusalf(
		"the file has no records, and a replace would leave the dataset empty; if that is meant, set allow_empty or use --force")
}

func missingColumns(in Input) error {
	missing := slices.Sorted(maps.Keys(in.Result.DroppedColumns))
	if !in.External {
		// What no file ever brought is a hand edit, which a replace heals.
		known := map[string]bool{}
		for _, column := range in.Remembered.Columns {
			known[column.Name] = true
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return !known[name] })
	}
	if in.Force || in.Method.AllowMissingColumns || len(missing) == 0 {
		return nil
	}
	return fault.MissingColumns.Refusalf("the file lacks columns in which the dataset has values: %s; a replace would drop those values. "+
		"If a column was renamed, set columns.NAME.from; if it is meant to go, set allow_missing_columns or use --force",
		text.List(missing))
}

func manyDeletions(in Input) error {
	before, deleted := in.Result.Before.Rows, in.Result.Deleted
	if KeysMove(in.Method, in.Table) {
		deleted -= in.Result.Inserted
	}
	limit := in.Method.DeleteLimit()
	withinLimit := func() bool { return float64(deleted)*100 <= limit*float64(before) }
	if in.Force || in.Result.Rows == 0 && in.Method.AllowEmpty || withinLimit() {
		return nil
	}
	if in.CountRows != nil {
		counted, err := in.CountRows()
		if err != nil {
			return err
		}
		before = counted
	}
	if before <= smallDataset || withinLimit() {
		return nil
	}
	return fault.ManyDeletions.Refusalf("the file would take away %d of the dataset's %d rows (%.1f%%), and max_delete_percent is %v; "+
		"if the file is whole, raise that or use --force", deleted, before, 100*float64(deleted)/float64(before), limit)
}

// KeysMove reports whether a record that stays can show as a deletion and an insertion:
// where its content is its key, or where a key column has been given another type or a pad.
func KeysMove(method job.Method, t *table.Table) bool {
	for i := range min(len(t.Keys), len(t.Padding)) {
		if widens(method.Column(t.Keys[i]).Pad, t.Padding[i]) {
			return true
		}
	}
	retypesKey := func(change schema.Change) bool { return change.Kind == schema.ColumnRetyped && change.IsKey }
	return len(t.Keys) == 0 || slices.ContainsFunc(t.Changes, retypesKey)
}
