package plan

import (
	"slices"

	"sluice/shared/record"
	"sluice/shared/store"
)

// omissions counts the rows that each index with a sort key omits, as the table is scanned and changed.
type omissions []omission

type omission struct {
	index store.Index
	rows  int
	// known is false until the whole table has been counted once.
	known bool
}

func newOmissions(target Target) omissions {
	var counts omissions
	for _, index := range target.Indexes {
		if index.IsSorted() {
			rows, known := target.Omitted[index.IndexName()]
			counts = append(counts, omission{index: index, rows: rows, known: known})
		}
	}
	return counts
}

func (o omissions) anyUnknown() bool {
	return slices.ContainsFunc(o, func(count omission) bool { return !count.known })
}

// reset starts the counts from an empty table.
func (o omissions) reset() {
	for i := range o {
		o[i].rows = 0
		o[i].known = true
	}
}

// change counts a row that goes from before to after. Either may be empty.
func (o omissions) change(before, after record.Item) {
	for i := range o {
		if o[i].index.Omits(before) {
			o[i].rows--
		}
		if o[i].index.Omits(after) {
			o[i].rows++
		}
	}
}

// byIndexName leaves out the counts that are unknown, or that an edit by hand has evidently made wrong.
func (o omissions) byIndexName() map[string]int {
	if len(o) == 0 {
		return nil
	}
	counts := map[string]int{}
	for _, count := range o {
		if count.known && count.rows >= 0 {
			counts[count.index.IndexName()] = count.rows
		}
	}
	return counts
}
