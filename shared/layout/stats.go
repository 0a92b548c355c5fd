package layout

import "slices"

// columnStats is what some lines hold in one column.
type columnStats struct {
	filled int
	counts [logical + 1]int
	// codes counts the textual cells that have a shape.
	codes int
}

// tableStats match the positions of the cells.
type tableStats []columnStats

func statsOf(lines []line) tableStats {
	var all tableStats
	for _, l := range lines {
		all = extend(all, l.end)
		for i, class := range l.classes[:l.end] {
			column := &all[i]
			column.counts[class]++
			if class != blank {
				column.filled++
			}
			if class == textual && shapeOf(l.text(i)) != "" {
				column.codes++
			}
		}
	}
	return all
}

// extend appends zero values to a slice that is shorter than length.
func extend[S ~[]E, E any](s S, length int) S {
	if len(s) >= length {
		return s
	}
	return append(s, make(S, length-len(s))...)
}

func (all tableStats) at(position int) columnStats {
	if position >= len(all) {
		return columnStats{}
	}
	return all[position]
}

// usualValue returns the class of value that the column mostly holds, or blank if it mostly holds words.
func (c columnStats) usualValue() cellClass {
	most := numeric
	for class := numeric; class <= logical; class++ {
		if c.counts[class] > c.counts[most] {
			most = class
		}
	}
	if c.counts[most] == 0 || c.counts[most] < 2*c.counts[textual] {
		return blank
	}
	return most
}

func (c columnStats) holdsValues() bool { return c.usualValue() != blank }

// holdsCodes reports whether all the column's words are codes such as S-17.
func (c columnStats) holdsCodes() bool { return c.codes > 0 && c.codes == c.counts[textual] }

// medianFilled returns the median count of filled cells, or 0 without lines.
func medianFilled(lines []line) int {
	if len(lines) == 0 {
		return 0
	}
	counts := make([]int, len(lines))
	for i, l := range lines {
		counts[i] = l.filled
	}
	slices.Sort(counts)
	return counts[len(counts)/2]
}

func mostFilled(lines []line) int {
	most := 0
	for _, l := range lines {
		most = max(most, l.filled)
	}
	return most
}

// commonestWidth returns the count of fields that most of the eligible lines have.
func commonestWidth(lines []line, eligible func(line) bool, preferred int) int {
	counts := map[int]int{}
	for _, l := range lines {
		if l.row.Fault == "" && eligible(l) {
			counts[len(l.row.Cells)]++
		}
	}
	best := preferred
	for _, l := range lines {
		width := len(l.row.Cells)
		if counts[width] > counts[best] {
			best = width
		}
	}
	return best
}
