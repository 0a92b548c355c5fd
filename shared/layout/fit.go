package layout

import (
	"slices"

	"sluice/shared/internal/classify"
)

// sampleRows is how many of the rows under a header show what its columns hold.
const sampleRows = 20

// profile is what the columns hold in the rows that are plainly records.
type profile struct {
	// rows counts those records, and width is the most cells that one of the first fills.
	rows, width int
	// classes counts the cells of each class, by position.
	classes [][classify.Value + 1]int
	shapes  map[shapeAt]int
}

type shapeAt struct {
	position int
	shape    string
}

func profileOf(lines []line) profile {
	p := profile{width: mostFilled(lines[:min(len(lines), sampleRows)]), shapes: map[shapeAt]int{}}
	for _, l := range lines {
		if p.isSparse(l) || l.IsLabelled() || l.IsRule() || l.StartsAsTotal() || classify.MayBeSubtotal(&l.Row) {
			continue
		}
		p.rows++
		p.classes = extend(p.classes, l.End)
		for i, shape := range l.Shapes[:l.End] {
			if l.Classes[i] == classify.Blank {
				continue
			}
			p.classes[i][l.Classes[i]]++
			p.shapes[shapeAt{position: i, shape: shape}]++
			if shape == classify.YearShape {
				p.shapes[shapeAt{position: i, shape: classify.NumberShape}]++
			}
		}
	}
	return p
}

// isSparse reports whether the line has at most half the cells of a record, or only two that stand side by side.
func (p profile) isSparse(l line) bool { return l.Filled*2 <= p.width || l.IsPair() && p.width > 2 }

func (p profile) at(position int) [classify.Value + 1]int {
	if position >= len(p.classes) {
		return [classify.Value + 1]int{}
	}
	return p.classes[position]
}

// filled counts the records that fill the column.
func (p profile) filled(position int) int {
	counts := p.at(position)
	return counts[classify.Word] + counts[classify.Code] + counts[classify.Value]
}

// hasGap reports whether the line leaves a column empty that most records fill.
func (p profile) hasGap(l line) bool {
	for position := range p.classes {
		if l.Class(position) == classify.Blank && p.filled(position)*2 > p.rows {
			return true
		}
	}
	return false
}

// matches reports whether the cell has the shape of most in its column. Words share one by chance, so one row is too few.
func (p profile) matches(l line, position int) bool {
	if l.Class(position) == classify.Blank || l.Shapes[position] == "" {
		return false
	}
	count := p.shapes[shapeAt{position: position, shape: l.Shapes[position]}]
	return count*2 > p.filled(position) && (count > 1 || l.Class(position) != classify.Word)
}

// clashes reports whether the cell is a word where no record has one, or a code where all have values.
func (p profile) clashes(l line, position int) bool {
	class := l.Class(position)
	counts := p.at(position)
	return (class == classify.Word || class == classify.Code) && counts[classify.Word] == 0 && counts[class] == 0 && p.filled(position) > 0
}

// fit counts a line's cells that match their columns, those that clash, and the others that stand where records have something.
type fit struct{ matches, clashes, others int }

// fit is the one test of whether a line is like the records.
func (p profile) fit(l line) fit {
	var f fit
	for position := l.First; position < l.End; position++ {
		switch {
		case p.matches(l, position):
			f.matches++
		case p.clashes(l, position):
			f.clashes++
		case l.Class(position) != classify.Blank && p.filled(position) > 0:
			f.others++
		}
	}
	return f
}

// isPossible reports whether the line could be a record.
func (f fit) isPossible() bool { return f.clashes == 0 || f.clashes < f.matches+f.others }

// isLikely reports whether the line is more like a record than like a header.
func (f fit) isLikely() bool { return f.matches > 0 && f.matches >= f.clashes }

func mostFilled(lines []line) int {
	most := 0
	for _, l := range lines {
		most = max(most, l.Filled)
	}
	return most
}

// extend appends zero values to a slice that is shorter than length.
func extend[E any](s []E, length int) []E {
	return append(s, slices.Repeat(make([]E, 1), max(length-len(s), 0))...)
}
