package run

import (
	"context"

	"sluice/shared/fault"
	"sluice/shared/filename"
	"sluice/shared/input"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/table"
)

// Of several waiting snapshots only the newest is loaded. If they are really the parts of one, that would lose the others' rows.

// looksLikePart reports whether a snapshot has little in common with the one waiting behind it.
func looksLikePart(ctx context.Context, in Input, t *table.Table, options table.Options) (bool, error) {
	if in.PreviousSnapshot == nil || differOnlyInDate(in.Files.FirstPath(), in.PreviousSnapshot.FirstPath()) {
		return false, nil
	}
	options.Remembered = options.Remembered.With(t.Description(), true)
	options.Profile = false
	alike, err := sharesKeys(ctx, in.PreviousSnapshot, in.Sheet, t, options)
	if err != nil || alike || len(t.Keys) > 0 {
		return !alike, err
	}
	// Without a key, every row whose values change daily differs. The column that best names the rows stands in for one.
	name, err := mostDistinctText(ctx, t)
	if err != nil || name == "" {
		return true, err
	}
	options.Shape.IDKeys = []string{name}
	keyed, err := in.Files.ReadOrEmpty(ctx, in.Sheet, options)
	if err != nil {
		return false, err
	}
	defer keyed.Close()
	alike, err = sharesKeys(ctx, in.PreviousSnapshot, in.Sheet, keyed, options)
	return !alike, err
}

func differOnlyInDate(a, b string) bool {
	return filename.Shape(a) == filename.Shape(b) && filename.Date(a, "") != filename.Date(b, "")
}

func sharesKeys(ctx context.Context, previous *input.Set, sheet string, t *table.Table, options table.Options) (bool, error) {
	older, err := previous.ReadOrEmpty(ctx, sheet, options)
	if fault.IsRefusal(err) {
		return true, nil // a bad file says nothing against this one
	}
	if err != nil {
		return false, err
	}
	defer older.Close()
	overlap, err := plan.Overlap(ctx, previous.Workspace.Dir, older, t)
	return overlap >= 0.5, err
}

// mostDistinctText returns the text column with the most distinct values.
func mostDistinctText(ctx context.Context, t *table.Table) (string, error) {
	if err := t.Rows(ctx, func(*table.Row) error { return nil }); err != nil {
		return "", err
	}
	name, most := "", 1
	for i, profile := range t.Profiles {
		if t.Columns[i].Type == record.TypeString && profile.Distinct > most {
			name, most = t.Columns[i].Name, profile.Distinct
		}
	}
	return name, nil
}

// followsSuspectedPart reports whether the snapshot was waiting behind one that was refused as a part.
func followsSuspectedPart(dataset ledger.Dataset, origin ledger.Origin) bool {
	suspect := dataset.SuspectedPart
	return origin.Snapshot && suspect.RuleDigest == origin.RuleDigest && origin.Order.IsNewer(suspect.Position, origin.Position)
}

func errSuspectedParts(newer, older string) error {
	return fault.Refusalf("%s and %s were waiting together, and the newest snapshots share under half their keys, "+
		"so they are not versions of the same data; if they are parts of one snapshot set combine, "+
		"and if they are different datasets tell them apart with file_match_regex or {file}", newer, older)
}
