package normalize

import (
	"slices"
	"strings"
	"unicode"
)

// noValuePhrases are what people and programs write for a value that they lack, as Text normalises them.
// Initials need their punctuation, since NA is Namibia and ND is North Dakota.
var noValuePhrases = []string{
	"n a", "nan", "nil", "none", "null", "undefined", "unknown", "missing", "tba", "tbc", "tbd",
	"not applicable", "not available", "not provided",
	"k a", "kein", "keine", "keine angabe", "unbekannt", "entfallt", "nicht vorhanden",
	"n c", "aucun", "aucune", "inconnu", "neant",
	"n v t", "nvt", "geen", "onbekend",
	"n d", "desconocido", "ninguno", "no aplica", "nessuno", "sconosciuto", "desconhecido", "nenhum",
}

// longRun is the fewest equal digits that mark a number as made up, whatever letters go with them.
const longRun = 6

// IsPlaceholder reports whether a value is empty or only says that there is none, as "N/A" does.
func (k Kind) IsPlaceholder(value string) bool {
	switch k {
	case VAT:
		return isDummyVAT(value)
	case ID:
		return isDummyID(identifier(value)) || saysNoValue(value)
	default:
		return saysNoValue(value)
	}
}

func saysNoValue(value string) bool {
	const longestPhrase = 20 // spares most names the normalising
	if consistsOf(value, "-–—?._/* ") {
		return true
	}
	return len(value) <= longestPhrase && slices.Contains(noValuePhrases, Text.Apply(value))
}

// isDummyVAT needs no phrases, since every VAT number has digits.
func isDummyVAT(value string) bool {
	digits := digitsOf(value)
	return consistsOf(digits, "0") || len(digits) >= longRun && consistsOf(digits, "9")
}

func isDummyID(id string) bool {
	digits := digitsOf(id)
	isZeroed := len(digits) >= longRun && consistsOf(digits, "0")
	return isZeroed || consistsOf(id, "0X") || id == "NA"
}

func digitsOf(value string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsDigit(r) {
			return -1
		}
		return r
	}, value)
}

// consistsOf is also true of an empty text.
func consistsOf(text, characters string) bool { return strings.Trim(text, characters) == "" }
