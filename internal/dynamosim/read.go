package dynamosim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/store/dynamo/wire"
)

const (
	maxPage     = 1 << 20
	maxBatchGet = 16 << 20
)

func (t *table) positionOf(item record.Item) position { return positionOf(t.info.Load().Key, item) }

func (t *table) getItem(r *Request) ([]byte, error) {
	if r.Key == "" || r.ProjectionExpression != "" {
		return nil, errors.New("dynamosim needs a key, and does not know projections")
	}
	if !t.mayRead() {
		return nil, errThrottled
	}
	answer, item := []byte("{"), t.rows.get(t.positionOf(record.Item(r.Key)))
	if item != "" {
		answer = append(wire.AppendItem(append(answer, `"Item":`...), item), ',')
	}
	return t.closeResponse(answer, r, t.chargeRead(item.Size(), r.ConsistentRead)), nil
}

func (t *table) batchGet(r *Request) ([]byte, error) {
	name := t.definition.TableName
	gets, units := r.Gets[name], 0.0
	unprocessed := Gets{ConsistentRead: gets.ConsistentRead}
	answer := []byte(`{"Responses":{"` + name + `":[`)
	for _, key := range gets.Keys {
		if len(answer) > maxBatchGet || !t.mayRead() {
			unprocessed.Keys = append(unprocessed.Keys, key)
			continue
		}
		item := t.rows.get(t.positionOf(record.Item(key)))
		units += t.chargeRead(item.Size(), gets.ConsistentRead)
		if item != "" {
			answer = append(wire.AppendItem(answer, item), ',')
		}
	}
	byTable := map[string]Gets{}
	if len(unprocessed.Keys) == len(gets.Keys) {
		return nil, errThrottled
	} else if len(unprocessed.Keys) > 0 {
		byTable[name] = unprocessed
	}
	keys, err := json.Marshal(byTable)
	return t.closeResponse(fmt.Appendf(wire.Close(answer, ']'), `},"UnprocessedKeys":%s,`, keys), r, units), err
}

func (t *table) scan(r *Request) ([]byte, error) {
	segments := max(r.TotalSegments, 1)
	if r.Segment >= segments || segments > shardCount || r.IndexName != "" {
		return nil, errors.New("no such segment, or a scan of an index, which dynamosim does not know")
	}
	start, end := startOf(r.Segment*shardCount/segments), (r.Segment+1)*shardCount/segments
	first := start.shard()
	if r.ExclusiveStartKey != "" {
		start = t.positionOf(record.Item(r.ExclusiveStartKey))
		if start.shard() < first || start.shard() >= end {
			return nil, errors.New("the start key is not of this segment")
		}
	}
	return t.page(r, t.rows.after(start, end), nil)
}

func (t *table) query(r *Request) ([]byte, error) {
	where, err := r.equality(r.KeyConditionExpression)
	if err != nil {
		return nil, err
	}
	index := Index{KeySchema: t.definition.KeySchema, Projection: projection{ProjectionType: "ALL"}}
	start := startOf(t.positionOf(record.NewItem([]record.Field{where})).shard())
	end := start.shard() + 1
	if r.IndexName != "" {
		indexes := t.definition.indexes()
		i := slices.IndexFunc(indexes, func(x Index) bool { return x.IndexName == r.IndexName && x.IndexStatus != creating })
		if i < 0 || r.ConsistentRead && indexes[i].IndexStatus != "" {
			return nil, fmt.Errorf("index %q is not there, not ready or not consistent", r.IndexName)
		}
		index = indexes[i]
		start, end = position{}, shardCount
	}
	key := t.definition.attributes(index.KeySchema)[0]
	if key.Name != where.Name || key.Check(where.Value) != nil {
		return nil, fmt.Errorf("the condition does not give a value of key %q", key.Name)
	}
	var matches []record.Item
	for item := range t.rows.after(start, end) {
		if item.Get(where.Name) == where.Value {
			item = t.project(index, item)
			if item != "" {
				matches = append(matches, item)
			}
		}
	}
	order := t.orderOf(index)
	slices.SortFunc(matches, order)
	descending := r.ScanIndexForward != nil && !*r.ScanIndexForward
	if r.ExclusiveStartKey != "" {
		i, found := slices.BinarySearchFunc(matches, record.Item(r.ExclusiveStartKey), order)
		switch {
		case descending:
			matches = matches[:i]
		case found:
			matches = matches[i+1:]
		default:
			matches = matches[i:]
		}
	}
	if descending {
		slices.Reverse(matches)
	}
	return t.page(r, slices.Values(matches), index.KeySchema)
}

// orderOf orders the items of one partition of an index: by any sort key, numbers by value, and then by position.
func (t *table) orderOf(index Index) func(a, b record.Item) int {
	key := t.definition.attributes(index.KeySchema)
	last := key[len(key)-1]
	compare := strings.Compare
	if last.Kind == record.Number {
		compare = record.CompareNumbers
	}
	return func(a, b record.Item) int {
		return cmp.Or(compare(a.Get(last.Name).Text, b.Get(last.Name).Text), t.positionOf(a).compare(t.positionOf(b)))
	}
}

// project returns the item as the index holds it, or nothing if one of the index's keys is absent or not valid.
func (t *table) project(index Index, item record.Item) record.Item {
	violates := func(key store.Attribute) bool { return key.Check(item.Get(key.Name)) != nil }
	if slices.ContainsFunc(t.definition.attributes(index.KeySchema), violates) {
		return ""
	}
	if index.Projection.ProjectionType == "ALL" {
		return item
	}
	return selectAttributes(item, slices.Concat(t.definition.KeySchema, index.KeySchema), index.Projection.NonKeyAttributes...)
}

func selectAttributes(item record.Item, keys []keyElement, others ...string) record.Item {
	return record.NewItem(slices.DeleteFunc(item.Fields(), func(field record.Field) bool {
		return !slices.Contains(others, field.Name) && !slices.ContainsFunc(keys, func(key keyElement) bool { return key.AttributeName == field.Name })
	}))
}

// page answers with items until it is full. It then gives a key to go on from, even if no item is left.
func (t *table) page(r *Request, items iter.Seq[record.Item], indexKey []keyElement) ([]byte, error) {
	if r.FilterExpression != "" || r.ProjectionExpression != "" {
		return nil, errors.New("dynamosim does not know filters and projections")
	}
	if !t.mayRead() {
		return nil, errThrottled
	}
	var page []record.Item
	size, encoded := 0, 0
	answer := []byte("{")
	for item := range items {
		page = append(page, item)
		size += item.Size()
		encoded += len(item)
		if size >= maxPage || len(page) == r.Limit {
			lastKey := selectAttributes(item, slices.Concat(t.definition.KeySchema, indexKey))
			answer = append(wire.AppendItem(append(answer, `"LastEvaluatedKey":`...), lastKey), ',')
			break
		}
	}
	answer = fmt.Appendf(answer, `"Count":%d,"ScannedCount":%[1]d,`, len(page))
	if r.Select != "COUNT" {
		answer = append(slices.Grow(answer, 2*encoded), `"Items":[`...)
		for _, item := range page {
			answer = append(wire.AppendItem(answer, item), ',')
		}
		answer = append(wire.Close(answer, ']'), ',')
	}
	return t.closeResponse(answer, r, t.chargeRead(size, r.ConsistentRead)), nil
}
