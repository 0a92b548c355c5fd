package fuzzy

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
)

// kind is the part that a word plays in a name.
type kind uint8

const (
	plain  kind = iota
	common      // many names have it: Services, Street
	filler      // says almost nothing: The, Co
	form        // a legal form: GmbH
	number      // tells twins apart: 2, II, A380
)

var (
	//go:embed words/forms.txt
	formList string
	//go:embed words/leading.txt
	leadingList string
	//go:embed words/fillers.txt
	fillerList string
	//go:embed words/common.txt
	commonList string
	//go:embed words/numbers.txt
	numberList string
	//go:embed words/labels.txt
	labelList string
	//go:embed words/trailing.txt
	trailingList string
	//go:embed words/bodies.txt
	bodyList string
	//go:embed words/firstnames.txt
	firstNameList string
)

// sense is one meaning in the word lists. Words with the same sense are equal.
type sense struct {
	kind      kind
	spellings []string // the first stands for the phrases
	mayLead   bool     // it is a legal form that may stand before the name
}

// phrase is several words that are written as one, such as "societe anonyme" for "sa".
type phrase struct {
	words []string
	short string
}

// lexicon is what is known of words before any dataset is seen.
type lexicon struct {
	senses     map[string]*sense
	phrases    map[string][]phrase // by first word, longest first
	labels     map[string]bool
	trailing   map[string]bool
	bodies     map[string]bool
	firstNames map[string]bool
	// mendable has the spellings that are worth recognising when mistyped or cut.
	mendable []word
}

var builtIn = newLexicon()

func newLexicon() *lexicon {
	l := &lexicon{
		senses:     map[string]*sense{},
		phrases:    map[string][]phrase{},
		labels:     wordSet(labelList),
		trailing:   wordSet(trailingList),
		bodies:     wordSet(bodyList),
		firstNames: wordSet(firstNameList),
	}
	l.addList(form, formList)
	l.addList(filler, fillerList)
	l.addList(common, commonList)
	l.addList(number, numberList)
	l.addRomanNumerals()
	for short := range wordSet(leadingList) {
		l.senses[short].mayLead = true
	}
	for _, phrases := range l.phrases {
		slices.SortStableFunc(phrases, func(a, b phrase) int { return len(b.words) - len(a.words) })
	}
	return l
}

func listLines(list string) [][]string {
	var lines [][]string
	for line := range strings.Lines(list) {
		fields := strings.Fields(line)
		if len(fields) > 0 && fields[0] != "#" {
			lines = append(lines, fields)
		}
	}
	return lines
}

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for _, text := range slices.Concat(listLines(list)...) {
		set[text] = true
	}
	return set
}

func (l *lexicon) addList(k kind, list string) {
	for _, line := range listLines(list) {
		s := &sense{kind: k}
		for _, spelling := range line {
			if strings.Contains(spelling, "_") {
				words := strings.Split(spelling, "_")
				l.phrases[words[0]] = append(l.phrases[words[0]], phrase{words: words, short: line[0]})
			} else {
				l.addSpelling(s, spelling)
			}
		}
	}
}

func (l *lexicon) addSpelling(s *sense, text string) {
	s.spellings = append(s.spellings, text)
	l.senses[text] = s
	if s.kind != number && (len(text) >= 4 || s.kind == form && len(text) >= 3) {
		l.mendable = append(l.mendable, word{text: text, sense: s, kind: s.kind, letters: letterSet(text)})
	}
}

// addRomanNumerals adds I to XXXIX. Higher ones are rare in names, and look like words.
func (l *lexicon) addRomanNumerals() {
	units := []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}
	for n := 1; n < 40; n++ {
		digits := strconv.Itoa(n)
		if l.senses[digits] == nil {
			l.addSpelling(&sense{kind: number}, digits)
		}
		l.addSpelling(l.senses[digits], strings.Repeat("x", n/10)+units[n%10])
	}
}

func (l *lexicon) isKind(text string, k kind) bool {
	s := l.senses[text]
	return s != nil && s.kind == k
}

func (l *lexicon) isForm(text string) bool { return l.isKind(text, form) }
