package dynamosim

import (
	"errors"
	"fmt"
	"slices"

	"sluice/shared/record"
)

// store puts an item, or deletes the row if it is empty, and returns the units that it charged.
func (t *table) store(at position, item record.Item) float64 {
	old, size := t.rows.set(at, item)
	return t.writes.charge(float64(record.WriteUnits(size) + t.indexUnits(old, item)))
}

func (t *table) batchWrite(r *Request) ([]byte, error) {
	var unprocessed []Write
	units := 0.0
	for _, write := range r.Writes {
		switch {
		case !t.mayWrite():
			unprocessed = append(unprocessed, write)
		case write.Delete:
			units += t.store(t.positionOf(write.Item), "")
		default:
			units += t.store(t.positionOf(write.Item), write.Item)
		}
	}
	if len(unprocessed) == len(r.Writes) {
		return nil, errThrottled
	}
	return t.closeResponse(fmt.Appendf(nil, `{"UnprocessedItems":%s,`, []byte(WritesJSON(unprocessed))), r, units), nil
}

func (t *table) putItem(r *Request) ([]byte, error) {
	return t.writeItem(r, record.Item(r.Item), func(record.Item) (record.Item, error) { return record.Item(r.Item), nil })
}

func (t *table) deleteItem(r *Request) ([]byte, error) {
	return t.writeItem(r, record.Item(r.Key), func(record.Item) (record.Item, error) { return "", nil })
}

func (t *table) updateItem(r *Request) ([]byte, error) {
	updates, err := r.updates()
	if err != nil {
		return nil, err
	}
	return t.writeItem(r, record.Item(r.Key), func(old record.Item) (record.Item, error) {
		if old == "" {
			old = record.Item(r.Key)
		}
		fields := old.Fields()
		for _, update := range updates {
			if r.Key.Get(update.Name).Kind != record.Absent {
				return "", fmt.Errorf("attribute %q is part of the key", update.Name)
			}
			fields = append(slices.DeleteFunc(fields, func(f record.Field) bool { return f.Name == update.Name }), update)
		}
		item := record.NewItem(fields)
		return item, t.info.Load().CheckItem(item)
	})
}

func (t *table) writeItem(r *Request, key record.Item, edit func(old record.Item) (record.Item, error)) ([]byte, error) {
	if key == "" {
		return nil, errors.New("the request has no item or key")
	}
	at := t.positionOf(key)
	old := t.rows.get(at)
	allowed, err := r.allows(old)
	switch {
	case err != nil:
		return nil, err
	case !t.mayWrite():
		return nil, errThrottled
	case !allowed:
		t.writes.charge(float64(record.WriteUnits(old.Size())))
		return nil, &Fault{Code: "ConditionalCheckFailedException", Message: "The conditional request failed"}
	}
	item, err := edit(old)
	if err != nil {
		return nil, err
	}
	return t.closeResponse([]byte("{"), r, t.store(at, item)), nil
}
