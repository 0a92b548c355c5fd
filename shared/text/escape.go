package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hidden reports whether a character is invisible, or changes how its neighbours are shown.
// The joiners are not: they are part of Persian and Indic spelling.
func Hidden(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// Escape writes the unprintable characters that match as Go would in a string, such as \n or \u202e.
// A byte that is not UTF-8 becomes U+FFFD or, if that matches, an escape such as \xff.
func Escape(text string, matches func(rune) bool) string {
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if matches(r) {
			quoted := strconv.Quote(text[:size])
			escaped.WriteString(quoted[1 : len(quoted)-1])
		} else {
			escaped.WriteRune(r)
		}
		text = text[size:]
	}
	return escaped.String()
}

// EscapeTerminal escapes the characters that a terminal obeys, except those in kept.
func EscapeTerminal(text, kept string) string {
	return Escape(text, func(r rune) bool {
		obeyed := r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		return obeyed && !strings.ContainsRune(kept, r)
	})
}

// EscapeJSON escapes DEL and the C1 controls in encoded JSON, which allows them though a terminal obeys them.
func EscapeJSON(encoded string) string { return jsonControls.Replace(encoded) }

var jsonControls = func() *strings.Replacer {
	var pairs []string
	for r := rune(0x7f); r <= 0x9f; r++ {
		pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
	}
	return strings.NewReplacer(pairs...)
}()
