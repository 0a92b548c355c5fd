// Package dataset reads what Sluice has stored: records, catalogs, freshness and history. It changes nothing.
package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/text"
)

// Reader reads datasets and their runs.
type Reader struct {
	Store  store.Store
	Ledger *ledger.Ledger
}

// UnknownError means that nothing of a kind has that name.
type UnknownError struct {
	// Kind is what was looked for, such as "dataset".
	Kind, Name string
	// Nearest is the name that was most likely meant, if any.
	Nearest string
}

// Unknown returns the error for a name that is none of the known ones.
func Unknown(kind, name string, known []string) error {
	return &UnknownError{Kind: kind, Name: name, Nearest: text.Nearest(name, known)}
}

func (e *UnknownError) Error() string {
	if e.Nearest == "" {
		return fmt.Sprintf("there is no %s %q", e.Kind, e.Name)
	}
	return fmt.Sprintf("there is no %s %q; did you mean %q?", e.Kind, e.Name, e.Nearest)
}

// Dataset is a dataset as it was when it was opened.
type Dataset struct {
	// Stored is the ledger's record of the dataset.
	Stored  ledger.Dataset
	Catalog schema.Catalog
	// Active is the run that is writing to it, or was interrupted.
	Active *ledger.Run

	store store.Store
}

// Open returns a dataset that has had a run, or an *UnknownError.
func (r Reader) Open(ctx context.Context, name string) (*Dataset, error) {
	active, err := r.Ledger.ActiveRun(ctx, name)
	if err != nil {
		return nil, err
	}
	stored, err := r.Ledger.Dataset(ctx, name)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Stored: stored, Active: active, store: r.Store}
	if d.Stored.LastRecordedRun == 0 && d.Active == nil {
		names, err := r.Names(ctx)
		if err != nil {
			return nil, err
		}
		return nil, Unknown("dataset", name, names)
	}
	if d.Stored.Catalog == "" && d.Active != nil {
		// The first run has made the table, and some of its rows are there.
		d.Stored.State = d.Active.After
	}
	d.Catalog, err = schema.LoadCatalog(ctx, r.Store.Blobs, d.Stored.Catalog)
	return d, err
}

// Names returns the names of the datasets that have had a run, in order.
func (r Reader) Names(ctx context.Context) (names []string, err error) {
	datasets, _, err := r.Visible(ctx)
	for _, dataset := range datasets {
		names = append(names, dataset.Name)
	}
	return names, err
}

func (d *Dataset) openTable(ctx context.Context) (store.Table, error) {
	switch {
	case d.Stored.Table.Name == "" && d.Stored.Catalog == "":
		return nil, fmt.Errorf("the dataset %q holds no records: no file has been accepted for it", d.Stored.Name)
	case d.Stored.Table.Name == "":
		return nil, fmt.Errorf("the dataset %q is only catalogued, and holds no records", d.Stored.Name)
	}
	opened, err := d.store.Tables.Open(ctx, d.Stored.Table)
	if errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("the table of the dataset %q has been deleted; import a whole file to make it again: %w", d.Stored.Name, err)
	}
	return opened, err
}

func (d *Dataset) columnNames() []string {
	names := make([]string, len(d.Catalog.Columns))
	for i, column := range d.Catalog.Columns {
		names[i] = column.Name
	}
	return names
}

// Description is a dataset's catalog. Its JSON is part of the command line's contract.
type Description struct {
	Dataset string `json:"dataset"`
	Rows    int    `json:"rows"`
	// Source, Sheet, Range and FileRows are of the last file, as the columns' profiles are.
	Source   string   `json:"source"`
	Sheet    string   `json:"sheet"`
	Range    string   `json:"range"`
	FileRows int      `json:"file_rows"`
	Key      []string `json:"key"`
	// Table is the name by which applications know the table. It is empty if there is none.
	Table   string      `json:"table"`
	Indexes []job.Index `json:"indexes"`
	Columns []Column    `json:"columns"`
	// TableIndexes are the Indexes as the table has them, and any others of the table's.
	TableIndexes []Index                    `json:"table_indexes"`
	Properties   map[string]json.RawMessage `json:"properties"`
}

// Describe returns what the catalog knows of the dataset.
func (d *Dataset) Describe(ctx context.Context) (Description, error) {
	c := d.Catalog
	description := Description{
		Dataset: d.Stored.Name, Rows: d.Stored.Rows, Source: c.Source, Sheet: c.Sheet, Range: c.Range, FileRows: c.FileRows,
		Key: append([]string{}, c.Keys...), Indexes: append([]job.Index{}, c.Indexes...), Columns: Columns(c), Properties: c.Properties,
		TableIndexes: d.describeIndexes(store.TableInfo{}),
	}
	if c.Properties == nil {
		description.Properties = map[string]json.RawMessage{}
	}
	if d.Stored.Table.Name == "" {
		return description, nil
	}
	opened, err := d.store.Tables.Open(ctx, d.Stored.Table)
	if err == nil {
		description.Table = opened.Info().Name
		description.TableIndexes = d.describeIndexes(opened.Info())
	} else if !errors.Is(err, store.ErrNotFound) {
		return description, err
	}
	return description, nil
}

// Visible returns, by name, the datasets that have had a run, and the tables of those that have an active one.
func (r Reader) Visible(ctx context.Context) ([]ledger.Dataset, map[string]ledger.TableState, error) {
	// The active runs come first, since a run leaves them only after its dataset has recorded it.
	tables, err := r.Ledger.ActiveTables(ctx)
	if err != nil {
		return nil, nil, err
	}
	active := map[string]ledger.TableState{}
	for _, state := range tables {
		active[state.Run.Dataset] = state
	}
	datasets, err := r.Ledger.Datasets(ctx)
	datasets = slices.DeleteFunc(datasets, func(d ledger.Dataset) bool { return d.LastRecordedRun == 0 && active[d.Name].Run == nil })
	slices.SortFunc(datasets, func(a, b ledger.Dataset) int { return strings.Compare(a.Name, b.Name) })
	return datasets, active, err
}

// Column is a catalog's column as users are shown it: with a type field even before it has held a value.
type Column struct {
	Name     string          `json:"name"`
	Type     record.Type     `json:"type"`
	Notation string          `json:"notation,omitempty"`
	Profile  *schema.Profile `json:"profile,omitempty"`
}

// Columns returns the catalog's columns, in order.
func Columns(c schema.Catalog) []Column {
	columns := make([]Column, len(c.Columns))
	for i, column := range c.Columns {
		columns[i] = Column{Name: column.Name, Type: column.Type, Notation: column.Notation, Profile: column.Profile}
	}
	return columns
}
