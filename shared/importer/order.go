package importer

import (
	"context"
	"errors"
	"fmt"

	"sluice/shared/fault"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/store"
	"sluice/shared/table"
)

// place puts the file in its dataset's sequence, so that old data never overwrites newer.
// For a late delta it returns the plans of the files that it should have come before.
func (p *preparation) place(ctx context.Context) ([]*plan.ChangeSet, error) {
	origin, before, after := p.run.Origin, p.run.Before, &p.run.After
	*after = before
	switch late := before.Delta.After(origin.Position); {
	case before.Snapshot.After(origin.Position):
		return nil, supersededBy(before.Snapshot)
	case late && origin.Snapshot:
		return nil, fault.Refusalf("the snapshot is older than the delta %s, which has been applied, and would undo it; "+
			"send a newer snapshot, or give this one to `sluice import`, for which it counts as arriving now", before.Delta.Name)
	case late:
		return p.newerPlans(ctx)
	case !origin.Snapshot:
		after.Delta = origin.Position
	case p.dataset.Scattered.Settings == origin.Settings && p.dataset.Scattered.Position.After(origin.Position) && !p.delivery.force:
		return nil, errScattered(p.dataset.Scattered.Position.Name, p.run.File)
	default:
		after.Snapshot, after.Delta = origin.Position, ledger.Position{}
	}
	return nil, nil
}

func supersededBy(snapshot ledger.Position) error {
	return fmt.Errorf("%w: %s", errSuperseded, snapshot.Name)
}

func (p *preparation) newerPlans(ctx context.Context) (newer []*plan.ChangeSet, err error) {
	position := p.run.Origin.Position
	for state := p.run.Before; state.Delta.After(position); {
		run, err := p.Ledger.EndedRun(ctx, state.Run)
		if err != nil {
			return nil, err
		}
		if state = run.Before; run.Plan.Blob == "" || !run.Origin.Position.After(position) {
			continue
		}
		changes, err := plan.Open(ctx, p.Store.Blobs, run.Plan)
		if errors.Is(err, store.ErrNotFound) {
			return nil, fault.Refusalf("the delta is older than %s, whose plan has expired, so it might overwrite newer values; "+
				"if it is still right, give it to `sluice import`, for which it counts as arriving now", run.File)
		} else if err != nil {
			return nil, err
		}
		newer = append(newer, changes)
	}
	return newer, nil
}

// compareWithRival refuses a snapshot that has little in common with the one waiting behind it.
// Loading one part of several, and superseding the rest, would lose their rows.
func (p *preparation) compareWithRival(ctx context.Context, t *table.Table, options table.Options) error {
	rival := p.delivery.rival
	if rival == nil {
		return nil
	}
	options.Remembered, options.Profile = p.known.With(t.Description(), true), false
	shared, err := rival.overlap(ctx, p.delivery.sheet, t, options)
	switch {
	case fault.IsRefusal(err): // a bad file is no version of anything
		return nil
	case err == nil && shared < 0.5:
		p.run.Scattered = true
		return errScattered(p.run.File, rival.name())
	}
	return err
}

func (p *parcel) overlap(ctx context.Context, sheet string, with *table.Table, options table.Options) (float64, error) {
	if err := p.fetch(ctx); err != nil {
		return 0, err
	}
	t, err := p.read(ctx, sheet, options)
	if err != nil {
		return 0, err
	}
	defer t.Close()
	return plan.Overlap(ctx, p.dir, t, with)
}

func errScattered(newer, older string) error {
	return fault.Refusalf("%s and %s were waiting together, and the newest snapshots share under half their keys, so they are not versions of one thing; "+
		"if they are parts of one snapshot set combine, and if they are different datasets tell them apart with file_match_regex or {file}", newer, older)
}
