package record

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	dosEndOfFile = 0x1a
	softHyphen   = 0xad
	// The scripts from Arabic on, and emoji, are spelled with joiners.
	firstJoinedScript = 0x600
	// Tags spell the flags of regions.
	firstTag = 0xe0000
)

// isInvisible reports whether r shows nothing and spells nothing, when it follows previous.
func isInvisible(previous, r rune) bool {
	switch {
	case r < firstJoinedScript:
		return r == dosEndOfFile || r == softHyphen
	case r >= firstTag || !unicode.Is(unicode.Cf, r):
		return false
	case unicode.Is(unicode.Join_Control, r):
		return previous < firstJoinedScript || !unicode.In(previous, unicode.L, unicode.M, unicode.So, unicode.Sk)
	default:
		return !unicode.Is(unicode.Prepended_Concatenation_Mark, r)
	}
}

// IsPlainASCII reports whether text has only the bytes from space to DEL. It is quick, as it sees every cell.
func IsPlainASCII(text string) bool {
	var found uint64
	if len(text) < WordSize {
		for i := range len(text) {
			found |= uint64(text[i] | (text[i] - ' '))
		}
		return found&highBits == 0
	}
	last := WordOf(text[len(text)-WordSize:])
	for ; len(text) > WordSize; text = text[WordSize:] {
		word := WordOf(text)
		found |= word.NotASCII() | word.Below(' ')
	}
	return found|last.NotASCII()|last.Below(' ') == 0
}

// HasInvisible reports whether text holds a zero-width character, a mark of direction, a soft hyphen or Ctrl-Z.
func HasInvisible(text string) bool {
	var previous rune
	for _, r := range text {
		if isInvisible(previous, r) {
			return true
		}
		previous = r
	}
	return false
}

// Visible returns text without its invisible characters.
func Visible(text string) string {
	if IsPlainASCII(text) || !HasInvisible(text) {
		return text
	}
	var visible strings.Builder
	var previous rune
	for _, r := range text {
		if !isInvisible(previous, r) {
			visible.WriteRune(r)
			previous = r
		}
	}
	return visible.String()
}

// TrimInvisible returns text without the spaces and invisible characters at its ends.
func TrimInvisible(text string) string {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || isInvisible(0, r) })
	for text != "" {
		last, size := utf8.DecodeLastRuneInString(text)
		rest := text[:len(text)-size]
		previous, _ := utf8.DecodeLastRuneInString(rest)
		if !unicode.IsSpace(last) && !isInvisible(previous, last) {
			break
		}
		text = rest
	}
	return text
}
