package fuzzy

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// narrowestField is the fewest characters to which names are commonly cut.
const narrowestField = 18

// The similarity of a word and its short form.
const (
	markedShort   = 0.9 // a full stop or the end of the field shows that it is short
	unmarkedShort = 0.6
	acronymShort  = 0.8
)

// tryShortened raises the similarity of two words if one is the other cut short or abbreviated.
func (a *alignment) tryShortened(p *pair) {
	q := &a.query.words[p.query.start]
	r := &a.record.words[p.record.start]
	if q.text[0] != r.text[0] || q.kind == form && r.kind == form && builtIn.isForm(q.text) {
		return
	}
	switch {
	case a.pairedLast(p) && (a.query.isCutFrom(p.query.start, r) || a.record.isCutFrom(p.record.start, q)):
		p.similarity = max(p.similarity, markedShort)
		p.cut = true
	case q.kind == number || r.kind == number:
	case q.dotted && abbreviates(q.text, r.text, 2):
		p.similarity = max(p.similarity, markedShort)
	case a.query.isInitialOf(p.query.start, r), a.record.isInitialOf(p.record.start, q):
		p.similarity = max(p.similarity, acronymShort)
	case p.query.start == 0 || p.record.start == 0: // Star is not short for Starling
	case abbreviates(q.text, r.text, 3), abbreviates(r.text, q.text, 3):
		p.similarity = max(p.similarity, unmarkedShort)
	}
}

// pairedLast reports whether no word of a name is paired beyond p, as must be so if p is where one side was cut.
func (a *alignment) pairedLast(p *pair) bool {
	return !slices.ContainsFunc(a.pairs, func(other pair) bool {
		return (other.query.start > p.query.start || other.record.start > p.record.start) && !a.query.words[other.query.start].aside
	})
}

// isInitialOf reports whether word i may stand for a first name, since it is one letter and a surname follows.
func (s *side) isInitialOf(i int, name *word) bool {
	return len(s.words[i].text) == 1 && name.kind == plain && i+1 < len(s.words) && s.words[i+1].kind == plain && !s.isFree(single(i+1))
}

// isCutFrom reports whether word i is what a narrow field has left of whole.
func (s *side) isCutFrom(i int, whole *word) bool {
	w := &s.words[i]
	isLast := i == len(s.words)-1 || s.words[i+1].aside
	if !isLast || w.aside || w.kind == form || whole.kind == number || len(w.text) >= len(whole.text) {
		return false
	}
	width := i
	for n := range i + 1 {
		width += len(s.words[n].text)
	}
	if width < narrowestField && whole.kind != form || isCode(w.text) {
		return false
	}
	beginning := whole.text[:len(w.text)]
	return w.text == beginning || !w.known() && len(w.text) >= 6 && distance(w.text, beginning) <= letterCost
}

// pairAcronyms pairs a word of either side with the words of the other whose initials it has.
func (a *alignment) pairAcronyms() {
	for i := range a.query.words {
		spelt, found := a.record.spellOut(&a.query, i)
		if found {
			a.addIfFree(pair{query: single(i), record: spelt, similarity: acronymShort})
		}
	}
	for j := range a.record.words {
		spelt, found := a.query.spellOut(&a.record, j)
		if found {
			a.addIfFree(pair{query: spelt, record: single(j), similarity: acronymShort})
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

// abbreviates reports whether short, of at least this length, is the beginning of long or a contraction of it.
// A contraction, as Mktg is of Marketing, has no vowel after its first letter.
func abbreviates(short, long string, least int) bool {
	switch {
	case len(short) < least || short[0] != long[0]:
		return false
	case strings.HasPrefix(long, short):
		return true
	case strings.ContainsAny(short[1:], "aeiou"+digits) || short[0] >= utf8.RuneSelf:
		return false
	}
	for _, r := range short {
		_, rest, found := strings.Cut(long, string(r))
		if !found {
			return false
		}
		long = rest
	}
	return true
}
