package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/record"
)

// maxOutlineNumbers bounds the memory of one column. Later numbers are still compared with these.
const maxOutlineNumbers = 1024

// outline finds codes such as 1.1 and 1.10, which would become one number.
type outline struct {
	// ruledOut says that the column has a number that is no such code, such as -1 or 0.12345.
	ruledOut bool
	// hasHundredths says that it has one such as 1.05, which is more often a decimal.
	hasHundredths bool
	// spellings has the first spelling of each number, by its shortest.
	spellings map[string]counter
	// collision is a number that has been spelled in two ways, and other is its first spelling.
	collision counter
	other     string

	// A collision takes both a last zero and fractions of several widths, which spares most columns the comparing.
	lastZero counter
	widths   uint8
}

// add takes a number that is not just digits.
func (o *outline) add(spelling string, row RowRef) {
	const longestWhole, longestFraction = 9, 3
	if o.ruledOut {
		return
	}
	whole, fraction, _ := strings.Cut(spelling, ".")
	if fraction == "" || len(fraction) > longestFraction || len(whole) > longestWhole || !record.AllDigits(whole) || !record.AllDigits(fraction) {
		*o = outline{ruledOut: true}
		return
	}
	o.hasHundredths = o.hasHundredths || len(fraction) > 1 && fraction[0] == '0'
	if o.lastZero.count == 0 && losesZero(spelling) {
		o.lastZero = counter{count: 1, row: row, text: strings.Clone(spelling)}
	}
	o.widths |= 1 << len(fraction)
	mayCollide := o.lastZero.count > 0 && o.widths != 1<<len(fraction)
	if o.collision.count == 0 && (mayCollide || len(o.spellings) < maxOutlineNumbers) {
		o.compare(spelling, row)
	}
}

func (o *outline) compare(spelling string, row RowRef) {
	number := strings.TrimRight(spelling, "0")
	first, known := o.spellings[number]
	switch {
	case strings.HasSuffix(number, "."): // 1.0 and 1.00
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
	o.hasHundredths = o.hasHundredths || other.hasHundredths
	o.widths |= other.widths
	if o.lastZero.count == 0 {
		o.lastZero = other.lastZero
	}
	if o.collision.count == 0 {
		o.collision = other.collision
		o.other = other.other
	}
	for _, number := range slices.Sorted(maps.Keys(other.spellings)) {
		spelling := other.spellings[number]
		o.add(spelling.text, spelling.row)
	}
}

// example returns a number that would become another, if there is one, and words that for a message.
// Where there are too many to compare, it is enough that they count on as 1.9 and 1.10 do, and that none is like 1.05.
func (o *outline) example() (counter, string) {
	const oneDigit = 1 << 1
	countsOn := len(o.spellings) == maxOutlineNumbers && !o.hasHundredths && o.widths&oneDigit != 0
	if o.collision.count == 0 && countsOn {
		return o.lastZero, "would lose its last zero"
	}
	return o.collision, "and " + strconv.Quote(o.other) + " would be one number"
}

// losesZero reports whether a number has a zero after the other digits of its fraction, as 1.10 has.
func losesZero(spelling string) bool {
	trimmed := strings.TrimRight(spelling, "0")
	return len(trimmed) < len(spelling) && strings.Contains(trimmed, ".") && !strings.HasSuffix(trimmed, ".")
}
