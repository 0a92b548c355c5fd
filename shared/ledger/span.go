package ledger

import (
	"fmt"
	"slices"

	"sluice/shared/store"
)

// Span is a range of a plan's changes, from From up to but not including To. It is done when they meet.
type Span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Len returns the number of changes in the span.
func (s Span) Len() int { return s.To - s.From }

// Remaining returns how many changes are still to be confirmed.
func (r *Run) Remaining() int {
	remaining := 0
	for _, span := range r.Todo {
		remaining += span.Len()
	}
	return remaining
}

// OpenSpans returns the indexes in Todo of the unfinished spans of puts, and of deletes.
func (r *Run) OpenSpans() (puts, deletes []int) {
	for i, span := range r.Todo {
		switch {
		case span.Len() == 0:
		case span.To <= r.Plan.Puts:
			puts = append(puts, i)
		default:
			deletes = append(deletes, i)
		}
	}
	return puts, deletes
}

// Checkpoint records that a span is done up to the change numbered to, unless that is known.
func (r *Run) Checkpoint(span, to int, units float64, conflicts []store.Change) {
	if to <= r.Todo[span].From {
		return
	}
	r.Todo[span].From = to
	r.SetStatus(Applying, nil)
	r.WriteUnits += units
	for _, conflict := range conflicts {
		r.AddChanges(conflict.Op, -1)
		r.Rejected++
		r.Conflicts++
		r.Warn(fmt.Sprintf("conflict: another writer changed the key %q after it was compared, so it was left as they wrote it", conflict.Key))
	}
}

// splitSpans gives the puts and the deletes each enough spans for the workers.
func (r *Run) splitSpans(workers int) {
	puts, deletes := r.OpenSpans()
	r.Todo = slices.Concat(r.split(puts, workers), r.split(deletes, workers))
}

// split halves the longest of those spans until there are that many.
func (r *Run) split(indexes []int, count int) []Span {
	const tooShortToShare = 2 * store.MaxBatch
	var spans []Span
	for _, i := range indexes {
		spans = append(spans, r.Todo[i])
	}
	for len(spans) > 0 && len(spans) < count {
		slices.SortFunc(spans, func(a, b Span) int { return b.Len() - a.Len() })
		longest := spans[0]
		if longest.Len() < tooShortToShare {
			break
		}
		middle := (longest.From + longest.To) / 2
		spans[0].To = middle
		spans = append(spans, Span{From: middle, To: longest.To})
	}
	return spans
}
