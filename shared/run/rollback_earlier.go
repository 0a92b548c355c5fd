package run

import (
	"context"
	"fmt"
	"slices"

	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// This file has what is particular to undoing a run that others have followed.

// runsSince returns the runs in effect that came after one, the latest first, or says why that one cannot be undone.
func runsSince(ctx context.Context, s *Session, undone ledger.Run) ([]ledger.Run, error) {
	l := s.Runner.Ledger
	dataset, err := l.Dataset(ctx, undone.Dataset)
	if err != nil {
		return nil, err
	}
	switch {
	case undone.Plan.Len() == 0 && undone.ID != dataset.LastChange, !undone.Wrote():
		return nil, fmt.Errorf("run %s (%s) changed no record, so there is nothing to undo", undone.ID, undone.Status)
	case dataset.Table != undone.After.Table:
		return nil, fmt.Errorf("run %s cannot be undone: the dataset has moved to another table since", undone.ID)
	}
	if err := checkNotUndone(ctx, l, undone); err != nil {
		return nil, err
	}
	var later []ledger.Run
	all := func(ledger.State) bool { return true }
	for run, err := range s.chainOf(undone.Dataset).inEffect(ctx, dataset.State, all) {
		if err != nil {
			return nil, err
		}
		if run.Number <= undone.Number {
			break
		}
		later = append(later, run)
	}
	if len(later) == 0 && dataset.Run != undone.After.Run {
		return nil, fmt.Errorf("run %s cannot be undone: the dataset has been rolled back further since", undone.ID)
	}
	return later, nil
}

// checkNotUndone refuses a run that has been rolled back, unless a further rollback may have brought some of its values back.
func checkNotUndone(ctx context.Context, l *ledger.Ledger, named ledger.Run) error {
	undone := map[string]bool{}
	undoneBy := ""
	for run, err := range l.Runs(ctx, named.Dataset) {
		if err != nil {
			return err
		}
		if run.Number <= named.Number {
			break
		}
		switch {
		case undone[run.ID] && undoneBy != "":
			return nil
		case undone[run.ID], undoneBy != "", run.Undoes == "", run.Status != ledger.Succeeded:
		case run.Undoes == named.ID:
			undoneBy = run.ID
		default:
			undone[run.Undoes] = true
		}
	}
	if undoneBy != "" {
		return fmt.Errorf("run %s has been undone already, by run %s", named.ID, undoneBy)
	}
	return nil
}

// warnOfEarlierRollbacks tells of undone runs whose values can come back, because the run now undone had written over them.
func (rp *rollbackPlanner) warnOfEarlierRollbacks(ctx context.Context) error {
	for _, run := range rp.later {
		leftSomething := run.Notes != ""
		if run.Undoes == "" || !leftSomething {
			continue
		}
		earlier, err := rp.session.Runner.Ledger.EndedRun(ctx, run.Undoes)
		if err != nil {
			return err
		}
		if earlier.Number < rp.undone.Number {
			rp.prepared.run.Warn(fmt.Sprintf("this can bring back values of run %s, which was undone while those of %s stood in their place; "+
				"roll %[1]s back again to remove them", earlier.ID, rp.undone.ID))
		}
	}
	return nil
}

// placeAfterLaterRuns makes the rollback the next link in the dataset's chain, and takes the undone file out of the order.
func (rp *rollbackPlanner) placeAfterLaterRuns() {
	run, undone := &rp.prepared.run, rp.undone
	state := run.Before
	files := rp.laterFiles()
	if !slices.ContainsFunc(files, func(file ledger.Run) bool { return file.Origin.Snapshot }) {
		if undone.Before.Snapshot != undone.After.Snapshot {
			state.Snapshot = undone.Before.Snapshot
		}
		state.Delta = undone.Before.Delta
		for _, file := range files {
			if file.Rows > 0 && state.Order.IsNewer(file.Origin.Position, state.Delta) {
				state.Delta = file.Origin.Position
			}
		}
	}
	run.After = state
	leftChain := undone.Undoes != "" && undone.After.Run != undone.ID
	if leftChain {
		// The file whose values come back is no longer in the chain, so this run takes its place for late files.
		run.Origin = ledger.Origin{Position: undone.Before.Delta, Order: state.Order}
	}
}

// catalogWithout returns the dataset's catalog without what only the undone run did to it. Before is the catalog before that run.
func (rp *rollbackPlanner) catalogWithout(ctx context.Context, before schema.Catalog, later []plan.Later) (schema.Catalog, error) {
	after, err := schema.LoadCatalog(ctx, rp.session.Runner.Store.Blobs, rp.undone.After.Catalog)
	if err != nil {
		return schema.Catalog{}, err
	}
	catalog := rp.prepared.catalog
	for _, then := range []schema.Catalog{before, after} {
		if err := checkSameSchema(then, catalog); err != nil {
			return schema.Catalog{}, fmt.Errorf("run %s cannot be undone while later runs stay: %w; "+
				"undo those first, or import a whole file", rp.undone.ID, err)
		}
	}
	catalog.Columns = slices.DeleteFunc(slices.Clone(catalog.Columns), func(column schema.ProfiledColumn) bool {
		_, wasThere := before.Column(column.Name)
		_, wasAdded := after.Column(column.Name)
		isNeeded := slices.ContainsFunc(later, func(file plan.Later) bool { return file.MayHaveSet(column.Name) })
		return wasAdded && !wasThere && !isNeeded && !slices.Contains(catalog.Keys, column.Name)
	})
	hasLaterSnapshot := slices.ContainsFunc(later, func(file plan.Later) bool { return file.Snapshot })
	wasApproved := len(rp.undone.Findings) > 0
	if wasApproved || rp.undone.Origin.Snapshot && !hasLaterSnapshot {
		catalog.Usual = before.Usual // a wrong file must not teach what is usual
	}
	if hasLaterSnapshot {
		return catalog, nil // no row and no column comes back
	}
	for _, column := range before.Columns {
		_, known := catalog.Column(column.Name)
		if !known {
			catalog.Columns = append(catalog.Columns, column)
		}
	}
	catalog.Padding = slices.Clone(catalog.Padding)
	for i := range min(len(catalog.Padding), len(before.Padding)) {
		catalog.Padding[i] = catalog.Padding[i].Merge(before.Padding[i])
	}
	return catalog, nil
}

// checkSameSchema says why values stored under one catalog do not fit another.
func checkSameSchema(then, now schema.Catalog) error {
	if len(then.Columns) > 0 && !slices.Equal(then.Keys, now.Keys) {
		return fmt.Errorf("the dataset's key has changed from %s to %s", describeKey(then.Keys), describeKey(now.Keys))
	}
	for _, was := range then.Columns {
		column, _ := now.Column(was.Name)
		switch {
		case was.Type == "" || column.Type == "":
		case was.Type != column.Type:
			return fmt.Errorf("the column %q has changed from %s to %s", was.Name, was.Type, column.Type)
		case was.Normalize != column.Normalize:
			return fmt.Errorf("the column %q is normalized in another way", was.Name)
		}
	}
	return nil
}

func describeKey(columns []string) string {
	if len(columns) == 0 {
		return "none"
	}
	return text.List(columns)
}
