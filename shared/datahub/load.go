package datahub

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sluice/shared/dataset"
	"sluice/shared/internal/parallel"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// Dataset is what Proposals needs to know of one.
type Dataset struct {
	Name    string
	Catalog schema.Catalog
	// LastFile is the catalog's, or as much of that as can be worked out for an older catalog.
	LastFile schema.LastFile
	// Table is zero for a dataset that has none.
	Table        store.TableInfo
	TableDeleted bool
	// Rows is how many the table has, if RowsKnown.
	Rows      int
	RowsKnown bool
}

// Loader reads datasets. It reads no rows.
type Loader struct {
	Datasets dataset.Reader
	Jobs     jobstore.Reader
}

// Load returns the named datasets, or all of them if no name is given.
func (l Loader) Load(ctx context.Context, names []string) ([]Dataset, error) {
	if len(names) == 0 {
		all, err := l.Datasets.Names(ctx)
		if err != nil {
			return nil, err
		}
		names = all
	}
	return parallel.Map(ctx, names, l.load)
}

func (l Loader) load(ctx context.Context, name string) (Dataset, error) {
	opened, err := l.Datasets.Open(ctx, name)
	if err != nil {
		return Dataset{}, err
	}
	stored := opened.Stored
	d := Dataset{
		Name:      name,
		Catalog:   opened.Catalog,
		Rows:      stored.Rows,
		RowsKnown: opened.Active == nil && !stored.Recount && !stored.Shared,
	}
	if stored.Catalog == "" {
		return d, nil
	}
	d.LastFile, err = l.lastFile(ctx, opened)
	if err != nil || stored.Table.Name == "" {
		return d, err
	}
	table, err := l.Datasets.Store.Tables.Open(ctx, stored.Table)
	switch {
	case errors.Is(err, store.ErrNotFound):
		d.TableDeleted = true
	case err != nil:
		return d, err
	default:
		d.Table = table.Info()
		d.RowsKnown = d.RowsKnown && d.Table.ID == stored.TableID
	}
	return d, nil
}

// lastFile turns to the run that made the catalog for what an earlier release did not put in it.
func (l Loader) lastFile(ctx context.Context, opened *dataset.Dataset) (schema.LastFile, error) {
	var last schema.LastFile
	if opened.Catalog.LastFile != nil {
		last = *opened.Catalog.LastFile
	}
	if last.Root != "" {
		return last, nil
	}
	run, err := l.Datasets.Ledger.Run(ctx, opened.Stored.Run)
	if errors.Is(err, ledger.ErrNoRun) {
		return last, nil
	}
	if err != nil {
		return last, err
	}
	if opened.Catalog.LastFile == nil {
		last = lastFileOfRun(run, opened.Catalog)
	}
	if len(last.Parts) > 0 && run.Action != ledger.ActionRollback {
		last.Root, err = l.rootOf(ctx, run.Job)
	}
	return last, err
}

// lastFileOfRun gives no more than is certain: nothing for a file in parts, and only the place of a later delta.
func lastFileOfRun(run ledger.Run, catalog schema.Catalog) schema.LastFile {
	isSource := func(file ledger.KeptFile) bool { return file.Path == catalog.Source }
	if !slices.ContainsFunc(run.Origin.Files, isSource) {
		return schema.LastFile{}
	}
	last := schema.LastFile{
		Parts:   []schema.FilePart{{Path: catalog.Source, Sheet: catalog.Sheet}},
		Records: run.Rows - run.Rejected,
		Whole:   !run.Before.HoldsRows() || run.Origin.Snapshot && run.After.Delta.IsZero(),
	}
	if last.Whole {
		for _, column := range catalog.Columns {
			last.Columns = append(last.Columns, column.Name)
		}
		last.Properties = slices.Sorted(maps.Keys(catalog.Properties))
	}
	return last
}

// rootOf returns "" for a job that is not stored.
func (l Loader) rootOf(ctx context.Context, jobName string) (string, error) {
	if jobName == "" {
		return job.LocalRoot, nil
	}
	stored, err := jobstore.Load(ctx, l.Jobs, jobName)
	if errors.Is(err, jobstore.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return stored.Credentials.Root(), nil
}
