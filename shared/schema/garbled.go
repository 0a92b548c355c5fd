package schema

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/text"
)

// checkEncoding refuses a file whose text is UTF-8 that has been decoded as something else, such as MÃ¼ller.
// Setting `encoding` to utf-8 says that the text is meant as it stands.
func checkEncoding(seen Seen) error {
	declared, err := format.Encoding(seen.Encoding)
	if err != nil {
		return fault.Settingsf("%w", err)
	}
	if seen.Encoding != "" && declared == utf.UTF8 {
		return nil
	}
	var samples []counter
	for _, column := range seen.Columns {
		samples = append(samples, column.Evidence.accented...)
	}
	if declared != utf.UTF8 && areUTF8(samples, declared) {
		return fault.Refusalf("%s: %s is UTF-8 that was read as %s; remove `encoding`, or set it to utf-8",
			seen.Place(samples[0].row), text.Quote(samples[0].text), seen.Encoding)
	}
	for _, column := range seen.Columns {
		const twice = "is UTF-8 that was encoded twice; " +
			"have the file exported again, or set `encoding` to utf-8 to store the text as it stands"
		garbled := column.Evidence.garbled
		if garbled.count > 0 {
			return fault.Refusalf("%s: %s in column %s "+twice, seen.Place(garbled.row), text.Quote(garbled.text), text.Quote(column.Name))
		}
		if isGarbled(column.Name) {
			return fault.Refusalf("the column name %s "+twice, text.Quote(column.Name))
		}
	}
	return nil
}

// areUTF8 reports whether there are samples, and the bytes of each in that encoding are UTF-8 too.
func areUTF8(samples []counter, declared encoding.Encoding) bool {
	for _, sample := range samples {
		raw, err := declared.NewEncoder().String(sample.text)
		if err != nil || !utf8.ValidString(raw) || !isLikelyText(raw) {
			return false
		}
	}
	return len(samples) > 0
}

// lostSpace matches what is left of à at the end of a word, once its second byte has been taken for a space.
var lostSpace = regexp.MustCompile(`\p{Ll}Ã$`)

// isGarbled reports whether a value is plainly UTF-8 that has been decoded in a code page.
// Such text often loses bytes on its way, so where Ã gives cause, one word is enough.
func isGarbled(value string) bool {
	if !strings.Contains(value, "Ã") {
		return hasUTF8Bytes(value)
	}
	return slices.ContainsFunc(strings.Split(value, " "), func(word string) bool {
		return hasUTF8Bytes(word) || lostSpace.MatchString(word)
	})
}

// codePages are those as which programs most often read UTF-8: Western, Central European and Cyrillic.
var codePages = []*charmap.Charmap{charmap.Windows1252, charmap.Windows1250, charmap.Windows1251}

// olderCodePages show an accented Latin letter with √ or ├ in front. Sound text in them is too often UTF-8 by chance to try them without that.
var olderCodePages = []*charmap.Charmap{charmap.Macintosh, charmap.CodePage437, charmap.CodePage850}

func hasOlderSign(value string) bool {
	return strings.Contains(value, "√") || strings.Contains(value, "├")
}

func hasUTF8Bytes(value string) bool {
	pages := codePages
	if hasOlderSign(value) {
		pages = olderCodePages
	}
	return slices.ContainsFunc(pages, func(page *charmap.Charmap) bool { return isUTF8In(page, value) })
}

// isUTF8In reports whether the value's bytes in that code page are UTF-8, and not by chance.
func isUTF8In(page *charmap.Charmap, value string) bool {
	const firstLeadByte, lastControl = 0xc0, 0x9f
	raw := make([]byte, 0, 64)
	plain := false
	var recent [2]rune
	for _, r := range value {
		b, known := byte(r), r <= lastControl // Latin-1 has controls where the code pages have signs
		if !known {
			b, known = page.EncodeRune(r)
		}
		if !known {
			return false
		}
		if utf8.RuneStart(b) && len(raw) > 0 && raw[len(raw)-1] >= firstLeadByte {
			return false // as most sound text does, at its first accent
		}
		if !utf8.RuneStart(b) {
			plain = plain || !mayBeChance(page, recent, r)
		}
		raw = append(raw, b)
		recent = [2]rune{recent[1], r}
	}
	return plain && utf8.Valid(raw) && isLikelyText(string(raw))
}

// mayBeChance reports whether sound text can have r, whose byte continues a UTF-8 sequence, after those two characters.
// That spares UMEÅ–Kiruna and NESTLÉ®. The other code pages have letters among those bytes, as in PÄŤ and Её.
func mayBeChance(page *charmap.Charmap, before [2]rune, r rune) bool {
	inCapitals := unicode.IsUpper(before[0]) && unicode.IsUpper(before[1])
	if inCapitals && strings.ContainsRune("\u00a0’”“»«–—…®™", r) {
		return true
	}
	startsWord := !unicode.IsLetter(before[0])
	return page != charmap.Windows1252 && (startsWord || inCapitals && unicode.IsUpper(r))
}

// isLikelyText reports whether text has an accented Latin letter, a usual sign, or a word in another script.
func isLikelyText(text string) bool {
	const lastLatin, firstPunctuation, lastSign = 0x17f, 0x2000, 0x2122
	var previous rune
	for _, r := range text {
		isLatin := r >= '\u00a0' && r <= lastLatin
		isSign := r >= firstPunctuation && r <= lastSign || r == '\ufeff'
		isWord := previous > lastLatin && r > lastLatin && unicode.IsLetter(previous) && unicode.IsLetter(r)
		if isLatin || isSign || isWord {
			return true
		}
		previous = r
	}
	return false
}
