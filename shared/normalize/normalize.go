// Package normalize gives one form to the ways in which people write the same name, identifier or VAT number.
//
// Its results are stored in tables and indexes, so a change to them is a change of format.
package normalize

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Kind names a normaliser in a job. The zero Kind leaves values as they are.
type Kind string

// The normalisers.
const (
	Text Kind = "text" // lower case without accents or punctuation, and one space between words
	ID   Kind = "id"   // upper-case letters and digits only
	VAT  Kind = "vat"  // as ID; in matching, the country prefix is optional
)

// Apply returns the normalised value, which is empty if value has no letter or digit.
func (k Kind) Apply(value string) string {
	switch k {
	case Text:
		return string(AppendText(nil, value))
	case ID, VAT:
		return identifier(value)
	default:
		return value
	}
}

// Key returns what to look a value up by: values that match have the same key.
// Two VAT numbers of different countries may share a key too, so confirm a hit with Match.
func (k Kind) Key(value string) string {
	normal := k.Apply(value)
	switch k {
	case Text:
		return joinWords(normal)
	case VAT:
		_, number := splitVAT(normal)
		return number
	default:
		return normal
	}
}

// Match reports whether a and b are the same value. An empty value matches nothing.
func (k Kind) Match(a, b string) bool {
	key := k.Key(a)
	if key == "" || key != k.Key(b) {
		return false
	}
	if k != VAT {
		return true
	}
	countryA, _ := splitVAT(identifier(a))
	countryB, _ := splitVAT(identifier(b))
	return countryA == countryB || countryA == "" || countryB == ""
}

func identifier(value string) string {
	return strings.Map(func(r rune) rune {
		if !isWordRune(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKC.String(value))
}

// isWordRune includes marks, which are the vowels of Indian scripts and Thai.
func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}
