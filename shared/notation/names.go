package notation

import (
	"strings"
	"unicode/utf8"
)

// months has the names and short names in English, German, French, Spanish, Italian, Portuguese and Dutch.
var months = numbered(
	"january jan januar jänner janvier janv enero ene gennaio gen janeiro januari",
	"february feb februar février févr fév febrero febbraio fevereiro fev februari",
	"march mar märz mär mrz mars marzo março maart mrt",
	"april apr avril avr abril abr aprile",
	"may mai mayo maggio mag maio mei",
	"june jun juni juin junio giugno giu junho",
	"july jul juli juillet juil julio luglio lug julho",
	"august aug août agosto ago augustus",
	"september sep sept septembre septiembre settembre set setembro",
	"october oct oktober okt octobre octubre ottobre ott outubro out",
	"november nov novembre noviembre novembro",
	"december dec dezember dez décembre déc diciembre dic dicembre dezembro",
)

var weekdays = numbered("monday mon", "tuesday tue", "wednesday wed", "thursday thu", "friday fri", "saturday sat", "sunday sun")

func numbered(groups ...string) map[string]int {
	numbers := map[string]int{}
	for i, group := range groups {
		for name := range strings.FieldsSeq(group) {
			numbers[name] = i + 1
		}
	}
	return numbers
}

// lookUp returns a name's number, or 0.
func lookUp(names map[string]int, name string) int {
	var lower [12]byte
	if len(name) < 3 || len(name) > len(lower) {
		return 0
	}
	for i := range len(name) {
		lower[i] = name[i]
		if name[i] != 0xc3 { // this also lowers the second byte of Ä, É and the like
			lower[i] = toLower(name[i])
		}
	}
	return names[string(lower[:len(name)])]
}

func cutLetters(text string) (letters, rest string) {
	end := 0
	for end < len(text) && (isLetter(text[end]) || text[end] >= utf8.RuneSelf) {
		end++
	}
	return text[:end], text[end:]
}

func cutWeekday(text string) string {
	name, rest := cutLetters(text)
	if strings.HasPrefix(rest, ", ") && lookUp(weekdays, name) > 0 {
		return rest[2:]
	}
	return text
}
