package plan

import (
	"fmt"
	"strings"
	"unicode"

	"sluice/shared/fault"
	"sluice/shared/record"
)

// A delimited file that is cut inside its last value still has all its fields. What shows
// is that the line end is gone, and that the value is the start of the one that is stored.

func (p *Plan) noticeCut(e entry, stored record.Item) {
	if !p.file.LineEnded {
		return
	}
	for _, end := range p.file.Table.Unterminated {
		if end.Part != e.part || end.Number != e.number {
			continue
		}
		now, was := e.item.Get(end.Column), stored.Get(end.Column)
		if rest, starts := strings.CutPrefix(unpunctuated(was.Text), unpunctuated(now.Text)); starts && rest != "" {
			p.findings.cut = fmt.Sprintf("%s: column %q ends at %.60q where the dataset has %.60q", p.place(e.part, e.number), end.Column, now.Text, was.Text)
		}
	}
}

// unpunctuated lets 5.00 be the start of 5.000,50.
func unpunctuated(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) {
			return -1
		}
		return r
	}, text)
}

func (p *Plan) judgeEnd() error {
	const noLineEnd = "the line has no line end as the last file's had, so the file may be cut short"
	if !p.file.LineEnded {
		return nil
	}
	if p.findings.cut != "" && !p.file.Force {
		return fault.Refusalf("%s, and %s; send it again or, if it is whole, end the line or use --force", p.findings.cut, noLineEnd)
	}
	for _, end := range p.file.Table.Unterminated {
		p.warnf("%s: %s; check its last value, and set `trailer` to have every cut refused", p.place(end.Part, end.Number), noLineEnd)
	}
	return nil
}
