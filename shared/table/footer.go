package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/internal/words"
	"sluice/shared/schema"
	"sluice/shared/text"

	"sluice/shared/format"
	"sluice/shared/record"
)

// findFooter moves the end of the frame up past the totals and notes.
func (p *part) findFooter(ctx context.Context, d *draft) error {
	tail, err := p.linesUpTo(p.top, p.end)
	if err != nil || len(tail) == 0 {
		return err
	}
	head, err := p.linesFrom(p.top, min(tail[0].Index, p.top+sampleRows))
	if err != nil {
		return err
	}
	f := p.newFooter(slices.Concat(head, tail))
	if f.width < 2 {
		if start := f.startUnderList(len(head)); start < len(f.lines) && !p.declared {
			p.end = f.lines[start].Index
		}
		return nil
	}
	added, err := p.findTotals(ctx, d, f.left, f.width)
	if err != nil {
		return err
	}
	f.totals = added.found
	start := len(f.lines)
	if !p.declared {
		start = f.start(len(head))
	}
	for index := range f.totals {
		p.aside[index] = totalsRow
	}
	if start < len(f.lines) {
		p.end = f.lines[start].Index
		p.keepProperties(f.lines[start:])
	}
	doubted := slices.DeleteFunc(added.doubted, func(l line) bool { return l.Index >= p.end || f.totals[l.Index] })
	if len(doubted) > 0 && (doubted[0].Index < p.end-1 || !saysTotal(doubted[0])) {
		p.warnf("%s is read as a record, though %s may be a total; if it is, remove it or set `last_row`", p.place(doubted[0].Number), text.Quote(doubted[0].lead()))
	}
	p.doubtLast(f.lines[:start])
	return p.checkSecondTable(f.lines[len(head):start])
}

// saysTotal reports whether the line is a totals word and nothing but values.
func saysTotal(l line) bool { return totalsLabel(l.Cells) == l.first && l.values == l.filled-1 }

// doubtLast looks at the last row that was kept.
func (p *part) doubtLast(kept []line) {
	if len(kept) == 0 {
		return
	}
	last := kept[len(kept)-1]
	switch fate, _ := p.sort(&last.Row); {
	case fate == Rejected && last.Fault == "" && len(last.Cells) < p.fields && last.Index == p.count-1:
		p.cut = fmt.Sprintf("%s: the last row has %d of the table's %d fields, so the file seems cut short; send it again, or set `trailer` or `last_row` if that line is no record",
			p.place(last.Number), len(last.Cells), p.fields)
	case fate == Record && saysTotal(last):
		p.warnf("%s is read as a record: it says %s, but does not sum the rows above; set `last_row` to leave it out", p.place(last.Number), text.Quote(last.lead()))
	}
}

// footer weighs the closing rows of a table against its records.
type footer struct {
	part *part
	// lines are some of the first rows and all of the last.
	lines       []line
	left, width int
	totals      map[int]bool
	// records are the lines that stand for the table, with their habits and usual count of filled cells.
	records []line
	habits  habits
	fill    int
}

func (p *part) newFooter(lines []line) *footer {
	f := &footer{part: p, lines: lines, left: -1}
	for i, name := range p.names {
		if name != "" && i >= p.left && i < p.right {
			if f.width++; f.left < 0 {
				f.left = i
			}
		}
	}
	if f.left < 0 {
		f.left, f.width = lines[0].first, typicalFill(lines)
	}
	return f
}

func (f *footer) learnFrom(lines []line) {
	f.records = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return f.totals[l.Index] || l.isRuler() })
	f.habits, f.fill = habitsOf(f.records), typicalFill(f.records)
	if len(f.records) == 0 {
		f.fill = f.width
	}
}

// start returns where the footer starts: at the first row with evidence, after the last that is like a record.
func (f *footer) start(lowest int) int {
	fullest := 0
	for _, l := range f.lines[:min(len(f.lines), sampleRows)] {
		fullest = max(fullest, l.filled)
	}
	f.learnFrom(slices.DeleteFunc(slices.Clone(f.lines), func(l line) bool {
		return l.filled*2 <= fullest || l.filled == 1 || l.isLabelled() || l.isPair() && fullest > 2
	}))
	start := len(f.lines)
	for start > lowest && !f.isLikeRecord(f.lines[start-1]) {
		start--
	}
	f.learnFrom(f.lines[:start])
	for start < len(f.lines) && !f.isMarked(f.lines[start]) && !f.standsOut(f.lines[start], start+1 < len(f.lines)) {
		start++
	}
	return start
}

// startUnderList does so for one column, where only remarks that stand apart, or in brackets, can be told from records.
func (f *footer) startUnderList(lowest int) int {
	start := len(f.lines)
	for start > lowest && (f.lines[start-1].isRemark() || f.lines[start-1].isRuler()) {
		start--
	}
	if slices.ContainsFunc(f.lines[:start], line.isRemark) {
		return len(f.lines)
	}
	for start < len(f.lines) && !f.lines[start].gap && !strings.HasPrefix(f.lines[start].lead(), "(") {
		start++
	}
	return start
}

func (l line) isRemark() bool { return isComment(l.lead()) || noteStart.MatchString(l.lead()) }

func (f *footer) isLikeRecord(l line) bool {
	fits, misfits := f.compare(l)
	switch {
	case f.isMarked(l):
		return false
	case l.Fault != "", f.suits(l, f.left), f.hasKey(l):
		return true
	case l.filled*2 <= f.fill, l.isPair() && f.fill > 2:
		return false
	case l.filled == 1 && l.gap:
		return false
	default:
		return misfits == 0 || fits >= misfits
	}
}

