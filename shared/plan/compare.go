package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/record"
	"sluice/shared/store"
)

const notInTable = "the key is not in the table"

// comparison joins the file and the table on the key, and fills a plan.
type comparison struct {
	plan    *Plan
	target  Target
	rules   rules
	omitted omissions
}

func (c *comparison) join(ctx context.Context, rows, stored *spill) error {
	keys := deduper{rules: c.rules, duplicates: &c.plan.Duplicates, drop: func(lost, kept entry) error {
		return c.skip(lost, "its key is also in "+c.place(kept))
	}}
	for partition := range partitions {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := keys.load(rows, partition); err != nil {
			return err
		}
		if err := c.joinPartition(&keys, stored, partition); err != nil {
			return err
		}
		rows.release(partition + 1)
		stored.release(partition + 1)
	}
	for _, group := range slices.Sorted(maps.Keys(c.rules.scope.groups.members)) {
		claim := store.Change{Op: changeset.ClaimGroup, Key: group}
		if err := c.plan.writer.Add(changeset.Entry{Change: claim}); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) joinPartition(keys *deduper, stored *spill, partition int) error {
	err := stored.each(partition, func(row entry) error {
		at, named := keys.index[row.key]
		if !named {
			return c.handleMissingKey(row.key, row.item, nil)
		}
		keys.ops[at].stored = true
		return c.handleKey(&keys.ops[at], row.item)
	})
	for i := 0; i < len(keys.ops) && err == nil; i++ {
		if !keys.ops[i].stored {
			err = c.handleKey(&keys.ops[i], "")
		}
	}
	return err
}

// handleKey holds the rules of the actions for a key that the file, or a newer one, names.
func (c *comparison) handleKey(k *keyOp, before record.Item) error {
	e := k.entry
	switch {
	case e.op.isMarker() && !k.stored:
		return nil
	case e.op == markFormerKey:
		return c.rules.retyper.keyWouldChange(e.key)
	case e.op == markClaimed:
		return c.handleMissingKey(e.key, before, k.newer)
	case e.op == markKeep:
		return c.keep(e.key, before, changeset.SetNothing)
	case e.op == opRevert:
		return c.revert(k, before)
	}
	newer := c.rules.newer.claimOn(k.newer, e.item, before)
	existed := k.stored && !newer.created(before)
	switch {
	case existed && e.op == opInsert:
		return c.skipAndKeep(e, before, "the key is already in the table", changeset.SkippedInsert)
	case !k.stored && e.op == opUpdate:
		return c.skipAndKeep(e, before, notInTable, changeset.SkippedUpdate)
	case !existed && e.op == opUpdate:
		return c.skipAndKeep(e, before, "the key was not in the table until a newer file added it", changeset.SetNothing)
	case !k.stored && e.op == opDelete:
		return c.skipAndKeep(e, before, notInTable, changeset.SetRow)
	case newer != nil:
		return c.handleLateRecord(e, before, newer)
	case e.op == opDelete:
		return c.delete(e.key, before)
	case k.stored:
		return c.update(e, before)
	default:
		return c.insert(e)
	}
}

// handleMissingKey holds the rule for a stored key that the file does not name.
func (c *comparison) handleMissingKey(key string, before record.Item, named *claim) error {
	if !c.rules.scope.covers(before) {
		return c.keep(key, before, changeset.SetNothing)
	}
	newer := c.rules.newer.claimOn(named, "", before)
	if slices.ContainsFunc(c.rules.scope.groups.columns, newer.hasSet) {
		return c.keep(key, before, changeset.SetNothing) // it may have been in another group when the file was made
	}
	c.noteDroppedColumns(before, newer)
	switch {
	case c.plan.UnkeyedReject != "":
		c.plan.Spared++
		return c.keep(key, before, changeset.SetNothing)
	case newer != nil:
		return c.handleLateAbsence(key, before, newer)
	default:
		return c.delete(key, before)
	}
}

func (c *comparison) delete(key string, before record.Item) error {
	c.rules.observer.Compared(key, before, "")
	return c.addChange(changeset.Entry{Change: store.Change{Op: store.Delete, Key: key, Before: before}, Effect: changeset.SetRow})
}

func (c *comparison) insert(e entry) error {
	return c.put(e, e.planned(store.Change{Op: store.Insert, Key: e.key, After: e.item}))
}

func (c *comparison) update(e entry, before record.Item) error {
	after, err := c.merge(e, before, nil)
	if err != nil {
		return err
	}
	if after == before {
		return c.unchanged(e, before)
	}
	c.noteCutValue(e, before)
	return c.put(e, e.planned(store.Change{Op: store.Update, Key: e.key, Before: before, After: after}))
}

func (c *comparison) unchanged(e entry, stored record.Item) error {
	c.plan.Unchanged++
	c.rules.observer.Compared(e.key, stored, stored)
	return c.addClaim(e.planned(store.Change{Op: changeset.ClaimKey, Key: e.key}))
}

// put adds an insert or an update, or rejects the row if DynamoDB would.
func (c *comparison) put(e entry, change changeset.Entry) error {
	reason := c.target.validate(change.Change)
	if reason == "" {
		c.rules.observer.Compared(e.key, change.Before, change.After)
		return c.addChange(change)
	}
	note := changeset.Note{Kind: changeset.Rejected, Place: c.place(e), Reason: reason, Key: e.key}
	for name, value := range e.item.All() {
		note.Columns = append(note.Columns, name)
		note.Cells = append(note.Cells, value.String())
	}
	c.plan.Rejected++
	c.plan.Rejects.add(e.part, e.number, note.String)
	if err := c.plan.Notes.Add(note); err != nil {
		return err
	}
	return c.keep(e.key, change.Before, changeset.SetNothing)
}

// merge returns what a stored row becomes, were there no newer file.
func (c *comparison) merge(e entry, before record.Item, newer *claim) (record.Item, error) {
	switch {
	case e.item == before:
		return before, nil
	case e.op == opPut:
		c.noteDroppedColumns(before, newer)
		return e.item, nil
	}
	fields := e.item.Fields()
	for name, value := range before.All() {
		column, inFile := c.rules.columns[name]
		if inFile && !e.unmentioned.has(column) {
			continue
		}
		value, err := c.rules.retyper.convert(e.key, name, value)
		if err != nil {
			return "", err
		}
		fields = append(fields, record.Field{Name: name, Value: value})
	}
	return record.NewItem(fields), nil
}

// keep leaves a stored row as it is, but for the columns that have been given another type.
func (c *comparison) keep(key string, before record.Item, effect changeset.Effect) error {
	after, err := c.rules.retyper.convertRow(key, before)
	if err != nil {
		return err
	}
	if after == before {
		return c.addClaim(changeset.Entry{Change: store.Change{Op: changeset.ClaimKey, Key: key}, Effect: effect})
	}
	return c.addChange(changeset.Entry{Change: store.Change{Op: store.Update, Key: key, Before: before, After: after}, Effect: effect})
}

// noteDroppedColumns looks for values that a replace would drop because the file has no such column.
func (c *comparison) noteDroppedColumns(stored record.Item, newer *claim) {
	if !c.rules.replaces || c.plan.Rows == 0 {
		return
	}
	for name := range stored.All() {
		_, inFile := c.rules.columns[name]
		if !inFile && !c.plan.DroppedColumns[name] && !newer.hasSet(name) {
			c.plan.DroppedColumns[strings.Clone(name)] = true
		}
	}
}

func (c *comparison) place(e entry) string { return c.rules.describePlace(e.part, e.number) }

func (c *comparison) skip(e entry, reason string) error {
	c.plan.Skipped++
	return c.note(changeset.Skipped, e, reason)
}

func (c *comparison) note(kind changeset.NoteKind, e entry, reason string) error {
	return c.plan.Notes.Add(changeset.Note{Kind: kind, Place: c.place(e), Reason: reason, Key: e.key})
}

func (c *comparison) skipAndKeep(e entry, before record.Item, reason string, effect changeset.Effect) error {
	if err := c.skip(e, reason); err != nil {
		return err
	}
	return c.keep(e.key, before, effect)
}

// addClaim leaves out what goes without saying: that a snapshot has set a row, and that any other file has not.
func (c *comparison) addClaim(claim changeset.Entry) error {
	implied := changeset.SetNothing
	if c.rules.scope.wholeTable {
		implied = changeset.SetRow
	}
	if claim.Effect == implied && len(claim.Except) == 0 {
		return nil
	}
	return c.plan.writer.Add(claim)
}

func (c *comparison) addChange(change changeset.Entry) error {
	size := &c.plan.After
	var before, after int
	if change.Op != store.Insert {
		before = c.target.itemSize(change.Key, change.Before)
		size.Rows--
	}
	if change.Op != store.Delete {
		after = c.target.itemSize(change.Key, change.After)
		size.Rows++
	}
	size.Rows = max(size.Rows, 0)
	size.Bytes = max(size.Bytes+int64(after-before), 0)
	c.omitted.change(change.Before, change.After)
	c.plan.AddChanges(change.Op, 1)
	c.plan.WriteUnits += record.WriteUnits(max(before, after))
	return c.plan.writer.Add(change)
}
