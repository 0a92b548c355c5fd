package layout

import (
	"sluice/shared/internal/classify"
)

// sampleRows is how many of the rows under a header show what its columns hold.
const sampleRows = 20

// profile is what the columns hold in the rows that are plainly records.
type profile struct {
	// rows counts those records, and width is the most cells that one of the first fills.
	rows, width int
	// filled counts their cells by position, but for placeholders. traits counts the cells that have each trait.
	filled map[int]int
	traits map[trait]int
}

// trait is something that the cells at a position may share. One of the other fields is set.
type trait struct {
	position           int
	class              classify.Class
	shape, style, text string
	isProse            bool
}

func profileOf(lines []line) profile {
	p := profile{width: classify.MostFilled(lines[:min(len(lines), sampleRows)]), filled: map[int]int{}, traits: map[trait]int{}}
	for _, l := range lines {
		if p.isSparse(l) || l.IsLabelled() || l.IsRule() || l.StartsAsTotal() || l.HasOnlyTypes() || classify.MayBeSubtotal(&l.Row) {
			continue
		}
		p.rows++
		for _, position := range l.Row.Filled {
			p.add(l, position)
		}
	}
	return p
}

func (p profile) add(l line, position int) {
	class, text := l.Class(position), l.Text(position)
	p.traits[trait{position: position, text: text}]++
	if class == classify.Placeholder {
		return
	}
	p.filled[position]++
	p.traits[trait{position: position, class: class}]++
	p.traits[trait{position: position, shape: l.Shapes[position]}]++
	if class != classify.Value {
		p.traits[trait{position: position, style: classify.Style(text)}]++
	}
	if l.Filled > 1 && classify.IsProse(text) {
		p.traits[trait{position: position, isProse: true}]++
	}
}

func (p profile) count(position int, class classify.Class) int {
	return p.traits[trait{position: position, class: class}]
}

func (p profile) mostHave(t trait) bool { return p.traits[t]*2 > p.filled[t.position] }

// isSparse reports whether the line has at most half the cells of a record, or only two that stand side by side.
func (p profile) isSparse(l line) bool { return l.Filled*2 <= p.width || l.IsPair() && p.width > 2 }

// hasGap reports whether the line leaves a column empty that most records fill.
func (p profile) hasGap(l line) bool {
	for position, filled := range p.filled {
		if l.Class(position) == classify.Blank && filled*2 > p.rows {
			return true
		}
	}
	return false
}

// clashes reports whether the cell is a word where no record has one, or a code where all have values.
func (p profile) clashes(l line, position int) bool {
	class := l.Class(position)
	isText := class == classify.Word || class == classify.Code
	return isText && p.filled[position] > 0 && p.count(position, classify.Word)+p.count(position, class) == 0
}

// fit counts what a line's cells say of it. Matches and hints speak for a record, and names and clashes for a header.
type fit struct{ matches, hints, names, clashes int }

// fit is the one test of whether a line is like the records. It looks at the given positions, or else at all that are filled.
func (p profile) fit(l line, positions ...int) fit {
	if positions == nil {
		positions = l.Row.Filled
	}
	var f fit
	// Years and dates may name columns, if there are several or a name leads them.
	hasPeriods := l.Values < p.width && (l.MayBeHeader() || l.IsName(l.First))
	for _, position := range positions {
		class, text := l.Class(position), l.Text(position)
		style := classify.Style(text)
		recurs := p.traits[trait{position: position, text: text}]
		isName := class != classify.Blank && recurs < 2 && l.IsName(position)
		switch {
		case class == classify.Blank:
		case class >= classify.Code && p.mostHave(trait{position: position, shape: l.Shapes[position]}):
			f.matches++
		case hasPeriods && l.IsPeriod(position):
		case isName && p.clashes(l, position):
			f.names++
			f.clashes++
		case isName:
			f.names++
		case class >= classify.Code && p.mostHave(trait{position: position, class: class}):
			f.matches++
		case class == classify.Value, recurs > 0, style != "" && p.mostHave(trait{position: position, style: style}):
			f.hints++
		case p.clashes(l, position):
			f.clashes++
		}
	}
	return f
}

// signs counts the signs of a header.
func (f fit) signs() int { return f.names + f.clashes }

// isRecord reports whether the line is more like a record than like a header.
// A tie goes to the record, which must not be lost. Hints decide only if nothing speaks for a header.
func (f fit) isRecord() bool { return f.matches+f.hints > 0 && f.matches >= f.signs() }
