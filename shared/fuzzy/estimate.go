package fuzzy

import (
	"math"
	"math/bits"
	"slices"
)

// estimator guesses a document's score from the ids of its words alone, many times faster than scoring it.
type estimator struct {
	columns []columnEstimator // those that the query has
}

type columnEstimator struct {
	column  *column
	weight  float64
	terms   []term
	words   []queryWord
	total   float64   // the weight of the query's words
	credits []float64 // by word, reused for each document
}

// queryWord is a word of the query, as one partition of one segment has it.
type queryWord struct {
	column    *column
	share     float64    // of the weight of its column's words
	postings  []interval // of its terms
	documents int        // in those postings

	// The signatures of its terms, until their postings have been read.
	wholes uint32 // of those that may account for all of it
	parts  uint32 // of those that account for half
}

// markRead says that every document with the word has been considered.
func (w *queryWord) markRead() {
	w.wholes = 0
	w.parts = 0
}

func (w *queryWord) addToSignatures(t term) {
	bit := signatureBit(t.id)
	if t.credit > partCredit || w.parts&bit != 0 { // two parts with one bit may make a whole
		w.wholes |= bit
	} else {
		w.parts |= bit
	}
}

func newEstimator(q *Query, segment *Segment, partition interval) *estimator {
	e := &estimator{}
	for n, words := range q.columns {
		if len(words) > 0 {
			c := newColumnEstimator(&segment.columns[n], words, partition)
			c.weight = q.index.weights[n]
			e.columns = append(e.columns, c)
		}
	}
	return e
}

func newColumnEstimator(column *column, words []word, partition interval) columnEstimator {
	c := columnEstimator{
		column:  column,
		terms:   findTerms(column, words),
		words:   make([]queryWord, len(words)),
		credits: make([]float64, len(words)),
	}
	for i := range words {
		w := &c.words[i]
		w.column = column
		likeliest := 0 // the frequency of the word that a mistyped one most likely stands for
		for _, t := range c.terms {
			if i < t.words.start || i >= t.words.end {
				continue
			}
			postings := column.postingsWithin(t.id, partition)
			w.postings = append(w.postings, postings)
			w.documents += postings.len()
			w.addToSignatures(t)
			if t.credit > partCredit && !words[i].known() {
				likeliest = max(likeliest, column.frequency(t.id))
			}
		}
		w.share = min(words[i].weight, column.roughRarity(likeliest))
		if words[i].aside {
			w.share *= asideLoss
		}
		c.total += w.share
	}
	for i := range c.words {
		c.words[i].share /= c.total
	}
	return c
}

// roughRarity is about rarity, without its logarithms.
func (c *column) roughRarity(frequency int) float64 {
	all := bits.Len(uint(c.words.len()))
	return float64(all-bits.Len(uint(frequency))+1) / float64(all)
}

func (e *estimator) rarestFirst() []*queryWord {
	words := make([]*queryWord, 0, len(e.columns[0].words))
	for _, c := range e.columns {
		for i := range c.words {
			words = append(words, &c.words[i])
		}
	}
	slices.SortStableFunc(words, func(a, b *queryWord) int { return a.documents - b.documents })
	return words
}

// unreadShare returns the share of the query that a document with this signature may have among the unread words.
func (c *columnEstimator) unreadShare(signature uint32) float64 {
	share := 0.0
	for i := range c.words {
		w := &c.words[i]
		if w.wholes&signature != 0 {
			share += w.share
		} else if w.parts != 0 {
			share += w.share * partCredit * float64(min(2, bits.OnesCount32(w.parts&signature)))
		}
	}
	return share
}

// boundOfAny returns the highest estimate of any document that is in none of the postings read so far.
func (e *estimator) boundOfAny() float64 {
	first := e.columns[0].unreadShare(math.MaxUint32)
	if first == 0 {
		return 0
	}
	var score mean
	for n := range e.columns {
		c := &e.columns[n]
		// A column that would lower the mean may be empty in the document.
		share := c.unreadShare(math.MaxUint32)
		if share >= first {
			score.add(share, c.weight)
		}
	}
	return score.value()
}

// bound is boundOfAny for one document. It reads only the document's signatures.
func (e *estimator) bound(position int) float64 {
	var score mean
	for n := range e.columns {
		c := &e.columns[n]
		signature := uint32(c.column.signatures.at(position))
		share := c.unreadShare(signature)
		if n == 0 && (share == 0 || len(e.columns) == 1) {
			return share
		}
		if signature != 0 {
			score.add(share, c.weight)
		}
	}
	return score.value()
}

func (e *estimator) estimate(position int) float64 {
	var score mean
	for n := range e.columns {
		c := &e.columns[n]
		ids := c.column.words.bounds(position)
		if ids.len() > 0 {
			score.add(c.estimate(ids), c.weight)
		}
	}
	return score.value()
}

// estimate returns the share of the query that a document's words account for, less for each other word it has.
func (c *columnEstimator) estimate(ids interval) float64 {
	clear(c.credits)
	var covered, extra float64
	for at := ids.start; at < ids.end; at++ {
		id := c.column.words.items.at(at)
		isTerm := false
		for _, t := range c.terms {
			if t.id == id {
				isTerm = true
				covered += c.credit(t)
			}
		}
		if !isTerm {
			extra += c.column.roughRarity(c.column.frequency(id))
		}
	}
	const extraLoss = 0.3 // below missingLoss, since the document may have the word in a form that is no term
	return covered / (1 + extraLoss*extra/c.total)
}

// credit returns the share of the query that a term accounts for, beyond the document's earlier terms.
func (c *columnEstimator) credit(t term) float64 {
	share := 0.0
	for i := t.words.start; i < t.words.end; i++ {
		credit := min(t.credit, 1-c.credits[i])
		c.credits[i] += credit
		share += credit * c.words[i].share
	}
	return share
}
