package fuzzy

import (
	"slices"
	"strings"
)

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
	for i := 0; i < len(words) && words[i].leadsUp(); i++ {
		setAside(words[:i+1], builtIn.labels[words[i].text])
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
		if hasName && startsWithRemark(words[start:]) {
			allAside := !slices.ContainsFunc(words[:start], func(w word) bool { return !w.aside })
			for i := range words {
				words[i].aside = i >= start || words[i].aside && !allAside
			}
			return
		}
		hasName = hasName || !builtIn.labels[words[start].text]
	}
}

// startsWithRemark wants more of a word that names have too, as Tai Po Trading does: a colon, or what follows it in a remark.
func startsWithRemark(words []word) bool {
	first := &words[0]
	switch {
	case !builtIn.trailing[first.text]:
		return false
	case first.aside || len(words) == 1 || !slices.Contains([]string{"attention", "po"}, first.text):
		return true
	}
	next := &words[1]
	return next.kind == number || builtIn.labels[next.text] || builtIn.firstNames[next.text]
}

// introductionEnd returns how many words reach up to a phrase such as "payable to" that comes before the name's legal form.
// Other pairs of labels, such as Box Office, may be in the middle of a name.
func introductionEnd(words []word) int {
	lastWords := []string{"an", "by", "choosing", "from", "of", "to"}
	for end := nameEnd(words) - 2; end >= 2; end-- {
		if builtIn.labels[words[end-2].text] && slices.Contains(lastWords, words[end-1].text) {
			return end
		}
	}
	return 0
}

func lightenLabels(words []word) {
	for i := range words {
		if words[i].aside && builtIn.labels[words[i].text] {
			words[i].weight = min(words[i].weight, lightWeight)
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
	return end + otherBodyLength(words[end:])
}

// otherBodyLength returns how many of the words after a legal form make the name another body's:
// those up to a word such as Plan, or trades and places up to a second legal form.
func otherBodyLength(words []word) int {
	onlyCommon := true
	for i := range words {
		w := &words[i]
		switch {
		case w.aside, w.kind == number:
			return 0
		case builtIn.bodies[w.text], w.kind == form && i > 0 && onlyCommon:
			return i + 1
		}
		onlyCommon = onlyCommon && w.kind == common
	}
	return 0
}
