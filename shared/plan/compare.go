package plan

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"sluice/shared/schema"

	"sluice/shared/fault"
	"sluice/shared/record"
	"sluice/shared/store"
)

// compare joins the file and the table on the key, a partition at a time.
func (p *Plan) compare(ctx context.Context) (err error) {
	if p.changes.file, err = os.CreateTemp(p.dir, "plan-"); err != nil {
		return err
	}
	p.findings.rowsBefore = p.Size.Rows
	var d demands
	for partition := range partitions {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := p.comparePartition(partition, &d); err != nil {
			return err
		}
		p.rows.release(partition + 1)
		p.stored.release(partition + 1)
	}
	for _, group := range slices.Sorted(maps.Keys(p.scope.held)) {
		if err := p.changes.add(store.Change{Op: claimGroup, Key: group}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) comparePartition(partition int, d *demands) error {
	err := p.resolve(partition, d, func(lost, kept entry) error {
		return p.skip(lost, "its key is also in "+p.place(kept.part, kept.number))
	})
	if err != nil {
		return err
	}
	err = p.stored.each(partition, func(stored entry) error {
		at, named := d.index[stored.key]
		if !named {
			return p.decideUnnamed(stored)
		}
		d.list[at].met = true
		return p.decide(&d.list[at], stored.item, true)
	})
	for i := 0; i < len(d.list) && err == nil; i++ {
		if !d.list[i].met {
			err = p.decide(&d.list[i], "", false)
		}
	}
	return err
}

// decide holds the rules of the actions for a key that the file names.
func (p *Plan) decide(d *demand, before record.Item, exists bool) error {
	var reason string
	switch {
	case d.intent >= spare:
		return p.leave(d.key, before)
	case d.outdated || p.scope.hasCeded(d.item) || p.scope.hasCeded(before):
		reason = "a newer file has already spoken for this key"
		p.findings.late.add(d.part, d.number, func() string { return fmt.Sprintf("%q", d.key) })
	case exists && d.intent == insert:
		reason = "the key is already in the table"
	case !exists && (d.intent == update || d.intent == remove || d.intent == revert):
		reason = "the key is not in the table"
	case d.expected != "" && changedSince(d.entry, before):
		reason = "another writer has changed the row since"
	case d.intent == remove:
		return p.change(store.Change{Op: store.Delete, Key: d.key, Before: before})
	default:
		return p.set(d.entry, before, exists)
	}
	if err := p.skip(d.entry, reason); err != nil {
		return err
	}
	if err := p.claim(d.key); err != nil {
		return err
	}
	return p.leave(d.key, before)
}

// decideUnnamed holds the rule for a stored key that the file does not name.
func (p *Plan) decideUnnamed(stored entry) error {
	if !p.scope.covers(stored.item) || p.scope.hasCeded(stored.item) {
		return p.leave(stored.key, stored.item)
	}
	p.noticeLostColumns(stored.item)
	if p.findings.unidentified != "" {
		p.findings.spared++
		return p.leave(stored.key, stored.item)
	}
	return p.change(store.Change{Op: store.Delete, Key: stored.key, Before: stored.item})
}

func (p *Plan) set(e entry, before record.Item, exists bool) (err error) {
	change := store.Change{Op: store.Insert, Key: e.key, Before: before, After: e.item}
	if exists {
		change.Op = store.Update
		if change.After, err = p.merge(e, before); err != nil {
			return err
		}
		if change.After == before {
			p.Unchanged++
			return p.claim(e.key)
		}
		p.noticeCut(e, before)
	}
	if reason := p.unfit(change); reason != "" {
		note := Note{Rejected, p.place(e.part, e.number), reason, e.key, nil}
		for name, value := range e.item.All() {
			note.Cells = append(note.Cells, name+"="+value.String())
		}
		if err := p.note(note, e.part, e.number); err != nil {
			return err
		}
		return p.leave(e.key, before)
	}
	return p.change(change)
}

// merge returns what a stored row becomes.
func (p *Plan) merge(e entry, before record.Item) (record.Item, error) {
	if e.item == before {
		return before, nil
	}
	fields := e.item.Fields()
	governs := p.columns
	switch e.intent {
	case put:
		p.noticeLostColumns(before)
		return e.item, nil
	case revert:
		fields, governs = nil, map[string]bool{}
		for _, difference := range record.Diff(e.expected, e.item) {
			fields = append(fields, record.Field{Name: difference.Name, Value: difference.After})
			governs[difference.Name] = true
		}
	}
	for name, value := range before.All() {
		if governs[name] {
			continue
		}
		value, err := p.retype(e.key, name, value)
		if err != nil {
			return "", err
		}
		fields = append(fields, record.Field{Name: name, Value: value})
	}
	return record.NewItem(fields), nil
}

// changedSince reports whether an attribute to be rolled back has a third value by now.
func changedSince(e entry, stored record.Item) bool {
	return slices.ContainsFunc(record.Diff(e.expected, e.item), func(d record.Difference) bool {
		now := stored.Get(d.Name)
		return now != d.Before && now != d.After
	})
}

// leave keeps a stored row, but for the columns that have been given another type.
func (p *Plan) leave(key string, before record.Item) error {
	if len(p.file.Retyped) == 0 {
		return nil
	}
	fields := before.Fields()
	for i, field := range fields {
		var err error
		if fields[i].Value, err = p.retype(key, field.Name, field.Value); err != nil {
			return err
		}
	}
	if after := record.NewItem(fields); after != before {
		return p.change(store.Change{Op: store.Update, Key: key, Before: before, After: after})
	}
	return nil
}

func (p *Plan) retype(key, name string, value record.Value) (record.Value, error) {
	at := slices.IndexFunc(p.file.Retyped, func(c schema.Column) bool { return c.Name == name })
	if at < 0 {
		return value, nil
	}
	column := p.file.Retyped[at]
	converted, err := schema.Convert(value, column)
	if err != nil {
		return value, fault.Refusalf("columns.%s.type is %s, but the stored row %q cannot take that type: %w; correct that row in the same file, or replace the dataset",
			name, column.Type, key, err)
	}
	return converted, nil
}

// unfit says why DynamoDB would turn the row away, if it would.
func (p *Plan) unfit(change store.Change) string {
	// An item's encoding is never much shorter than its size, so most need no measuring.
	if len(change.After) > record.MaxItemSize/2 {
		if size := p.sizeOf(change.Key, change.After); size > record.MaxItemSize {
			return fmt.Sprintf("with the attributes already stored the record has %d bytes, over DynamoDB's 400 KB", size)
		}
	}
	for _, key := range p.target.Constraints {
		value, limit := change.After.Get(key.Name), record.MaxKeySize
		if key.Sort {
			limit = record.MaxSortKeySize
		}
		if value.Kind != record.Absent && value.Kind != key.Kind {
			return fmt.Sprintf("column %q keys the table or an index, which takes another type than that of %.40q: declare columns.%[1]s.type", key.Name, value)
		}
		if len(value.Text) > limit {
			return fmt.Sprintf("column %q keys the table or an index, and has %d bytes where DynamoDB takes %d", key.Name, len(value.Text), limit)
		}
	}
	return ""
}

func (p *Plan) skip(e entry, reason string) error {
	return p.note(Note{Fate: Skipped, Place: p.place(e.part, e.number), Reason: reason, Key: e.key}, e.part, e.number)
}

func (p *Plan) claim(key string) error {
	if p.scope.wholeTable {
		return nil // nothing older is imported after a snapshot
	}
	return p.changes.add(store.Change{Op: claimKey, Key: key})
}

func (p *Plan) change(change store.Change) error {
	var before, after int
	if change.Op != store.Insert {
		before = p.sizeOf(change.Key, change.Before)
	}
	if change.Op != store.Delete {
		after = p.sizeOf(change.Key, change.After)
	}
	switch change.Op {
	case store.Insert:
		p.Inserted++
		p.Size.Rows++
	case store.Update:
		p.Updated++
	case store.Delete:
		p.Deleted++
		p.Size.Rows = max(p.Size.Rows-1, 0)
	}
	p.Size.Bytes = max(p.Size.Bytes+int64(after-before), 0)
	p.WriteUnits += record.WriteUnits(max(before, after))
	return p.changes.add(change)
}
