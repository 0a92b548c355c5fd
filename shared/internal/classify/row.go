package classify

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/internal/words"
	"sluice/shared/record"
)

// AreRules tells a row of dashes from a record whose values are each a single dash.
func AreRules(cells []format.Cell) bool {
	return !slices.ContainsFunc(cells, func(c format.Cell) bool { return !isRule(c.Text) }) &&
		slices.ContainsFunc(cells, func(c format.Cell) bool { return len(c.Text) > 1 && c.Text != "–" && c.Text != "—" })
}

// IsFilled reports whether the cell is not empty.
func IsFilled(cell format.Cell) bool { return cell.Kind != format.Empty }

// IsLoneWord reports whether only one cell is filled, and not with a code.
func IsLoneWord(row *spool.Row) bool {
	return len(row.Filled) == 1 && (!IsCode(row.Cells[row.Filled[0]].Text) || EndsAsLabel(row.Cells[row.Filled[0]].Text))
}

// RepeatsHeader reports whether a row is the header again, as on each page of a report or in files that were joined.
func RepeatsHeader(cells, header []format.Cell) bool {
	if len(cells) != len(header) || len(header) < 2 {
		return false
	}
	for i := len(cells) - 1; i > 0; i-- {
		if len(cells[i].Text) != len(header[i].Text) || !strings.EqualFold(cells[i].Text, header[i].Text) {
			return false
		}
	}
	return strings.EqualFold(strings.TrimPrefix(cells[0].Text, "\ufeff"), header[0].Text)
}

// HasOnlyNames reports whether the cells are the header's, in any order. It turns most rows down by their first cell.
// Two cells may match by chance.
func HasOnlyNames(cells, header []format.Cell) bool {
	if len(cells) != len(header) || len(header) < 3 || cells[0].Text == "" {
		return false
	}
	first := cells[0].Text
	if !slices.ContainsFunc(header, func(name format.Cell) bool {
		return len(name.Text) == len(first) && strings.EqualFold(name.Text, first)
	}) {
		return false
	}
	surplus := map[string]int{}
	for i := range cells {
		surplus[record.FoldName(cells[i].Text)]++
		surplus[record.FoldName(header[i].Text)]--
	}
	return !slices.ContainsFunc(cells, func(c format.Cell) bool { return surplus[record.FoldName(c.Text)] != 0 })
}

// TotalsLabel returns the position of a cell such as "Total", "Total amount" or "Total: 12 lines", or -1.
func TotalsLabel(cells []format.Cell) int {
	return slices.IndexFunc(cells, func(c format.Cell) bool {
		if c.Text == "" || isDigit(c.Text[0]) {
			return false
		}
		label, _, _ := strings.Cut(c.Text, ":")
		word, rest, _ := strings.Cut(label, " ")
		return totalsWords.Has(strings.Trim(label, "*= ")) || totalsWords.Has(word) && words.IsQuantity(rest)
	})
}

// MayBeSubtotal reports whether the row has a gap, and starts with a label such as "Subtotal" or "North Total", or starts with stars.
// It runs on every row, so it is quick to say no.
func MayBeSubtotal(row *spool.Row) bool {
	if len(row.Filled) == 0 {
		return false
	}
	label := row.Cells[row.Filled[0]].Text
	if isStars(label) || len(row.Filled) == len(row.Cells) {
		return isStars(label)
	}
	for _, position := range row.Filled[1:] {
		cell := row.Cells[position]
		if (cell.Kind == format.Untyped || cell.Kind == format.String) && isLetter(cell.Text[0]) {
			return false
		}
	}
	text := strings.Trim(label, ":*= ")
	firstWord, _, _ := strings.Cut(text, " ")
	lastWord := text[strings.LastIndexByte(text, ' ')+1:]
	return totalsWords.Has(strings.TrimSuffix(firstWord, ":")) || totalsWords.Has(lastWord)
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

func isStars(text string) bool { return text != "" && text[0] == '*' && strings.Trim(text, "*") == "" }
