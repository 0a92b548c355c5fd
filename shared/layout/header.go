package layout

import (
	"slices"
	"strings"

	"sluice/shared/internal/classify"
)

const (
	// longestPreamble is how many rows of several cells may stand above the header.
	longestPreamble = 50
	// mostLabels is how many rows of two cells may be labels with their values, and no table.
	mostLabels = 10
)

// findHeader returns which of a sheet's first lines names the columns: the first, unless a later one has a better claim.
// The names that the settings and the dataset expect count for more than appearance does.
func findHeader(lines []line, expected map[string]bool) int {
	best, most := 0, lines[0].CountNames(expected)
	for i := 1; i < len(lines); i++ {
		l := lines[i]
		count := l.CountNames(expected)
		// A value may happen to equal a name.
		isNamed := count > most && (l.Values*2 <= l.Filled || l.MayBeHeader()) && (most == 0 || count*2 > l.Filled)
		if isNamed || count >= most && isBetterHeader(l, lines[best:i], rowsUnder(lines, i)) {
			best, most = i, count
		}
	}
	return best
}

// rowsUnder returns the rows that would be the first records of that header.
func rowsUnder(lines []line, header int) []line {
	var rows []line
	for _, l := range lines[header+1:] {
		if len(rows) == sampleRows || l.AfterBlank && len(rows) > 0 {
			break
		}
		if !l.IsRule() && (len(rows) == 0 || !classify.RepeatsHeader(l.Row.Cells, lines[header].Row.Cells)) {
			rows = append(rows, l)
		}
	}
	return rows
}

// isBetterHeader reports whether a line, with those rows under it, is the header and not the first of the lines above.
func isBetterHeader(l line, above, rows []line) bool {
	current := above[0]
	widest := classify.MostFilled(above)
	isNext := len(above) == 1
	isWider := l.Filled > widest && (len(rows) == 0 || classify.MostFilled(rows) > widest)
	switch {
	case isNext && isPreamble(current, l):
		return true
	case widest == 1:
		return isUnderTitle(l, above, rows)
	case !l.MayBeHeader(), len(above) > longestPreamble, !isWider && !l.AfterBlank && !isNext:
		return false
	case isTable(above) && (!isWider || len(above) > len(rows)):
		return false
	}
	under := profileOf(rows)
	own, rival := under.fit(l), under.fit(current, l.Row.Filled...)
	switch {
	case own.isRecord():
		return false
	case len(rows) == 0:
		return isWider && l.AfterBlank
	case isWider: // than a block of labels and values
		return own.signs() > rival.signs() || own.clashes > rival.clashes || l.AfterBlank || widest*2 < l.Filled
	case isNext && !l.AfterBlank && !current.IsPair() && current.MayBeHeader() && l.HasOnlySystemNames(): // a second row of names
		return false
	case isNext && (l.AfterBlank && !current.MayBeHeader() || current.HasRepeats() && !l.HasRepeats()): // a title, or the labels of groups
		return own.clashes > 0 && own.signs() >= rival.signs()
	case isNext && l.AfterBlank && own.clashes > 1 && l.Filled >= widest: // under a line of several labels and values
		return true
	default:
		return own.clashes > 0 && own.signs() > max(rival.signs(), 1)
	}
}

// isPreamble reports whether a line shows by its marks that it is no header.
func isPreamble(l, next line) bool {
	switch {
	case l.Row.Fault != "":
		return next.AfterBlank
	case classify.IsComment(l.FirstText()): // but "# of units" may start a header, which records of its width follow
		return len(l.Row.Cells) != len(next.Row.Cells) || l.Filled == 1 || classify.IsComment(next.FirstText()) || next.AfterBlank ||
			next.Values == 0 && next.CountNameLike() > 0
	case l.Filled == 1:
		return l.IsRule()
	default:
		return l.IsRule() || l.IsLabelled() || strings.Contains(l.FirstText(), ": ") && (next.AfterBlank || l.Filled < next.Filled)
	}
}

