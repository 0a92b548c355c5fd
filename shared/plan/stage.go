package plan

import (
	"context"
	"encoding/hex"
	"math"
	"slices"
	"strings"

	"sluice/shared/schema"

	"github.com/zeebo/xxh3"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/table"
)

// contentKeyLength is the length of the hash that keys a row in a dataset without id_keys.
const contentKeyLength = 32

var intents = map[job.Action]intent{
	job.Replace: put, job.Upsert: upsert, job.Insert: insert, job.Update: update, job.Delete: remove,
}

// adopt sets the plan up for a file.
func (p *Plan) adopt(file File) error {
	p.file, p.place = file, file.Table.Place
	p.rows.keyless = len(file.Table.Keys) == 0
	p.stored.keyless = p.rows.keyless
	p.columns = map[string]bool{}
	for _, column := range file.Table.Columns {
		p.columns[column.Name] = true
	}
	for i, name := range file.KeyNames {
		if p.columns[name] && name != file.Table.Keys[i] {
			return fault.Refusalf("id_keys puts the column %q in the table's key attribute %q, but the file has a column of that name too: "+
				"name it in id_keys, or leave it out with only_listed_columns", file.Table.Keys[i], name)
		}
		p.columns[name] = true
	}
	p.scope = newScope(file)
	return nil
}

// slot says which of a row's values an attribute takes.
type slot struct {
	name  string
	value int
}

// layout returns the attributes in the order that an item has them.
func (f File) layout() []slot {
	var slots []slot
	for i, column := range f.Table.Columns {
		slots = append(slots, slot{column.Name, i})
	}
	for i, name := range f.KeyNames {
		if name != f.Table.Keys[i] {
			slots = append(slots, slot{name, f.columnIndex(f.Table.Keys[i])})
		}
	}
	slices.SortFunc(slots, func(a, b slot) int { return strings.Compare(a.name, b.name) })
	return slots
}

func (f File) columnIndex(name string) int {
	return slices.IndexFunc(f.Table.Columns, func(c schema.Column) bool { return c.Name == name })
}

// eachRow yields the file's records as entries, and its other rows to aside.
// An entry's item is good only until the next one.
func (f File) eachRow(ctx context.Context, yield func(*table.Row, *entry) error, aside func(*table.Row) error) error {
	slots, asked := f.layout(), intents[f.Method.Action]
	var encoded []byte
	var e entry
	return f.Table.Rows(ctx, func(row *table.Row) error {
		if row.Disposition == table.Rejected || row.Disposition == table.LeftOut {
			return aside(row)
		}
		encoded = encoded[:0]
		for _, slot := range slots {
			encoded = record.AppendField(encoded, slot.name, row.Values[slot.value])
		}
		e = entry{key: row.Key, intent: asked, part: row.Part, number: row.Number, ordinal: e.ordinal + 1}
		e.item = record.Item(textOf(encoded))
		if row.Disposition == table.Deletion {
			e.intent = remove
		}
		if len(f.Table.Keys) == 0 {
			hash := xxh3.Hash128(encoded).Bytes()
			e.key = hex.EncodeToString(hash[:])
		}
		return yield(row, &e)
	})
}

func (p *Plan) stageFile(ctx context.Context) error {
	keyColumns := make([]int, len(p.file.Table.Keys))
	for i, name := range p.file.Table.Keys {
		keyColumns[i] = p.file.columnIndex(name)
	}
	p.Padding = make([]schema.Padding, len(keyColumns))
	err := p.file.eachRow(ctx, func(row *table.Row, e *entry) error {
		p.Rows++
		for i, column := range keyColumns {
			p.Padding[i] = p.Padding[i].Merge(schema.PaddingOf(row.Values[column]))
		}
		if e.intent != remove { // deleting one line is not sending the whole order again
			p.scope.include(e.item)
		}
		return p.rows.add(e)
	}, p.setAside)
	if err != nil {
		return err
	}
	if err := p.judgeFile(); err != nil {
		return err
	}
	for _, newer := range p.file.Newer {
		if err := p.stageClaims(ctx, newer); err != nil {
			return err
		}
	}
	return nil
}

// setAside accounts for a row that is not a record, and sees to it that it causes no deletion.
func (p *Plan) setAside(row *table.Row) error {
	note := Note{LeftOut, p.place(row.Part, row.Number), row.Reason, row.Key, row.Cells}
	if row.Disposition == table.Rejected {
		p.Rows++
		note.Fate = Rejected
		if row.Key == "" && p.findings.unidentified == "" {
			p.findings.unidentified = note.Place
		}
	}
	if err := p.note(note, row.Part, row.Number); err != nil || row.Key == "" {
		return err
	}
	return p.rows.add(&entry{key: row.Key, intent: spare})
}

func (p *Plan) note(note Note, part, number int) error {
	switch note.Fate {
	case Rejected:
		p.Rejected++
		p.findings.rejects.add(part, number, note.String)
	case Skipped:
		p.Skipped++
	case LeftOut:
		p.LeftOut++
	}
	return p.notes.add(note)
}

func (p *Plan) stageClaims(ctx context.Context, newer *ChangeSet) error {
	for change, err := range newer.Between(ctx, 0, math.MaxInt) {
		if err != nil {
			return err
		}
		if change.Op == claimGroup {
			p.scope.cede(newer.manifest.Within, change.Key)
		} else if err := p.rows.add(&entry{key: change.Key, intent: outdated}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) stageUndo(ctx context.Context, earlier *ChangeSet) error {
	for change, err := range earlier.All(ctx) {
		if err != nil {
			return err
		}
		p.Rows++
		e := entry{key: change.Key, intent: put, number: p.Rows, item: change.Before}
		if p.target.Shared {
			e.intent, e.expected = revert, change.After
			if change.Op == store.Delete {
				e.intent = insert
			}
		}
		if change.Op == store.Insert {
			e.intent = remove
		}
		if err := p.rows.add(&e); err != nil {
			return err
		}
	}
	return nil
}
