package plan

import (
	"context"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

// contentKeyLength is the length of the hash that keys a row in a dataset without id_keys.
const contentKeyLength = 32

// stageFunc adds the entries that say what is to change.
type stageFunc func(ctx context.Context, rows *spill) error

var opOfAction = map[job.Action]op{
	job.Replace: opPut, job.Upsert: opUpsert, job.Insert: opInsert, job.Update: opUpdate, job.Delete: opDelete,
}

// storedColumns returns the attributes that a table's rows fill, each with the index of its column.
func storedColumns(t *table.Table) (map[string]int, error) {
	columns := map[string]int{}
	for i, column := range t.Columns {
		columns[column.Name] = i
	}
	keys := keyIndexes(t)
	for i, attribute := range t.KeyAttributes {
		_, taken := columns[attribute]
		if taken && attribute != t.Keys[i] {
			return nil, fault.Refusalf("id_keys puts the column %q in the table's key attribute %q, but the file has a column of that name too: "+
				"name it in id_keys, or leave it out with only_listed_columns", t.Keys[i], attribute)
		}
		columns[attribute] = keys[i]
	}
	return columns, nil
}

// attributesOf lists the attributes of storedColumns. Those of the table's columns come first, at their own indexes.
func attributesOf(t *table.Table) []string {
	var names []string
	for _, column := range t.Columns {
		names = append(names, column.Name)
	}
	for _, attribute := range t.KeyAttributes {
		if !slices.Contains(names, attribute) {
			names = append(names, attribute)
		}
	}
	return names
}

// keyIndexes returns the index in Columns of each of the table's Keys.
func keyIndexes(t *table.Table) []int {
	indexes := make([]int, len(t.Keys))
	for i, name := range t.Keys {
		indexes[i] = slices.IndexFunc(t.Columns, func(c schema.Column) bool { return c.Name == name })
	}
	return indexes
}

// rowEncoder turns a file's records into entries.
type rowEncoder struct {
	op      op
	keyless bool
	// names are the attributes in the order that an item has them, and indexes their columns.
	names   []string
	indexes []int
	// ranks has, for each column, the places of its attributes among names, and allRanks has every place.
	ranks      [][]int
	allRanks   []int
	allColumns columnSet

	someRanks []int
	buffer    []byte
	last      entry
}

func newRowEncoder(t *table.Table, columns map[string]int, action job.Action) *rowEncoder {
	e := &rowEncoder{op: opOfAction[action], keyless: len(t.Keys) == 0, names: slices.Sorted(maps.Keys(columns))}
	e.ranks = make([][]int, len(t.Columns))
	e.allColumns = firstColumns(len(t.Columns))
	for rank, name := range e.names {
		column := columns[name]
		e.indexes = append(e.indexes, column)
		e.ranks[column] = append(e.ranks[column], rank)
		e.allRanks = append(e.allRanks, rank)
	}
	return e
}

// ranksOf returns the places among names, ascending, of the attributes that the row may have.
func (r *rowEncoder) ranksOf(row *table.Row) []int {
	if len(row.Filled) == len(row.Values) {
		return r.allRanks
	}
	r.someRanks = r.someRanks[:0]
	for _, column := range row.Filled {
		r.someRanks = append(r.someRanks, r.ranks[column]...)
	}
	slices.Sort(r.someRanks)
	return r.someRanks
}

// encode returns an entry that is good only until the next call.
func (r *rowEncoder) encode(row *table.Row) *entry {
	r.buffer = r.buffer[:0]
	for _, rank := range r.ranksOf(row) {
		r.buffer = record.AppendField(r.buffer, r.names[rank], row.Values[r.indexes[rank]])
	}
	r.last = entry{
		key:     row.Key,
		op:      r.op,
		part:    row.Part,
		number:  row.Number,
		ordinal: r.last.ordinal + 1,
		item:    record.Item(record.UnsafeString(r.buffer)),
	}
	if row.Disposition == table.Deletion {
		r.last.op = opDelete
	}
	if row.Partial && r.last.op != opPut && r.last.op != opDelete {
		r.last.unmentioned = r.allColumns.except(row.Mentioned)
	}
	if r.keyless {
		hash := xxh3.Hash128(r.buffer).Bytes()
		r.last.key = hex.EncodeToString(hash[:])
	}
	return &r.last
}

func isRecord(row *table.Row) bool {
	return row.Disposition == table.Record || row.Disposition == table.Deletion
}

func stageFile(ctx context.Context, p *Plan, file File, rules rules, rows *spill) error {
	encoder := newRowEncoder(file.Table, rules.columns, file.Method.Action)
	keys := keyIndexes(file.Table)
	p.Padding = make([]schema.Padding, len(keys))
	markFormerKeys := rules.retyper.changesKeys && !rules.scope.wholeTable
	err := file.Table.Rows(ctx, func(row *table.Row) error {
		CountRow(&p.Counts, row)
		if row.Disposition == table.Filtered {
			return nil
		}
		if !isRecord(row) {
			return stageNonRecord(p, file.Table, row, rows)
		}
		for i, column := range keys {
			p.Padding[i] = p.Padding[i].Merge(schema.PaddingOf(row.Values[column]))
		}
		e := encoder.encode(row)
		rules.observer.FileRecord(e.key, row)
		if e.op != opDelete { // deleting one line is not sending the whole order again
			rules.scope.groups.add(e.item)
		}
		if markFormerKeys {
			if err := rows.add(&entry{key: rules.retyper.formerKey(e.item), op: markFormerKey}); err != nil {
				return err
			}
		}
		return rows.add(e)
	})
	if err != nil {
		return err
	}
	if err := file.Precheck(&p.Result); err != nil {
		return err
	}
	return rules.newer.stage(ctx, file.Newer, rules.scope, rows)
}

// stageNonRecord notes a row that is rejected or left out, and sees to it that it causes no deletion.
func stageNonRecord(p *Plan, t *table.Table, row *table.Row, rows *spill) error {
	note := NoteOf(t, row)
	if row.Disposition == table.Rejected {
		p.Rejects.add(row.Part, row.Number, note.String)
		if row.Key == "" && p.UnkeyedReject == "" {
			p.UnkeyedReject = note.Place
		}
	}
	if err := p.Notes.Add(note); err != nil || row.Key == "" {
		return err
	}
	return rows.add(&entry{key: row.Key, op: markKeep})
}
