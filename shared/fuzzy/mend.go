package fuzzy

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// mendSpacing joins and splits words where that gives known ones: "Corpo ration", "AcmeInc".
// A mistake here costs little, since words are also compared without their spaces.
func (x *Index) mendSpacing(column int, words []word) []word {
	for i := 0; i < len(words); i++ {
		if i+1 < len(words) && x.areHalves(column, &words[i], &words[i+1]) {
			words[i].text += words[i+1].text
			words = slices.Delete(words, i+1, i+2)
			x.describe(column, words)
		}
		if words[i].known() || words[i].kind == number || builtIn.labels[words[i].text] {
			continue
		}
		parts := x.split(column, words[i].text)
		if len(parts) == 1 || len(words)+len(parts) > MaxWords {
			continue
		}
		aside := words[i].aside
		words = slices.Delete(words, i, i+1)
		for n, text := range parts {
			words = slices.Insert(words, i+n, word{text: text, aside: aside})
		}
		i += len(parts) - 1
		x.describe(column, words)
	}
	return words
}

// split returns the words that an unknown text may be run together from.
func (x *Index) split(column int, text string) []string {
	const longestWord = 15
	at := x.splitPoint(column, text)
	switch {
	case at > 0 && x.knows(column, text[:at]):
		return []string{text[:at], text[at:]}
	case at > 0:
		return append(x.split(column, text[:at]), text[at:])
	case utf8.RuneCountInString(text) > longestWord:
		return x.splitOffKnown(column, text)
	default:
		return []string{text}
	}
}

// splitOffKnown cuts the longest known word off either end, again and again. It leaves what may be one mistyped word.
func (x *Index) splitOffKnown(column int, text string) []string {
	if x.knows(column, text) || x.hasNear(column, text) {
		return []string{text}
	}
	for length := min(len(text)-shortestPart, maxLetters); length >= shortestPart; length-- {
		if x.knows(column, text[:length]) {
			return append([]string{text[:length]}, x.splitOffKnown(column, text[length:])...)
		}
		at := len(text) - length
		if x.knows(column, text[at:]) {
			return append(x.splitOffKnown(column, text[:at]), text[at:])
		}
	}
	return []string{text}
}

func (x *Index) areHalves(column int, a, b *word) bool {
	return (a.isFragment() || b.isFragment()) && x.knows(column, a.text+b.text)
}

func (x *Index) knows(column int, text string) bool {
	return builtIn.senses[text] != nil || x.frequency(column, text) > 0
}

// hasNear reports whether text may be one word of the index, mistyped or cut.
func (x *Index) hasNear(column int, text string) bool {
	return slices.ContainsFunc(x.segments, func(s *Segment) bool {
		near := termSet{column: &s.columns[column]}
		near.addNear(text, interval{})
		return len(near.terms) > 0
	})
}

// splitPoint returns where a word of the lexicon begins at the end of text, or 0.
func (x *Index) splitPoint(column int, text string) int {
	for at := max(2, len(text)-maxLetters); at <= len(text)-2; at++ {
		ending := builtIn.senses[text[at:]]
		if ending == nil {
			continue
		}
		isForm := ending.kind == form
		length := len(text) - at
		if length >= 6 || isForm && length >= 3 && !strings.ContainsAny(text[at:], "aeiou") {
			return at
		}
		// Other endings may be chance, as in Arkansas, so the rest must be a word too.
		if (length >= 3 || isForm && at >= 5) && x.frequency(column, text[:at]) > 0 {
			return at
		}
		if isForm && length >= 3 && x.hasNear(column, text[:at]) && !x.hasNear(column, text) {
			return at
		}
	}
	return 0
}

// mendSpelling gives a mistyped or cut word of the lexicon its sense, so that "lncorporated" equals "Inc".
func (x *Index) mendSpelling(words []word) {
	for i := 1; i < len(words); i++ {
		w := &words[i]
		if w.known() || len(w.text) < 3 {
			continue
		}
		for n := range builtIn.mendable {
			listed := &builtIn.mendable[n]
			isCut := i == len(words)-1 && listed.kind == form && len(w.text) > 3 && strings.HasPrefix(listed.text, w.text)
			if isCut || mayBeSlip(w.letters, listed.letters) && isSlipOf(w.text, listed.text) {
				w.sense = listed.sense
				w.kind = listed.kind
				w.weight = x.weigh(w)
				break
			}
		}
	}
}

func isSlipOf(text, listed string) bool {
	if len(listed) < 7 {
		return len(text) == len(listed) && distance(text, listed) < letterCost
	}
	return distance(text, listed) <= letterCost
}
