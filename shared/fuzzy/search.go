package fuzzy

import (
	"cmp"
	"slices"
)

// Search says which documents to search, and how many to return.
type Search struct {
	// Partition is the partition that the documents were added to.
	Partition string
	// Limit is the most hits to return. Less than 2 counts as 2, since a decision needs the runner-up.
	Limit int
	// Thresholds, if set, are those that will decide. Wider ones than the defaults make the search look further.
	Thresholds Thresholds
	// Keep, if set, leaves out the documents for which it returns false. It is only asked about likely hits.
	Keep func(segment, document int) bool
}

// Hit is a document that is like the query.
type Hit struct {
	Segment  int // its segment's place among the arguments of NewIndex
	Document int // its number in that segment
	Score    float64
}

// scoreAllUpTo is the size of a partition that is scored whole.
const scoreAllUpTo = 16

// Search returns the best documents, best first, and equals in the order of their segments and numbers.
// It may leave out those that are far behind the best, or have little in common with the query.
func (q *Query) Search(search Search) []Hit {
	if len(q.columns[0]) == 0 {
		return nil
	}
	limit := max(search.Limit, 2)
	var hits []Hit
	for n, segment := range q.index.segments {
		keep := func(position int) bool {
			return search.Keep == nil || search.Keep(n, segment.documents.at(position))
		}
		best := newCandidates(limit, cmp.Or(search.Thresholds, DefaultThresholds()))
		for _, position := range q.shortlist(segment, segment.partition(search.Partition), best, keep) {
			score := q.score(func(column int) []word { return segment.columns[column].wordsAt(q.record, position) })
			if score > 0 {
				hits = append(hits, Hit{Segment: n, Document: segment.documents.at(position), Score: score})
			}
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), a.Segment-b.Segment, a.Document-b.Document)
	})
	return hits[:min(len(hits), limit)]
}

// wordsAt returns the words of a document. It reuses the memory of buffer.
func (c *column) wordsAt(buffer []word, position int) []word {
	words := buffer[:0]
	ids := c.words.bounds(position)
	for i := ids.start; i < ids.end; i++ {
		words = append(words, word{text: string(c.textOf(c.words.items.at(i)))})
	}
	return words
}

// shortlist returns the positions of the documents that are worth scoring.
func (q *Query) shortlist(segment *Segment, partition interval, best candidates, keep func(position int) bool) []int {
	var positions []int
	if partition.len() <= scoreAllUpTo {
		for position := partition.start; position < partition.end; position++ {
			if keep(position) {
				positions = append(positions, position)
			}
		}
		return positions
	}
	e := newEstimator(q, segment, partition)
	// This is the MaxScore method: read the postings of the rarest words first, and stop once a document with only
	// the other words could not get on the list.
	for _, w := range e.rarestFirst() {
		if e.boundOfAny() <= best.bar {
			break
		}
		for _, postings := range w.postings {
			for i := postings.start; i < postings.end; i++ {
				position := w.column.postings.items.at(i)
				if e.bound(position) <= best.bar {
					continue
				}
				estimate := e.estimate(position)
				if estimate > best.bar && !best.has(position) && keep(position) {
					best.add(candidate{position: position, estimate: estimate})
				}
			}
		}
		w.markRead()
	}
	for _, c := range best.list {
		if c.estimate >= best.bar {
			positions = append(positions, c.position)
		}
	}
	return positions
}