// suits reports whether the cell at that position is a value or a code, as those of the records are.
func (f *footer) suits(l line, position int) bool {
	h := f.habits.at(position)
	return l.look(position) == h.usual() && h.usual() != blank || h.holdsCodes() && shapeOf(l.text(position)) != ""
}

// hasKey reports whether the line has what looks like a key in each of the key's columns.
func (f *footer) hasKey(l line) bool {
	keys := f.part.options.Shape.IDKeys
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool {
		name := cmp.Or(f.part.options.Shape.Columns[key].From, key)
		position := slices.IndexFunc(f.part.names, func(other string) bool { return record.SameName(name, other) })
		return position < 0 || !f.suits(l, position)
	})
}

// compare counts the line's values that suit their columns, and its words that stand in columns of values.
func (f *footer) compare(l line) (fits, misfits int) {
	for i, look := range l.looks {
		switch usual := f.habits.at(i).usual(); {
		case usual == blank:
		case look == usual:
			fits++
		case look == wordy:
			misfits++
		}
	}
	return fits, misfits
}

// isMarked reports whether the line says itself that it is no record.
func (f *footer) isMarked(l line) bool {
	if f.totals[l.Index] || l.isRuler() || f.isMergedAcross(l) {
		return true
	}
	if summaryWords.Has(l.lead()) && f.followsTotal(l) || totalsLabel(l.Cells) == l.first && f.habits.at(l.first).usual() != blank && !slices.Contains(l.looks[l.first+1:], wordy) {
		f.totals[l.Index] = true
		return true
	}
	alone := l.filled == 1 || f.isShort(l) && l.values == 0
	// What the first record does too is no mark.
	first := f.lines[0]
	if first.Index == l.Index || first.filled == 1 && f.width > 1 {
		first = line{}
	}
	return alone && l.isRemark() && !first.isRemark() ||
		l.isLabelled() && (l.filled <= 2 || l.filled*2 <= f.width) && !first.isLabelled()
}

func (f *footer) followsTotal(l line) bool {
	return slices.ContainsFunc(f.lines, func(above line) bool {
		return f.totals[above.Index] && above.Index < l.Index && l.Index-above.Index <= 5
	})
}

func (f *footer) isShort(l line) bool {
	return f.part.details.Layout == format.Delimited && len(l.Cells) < f.part.fields
}

func (f *footer) isMergedAcross(l line) bool {
	across := func(l line) bool {
		return slices.ContainsFunc(f.part.details.Merged, func(m format.Range) bool { return m.Top == l.Number && m.Left == l.first+1 && m.Right > m.Left })
	}
	return l.filled == 1 && across(l) && (f.lines[0].filled == 1 || !across(f.lines[0]))
}

// standsOut reports whether the line differs from all the records in a way that no record would.
func (f *footer) standsOut(l line, followed bool) bool {
	if len(f.records) == 0 {
		return l.filled == 1 && isSentence(l.lead())
	}
	first, lead := f.habits.at(f.left), l.lead()
	fits, _ := f.compare(l)
	switch sparse := l.filled*2 < f.fill || l.filled == 1; {
	case l.first > f.left && sparse && f.fill > 2 && len(f.records) > 1 && first.filled == len(f.records):
		return true
	case l.gap && (f.isShort(l) || l.filled == 1 && (isSentence(lead) || noteHeading.MatchString(lead))):
		return true
	case l.gap && l.isPair() && l.first <= f.left && f.fill > 2 && shapeOf(lead) == "" && !slices.ContainsFunc(f.records, line.isPair):
		return true
	case l.filled == 1 && l.first == f.left && first.holdsCodes() && first.codes > 1 && strings.Count(lead, " ") > 1:
		return true
	case sparse, l.gap && followed && l.mayBeHeader() && fits == 0:
		return f.hasMisplacedWord(l, l.end)
	default:
		return l.isPair() && l.first == f.left && (f.fill > 2 || l.gap || !f.part.isText(f.left)) && f.hasMisplacedWord(l, l.first+1)
	}
}

// hasMisplacedWord reports whether a word, before that position, stands where the records have only values.
// What may be a code or the start of a value does not count.
func (f *footer) hasMisplacedWord(l line, end int) bool {
	for i, look := range l.looks[:end] {
		h, text := f.habits.at(i), l.text(i)
		if look != wordy || h.usual() == blank || h.words > 0 || isDigit(text[0]) {
			continue
		}
		isKey := l.filled > 1 && !l.gap && f.part.isText(i)
		isToken := !strings.Contains(text, " ") && (isKey || shapeOf(text) != "" || text == strings.ToUpper(text))
		if !isToken || h.usual() == temporal {
			return true
		}
	}
	return false
}

// isText reports whether the column at that position is text whatever it looks like.
func (p *part) isText(position int) bool {
	if position >= len(p.names) {
		return false
	}
	name := p.names[position]
	same := func(other string) bool { return record.SameName(name, other) }
	for stored, column := range p.options.Shape.Columns {
		if (same(stored) || same(column.From)) && column.Type != "" {
			return column.Type == record.TypeString
		}
	}
	return words.SuggestsCode(name) || slices.ContainsFunc(p.options.Shape.IDKeys, same) ||
		slices.ContainsFunc(p.options.Remembered.Columns, func(c schema.ProfiledColumn) bool { return c.Type == record.TypeString && same(c.Name) })
}
