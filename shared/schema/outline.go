package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/record"
)

// maxOutlineNumbers bounds the memory of one column. Later numbers are still compared with these.
const maxOutlineNumbers = 1024

// outline finds codes such as 1.1 and 1.10, which would become one number.
type outline struct {
	// ruledOut says that the column has a number that no outline has, such as -1 or 1.05.
	ruledOut bool
	// spellings has the first spelling of each number whose fraction is one digit and any zeros.
	spellings map[string]counter
	// collision is a number that has been spelled in two ways, and other is its second spelling.
	collision counter
	other     string
}

// add takes a number that is not just digits.
func (o *outline) add(cell format.Cell, row RowRef) {
	if o.ruledOut {
		return
	}
	whole, fraction, _ := strings.Cut(cell.Text, ".")
	if !isOrdinal(whole) || !isOrdinal(fraction) {
		*o = outline{ruledOut: true}
		return
	}
	if strings.Trim(fraction[1:], "0") == "" {
		o.compare(cell.Text, row)
	}
}

func isOrdinal(text string) bool {
	const longest = 9
	return text != "" && len(text) <= longest && record.AllDigits(text) && (text[0] != '0' || len(text) == 1)
}

func (o *outline) compare(spelling string, row RowRef) {
	number := spelling[:strings.IndexByte(spelling, '.')+2]
	first, known := o.spellings[number]
	switch {
	case o.collision.count > 0:
	case known && first.text != spelling:
		o.collision = counter{count: 1, row: row, text: strings.Clone(spelling)}
		o.other = first.text
	case !known && len(o.spellings) < maxOutlineNumbers:
		if o.spellings == nil {
			o.spellings = map[string]counter{}
		}
		kept := strings.Clone(spelling)
		o.spellings[kept[:len(number)]] = counter{count: 1, row: row, text: kept}
	}
}

func (o *outline) merge(other *outline) {
	if o.ruledOut || other.ruledOut {
		*o = outline{ruledOut: true}
		return
	}
	if other.collision.count > 0 {
		o.collision = other.collision
		o.other = other.other
		return
	}
	for _, number := range slices.Sorted(maps.Keys(other.spellings)) {
		spelling := other.spellings[number]
		o.compare(spelling.text, spelling.row)
	}
}

// cause words a collision for a message.
func (o *outline) cause() string { return "and " + strconv.Quote(o.other) + " would be one number" }

// losesZero reports whether a number has a zero at the end of its fraction, as 1.10 has.
func losesZero(text string) bool {
	return strings.HasSuffix(text, "0") && strings.Contains(text, ".") && !strings.HasSuffix(text, ".0")
}
