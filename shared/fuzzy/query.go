package fuzzy

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Query is a query's values, prepared for one index. It is not safe for concurrent use.
type Query struct {
	index   *Index
	columns []queryColumn

	record    []word // reused for each value that is scored
	alignment alignment
}

type queryColumn struct {
	words []word
	long  bool // long enough to have been cut by the width of a field
}

// shortestField is the fewest characters to which names are commonly cut.
const shortestField = 20

// Query prepares a query, which has a value, perhaps empty, for each column.
func (x *Index) Query(values []string) *Query {
	q := &Query{index: x, columns: make([]queryColumn, len(x.weights))}
	for n := range q.columns {
		words := simplify(markedWords(values[n]))
		x.describe(n, words)
		words = x.mendSpacing(n, words)
		x.mendSpelling(words)
		markAsides(words)
		q.columns[n] = queryColumn{words: words, long: len(values[n]) >= shortestField}
	}
	return q
}

// markedWords splits a value, and marks the words that its punctuation sets aside or abbreviates.
func markedWords(value string) []word {
	words := make([]word, 0, 8)
	afterName := false
	inBrackets := false
	for value != "" && len(words) < 4*MaxWords {
		part, mark, rest := cutAtMark(value)
		first := len(words)
		words = appendWords(words, part)
		setAside(words[first:], afterName || inBrackets)
		switch mark {
		case "":
		case ".":
			if len(words) > first {
				words[len(words)-1].dotted = true
			}
		case ":":
			setAside(words, !afterName && strings.TrimSpace(rest) != "")
		case "(", "[":
			inBrackets = true
		case ")", "]":
			inBrackets = false
		default:
			afterName = slices.ContainsFunc(words, func(w word) bool { return !w.aside })
		}
		value = rest
	}
	return words
}

var marks = []string{".", ":", "(", ")", "[", "]", " - ", " – ", " | ", "\n", " c/o ", " C/O "}

func cutAtMark(value string) (before, mark, after string) {
	before = value
	for _, m := range marks {
		if i := strings.Index(before, m); i >= 0 {
			before = value[:i]
			mark = m
		}
	}
	return before, mark, value[len(before)+len(mark):]
}

func setAside(words []word, aside bool) {
	for i := range words {
		words[i].aside = words[i].aside || aside
	}
}

// markAsides marks what follows a legal form, and the labels of an invoice at either end.
func markAsides(words []word) {
	if i := slices.IndexFunc(words, func(w word) bool { return w.kind == form }); i >= 0 {
		setAside(words[i+1:], true)
	}
	for i := 0; i < len(words) && builtIn.labels[words[i].text]; i++ {
		words[i].aside = true
	}
	for i := len(words) - 1; i > 0 && builtIn.labels[words[i].text]; i-- {
		words[i].aside = true
	}
}

func (w *word) known() bool { return w.frequency > 0 || w.sense != nil }

// mendSpacing joins and splits unknown words where that gives known ones: "Corpo ration", "AcmeInc".
func (x *Index) mendSpacing(column int, words []word) []word {
	for i := 0; i < len(words); i++ {
		if i+1 < len(words) && builtIn.senses[words[i].text+words[i+1].text] != nil && isBroken(&words[i], &words[i+1]) {
			words[i].text += words[i+1].text
			words = slices.Delete(words, i+1, i+2)
			x.describe(column, words)
			continue
		}
		if words[i].known() || words[i].kind == number || len(words) == MaxWords {
			continue
		}
		text := words[i].text
		if at := x.splitPoint(column, text); at > 0 {
			words = slices.Insert(words, i, word{text: text[:at], aside: words[i].aside})
			words[i+1].text = text[at:]
			x.describe(column, words)
		}
	}
	return words
}

// isBroken reports whether two neighbours may be halves of one word.
func isBroken(a, b *word) bool {
	return a.kind != number && !a.known() || b.kind != number && !b.known()
}

// splitPoint returns where text splits into a word of the index and a word of the lexicon, or 0.
func (x *Index) splitPoint(column int, text string) int {
	for at := 2; at <= min(len(text)-2, maxLetters); at++ {
		if builtIn.senses[text[at:]] == nil || !utf8.RuneStart(text[at]) {
			continue
		}
		// Two letters are as likely to be the end of another name: Nova and Novasa.
		if len(text)-at > 2 && x.frequency(column, text[:at]) > 0 {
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
		return len(text) == len(listed) && distance(text, listed) < 1
	}
	return distance(text, listed) <= 1
}
