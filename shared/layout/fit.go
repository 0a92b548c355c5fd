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
	columns     map[int]column
}

// column counts the cells at one position. Placeholders count only among the texts.
type column struct {
	filled                int
	classes               [classify.Value + 1]int
	shapes, styles, texts map[string]int
	lengths               map[int]int
	hasProse              bool
}

func profileOf(lines []line) profile {
	p := profile{width: classify.MostFilled(lines[:min(len(lines), sampleRows)]), columns: map[int]column{}}
	for _, l := range lines {
		if p.isSparse(l) || l.IsLabelled() || l.IsRule() || l.StartsAsTotal() || l.HasOnlyTypes() || classify.MayBeSubtotal(&l.Row) {
			continue
		}
		p.rows++
		for _, position := range l.Row.Filled {
			p.columns[position] = p.columns[position].with(l, position)
		}
	}
	return p
}

func (c column) with(l line, position int) column {
	if c.texts == nil {
		c = column{shapes: map[string]int{}, styles: map[string]int{}, texts: map[string]int{}, lengths: map[int]int{}}
	}
	class, text := l.Class(position), l.Text(position)
	c.texts[text]++
	if class == classify.Placeholder {
		return c
	}
	c.filled++
	c.classes[class]++
	c.lengths[len(text)]++
	c.shapes[l.Shapes[position]]++
	if class != classify.Value {
		c.styles[classify.Style(text)]++
		c.hasProse = c.hasProse || l.Filled > 1 && classify.IsProse(text)
	}
	return c
}

func (c column) isMost(count int) bool { return count*2 > c.filled }

// clashes reports whether a cell of that class is a word where no record has one, or a code where all have values.
func (c column) clashes(class classify.Class) bool {
	isText := class == classify.Word || class == classify.Code
	return isText && c.filled > 0 && c.classes[classify.Word]+c.classes[class] == 0
}

// isSparse reports whether the line has at most half the cells of a record, or only two that stand side by side.
func (p profile) isSparse(l line) bool { return l.Filled*2 <= p.width || l.IsPair() && p.width > 2 }

// hasGap reports whether the line leaves a column empty that most records fill.
func (p profile) hasGap(l line) bool {
	for position, c := range p.columns {
		if l.Class(position) == classify.Blank && c.filled*2 > p.rows {
			return true
		}
	}
	return false
}

// fit counts what a line's cells say of it, with the strongest evidence first.
type fit struct {
	matches, likes, hints int // for a record
	clashes, names        int // for a header
}

// fit is the one test of whether a line is like the records. It looks at the given positions, or else at all that are filled.
func (p profile) fit(l line, positions ...int) fit {
	if positions == nil {
		positions = l.Row.Filled
	}
	var f fit
	// Years and dates may name columns, if there are several or a name leads them.
	hasPeriods := l.Values < p.width && (l.MayBeHeader() || l.IsName(l.First))
	// Capitals say little in a row that has nothing else, as many headers do.
	isAllCapitals := l.Filled > 1 && l.Count(classify.IsUpper) == l.Filled
	for _, position := range positions {
		c, class, text := p.columns[position], l.Class(position), l.Text(position)
		if class == classify.Blank {
			continue
		}
		if class >= classify.Code && c.isMost(c.shapes[l.Shapes[position]]) {
			f.matches++
			continue
		}
		style := classify.Style(text)
		isName := c.texts[text] < 2 && l.IsName(position) || hasPeriods && l.IsPeriod(position)
		hasStyle := style != "" && c.isMost(c.styles[style]) && (!isName || c.classes[class] > 0 || !isAllCapitals)
		isFixedLength := c.filled > 1 && len(c.lengths) == 1
		if isName {
			f.names++
		}
		switch {
		case isName && c.clashes(class):
			f.clashes++
		case hasStyle && isFixedLength && c.lengths[len(text)] > 0,
			!isName && class >= classify.Code && c.isMost(c.classes[class]) && (position == l.First || !l.IsPeriod(position)):
			f.likes++
		case !isName && (class == classify.Value || c.texts[text] > 0), hasStyle && (!isFixedLength || !isAllCapitals):
			f.hints++
		case c.clashes(class):
			f.clashes++
		}
	}
	return f
}

// similar counts the cells that are like the records' in any way.
func (f fit) similar() int { return f.matches + f.likes + f.hints }

// signs counts the signs of a header.
func (f fit) signs() int { return f.names + f.clashes }

// isRecord reports whether the line is more like a record than like a header. A tie goes to the record, which must not be lost.
func (f fit) isRecord() bool {
	return f.matches > 0 && f.clashes == 0 || f.similar() > 0 && f.matches+f.likes >= f.signs()
}