// isUnderTitle tells a title over the line from the name of a list, of which the line would be an entry, perhaps with a remark beside it.
func isUnderTitle(l line, above, rows []line) bool {
	title := above[0]
	fit := profileOf(rows).fit(l)
	isPhrase := strings.Contains(title.FirstText(), " ") && title.CountNameLike() == 0
	wide := slices.DeleteFunc(slices.Clone(rows), func(row line) bool { return row.Filled == 1 })
	switch {
	case l.Filled == 1:
		return len(above) == 1 && isPhrase && l.Class(l.First) == classify.Word && (l.AfterBlank || fit.signs() > 1)
	case title.First > l.First && fit.isRecord(): // it names the second column, and the first has no name
		return false
	default:
		return l.Filled > 2 || l.AfterBlank || len(wide)*2 > len(rows) || fit.signs() > 0
	}
}

// isTable reports whether the lines are a header with its records.
func isTable(lines []line) bool {
	header := lines[0]
	mayBeLabels := classify.MostFilled(lines) <= 2 && len(lines) <= mostLabels
	rows := lines[1:min(len(lines), 1+sampleRows)]
	return len(rows) > 0 && header.MayBeHeader() && (header.HasOnlyNames() || !mayBeLabels && profileOf(rows).fit(header).clashes > 0)
}

// mayBeLabel reports whether the first of the lines may be a label and its value, as one soon after it is as much like a header.
func mayBeLabel(lines []line) bool {
	pair := lines[0]
	if !pair.IsPair() || pair.IsName(pair.First+1) {
		return false
	}
	for i := 1; i < min(len(lines), mostLabels); i++ {
		l, rows := lines[i], rowsUnder(lines, i)
		under := profileOf(rows)
		own, rival := under.fit(l), under.fit(pair)
		if len(rows) == 0 || !l.MayBeHeader() || own.isRecord() || own.signs() < rival.signs() || slices.ContainsFunc(rows, line.HasOnlyNames) {
			continue
		}
		endsLabels := l.AfterBlank && lines[i-1].Values > rows[0].Values
		isHinted := own.clashes > 0 || own.names > rival.names && l.HasOnlySystemNames() || l.AfterBlank || min(l.Filled, under.width) > 2
		if own.signs() > 1 || l.HasOnlyNames() || isHinted && (i == 1 || l.AfterBlank && own.signs() > 0) || endsLabels {
			return true
		}
	}
	return false
}

// mayBeNames tells whether a line under the header may name the columns again, as a system or another language does, and whether that is sure.
func mayBeNames(l, header line, rows []line) (may, isSure bool) {
	if !l.MayBeHeader() || l.Values > 0 || l.Filled*2 <= header.Filled {
		return false, false
	}
	f := profileOf(rows).fit(l)
	hasNames := f.names*2 > l.Filled
	for _, position := range l.Row.Filled {
		if classify.NamesAgain(l.Text(position), header.Text(position)) {
			f.names++
		}
	}
	standsOut := l.Count(classify.IsSystemName)*2 > l.Filled && (f.similar() <= f.clashes || l.SharesPrefix())
	isSure = !f.isRecord() && f.signs()*2 > l.Filled && (standsOut || hasNames && f.clashes > 0)
	isTechnical := l.HasOnlySystemNames() && (l.Filled > 3 || l.Count(classify.IsCode) > 0) // unlike CPD,SUNDRY
	return isSure || standsOut && isTechnical && f.clashes > 0, isSure
}

// isUnits reports whether a line under the header only says in what the columns are measured: it has words over values, and no key.
func isUnits(l line, keys []int, rows []line) bool {
	under := profileOf(rows)
	for _, position := range l.Row.Filled {
		c := under.columns[position]
		if l.Class(position) == classify.Value || !c.isMost(c.classes[classify.Value]) {
			return false
		}
	}
	return under.rows > 1 && !slices.ContainsFunc(keys, func(key int) bool { return l.Text(key) != "" || under.columns[key].filled < under.rows })
}
