package normalize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainLetters spells the letters that Unicode does not decompose into a letter and an accent.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ħ': "h", 'ı': "i", 'ς': "σ",
}

// AppendText appends Text.Apply(value) to dst, without allocating if value is ASCII.
func AppendText(dst []byte, value string) []byte {
	start := len(dst)
	betweenWords := false
	for _, r := range decompose(value) {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		case 'A' <= r && r <= 'Z':
			r += 'a' - 'A'
		case r == ' ':
			betweenWords = true
			continue
		case isIgnored(r):
			continue
		case isWordRune(r):
			r = unicode.ToLower(r)
		default:
			betweenWords = true
			continue
		}
		if betweenWords && len(dst) > start {
			dst = append(dst, ' ')
		}
		betweenWords = false
		if r < utf8.RuneSelf {
			dst = append(dst, byte(r))
		} else {
			dst = appendPlain(dst, r)
		}
	}
	return dst
}

func appendPlain(dst []byte, r rune) []byte {
	plain, ok := plainLetters[r]
	if ok {
		return append(dst, plain...)
	}
	return utf8.AppendRune(dst, r)
}

// beforeDecomposing handles the signs that NFKD would turn into letters or a space.
var beforeDecomposing = strings.NewReplacer("´", "'", "™", " ", "℠", " ")

func decompose(value string) string {
	for i := range len(value) {
		if value[i] >= utf8.RuneSelf {
			return norm.NFKD.String(beforeDecomposing.Replace(value))
		}
	}
	return value
}

// isIgnored reports whether r is an accent, an apostrophe or invisible. None of these ends a word.
func isIgnored(r rune) bool {
	const firstAccent, lastAccent = '\u0300', '\u036f'
	if firstAccent <= r && r <= lastAccent {
		return true
	}
	return strings.ContainsRune("'`‘’ʼ\u00ad\u200c\u200d\ufeff", r)
}

// joinWords removes the spaces of normalised text, except between digits: 1-23 is not 12-3.
func joinWords(text string) string {
	joined := make([]byte, 0, len(text))
	for i := range len(text) {
		if text[i] != ' ' || isDigit(text[i-1]) && isDigit(text[i+1]) {
			joined = append(joined, text[i])
		}
	}
	return string(joined)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
