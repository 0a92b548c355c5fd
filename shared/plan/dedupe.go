package plan

import (
	"fmt"
	"strconv"

	"sluice/shared/record"
)

// keyOp is all that the file says of one key.
type keyOp struct {
	// entry is the record that counts, or a marker if there is none.
	entry entry
	// newer is what newer files have done with the key, if any has named it.
	newer *claim
	// stored says that the table has the key.
	stored bool
	// copies counts the identical rows of a dataset without a key.
	copies int
}

// deduper leaves one keyOp for each key of a partition.
type deduper struct {
	rules      rules
	duplicates *Examples
	// drop is given each record that loses to another with its key.
	drop func(lost, kept entry) error

	// ops are in file order.
	ops   []keyOp
	index map[string]int
}

func (d *deduper) load(rows *spill, partition int) error {
	if d.index == nil {
		d.index = map[string]int{}
	}
	clear(d.index)
	d.ops = d.ops[:0]
	return rows.each(partition, d.add)
}

func (d *deduper) addKey(e entry) {
	d.index[e.key] = len(d.ops)
	d.ops = append(d.ops, keyOp{entry: e, newer: e.claim, copies: 1})
}

func (d *deduper) add(e entry) error {
	at, repeated := d.index[e.key]
	if !repeated {
		d.addKey(e)
		return nil
	}
	first := &d.ops[at]
	switch {
	case e.op == markClaimed && first.newer == nil:
		first.newer = e.claim
		return nil
	case e.op == markClaimed:
		first.newer.add(e.claim)
		return nil
	case e.op.isMarker():
		return nil
	case first.entry.op.isMarker():
		first.entry = e
		return nil
	case d.rules.keyless:
		first.copies++
		e.key += "#" + strconv.Itoa(first.copies)
		d.addKey(e)
		return nil
	case e.saysTheSameAs(first.entry):
		return d.drop(e, first.entry)
	}
	earlier := first.entry
	d.duplicates.add(e.part, e.number, func() string {
		place := d.rules.describePlace
		return fmt.Sprintf("%s: the key %q is also in %s, with other values", place(e.part, e.number), e.key, place(earlier.part, earlier.number))
	})
	if !d.rules.lastWins {
		return d.drop(e, earlier)
	}
	first.entry = d.overlay(earlier, e)
	return d.drop(earlier, e)
}

// overlay returns the later record, with what the earlier one gives for the columns that the later does not mention.
func (d *deduper) overlay(earlier, later entry) entry {
	if later.unmentioned == "" || later.op == opInsert {
		return later
	}
	if earlier.op == opDelete { // nothing is left of the stored row
		later.unmentioned = ""
		return later
	}
	fields := later.item.Fields()
	for name, value := range earlier.item.All() {
		if later.unmentioned.has(d.rules.columns[name]) {
			fields = append(fields, record.Field{Name: name, Value: value})
		}
	}
	later.item = record.NewItem(fields)
	later.unmentioned = later.unmentioned.intersect(earlier.unmentioned)
	return later
}
