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
	// filled counts their cells by position, but for placeholders. cells does so by class or by shape as well.
	filled map[int]int
	cells  map[cellKind]int
}

type cellKind struct {
	position int
	class    classify.Class
	shape    string
}

func profileOf(lines []line) profile {
	p := profile{width: classify.MostFilled(lines[:min(len(lines), sampleRows)]), filled: map[int]int{}, cells: map[cellKind]int{}}
	for _, l := range lines {
		if p.isSparse(l) || l.IsLabelled() || l.IsRule() || l.StartsAsTotal() || classify.MayBeSubtotal(&l.Row) {
			continue
		}
		p.rows++
		for _, i := range l.Row.Filled {
			if l.Classes[i] == classify.Placeholder {
				continue
			}
			p.filled[i]++
			p.cells[cellKind{position: i, class: l.Classes[i]}]++
			p.cells[cellKind{position: i, shape: l.Shapes[i]}]++
			if l.Shapes[i] == classify.YearShape {
				p.cells[cellKind{position: i, shape: classify.NumberShape}]++
			}
		}
	}
	return p
}

func (p profile) count(position int, class classify.Class) int {
	return p.cells[cellKind{position: position, class: class}]
}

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

// matches reports whether the cell has the shape of most in its column. Words share one by chance, so one row is too few.
func (p profile) matches(l line, position int) bool {
	if l.Class(position) == classify.Blank || l.Shapes[position] == "" {
		return false
	}
	count := p.cells[cellKind{position: position, shape: l.Shapes[position]}]
	return count*2 > p.filled[position] && (count > 1 || l.Class(position) != classify.Word)
}

// clashes reports whether the cell is a word where no record has one, or a code where all have values.
func (p profile) clashes(l line, position int) bool {
	class := l.Class(position)
	isText := class == classify.Word || class == classify.Code
	return isText && p.filled[position] > 0 && p.count(position, classify.Word)+p.count(position, class) == 0
}

// fit counts a line's cells that match their columns, those that clash, and the others that stand where records have something.
type fit struct{ matches, clashes, others int }

// fit is the one test of whether a line is like the records.
func (p profile) fit(l line) fit {
	var f fit
	for _, position := range l.Row.Filled {
		switch {
		case p.matches(l, position):
			f.matches++
		case p.clashes(l, position):
			f.clashes++
		case p.filled[position] > 0:
			f.others++
		}
	}
	return f
}

// isPossible reports whether the line could be a record.
func (f fit) isPossible() bool { return f.clashes == 0 || f.clashes < f.matches+f.others }

// isLikely reports whether the line is more like a record than like a header.
func (f fit) isLikely() bool { return f.matches > 0 && f.matches >= f.clashes }
