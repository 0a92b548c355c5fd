package plan

import (
	"fmt"
	"strings"
	"unicode"

	"sluice/shared/record"
)

// noteCutValue looks for the mark of a delimited file that is cut inside its last value. It still has
// all its fields, but the line end is gone, and the value is the start of the one that is stored.
func (c *comparison) noteCutValue(e entry, stored record.Item) {
	for _, last := range c.rules.unterminated {
		if last.Part != e.part || last.Number != e.number {
			continue
		}
		now, was := e.item.Get(last.Column).Text, stored.Get(last.Column).Text
		rest, isPrefix := strings.CutPrefix(withoutPunctuation(was), withoutPunctuation(now))
		if isPrefix && rest != "" {
			c.plan.CutValue = fmt.Sprintf("%s: column %q ends at %.60q where the dataset has %.60q", c.place(e), last.Column, now, was)
		}
	}
}

// withoutPunctuation lets 5.00 be the start of 5.000,50.
func withoutPunctuation(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) {
			return -1
		}
		return r
	}, text)
}
