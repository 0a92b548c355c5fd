package fuzzy

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/shared/normalize"
)

// MaxWords is how many words of a value count. The rest are ignored.
const MaxWords = 64

// word is a normalised word of a value. Splitting sets text and the marks of a query; describe sets the rest.
type word struct {
	text string

	aside  bool // in a query, it stands around the name: in brackets, say, or after the legal form
	dotted bool // in a query, it ends in a full stop, as an abbreviation does

	sense     *sense // nil unless the lexicon has it
	kind      kind
	letters   uint32  // its letterSet
	frequency int     // how many documents have it
	weight    float64 // how well it tells records apart, up to 1
}

func (w *word) known() bool { return w.frequency > 0 || w.sense != nil }

// isFragment reports whether w may be a piece of a word that a stray space has broken.
func (w *word) isFragment() bool { return w.kind != number && (!w.known() || len(w.text) == 1) }

func (w *word) isLight() bool { return w.kind == form || w.kind == filler }

// leadsUp reports whether w may end a phrase that introduces a name, as "of" and "to" do.
func (w *word) leadsUp() bool { return w.kind == filler || builtIn.labels[w.text] }

// splitWords returns the words of a record's value. It reuses the memory of buffer.
func splitWords(buffer []word, value string) []word {
	return simplify(appendWords(buffer[:0], value))
}

func appendWords(words []word, value string) []word {
	var buffer [128]byte
	text := string(normalize.AppendText(buffer[:0], value))
	for text != "" {
		end := wordEnd(text)
		words = append(words, word{text: shorten(text[:end])})
		text = strings.TrimPrefix(text[end:], " ")
	}
	return words
}

// wordEnd makes each Chinese character a word, since nothing marks where their words end.
func wordEnd(text string) int {
	for i, r := range text {
		if r != ' ' && (r < utf8.RuneSelf || !unicode.Is(unicode.Han, r)) {
			continue
		}
		if i == 0 {
			return utf8.RuneLen(r)
		}
		return i
	}
	return len(text)
}

// shorten drops the ending of an ordinal (47th), and abbreviates that of a street (Hauptstrasse).
func shorten(text string) string {
	if isDigit(rune(text[0])) {
		ending := strings.TrimLeft(text, digits)
		switch ending {
		case "st", "nd", "rd", "th", "er", "eme":
			return strings.TrimSuffix(text, ending)
		}
	}
	if strings.HasSuffix(text, "strasse") {
		return strings.TrimSuffix(text, "asse")
	}
	return text
}

// simplify gives one form to the ways of writing an identifier, "and", initials and long legal forms.
func simplify(words []word) []word {
	if isIdentifier(words) {
		return append(words[:0], word{text: joinText(words)})
	}
	words = dropConjunctions(words)
	words = joinInitials(words)
	words = shortenPhrases(words)
	return words[:min(len(words), MaxWords)]
}

// isIdentifier reports whether the words are mostly digits, and too many for a house number, as in an IBAN or a VAT number.
// People space those as they like.
func isIdentifier(words []word) bool {
	const fewestDigits, longestGroup = 7, 4
	count := 0
	length := 0
	for i := range words {
		inWord := countDigits(words[i].text)
		if inWord == 0 && len(words[i].text) > longestGroup {
			return false
		}
		count += inWord
		length += len(words[i].text)
	}
	isOfAddress := func(w word) bool { return builtIn.isKind(w.text, common) } // 2725 E 130th
	return count >= fewestDigits && 2*count >= length && !slices.ContainsFunc(words, isOfAddress)
}

// dropConjunctions drops what may also be written &, which normalising has dropped.
func dropConjunctions(words []word) []word {
	for i := len(words) - 2; i > 0; i-- {
		switch words[i].text {
		case "and", "und", "et", "och", "og", "en":
			words = slices.Delete(words, i, i+1)
		}
	}
	return words
}

// joinInitials turns "a b c s a" into "abc sa".
func joinInitials(words []word) []word {
	joined := words[:0]
	for i := 0; i < len(words); {
		end := i
		for end < len(words) && isInitial(words[end].text) {
			end++
		}
		// The article in "S.A., a French company" is no initial.
		if i > 0 && end-i > 2 && end < len(words) && words[end-1].text == "a" && builtIn.isForm(joinText(words[i:end-1])) {
			end--
		}
		if end-i < 2 {
			joined = append(joined, words[i])
			i++
			continue
		}
		aside := words[i].aside
		name, legalForm := cutForm(joinText(words[i:end]))
		joined = append(joined, word{text: name, aside: aside})
		if legalForm != "" {
			joined = append(joined, word{text: legalForm, aside: aside})
		}
		i = end
	}
	return joined
}

func isInitial(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size == len(text) && unicode.IsLower(r)
}

// cutForm cuts a legal form off the end of some initials, unless they are a word of their own.
func cutForm(initials string) (name, legalForm string) {
	if builtIn.senses[initials] != nil || initials == "zoo" {
		return initials, ""
	}
	for i := 1; i < len(initials); i++ {
		if builtIn.isForm(initials[i:]) {
			return initials[:i], initials[i:]
		}
	}
	return initials, ""
}

func shortenPhrases(words []word) []word {
	for i := 0; i < len(words)-1; i++ {
		for _, p := range builtIn.phrases[words[i].text] {
			end := min(i+len(p.words), len(words))
			if slices.EqualFunc(words[i:end], p.words, func(w word, text string) bool { return w.text == text }) {
				words[i].text = p.short
				words = slices.Delete(words, i+1, end)
				break
			}
		}
	}
	return words
}

func joinText(words []word) string {
	text := words[0].text
	for i := 1; i < len(words); i++ {
		text += words[i].text
	}
	return text
}

const digits = "0123456789"

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isCode reports whether text is a number or a code like A380, rather than a word with a misread letter like C0rp.
func isCode(text string) bool { return 3*countDigits(text) >= len(text) }

func countDigits(text string) int {
	count := 0
	for _, r := range text {
		if isDigit(r) {
			count++
		}
	}
	return count
}
