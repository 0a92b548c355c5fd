package plan

import (
	"context"
	"fmt"
	"slices"

	"sluice/shared/changeset"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/text"
)

// Rollback is a plan to take back.
type Rollback struct {
	Undone *changeset.Reader
	// IsLatest says that no run has followed it.
	IsLatest bool
	// Later are the files that have been imported since.
	Later []Later
	// Keys are the dataset's key columns.
	Keys []string
}

// Undo plans the changes that take back those of an earlier plan.
func Undo(ctx context.Context, dir string, target Target, rollback Rollback) (*Plan, error) {
	p := newPlan(dir)
	rules := rules{
		scope:         &scope{},
		newer:         newNewerFiles(),
		keyAttributes: keyAttributesOf(target, rollback.Keys),
		observer:      noObserver{},
		describePlace: func(_, number int) string { return fmt.Sprintf("change %d", number) },
	}
	// Where nobody else's values can be in the way, whole rows go back.
	wholeRows := target.Mode != store.SharedTable && rollback.IsLatest
	return p, p.build(ctx, dir, target, rules, false, func(ctx context.Context, rows *spill) error {
		if err := stageUndo(ctx, p, rollback.Undone, wholeRows, rows); err != nil {
			return err
		}
		return rules.newer.stage(ctx, rollback.Later, rules.scope, rows)
	})
}

// keyAttributesOf returns the attributes without which there is no row.
func keyAttributesOf(target Target, keys []string) []string {
	if !target.Mode.External() {
		return keys
	}
	var names []string
	for _, attribute := range target.Table.Info().Key {
		names = append(names, attribute.Name)
	}
	return names
}

func stageUndo(ctx context.Context, p *Plan, undone *changeset.Reader, wholeRows bool, rows *spill) error {
	for change, err := range undone.All(ctx) {
		if err != nil {
			return err
		}
		p.Rows++
		e := entry{key: change.Key, op: opPut, number: p.Rows, item: change.Before}
		switch {
		case !wholeRows:
			e.op = opRevert
			e.expected = change.After
		case change.Op == store.Insert:
			e.op = opDelete
		}
		if err := rows.add(&e); err != nil {
			return err
		}
	}
	return nil
}

// revert undoes one change, attribute by attribute.
func (c *comparison) revert(k *keyOp, stored record.Item) error {
	e := k.entry
	wasInsert := e.item == ""
	wasDelete := e.expected == ""
	later := c.rules.newer.claimOn(k.newer, e.item, stored)
	switch {
	case !k.stored && !wasInsert && later.is(hasValues):
		return c.skipForNewer(e, stored, "a later file has deleted this key, or replaced the rows without it")
	case !k.stored && wasDelete:
		return c.insert(e)
	case !k.stored:
		return c.skip(e, notInTable)
	case wasDelete && !later.is(hasValues):
		return c.skip(e, "the key is already in the table")
	case wasInsert && later.is(skippedInsert):
		return c.skipForNewer(e, stored, "a later file inserts this key too")
	}
	after, kept, ok := c.restore(e, stored, later)
	if !ok {
		c.plan.ChangedByOthers.addKey(e)
		return c.skip(e, "another writer has changed the row since")
	}
	if wasInsert && !later.is(hasValues) {
		return c.revertInsert(e, stored, after)
	}
	reason := "a later file has set " + text.List(kept)
	if len(kept) == 0 {
		reason = "a later file has this key too"
	}
	givesWay := len(kept) > 0 || wasInsert
	switch {
	case after == stored && givesWay:
		return c.skipForNewer(e, stored, reason)
	case after == stored:
		return c.unchanged(e, stored)
	case givesWay:
		if err := c.notePartlySkipped(e, reason); err != nil {
			return err
		}
	}
	return c.put(e, e.planned(store.Change{Op: store.Update, Key: e.key, Before: stored, After: after}))
}

// revertInsert deletes a row that no later file has, unless more than its key remains: others have added that.
func (c *comparison) revertInsert(e entry, stored, remaining record.Item) error {
	var added []string
	for name := range remaining.All() {
		if !slices.Contains(c.rules.keyAttributes, name) {
			added = append(added, name)
		}
	}
	if len(added) == 0 {
		return c.delete(e.key, stored)
	}
	c.plan.ChangedByOthers.addKey(e)
	reason := "the row stays, as another writer has added " + text.List(added)
	if remaining == stored {
		return c.skip(e, reason)
	}
	if err := c.note(changeset.PartlySkipped, e, reason); err != nil {
		return err
	}
	return c.put(e, e.planned(store.Change{Op: store.Update, Key: e.key, Before: stored, After: remaining}))
}

// restore gives a stored row the old values of the attributes that the undone change made differ, and names
// those that it leaves to later files. It fails if one has a third value by now, which no later file has set.
func (c *comparison) restore(e entry, stored record.Item, later *claim) (after record.Item, kept []string, ok bool) {
	values := map[string]record.Value{}
	for name, value := range stored.All() {
		values[name] = value
	}
	for _, change := range record.Diff(e.item, e.expected) {
		now := values[change.Name]
		switch {
		case now == change.Before, slices.Contains(c.rules.keyAttributes, change.Name):
		case later.hasSet(change.Name):
			kept = append(kept, change.Name)
		case now == change.After:
			values[change.Name] = change.Before
		default:
			return "", nil, false
		}
	}
	var fields []record.Field
	for name, value := range values {
		fields = append(fields, record.Field{Name: name, Value: value})
	}
	return record.NewItem(fields), kept, true
}

// RollbackWarnings says what a rollback leaves as it is.
func (r *Result) RollbackWarnings() []string {
	var warnings []string
	if r.Late.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("what later files have set stays as it is, for %s: %s",
			text.Count(r.Late.Count, "key"), r.Late.Join(", ")))
	}
	if r.ChangedByOthers.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("what another writer has set since stays as it is, for %s: %s",
			text.Count(r.ChangedByOthers.Count, "key"), r.ChangedByOthers.Join(", ")))
	}
	return warnings
}
