package anomaly

import (
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"sluice/shared/finding"
	"sluice/shared/record"
)

// value is what the sample keeps of a record's value. The zero value is an empty cell.
type value struct {
	// text is clipped, but hash and length, in characters, are those of the whole.
	text   string
	hash   uint64
	length int32
	// A number has itself as its magnitude, and a date or a time its count of days.
	isNumber, isDate bool
	magnitude        float64
}

func valueOf(v record.Value) value {
	if isEmpty(v) {
		return value{}
	}
	kept := value{text: clip(v.String()), hash: xxh3.HashString(v.Text), length: int32(utf8.RuneCountInString(v.Text))}
	kept.magnitude, kept.isNumber = parseNumber(v)
	if !kept.isNumber {
		kept.magnitude, kept.isDate = parseDays(v.Text)
	}
	return kept
}

func isEmpty(v record.Value) bool { return v.Text == "" || v.Kind == record.Null }

func (v value) isEmpty() bool { return v.length == 0 }

func (v value) hasMagnitude() bool { return v.isNumber || v.isDate }

// exactDigits is how many digits a float, and so a spreadsheet, keeps of a number.
const exactDigits = 15

// parseNumber also reads a number that is stored as text, unless it has the leading zero or the length of an identifier.
func parseNumber(v record.Value) (float64, bool) {
	if v.Kind != record.Number && !isNumberText(v.Text) {
		return 0, false
	}
	number, err := strconv.ParseFloat(v.Text, 64)
	return number, err == nil
}

func isNumberText(text string) bool {
	if text == "" || len(text) > exactDigits || len(text) > 1 && text[0] == '0' && text[1] != '.' {
		return false
	}
	for i := range len(text) {
		if !isDigit(text[i]) && text[i] != '.' && (i > 0 || text[i] != '-') {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func parseDays(text string) (float64, bool) {
	const secondsPerDay = 24 * 60 * 60
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if len(text) < len(layout) || text[4] != '-' {
			continue
		}
		moment, err := time.Parse(layout, text[:len(layout)])
		if err == nil {
			return float64(moment.Unix()) / secondsPerDay, true
		}
	}
	return 0, false
}

// distance is 0 between equal values, the difference between magnitudes, and infinite between any others.
func distance(a, b value) float64 {
	switch {
	case a.hash == b.hash:
		return 0
	case a.hasMagnitude() && b.hasMagnitude():
		return math.Abs(a.magnitude - b.magnitude)
	default:
		return math.Inf(1)
	}
}

// follows reports whether an old value is much closer to one new value than to another.
// It so traces a value to its new place even if it has changed a little on the way.
func (v value) follows(near, far value) bool {
	const factor = 4
	if v.isEmpty() || far.isEmpty() && v.hash != near.hash {
		return false
	}
	return factor*distance(v, near) < distance(v, far)
}

// cell is one column of a sampled row.
type cell struct {
	key           string
	before, after value
	// above and below are the new values of the rows next to it in the file.
	above, below value
}

func (c *cell) isChanged() bool { return c.before.hash != c.after.hash }

func oldValue(c *cell) value { return c.before }
func newValue(c *cell) value { return c.after }

// cells are in order of their keys' hashes.
type cells []*cell

func (cs cells) where(test func(*cell) bool) cells {
	var chosen cells
	for _, c := range cs {
		if test(c) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// filled returns the cells that have both an old and a new value.
func (cs cells) filled() cells {
	return cs.where(func(c *cell) bool { return !c.before.isEmpty() && !c.after.isEmpty() })
}

// measurable returns the cells whose old and new values both have a magnitude.
func (cs cells) measurable() cells {
	return cs.where(func(c *cell) bool { return c.before.hasMagnitude() && c.after.hasMagnitude() })
}

// distinct counts the different values on one side, such as oldValue.
func (cs cells) distinct(side func(*cell) value) int {
	seen := map[uint64]bool{}
	for _, c := range cs {
		seen[side(c).hash] = true
	}
	return len(seen)
}

// commonest returns the cells that have the most frequent value on one side.
func (cs cells) commonest(side func(*cell) value) cells {
	groups := map[uint64]cells{}
	var largest cells
	for _, c := range cs {
		group := append(groups[side(c).hash], c)
		groups[side(c).hash] = group
		if len(group) > len(largest) {
			largest = group
		}
	}
	return largest
}

func (cs cells) magnitudes(side func(*cell) value) []float64 {
	magnitudes := make([]float64, len(cs))
	for i, c := range cs {
		magnitudes[i] = side(c).magnitude
	}
	return magnitudes
}

func (cs cells) examples() []finding.Example {
	var examples []finding.Example
	for _, c := range cs[:min(len(cs), finding.MaxExamples)] {
		examples = append(examples, finding.Example{Key: c.key, Before: c.before.text, After: c.after.text})
	}
	return examples
}
