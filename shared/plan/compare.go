package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/record"
	"sluice/shared/store"
)

// comparison joins the file and the table on the key, and fills a plan.
type comparison struct {
	plan   *Plan
	target Target
	rules  rules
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
		if err := c.plan.writer.Add(store.Change{Op: changeset.ClaimGroup, Key: group}); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) joinPartition(keys *deduper, stored *spill, partition int) error {
	err := stored.each(partition, func(row entry) error {
		at, named := keys.index[row.key]
		if !named {
			return c.handleMissingKey(row)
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

// handleKey holds the rules of the actions for a key that the file names.
func (c *comparison) handleKey(k *keyOp, before record.Item) error {
	e := k.entry
	var reason string
	switch {
	case e.op == markFormerKey && k.stored:
		return c.rules.retyper.keyWouldChange(e.key)
	case e.op.isMarker():
		return c.keep(e.key, before)
	case k.claimed || c.rules.scope.excludes(e.item) || c.rules.scope.excludes(before):
		reason = "a newer file has already spoken for this key"
		c.plan.Late.add(e.part, e.number, func() string { return fmt.Sprintf("%q", e.key) })
	case k.stored && e.op == opInsert:
		reason = "the key is already in the table"
	case !k.stored && (e.op == opUpdate || e.op == opDelete || e.op == opRevert):
		reason = "the key is not in the table"
	case e.expected != "" && changedSince(e, before):
		reason = "another writer has changed the row since"
	case e.op == opDelete:
		return c.delete(e.key, before)
	case k.stored:
		return c.update(e, before)
	default:
		return c.put(e, store.Change{Op: store.Insert, Key: e.key, After: e.item})
	}
	if err := c.skip(e, reason); err != nil {
		return err
	}
	if err := c.claim(e.key); err != nil {
		return err
	}
	return c.keep(e.key, before)
}

// handleMissingKey holds the rule for a stored key that the file does not name.
func (c *comparison) handleMissingKey(row entry) error {
	if !c.rules.scope.covers(row.item) {
		return c.keep(row.key, row.item)
	}
	c.noteDroppedColumns(row.item)
	if c.plan.UnkeyedReject != "" {
		c.plan.Spared++
		return c.keep(row.key, row.item)
	}
	return c.delete(row.key, row.item)
}

func (c *comparison) delete(key string, before record.Item) error {
	c.rules.observer.Compared(key, before, "")
	return c.addChange(store.Change{Op: store.Delete, Key: key, Before: before})
}

func (c *comparison) update(e entry, before record.Item) error {
	after, err := c.merge(e, before)
	if err != nil {
		return err
	}
	if after == before {
		c.plan.Unchanged++
		c.rules.observer.Compared(e.key, before, after)
		return c.claim(e.key)
	}
	c.noteCutValue(e, before)
	return c.put(e, store.Change{Op: store.Update, Key: e.key, Before: before, After: after})
}

// put adds an insert or an update, or rejects the row if DynamoDB would.
func (c *comparison) put(e entry, change store.Change) error {
	reason := c.target.validate(change)
	if reason == "" {
		c.rules.observer.Compared(e.key, change.Before, change.After)
		return c.addChange(change)
	}
	note := changeset.Note{Kind: changeset.Rejected, Place: c.place(e), Reason: reason, Key: e.key}
	for name, value := range e.item.All() {
		note.Cells = append(note.Cells, name+"="+value.String())
	}
	c.plan.Rejected++
	c.plan.Rejects.add(e.part, e.number, note.String)
	if err := c.plan.Notes.Add(note); err != nil {
		return err
	}
	return c.keep(e.key, change.Before)
}

// merge returns what a stored row becomes.
func (c *comparison) merge(e entry, before record.Item) (record.Item, error) {
	switch {
	case e.item == before:
		return before, nil
	case e.op == opPut:
		c.noteDroppedColumns(before)
		return e.item, nil
	case e.op == opRevert:
		return revert(e, before), nil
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

// revert restores in a stored row only the attributes that the undone change had set.
func revert(e entry, stored record.Item) record.Item {
	fields := stored.Fields()
	for _, d := range record.Diff(e.expected, e.item) {
		fields = slices.DeleteFunc(fields, func(f record.Field) bool { return f.Name == d.Name })
		fields = append(fields, record.Field{Name: d.Name, Value: d.After})
	}
	return record.NewItem(fields)
}

// changedSince reports whether an attribute to be rolled back has a third value by now.
func changedSince(e entry, stored record.Item) bool {
	return slices.ContainsFunc(record.Diff(e.expected, e.item), func(d record.Difference) bool {
		now := stored.Get(d.Name)
		return now != d.Before && now != d.After
	})
}

// keep leaves a stored row as it is, but for the columns that have been given another type.
func (c *comparison) keep(key string, before record.Item) error {
	after, err := c.rules.retyper.convertRow(key, before)
	if err != nil || after == before {
		return err
	}
	return c.addChange(store.Change{Op: store.Update, Key: key, Before: before, After: after})
}

// noteDroppedColumns looks for values that a replace would drop because the file has no such column.
func (c *comparison) noteDroppedColumns(stored record.Item) {
	if !c.rules.replaces || c.plan.Rows == 0 {
		return
	}
	for name := range stored.All() {
		_, inFile := c.rules.columns[name]
		if !inFile && !c.plan.DroppedColumns[name] {
			c.plan.DroppedColumns[strings.Clone(name)] = true
		}
	}
}

func (c *comparison) place(e entry) string { return c.rules.describePlace(e.part, e.number) }

func (c *comparison) skip(e entry, reason string) error {
	c.plan.Skipped++
	return c.plan.Notes.Add(changeset.Note{Kind: changeset.Skipped, Place: c.place(e), Reason: reason, Key: e.key})
}

func (c *comparison) claim(key string) error {
	if c.rules.scope.wholeTable {
		return nil // nothing older is imported after a snapshot
	}
	return c.plan.writer.Add(store.Change{Op: changeset.ClaimKey, Key: key})
}

func (c *comparison) addChange(change store.Change) error {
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
	c.plan.AddChanges(change.Op, 1)
	c.plan.WriteUnits += record.WriteUnits(max(before, after))
	return c.plan.writer.Add(change)
}
