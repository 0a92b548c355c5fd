package layout

import (
	"slices"
	"strings"

	"sluice/shared/internal/classify"
	"sluice/shared/internal/words"
)

// longestPreamble is how many rows of several cells may stand above the header.
const longestPreamble = 50

// findHeader returns which of a sheet's first lines names the columns.
// The names that the settings and the dataset expect count for more than appearance does.
func findHeader(lines []line, expected map[string]bool) int {
	best := headerByAppearance(lines)
	most := lines[best].CountNames(expected)
	for i, l := range lines {
		count := l.CountNames(expected)
		switch {
		case count == 0, l.IsLabelled(), most > 0 && l.Filled < lines[best].Filled:
		case i < best && count < most:
		case i > best && (count <= most || l.Values*2 > l.Filled):
		case i > best && most > 0 && count*2 <= l.Filled: // a value may happen to equal a name
		default:
			best = i
			most = count
		}
	}
	return best
}

// headerByAppearance takes the first line of several cells, unless a later one shows it to be part of a block above the table.
func headerByAppearance(lines []line) int {
	best := 0
	for best < len(lines) && isPreamble(lines[best], lines[best+1:]) {
		best++
	}
	if best == len(lines) || isRemarkInList(lines, best) {
		return headerOfList(lines[:best])
	}
	limit := min(len(lines), best+longestPreamble)
	for next := best + 1; next < limit; next++ {
		if lines[next].MayBeHeader() && isBetterHeader(lines[next], lines[best:next], rowsUnder(lines, next)) {
			best = next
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
		if !l.IsRule() && !classify.RepeatsHeader(l.Row.Cells, lines[header].Row.Cells) {
			rows = append(rows, l)
		}
	}
	return rows
}

// isPreamble reports whether a line is plainly no header of several columns.
func isPreamble(l line, below []line) bool {
	switch {
	case l.Row.Fault != "":
		return len(below) > 0 && below[0].AfterBlank
	case l.Filled < 2 || l.IsRule():
		return true
	case len(below) == 0:
		return false
	}
	next := below[0]
	if classify.IsComment(l.FirstText()) { // but "# of units" may start a header
		nextIsHeader := next.Values == 0 && next.CountNameLike() > 0
		return len(l.Row.Cells) != len(next.Row.Cells) || classify.IsComment(next.FirstText()) || next.AfterBlank || nextIsHeader
	}
	return l.IsLabelled() || strings.Contains(l.FirstText(), ": ") && (next.AfterBlank || l.Filled < next.Filled)
}

// isRemarkInList reports whether the first line of two cells is an entry of a one-column list with a remark beside it.
func isRemarkInList(lines []line, i int) bool {
	l, under := lines[i], profileOf(rowsUnder(lines, i))
	followsEntry := i > 0 && !l.AfterBlank && lines[i-1].Filled == 1 && !classify.IsComment(lines[i-1].FirstText())
	return followsEntry && l.Filled == 2 && l.CountNameLike() == 0 && under.width <= min(2, 1+l.Values) && under.fit(l).clashes == 0
}

// headerOfList finds the header of a single column. A phrase is its title if a blank row, or a plain header, follows.
func headerOfList(lines []line) int {
	for i, l := range lines[:len(lines)-1] {
		next := lines[i+1]
		headerFollows := next.AfterBlank || next.CountNameLike() > 0 && profileOf(rowsUnder(lines, i+1)).fit(next).clashes > 0
		isTitle := strings.Contains(l.FirstText(), " ") && l.CountNameLike() == 0 && next.Class(next.First) == classify.Word && headerFollows
		if !isTitle && !classify.IsComment(l.FirstText()) && !l.IsRule() && (l.Filled == 1 || !l.IsLabelled()) {
			return i
		}
	}
	return len(lines) - 1
}

// isBetterHeader reports whether candidate, with those rows under it, is the header and not the first of the lines above.
func isBetterHeader(candidate line, above, rows []line) bool {
	current, widest := above[0], classify.MostFilled(above)
	under := profileOf(rows)
	fit := under.fit(candidate)
	isWider := candidate.Filled > widest && (len(rows) == 0 || under.width > widest)
	isPlainer := candidate.CountNameLike() > current.CountNameLike() || !current.MayBeHeader() && fit.clashes > 0
	switch {
	case fit.isLikely(), len(rows) == 0 && (!isWider || !candidate.AfterBlank):
		return false
	case isTable(above) && (!isWider || len(above) > len(rows)):
		return false
	case isWider: // than a block of labels and values
		return fit.clashes > 0 || isPlainer || candidate.AfterBlank || widest*2 < candidate.Filled && len(rows) > 1
	case candidate.AfterBlank:
		return isPlainer && candidate.Filled >= widest && (fit.clashes > 0 || candidate.CountNameLike() == candidate.Filled)
	default:
		return len(above) == 1 && fit.clashes > 0 && (!current.MayBeHeader() || isSecondRowOfNames(current, candidate, fit))
	}
}

// isSecondRowOfNames tells one from a first record that has a word where the others have numbers.
func isSecondRowOfNames(upper, lower line, f fit) bool {
	names, upperNames := lower.CountNameLike(), upper.CountNameLike()
	for i := upper.First + 1; i < lower.End; i++ {
		fillsGap := lower.Text(i) != "" && (upper.Text(i) == "" || upper.Text(i) == upper.Text(i-1))
		if fillsGap && f.clashes+names > 1 {
			return true
		}
	}
	hasBetterNames := names > upperNames || upperNames == 0
	return lower.Filled >= upper.Filled && (names*2 > lower.Filled || hasBetterNames && f.clashes+names > 2)
}

// isTable reports whether the lines are a header with its records. A few lines of two cells may be only labels and values.
func isTable(lines []line) bool {
	header := lines[0]
	mayBeLabels := classify.MostFilled(lines) <= 2 && len(lines) <= sampleRows/2
	isHeader := header.CountNameLike() == header.Filled || !mayBeLabels && profileOf(lines[1:]).fit(header).clashes > 0
	return len(lines) > 1 && header.MayBeHeader() && isHeader
}

// isTechnicalNames reports whether a line under the header names the columns again, or their types.
func isTechnicalNames(l, header line, rows []line) bool {
	isTechnical := func(l line) bool { return l.Count(classify.IsTechnicalName)*2 > l.Filled }
	rows = slices.DeleteFunc(rows, line.HasOnlyTypes)
	fit := profileOf(rows).fit(l)
	switch {
	case !l.MayBeHeader() || l.Values > 0 || l.Filled*2 <= header.Filled || fit.isLikely():
		return false
	case fit.clashes == 0:
		return isTechnical(l) && classify.NamesColumns(l, header) && len(rows) > 0 && !slices.ContainsFunc(rows, isTechnical)
	}
	names := l.Count(func(text string) bool { return classify.IsTechnicalName(text) || words.LooksLikeColumnName(text) })
	capitals := l.Count(func(text string) bool { return classify.IsUpper(text) && !strings.Contains(text, " ") })
	isTelling := capitals > 3 || fit.clashes > 1 || l.Count(words.SuggestsCode) > 0 || capitals > 2 && classify.NamesColumns(l, header)
	return names*2 > l.Filled || capitals == header.Filled && isTelling
}

// isUnits reports whether a line under the header only says in what the columns are measured: it has words over values, and no key.
func isUnits(l line, keys []int, rows []line) bool {
	under := profileOf(rows)
	for i, class := range l.Classes {
		if class == classify.Value || class != classify.Blank && under.count(i, classify.Value)*2 <= under.filled[i] {
			return false
		}
	}
	return under.rows > 1 && !slices.ContainsFunc(keys, func(key int) bool { return l.Text(key) != "" || under.filled[key] < under.rows })
}
