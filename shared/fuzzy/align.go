package fuzzy

import (
	"cmp"
	"math"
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
	runs   []run  // reused by pairSimilar
}

// pair says that some neighbouring words of the query stand for some of the record's.
type pair struct {
	query, record interval
	similarity    float64
	cut           bool // the query ends in the middle of the record's word
}

// run is neighbouring words that are not paired yet.
type run struct {
	interval
	length    int // in bytes, without spaces
	letters   uint32
	hasNumber bool
}

func (i interval) bits() uint64 { return (1<<uint(i.len()) - 1) << uint(i.start) }

func single(i int) interval { return interval{start: i, end: i + 1} }

func (s *side) isFree(words interval) bool { return s.paired&words.bits() == 0 }

func (s *side) reset(words []word) {
	s.words = words
	s.paired = 0
}

// align pairs the surest words first.
func (a *alignment) align(query queryColumn, record []word) {
	a.query.reset(query.words)
	a.record.reset(record)
	a.pairs = a.pairs[:0]
	a.pairEqual()
	a.pairSimilar(query.long)
	a.pairAcronyms()
	slices.SortFunc(a.pairs, func(x, y pair) int { return x.query.start - y.query.start })
}

func (a *alignment) addIfFree(p pair) {
	if a.query.isFree(p.query) && a.record.isFree(p.record) {
		a.query.paired |= p.query.bits()
		a.record.paired |= p.record.bits()
		a.pairs = append(a.pairs, p)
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
func (a *alignment) pairSimilar(mayBeCut bool) {
	a.query.findRuns()
	a.record.findRuns()
	a.options = a.options[:0]
	for _, q := range a.query.runs {
		for _, r := range a.record.runs {
			p := pair{query: q.interval, record: r.interval, similarity: a.slipSimilarity(q, r)}
			if p.similarity < 1 && q.len() == 1 && r.len() == 1 {
				a.tryShortened(&p, mayBeCut)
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
			w := &s.words[r.end]
			if r.len() > 0 && w.kind == number && s.words[r.end-1].kind == number && isDigit(rune(w.text[0])) {
				break // 1-23 is not 123
			}
			r.end++
			r.length += len(w.text)
			r.letters |= w.letters
			r.hasNumber = r.hasNumber || w.kind == number
			s.runs = append(s.runs, r)
		}
	}
}

func (a *alignment) slipSimilarity(q, r run) float64 {
	if abs(q.length-r.length) > maxCost || !mayBeSlip(q.letters, r.letters) {
		return 0
	}
	queryText := joinText(a.query.words[q.start:q.end])
	recordText := joinText(a.record.words[r.start:r.end])
	cost := distance(queryText, recordText)
	switch {
	case cost == 0:
		return 1
	case (q.hasNumber || r.hasNumber) && (cost > 2*scanCost+0.01 || q.length != r.length):
		return 0
	case q.len() > 1 && r.len() > 1 && cost > 1:
		return 0 // or a long word would excuse a short one that differs
	}
	similarity := spellingSimilarity(queryText, recordText)
	doubt := P[3]
	if q.len() == 1 && a.query.words[q.start].frequency > 0 {
		doubt = P[4] // another record is spelt like the query, so it may be no slip
	}
	return max(0, 1-doubt*(1-similarity)) * math.Ceil(similarity)
}

// tryShortened raises the similarity of two words if one is the other cut short or abbreviated.
func (a *alignment) tryShortened(p *pair, mayBeCut bool) {
	q := &a.query.words[p.query.start]
	r := &a.record.words[p.record.start]
	if q.text[0] != r.text[0] || r.kind == number || isCode(q.text) {
		return
	}
	isPrefix := strings.HasPrefix(r.text, q.text)
	switch {
	case isPrefix && mayBeCut && p.query.end == len(a.query.words) && p.query.start > 0 && !q.aside:
		p.similarity = max(p.similarity, P[5])
		p.cut = true
	case q.kind == number:
	case q.dotted && len(q.text) > 1 && (isPrefix || isContraction(q.text, r.text)):
		p.similarity = max(p.similarity, P[5])
	case abbreviates(q.text, r.text) || abbreviates(r.text, q.text):
		p.similarity = max(p.similarity, P[6])
	}
}

func abbreviates(short, long string) bool {
	return len(short) >= 3 && strings.HasPrefix(long, short) || isContraction(short, long)
}

// pairAcronyms pairs a word of either side with the words of the other whose initials it has.
func (a *alignment) pairAcronyms() {
	for i := range a.query.words {
		if spelt, found := a.record.spellOut(&a.query, i); found {
			a.addIfFree(pair{query: single(i), record: spelt, similarity: P[7]})
		}
	}
	for j := range a.record.words {
		if spelt, found := a.query.spellOut(&a.record, j); found {
			a.addIfFree(pair{query: spelt, record: single(j), similarity: P[7]})
		}
	}
}

// spellOut finds free words of s whose initials are word n of other. Fillers among them need no initial.
func (s *side) spellOut(other *side, n int) (interval, bool) {
	acronym := &other.words[n]
	if !other.isFree(single(n)) || acronym.kind != plain || len(acronym.text) < 2 {
		return interval{}, false
	}
	for start := range s.words {
		rest := acronym.text
		for end := start; end < len(s.words) && s.isFree(single(end)); end++ {
			w := &s.words[end]
			if w.text[0] == rest[0] && w.text[0] < utf8.RuneSelf && w.kind != form && w.kind != number {
				rest = rest[1:]
			} else if w.kind != filler || end == start {
				break
			}
			if rest == "" {
				return interval{start: start, end: end + 1}, true
			}
		}
	}
	return interval{}, false
}
