package fuzzy

import (
	"slices"
	"strings"
)

// Query is a query's values, prepared for one index. It is not safe for concurrent use.
type Query struct {
	index   *Index
	columns [][]word

	record    []word // reused for each value that is scored
	alignment alignment
}

// Query prepares a query, which has a value, perhaps empty, for each column.
func (x *Index) Query(values []string) *Query {
	q := &Query{index: x, columns: make([][]word, len(x.weights))}
	for n := range q.columns {
		words := simplify(markedWords(strings.ReplaceAll(values[n], "&amp;", "&")))
		x.describe(n, words)
		words = x.mendSpacing(n, words)
		x.mendSpelling(words)
		markAsides(words)
		lightenLabels(words)
		q.columns[n] = words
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
		i := strings.Index(before, m)
		if i >= 0 {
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

// markAsides marks the labels of an invoice at either end, and lets a legal form say where the name ends.
func markAsides(words []word) {
	markRemark(words)
	for i := 0; i < len(words) && builtIn.labels[words[i].text]; i++ {
		words[i].aside = true
	}
	setAside(words[:introductionEnd(words)], true)
	for i := len(words) - 1; i > 0 && builtIn.labels[words[i].text]; i-- {
		words[i].aside = true
	}
	start := slices.IndexFunc(words, func(w word) bool { return !w.aside })
	end := nameEnd(words)
	if start < 0 || end <= start {
		return
	}
	for i := start; i < len(words); i++ {
		words[i].aside = i >= end
	}
}

// markRemark sets aside what follows the name from a word such as Attn on. A colon there had set the name itself aside.
func markRemark(words []word) {
	hasName := false
	for start := range words {
		if hasName && builtIn.trailing[words[start].text] {
			allAside := !slices.ContainsFunc(words[:start], func(w word) bool { return !w.aside })
			for i := range words {
				words[i].aside = i >= start || words[i].aside && !allAside
			}
			return
		}
		hasName = hasName || !builtIn.labels[words[start].text]
	}
}

// introductionEnd returns how many words reach up to a phrase such as "payable to" that comes before the name's legal form.
func introductionEnd(words []word) int {
	for end := nameEnd(words) - 2; end >= 2; end-- {
		if builtIn.labels[words[end-2].text] && builtIn.labels[words[end-1].text] {
			return end
		}
	}
	return 0
}

func lightenLabels(words []word) {
	for i := range words {
		if words[i].aside && builtIn.labels[words[i].text] {
			words[i].weight = min(words[i].weight, commonWeight)
		}
	}
}

// nameEnd returns how many words reach up to the first legal form that follows a name, or 0 if there is none.
// The number in "Acme Corp II" is part of the name; that in "Acme Corp, 2 High Street" is not.
func nameEnd(words []word) int {
	end := slices.IndexFunc(words, func(w word) bool { return w.kind == form }) + 1
	if end <= 1 {
		return 0
	}
	if end == len(words) {
		return end
	}
	next := &words[end]
	if next.kind == number && next.sense != nil && (end == len(words)-1 || !isCode(next.text)) {
		return end + 1
	}
	return end
}

// mendSpacing joins and splits words where that gives known ones: "Corpo ration", "AcmeInc".
// A mistake here costs little, since words are also compared without their spaces.
func (x *Index) mendSpacing(column int, words []word) []word {
	for i := 0; i < len(words); i++ {
		if i+1 < len(words) && x.areHalves(column, &words[i], &words[i+1]) {
			words[i].text += words[i+1].text
			words = slices.Delete(words, i+1, i+2)
			x.describe(column, words)
		}
		if words[i].known() || words[i].kind == number || len(words) == MaxWords {
			continue
		}
		text := words[i].text
		at := x.splitPoint(column, text)
		if at > 0 {
			words = slices.Insert(words, i, word{text: text[:at], aside: words[i].aside})
			words[i+1].text = text[at:]
			x.describe(column, words)
		}
	}
	return words
}

func (x *Index) areHalves(column int, a, b *word) bool {
	if !a.isFragment() && !b.isFragment() {
		return false
	}
	whole := a.text + b.text
	return builtIn.senses[whole] != nil || x.frequency(column, whole) > 0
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
