package erase

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/store"
	"sluice/shared/text"
)

// contentName finds a large file's name in its URL. The start of that changes when an embedded store is moved.
var contentName = regexp.MustCompile(store.DatasetContentBlobs + `[^/]+/[0-9a-f]{64}`)

// references are the names of large files, in lower case as the embedded store's URLs have them.
type references map[string]bool

// add looks at every column, since a job can rename content_url or compute a column from it.
func (r references) add(item record.Item) {
	for _, value := range item.All() {
		for _, name := range contentName.FindAllString(value.Text, -1) {
			r[strings.Clone(strings.ToLower(name))] = true // a copy does not keep the item in memory
		}
	}
}

func (r references) has(blob string) bool { return r[strings.ToLower(blob)] }

// unusedContent returns the dataset's large files to which no record of its table points,
// and none that a rollback of another dataset would put back into that table.
func (e Eraser) unusedContent(ctx context.Context, session *run.Session, scope Scope) ([]string, error) {
	if len(scope.content) == 0 || scope.stored.Table.Name == "" {
		return scope.content, nil
	}
	used := references{}
	err := session.ScanTable(ctx, scope.stored, func(row store.Row) error {
		used.add(row.Item)
		return nil
	})
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	others, err := e.othersInTable(ctx, scope.stored)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		if err := e.addOldRecords(ctx, used, other); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(scope.content), used.has), nil
}

// othersInTable names the other datasets that are kept in the same table of the user's.
func (e Eraser) othersInTable(ctx context.Context, own ledger.Dataset) ([]string, error) {
	if !own.Table.External {
		return nil, nil
	}
	datasets, err := e.Runner.Ledger.Datasets(ctx)
	var names []string
	for _, other := range datasets {
		if other.Name != own.Name && other.Table == own.Table {
			names = append(names, other.Name)
		}
	}
	return names, err
}

// addOldRecords adds the references of the records that a rollback of the dataset could restore.
func (e Eraser) addOldRecords(ctx context.Context, used references, dataset string) error {
	for one, err := range e.Runner.Ledger.EndedRuns(ctx, dataset) {
		if err != nil {
			return err
		}
		if !one.Wrote() || one.Plan.Len() == 0 {
			continue
		}
		plan, err := changeset.Open(ctx, e.Runner.Store.Blobs, one.Plan)
		if errors.Is(err, store.ErrNotFound) { // it has expired or was purged
			continue
		}
		if err != nil {
			return err
		}
		for change, err := range plan.All(ctx) {
			if err != nil {
				return err
			}
			used.add(change.Before)
		}
	}
	return nil
}

// checkContentUnshared returns an error if a drop would take large files from another dataset in the same table.
func (e Eraser) checkContentUnshared(ctx context.Context, session *run.Session, scope Scope) error {
	others, err := e.othersInTable(ctx, scope.stored)
	if err != nil || len(others) == 0 {
		return err
	}
	unused, err := e.unusedContent(ctx, session, scope)
	if err != nil || len(unused) == len(scope.content) {
		return err
	}
	return fault.Settingsf("the table %s also holds %s, whose records or plans point to %s of the dataset %q; "+
		"delete those records and purge %[2]s first",
		scope.UserTable, text.List(others), text.Count(len(scope.content)-len(unused), "large file"), scope.Dataset)
}
