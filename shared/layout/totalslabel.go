package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/words"
)

// totalsLabel returns the position of a cell such as "Total", "Total amount" or "Total: 12 lines", or -1.
func totalsLabel(cells []format.Cell) int {
	return slices.IndexFunc(cells, func(c format.Cell) bool {
		if c.Text == "" || isDigit(c.Text[0]) {
			return false
		}
		label, _, _ := strings.Cut(c.Text, ":")
		word, rest, _ := strings.Cut(label, " ")
		return totalsWords.Has(strings.Trim(label, "*= ")) || totalsWords.Has(word) && words.IsQuantity(rest)
	})
}

// mayBeSubtotal reports whether the row has a gap, and starts with a label such as "Subtotal" or "North Total", or starts with stars.
// It runs on every row, so it is quick to say no.
func mayBeSubtotal(cells []format.Cell) bool {
	label := -1
	hasGap := false
	for i := range cells {
		kind := cells[i].Kind
		switch {
		case kind == format.Empty:
			hasGap = true
		case label < 0 && isStars(cells[i].Text):
			return true
		case label < 0:
			label = i
		case (kind == format.Untyped || kind == format.String) && isLetter(cells[i].Text[0]):
			return false
		}
	}
	if !hasGap || label < 0 {
		return false
	}
	text := strings.Trim(cells[label].Text, ":*= ")
	firstWord, _, _ := strings.Cut(text, " ")
	lastWord := text[strings.LastIndexByte(text, ' ')+1:]
	return totalsWords.Has(strings.TrimSuffix(firstWord, ":")) || totalsWords.Has(lastWord)
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

// isStars reports whether text is SAP's mark of a total, which has a star for each level.
func isStars(text string) bool { return text != "" && text[0] == '*' && strings.Trim(text, "*") == "" }
