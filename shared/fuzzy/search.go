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
	// Keep, if set, leaves out the documents for which it returns false. It is only asked about likely hits.
	Keep func(segment, document int) bool
}

// Hit is a document that is like the query.
type Hit struct {
	Segment  int // its segment's place among the arguments of NewIndex
	Document int // its number in that segment
	Score    float64
}

const (
	scoreAllUpTo     = 16 // a partition of this many documents is scored whole
	spareOnShortlist = 16
)

// Search returns the best documents, best first, and equals in the order of their segments and numbers.
// It may leave out those that are far behind the best, or have little in common with the query.
func (q *Query) Search(search Search) []Hit {
	if len(q.columns[0].words) == 0 {
		return nil
	}
	limit := max(search.Limit, 2)
	var hits []Hit
	for n, segment := range q.index.segments {
		keep := func(position int) bool {
			return search.Keep == nil || search.Keep(n, segment.documents.at(position))
		}
		for _, position := range q.shortlist(segment, segment.partition(search.Partition), limit+spareOnShortlist, keep) {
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
func (q *Query) shortlist(segment *Segment, partition interval, size int, keep func(position int) bool) []int {
	var positions []int
	if partition.len() <= scoreAllUpTo || P[27] > 0 {
		for position := partition.start; position < partition.end; position++ {
			if keep(position) {
				positions = append(positions, position)
			}
		}
		return positions
	}
	e := newEstimator(q, segment, partition)
	best := candidates{size: size}
	// This is the MaxScore method: read the postings of the rarest words first, and stop once a document with only
	// the other words could not get on the list.
	for _, w := range e.order {
		if e.bound() < best.bar() {
			break
		}
		set := &e.columns[w.column].termSet
		for _, t := range set.terms {
			if t.words.start > w.word || t.words.end <= w.word {
				continue
			}
			postings := set.column.postingsWithin(t.id, partition)
			for i := postings.start; i < postings.end; i++ {
				position := set.column.postings.items.at(i)
				bar := best.bar()
				estimate := e.estimate(position, bar)
				if estimate > bar && !best.has(position) && keep(position) {
					best.add(candidate{position: position, estimate: estimate})
				}
			}
		}
		e.columns[w.column].unread -= e.columns[w.column].weights[w.word]
	}
	for _, c := range best.list {
		if c.estimate >= best.bar() {
			positions = append(positions, c.position)
		}
	}
	return positions
}

type candidate struct {
	position int
	estimate float64
}

// candidates keeps the best so far, best first.
type candidates struct {
	size int
	list []candidate
}

// bar returns the estimate that a document must beat.
func (c *candidates) bar() float64 {
	if len(c.list) == 0 {
		return P[22]
	}
	bar := max(P[22], P[23]*c.list[0].estimate)
	if len(c.list) == c.size {
		return max(bar, c.list[c.size-1].estimate)
	}
	return bar
}

func (c *candidates) has(position int) bool {
	return slices.ContainsFunc(c.list, func(other candidate) bool { return other.position == position })
}

func (c *candidates) add(added candidate) {
	at := len(c.list)
	for at > 0 && c.list[at-1].estimate < added.estimate {
		at--
	}
	c.list = slices.Insert(c.list, at, added)
	c.list = c.list[:min(len(c.list), c.size)]
}
