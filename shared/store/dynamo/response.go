package dynamo

import (
	"fmt"
	"strconv"
	"strings"

	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/store/dynamo/wire"
)

// response is what a call that carries items gives back.
type response struct {
	rows        []store.Row
	lastKey     sdkItem       // nil on the last page
	unprocessed []record.Item // items or keys
	units       float64       // zero from an emulator that does not count
}

// parse decodes the results of callBulk.
func (t *table) parse(body string, err error) (response, error) {
	if err != nil {
		return response{}, err
	}
	var r response
	d := wire.NewDecoder(body)
	readItem := func() { r.rows = append(r.rows, t.readRow(d)) }
	for member := range d.Object() {
		switch member {
		case "Item":
			readItem()
		case "Items":
			for range d.Array() {
				readItem()
			}
		case "Responses":
			for range d.Object() {
				for range d.Array() {
					readItem()
				}
			}
		case "LastEvaluatedKey":
			key := d.Item()
			if key != "" {
				r.lastKey = toSDKItem(key.Fields()...)
			}
		case "UnprocessedKeys":
			r.unprocessed = unprocessedKeys(d)
		case "UnprocessedItems":
			r.unprocessed = unprocessedItems(d)
		case "ConsumedCapacity":
			r.units = capacityUnits(d.Raw())
		default:
			d.Raw()
		}
	}
	if d.Err() != nil {
		return response{}, fmt.Errorf("table %s: unreadable answer: %w", t.name, d.Err())
	}
	return r, nil
}

func (t *table) readRow(d *wire.Decoder) store.Row {
	if t.info.External {
		item := d.Item()
		return store.Row{Key: t.info.KeyOf(item), Item: item}
	}
	key, item := d.ItemWithout(record.ID)
	return store.Row{Key: key, Item: item}
}

func unprocessedKeys(d *wire.Decoder) (keys []record.Item) {
	for range d.Object() {
		for member := range d.Object() {
			if member != "Keys" {
				d.Raw()
				continue
			}
			for range d.Array() {
				keys = append(keys, d.Item())
			}
		}
	}
	return keys
}

func unprocessedItems(d *wire.Decoder) (items []record.Item) {
	for range d.Object() {
		for range d.Array() {
			for range d.Object() { // PutRequest or DeleteRequest
				for range d.Object() { // Item or Key
					items = append(items, d.Item())
				}
			}
		}
	}
	return items
}

// capacityUnits reads one table's ConsumedCapacity, which a batch has in an array.
func capacityUnits(consumed string) (units float64) {
	d := wire.NewDecoder(strings.TrimPrefix(consumed, "["))
	for member := range d.Object() {
		value := d.Raw()
		if member == "CapacityUnits" {
			units, _ = strconv.ParseFloat(value, 64) // without a figure the units are computed
		}
	}
	return units
}
