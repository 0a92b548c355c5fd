package simulation

import (
	"fmt"
	"math/rand/v2"

	"sluice/shared/job"
)

// partCount leaves each part a row at least.
func (w *world) partCount() int {
	if w.keyCount < 15 {
		return 2
	}
	return 3
}

// newSet makes the parts of a snapshot, and after them the ready file if that has a name.
func (w *world) newSet(r *rand.Rand, from *feed, number int, readyFile string) []*file {
	var whole content
	for len(whole.rows) == 0 {
		whole = newContent(r, from.key, w.keyCount, job.Replace)
	}
	var set []*file
	for i, part := range splitContent(whole, w.partCount()) {
		f := newCSVFile(from, fmt.Sprintf("%s/replace-%d-part%d.csv", from.name, number, i+1), whole)
		f.text = part.csv(from.key)
		set = append(set, f)
	}
	if readyFile != "" {
		ready := newCSVFile(from, from.name+"/"+readyFile, whole)
		ready.text = ""
		ready.isReadyFile = true
		set = append(set, ready)
	}
	for _, f := range set {
		f.set = set
	}
	return set
}

// splitContent gives the first part three rows, so that a bad second row is at neither end of a part.
func splitContent(whole content, count int) []content {
	parts := []content{{rows: whole.rows[:3]}}
	rest := whole.rows[3:]
	for left := count - 1; left > 0; left-- {
		size := len(rest) / left
		parts = append(parts, content{rows: rest[:size]})
		rest = rest[size:]
	}
	parts[count-1].garbled = whole.garbled
	return parts
}
