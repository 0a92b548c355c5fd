package fuzzy

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxRun is the most words that are compared as one, in case their spaces are lost or misplaced.
const maxRun = 3

// alignment pairs the words of a query's value with those of a record's. Each word is in at most one pair.
type alignment struct {
	query, record side
	pairs         []pair
	options       []pair // reused by pairSimilar
}

type side struct {
	words  []word
	paired uint64 // a bit for each word
	uncut  int    // how many words come before the place where the other side was cut
	runs   []run  // reused by pairSimilar
}

// pair says that some neighbouring words of the query stand for some of the record's.
type pair struct {
	query, record interval
	similarity    float64
	cut           bool // one side ends in the middle of the other's word
}

// run is neighbouring words that are not paired yet.
type run struct {
	interval
	length  int // in bytes, without spaces
	letters uint32
	numbers int
}

func (i interval) bits() uint64 { return (1<<uint(i.len()) - 1) << uint(i.start) }

func single(i int) interval { return interval{start: i, end: i + 1} }

func (s *side) isFree(words interval) bool { return s.paired&words.bits() == 0 }

func (s *side) reset(words []word) {
	s.words = words
	s.paired = 0
	s.uncut = len(words)
}

// align pairs the surest words first.
func (a *alignment) align(query, record []word) {
	a.query.reset(query)
	a.record.reset(record)
	a.pairs = a.pairs[:0]
	a.pairWhole()
	a.pairEqual()
	a.pairSimilar()
	a.pairAcronyms()
	slices.SortFunc(a.pairs, func(x, y pair) int { return x.query.start - y.query.start })
}

func (a *alignment) addIfFree(p pair) {
	if !a.query.isFree(p.query) || !a.record.isFree(p.record) {
		return
	}
	a.query.paired |= p.query.bits()
	a.record.paired |= p.record.bits()
	a.pairs = append(a.pairs, p)
	if p.cut {
		a.query.uncut = p.query.end
		a.record.uncut = p.record.end
	}
}

// pairWhole pairs two values that differ only in their spaces, however many.
func (a *alignment) pairWhole() {
	q := a.query.whole()
	r := a.record.whole()
	if q.length == r.length && q.letters == r.letters && a.slipSimilarity(q, r) == 1 {
		a.addIfFree(pair{query: q.interval, record: r.interval, similarity: 1})
	}
}

func (s *side) whole() run {
	var r run
	for i := range s.words {
		r.extend(&s.words[i])
	}
	return r
}

func (r *run) extend(w *word) {
	r.end++
	r.length += len(w.text)
	r.letters |= w.letters
	if w.kind == number {
		r.numbers++
	}
}

func (a *alignment) pairEqual() {
	for i := range a.query.words {
		for j := range a.record.words {
			if isEqual(&a.query.words[i], &a.record.words[j]) {
				a.addIfFree(pair{query: single(i), record: single(j), similarity: 1})
			}
		}
	}
}

func isEqual(a, b *word) bool {
	if a.kind == number && b.kind == number && strings.TrimLeft(a.text, "0") == strings.TrimLeft(b.text, "0") {
		return true
	}
	return a.text == b.text || a.sense != nil && a.sense == b.sense
}

// pairSimilar pairs words that differ by slips, spacing or abbreviation.
func (a *alignment) pairSimilar() {
	a.query.findRuns()
	a.record.findRuns()
	a.options = a.options[:0]
	for _, q := range a.query.runs {
		for _, r := range a.record.runs {
			p := pair{query: q.interval, record: r.interval, similarity: a.slipSimilarity(q, r)}
			if p.similarity < 1 && q.len() == 1 && r.len() == 1 {
				a.tryShortened(&p)
			}
			if p.similarity > 0 {
				a.options = append(a.options, p)
			}
		}
	}
	slices.SortStableFunc(a.options, func(x, y pair) int {
		return cmp.Or(cmp.Compare(y.similarity, x.similarity), x.record.len()-y.record.len())
	})
	for _, p := range a.options {
		a.addIfFree(p)
	}
}

func (s *side) findRuns() {
	s.runs = s.runs[:0]
	for start := range s.words {
		r := run{interval: interval{start: start, end: start}}
		for r.end < len(s.words) && r.len() < maxRun && s.isFree(single(r.end)) {
			r.extend(&s.words[r.end])
			s.runs = append(s.runs, r)
		}
	}
}

// slipSimilarity compares two runs as if neither had spaces.
func (a *alignment) slipSimilarity(q, r run) float64 {
	if abs(q.length-r.length) > maxSlips || !mayBeSlip(q.letters, r.letters) {
		return 0
	}
	query := a.query.words[q.start:q.end]
	record := a.record.words[r.start:r.end]
	if q.numbers > 1 && r.numbers > 1 {
		return 0 // 1-23 is not 12-3
	}
	queryText := joinText(query)
	recordText := joinText(record)
	length := max(utf8.RuneCountInString(queryText), utf8.RuneCountInString(recordText))

	allowed := allowedCost(length)
	switch {
	case q.numbers+r.numbers > 0:
		allowed = min(allowed, 2*scanCost)
	case len(query)+len(record) > 2:
		// Otherwise a long word or a legal form would excuse a short word that differs.
		allowed = min(max(allowedCost(length-lightLength(record)), scanCost), letterCost+scanCost)
	case areOtherWords(&query[0], &record[0]):
		allowed = min(allowed, swapCost)
	case !query[0].known() && record[0].sense != nil && length >= 3:
		allowed = max(allowed, letterCost) // Ic for Inc
	}
	cost := distance(queryText, recordText)
	if cost > allowed {
		return 0
	}
	if len(query) == 1 && query[0].frequency > 0 {
		cost *= 2 // another record is spelt like the query, so it may be no slip
	}
	return 1 - float64(cost)/float64(length*letterCost)
}

func lightLength(words []word) int {
	length := 0
	for i := range words {
		if words[i].isLight() {
			length += len(words[i].text)
		}
	}
	return length
}

// areOtherWords reports whether two words are more likely meant as they stand than one typed for the other.
func areOtherWords(query, record *word) bool {
	bothListed := record.sense != nil && builtIn.senses[query.text] != nil // Ireland and Iceland
	bothNames := builtIn.firstNames[query.text] && builtIn.firstNames[record.text]
	areInitials := record.sense == nil && record.text[0] < utf8.RuneSelf && !strings.ContainsAny(query.text+record.text, "aeiouy")
	return bothListed || bothNames || areInitials || addsPrefix(query.text, record.text) || addsPrefix(record.text, query.text)
}

// addsPrefix reports whether long is short with a syllable before it, as Biotechnology is of Technology.
func addsPrefix(long, short string) bool {
	prefix, found := strings.CutSuffix(long, short)
	return found && utf8.RuneCountInString(prefix) > 1
}
