package fuzzy

import (
	"slices"
)

// estimator guesses a document's score from its words' ids alone, many times faster than scoring it.
type estimator struct {
	columns []columnEstimator // those that the query has
	order   []queryWord       // the words with the fewest postings first
}

type columnEstimator struct {
	termSet
	weight  float64   // of the column
	weights []float64 // of the query's words, as shares of their sum
	total   float64   // that sum
	unread  float64   // the share of the words whose postings have not been read
	credits []float64 // reused for each document
}

type queryWord struct {
	column, word int
	postings     int
}

func newEstimator(q *Query, segment *Segment, partition interval) *estimator {
	e := &estimator{}
	for n, column := range q.columns {
		if len(column.words) == 0 {
			continue
		}
		c := columnEstimator{
			termSet: findTerms(&segment.columns[n], column.words),
			weight:  q.index.weights[n],
			weights: make([]float64, len(column.words)),
			credits: make([]float64, len(column.words)),
		}
		postings := make([]int, len(column.words))
		for _, t := range c.terms {
			for i := t.words.start; i < t.words.end; i++ {
				postings[i] += c.column.postingsWithin(t.id, partition).len()
			}
		}
		for i, w := range column.words {
			c.weights[i] = w.weight
			if w.aside {
				c.weights[i] *= 0.5
			}
			c.total += c.weights[i]
		}
		for i := range column.words {
			c.weights[i] /= c.total
			if postings[i] > 0 {
				c.unread += c.weights[i]
				e.order = append(e.order, queryWord{column: len(e.columns), word: i, postings: postings[i]})
			}
		}
		e.columns = append(e.columns, c)
	}
	slices.SortStableFunc(e.order, func(a, b queryWord) int { return a.postings - b.postings })
	return e
}

// bound returns the highest estimate of a document that is in none of the postings read so far.
func (e *estimator) bound() float64 {
	var sum, weights float64
	for n := range e.columns {
		c := &e.columns[n]
		// A column that would lower the mean may be empty in the document.
		if n == 0 || c.unread > e.columns[0].unread {
			sum += c.weight * c.unread
			weights += c.weight
		}
	}
	return sum / weights
}

// estimate returns the estimate of a document, or 0 if it is plainly below bar.
func (e *estimator) estimate(position int, bar float64) float64 {
	var sum, weights float64
	for n := range e.columns {
		c := &e.columns[n]
		ids := c.column.words.bounds(position)
		covered := c.covered(ids)
		if n == 0 && (ids.len() == 0 || len(e.columns) == 1 && covered < bar) {
			return 0
		}
		if ids.len() > 0 {
			sum += c.weight * covered / (1 + 0.5*c.extra(ids)/c.total)
			weights += c.weight
		}
	}
	return sum / weights
}

// covered returns the share of the query's weight that a document's words account for.
func (c *columnEstimator) covered(ids interval) float64 {
	clear(c.credits)
	covered := 0.0
	for at := ids.start; at < ids.end; at++ {
		id := c.column.words.items.at(at)
		if !c.mayHave(id) {
			continue
		}
		for _, t := range c.terms {
			if t.id != id {
				continue
			}
			for i := t.words.start; i < t.words.end; i++ {
				credit := min(t.credit, 1-c.credits[i])
				c.credits[i] += credit
				covered += credit * c.weights[i]
			}
		}
	}
	return covered
}

// extra returns about the weight of a document's words that are no terms.
func (c *columnEstimator) extra(ids interval) float64 {
	extra := 0.0
	for at := ids.start; at < ids.end; at++ {
		id := c.column.words.items.at(at)
		if !c.mayHave(id) || !slices.ContainsFunc(c.terms, func(t term) bool { return t.id == id }) {
			extra += rarity(c.column.frequency(id), c.column.words.len())
		}
	}
	return extra
}
