// Package text words the parts that messages have in common: counts, lists, quoted and shortened values.
package text

import (
	"fmt"
	"strconv"
	"strings"
)

// Clip shortens a text to that many bytes and marks the cut. The result is a copy, so it keeps no larger buffer alive.
func Clip(text string, length int) string {
	if len(text) <= length {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:length], "") + "…"
}

// ClipRunes shortens a text to that many characters and marks the cut.
func ClipRunes(text string, length int) string {
	count := 0
	for at := range text {
		if count == length {
			return text[:at] + "…"
		}
		count++
	}
	return text
}

// Quote shows the start of a value or a name in quotes.
func Quote(text string) string { return strconv.Quote(Clip(text, 60)) }

// List quotes the first of some names, and counts the rest.
func List(names []string) string {
	const shown = 40
	var list []string
	for _, name := range names[:min(len(names), shown)] {
		list = append(list, Quote(name))
	}
	if len(names) > shown {
		list = append(list, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(list, ", ")
}

// Grouped writes a count in thousands, such as 1,204.
func Grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Count writes a count with its noun, such as 1,204 rows.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}
