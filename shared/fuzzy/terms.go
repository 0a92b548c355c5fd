package fuzzy

import (
	"strings"
)

// term is a word of a segment that some words of the query may stand for.
type term struct {
	id     int
	words  interval // of the query's column
	credit float64  // how much of each of those words it accounts for, up to 1
}

const (
	nearCredit = 0.85 // a misspelling
	partCredit = 0.5  // the beginning or the end of a word

	shortestPart = 3
)

// termSet has the terms of one column of a query in one segment.
type termSet struct {
	column *column
	query  []word
	terms  []term
}

func findTerms(c *column, query []word) []term {
	s := termSet{column: c, query: query, terms: make([]term, 0, 16)}
	for i := range query {
		w := &query[i]
		s.addExact(w.text, single(i), 1)
		if w.sense != nil {
			for _, spelling := range w.sense.spellings {
				s.addExact(spelling, single(i), 1)
			}
		}
		if w.kind == plain || w.kind == common {
			s.addNear(w.text, single(i))
		}
		if !w.known() && w.kind != number {
			s.addParts(i)
		}
		s.addJoined(i)
	}
	if len(query) > maxRun {
		s.addExact(joinText(query), interval{end: len(query)}, 1)
	}
	return s.terms
}

func (s *termSet) add(t term) {
	for _, other := range s.terms {
		if other.id == t.id && other.words == t.words {
			return
		}
	}
	s.terms = append(s.terms, t)
}

func (s *termSet) addExact(text string, words interval, credit float64) bool {
	id, found := s.column.find(text)
	if found {
		s.add(term{id: id, words: words, credit: credit})
	}
	return found
}

// addNear adds the words that text may be a misspelling or the beginning of.
func (s *termSet) addNear(text string, words interval) {
	var buffer [64]int
	letters := letterSet(text)
	for _, id := range s.column.appendNear(buffer[:0], text) {
		other := string(s.column.textOf(id))
		switch {
		case other == text:
		case mayBeSlip(letters, letterSet(other)) && distance(text, other) <= allowedCost(max(len(text), len(other))):
			s.add(term{id: id, words: words, credit: nearCredit})
		case strings.HasPrefix(other, text):
			s.add(term{id: id, words: words, credit: partCredit})
		}
	}
}

// addParts adds the words that word i begins and ends with, in case it is several run together.
func (s *termSet) addParts(i int) {
	text := s.query[i].text
	for length := min(len(text)-1, maxLetters); length >= shortestPart; length-- {
		s.addExact(text[:length], single(i), partCredit)
		s.addExact(text[len(text)-length:], single(i), partCredit)
	}
}

// addJoined adds the words that word i makes with those after it.
func (s *termSet) addJoined(i int) {
	for end := i + 2; end <= min(i+maxRun, len(s.query)); end++ {
		words := interval{start: i, end: end}
		text := joinText(s.query[i:end])
		found := s.addExact(text, words, 1)
		if !found && words.len() == 2 && !s.query[i].known() && !s.query[i+1].known() {
			s.addNear(text, words)
		}
	}
}
