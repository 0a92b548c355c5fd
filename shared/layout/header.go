package layout

import (
	"slices"
	"strings"
)

const (
	// sampleRows is how many rows under a possible header are compared with it.
	sampleRows = 20
	// longestPreamble is how many rows of several cells may stand above the header.
	longestPreamble = 50
)

// findHeader returns which of a sheet's first lines names the columns.
// The names that the settings and the dataset expect count for more than appearance does.
func findHeader(lines []line, expected map[string]bool) int {
	best := headerByAppearance(lines)
	if len(expected) == 0 {
		return best
	}
	most := lines[best].countNames(expected)
	for i, l := range lines {
		mostlyValues := l.values*2 > l.filled
		narrower := l.filled < lines[best].filled
		if l.isLabelled() || i > best && mostlyValues || most > 0 && narrower {
			continue
		}
		count := l.countNames(expected)
		// Further down, a value may happen to equal a name.
		hasMore := count > most && (most == 0 || i < best || count*2 > l.filled)
		tiesHigherUp := count > 0 && count == most && i < best
		if hasMore || tiesHigherUp {
			best = i
			most = count
		}
	}
	return best
}

func headerByAppearance(lines []line) int {
	best := 0
	for best < len(lines) && isPreamble(lines, best) {
		best++
	}
	if best == len(lines) {
		return headerOfList(lines)
	}
	if isRemarkInList(lines, best) {
		return headerOfList(lines[:best])
	}
	limit := min(len(lines), best+longestPreamble)
	for next := best + 1; next < limit; next++ {
		if isBetterHeader(lines[next], lines[best:next], rowsUnder(lines, next)) {
			best = next
		}
	}
	return best
}

// rowsUnder returns the rows that would be the first records of that header.
func rowsUnder(lines []line, header int) []line {
	var rows []line
	for _, l := range lines[header+1:] {
		if len(rows) == sampleRows || l.afterBlank && len(rows) > 0 {
			break
		}
		if !l.isRuler() && totalsLabel(l.row.Cells) < 0 {
			rows = append(rows, l)
		}
	}
	return rows
}

// isPreamble reports whether a line is plainly no header of several columns.
func isPreamble(lines []line, i int) bool {
	l := lines[i]
	switch {
	case l.row.Fault != "":
		return i+1 < len(lines) && lines[i+1].afterBlank
	case l.filled < 2 || l.isRuler():
		return true
	case i+1 == len(lines):
		return false
	case l.isLabelled():
		return true
	}
	next := lines[i+1]
	if isComment(l.firstText()) { // but "# of units" may start a header
		nextIsHeader := next.values == 0 && next.countNameLike() > 0
		return len(l.row.Cells) != len(next.row.Cells) || isComment(next.firstText()) || next.afterBlank || nextIsHeader
	}
	return strings.Contains(l.firstText(), ": ") && (next.afterBlank || l.filled < next.filled)
}

// isRemarkInList reports whether the first line of two cells is an entry of a one-column list with a remark beside it.
func isRemarkInList(lines []line, i int) bool {
	l := lines[i]
	if i == 0 || l.afterBlank || l.filled != 2 || l.countNameLike() > 0 {
		return false
	}
	previous := lines[i-1]
	if previous.filled != 1 || isComment(previous.firstText()) {
		return false
	}
	rows := rowsUnder(lines, i)
	return !l.mayBeHeader() || medianFilled(rows) <= 1 && countContrasts(l, rows) == 0
}

// headerOfList finds the header of a single column.
func headerOfList(lines []line) int {
	for i, l := range lines[:len(lines)-1] {
		if !isTitleOfList(lines, i) && !isComment(l.firstText()) && !l.isRuler() && (l.filled == 1 || !l.isLabelled()) {
			return i
		}
	}
	return len(lines) - 1
}

func isTitleOfList(lines []line, i int) bool {
	title, next := lines[i].firstText(), lines[i+1]
	if next.class(next.first) != textual || looksLikeColumnName(title) || !strings.Contains(title, " ") {
		return false
	}
	return next.afterBlank || countContrasts(next, rowsUnder(lines, i+1)) > 0 && looksLikeColumnName(next.firstText())
}

// isBetterHeader reports whether candidate, with those rows under it, is the header and not the first of the lines above.
func isBetterHeader(candidate line, above, rows []line) bool {
	if !candidate.mayBeHeader() || len(rows) == 0 && !candidate.afterBlank {
		return false
	}
	contrasts := countContrasts(candidate, rows)
	if contrasts == likeRecord {
		return false
	}
	current := above[0]
	widest := mostFilled(above)
	names, currentNames := candidate.countNameLike(), current.countNameLike()
	currentHeadsTable := len(above) > 1 && current.mayBeHeader() && (countContrasts(current, above[1:]) > 0 || currentNames == current.filled)
	startsWiderTable := candidate.filled > widest && (len(rows) == 0 || medianFilled(rows) > widest)
	switch {
	case startsWiderTable:
		// Two columns above may be only labels and values.
		moreThanLabels := widest > 2 || len(above) > sampleRows/2 || currentNames == 2
		if currentHeadsTable && len(above) > len(rows) && moreThanLabels {
			return false
		}
		muchWider := widest*2 < candidate.filled && len(rows) > 1
		return contrasts > 0 || names > currentNames || candidate.afterBlank || muchWider
	case candidate.afterBlank:
		if candidate.filled < widest || len(rows) == 0 {
			return false
		}
		betterNames := names > currentNames && (contrasts > 0 || names == candidate.filled)
		return betterNames && (!currentHeadsTable || widest == 2) || contrasts > 0 && !current.mayBeHeader()
	default:
		return len(above) == 1 && contrasts > 0 && isSecondRowOfNames(current, candidate, contrasts)
	}
}

// isSecondRowOfNames tells one from a first record that has a word where the others have numbers.
func isSecondRowOfNames(upper, lower line, contrasts int) bool {
	if !upper.mayBeHeader() {
		return true
	}
	names, upperNames := lower.countNameLike(), upper.countNameLike()
	if fillsGap(upper, lower) && (contrasts > 1 || names > 0) {
		return true
	}
	mostlyNames := names*2 > lower.filled
	betterNames := contrasts > 1 && names > upperNames || contrasts > 2 && upperNames == 0
	return lower.filled >= upper.filled && (mostlyNames || betterNames)
}

// fillsGap reports whether the lower line has a cell where the upper one has none, or repeats itself.
func fillsGap(upper, lower line) bool {
	for i := upper.first + 1; i < lower.end; i++ {
		if lower.class(i) != blank && (upper.class(i) == blank || upper.text(i) == upper.text(i-1)) {
			return true
		}
	}
	return false
}

const likeRecord = -1

// countContrasts counts the columns in which the line has a word and the rows have values or codes.
// It returns likeRecord if the line is like the rows in some column.
func countContrasts(l line, rows []line) int {
	stats := statsOf(rows)
	count := 0
	for i, class := range l.classes[:l.end] {
		column := stats.at(i)
		usual := column.usualValue()
		switch {
		case class == placeholder && usual != blank, class == temporal && usual == temporal:
			return likeRecord
		case class == textual && usual != blank, class == temporal && usual == numeric:
			count++
		case class != textual:
		case recursAsValue(l, i, rows), column.holdsCodes() && shapeOf(l.text(i)) != "":
			return likeRecord
		case column.holdsCodes() && column.codes > 1:
			count++
		}
	}
	return count
}

// recursAsValue reports whether a row has the line's text at that position, though none repeats the whole line.
func recursAsValue(l line, position int, rows []line) bool {
	return slices.ContainsFunc(rows, func(r line) bool { return r.text(position) == l.text(position) }) &&
		!slices.ContainsFunc(rows, func(r line) bool { return repeatsHeader(r.row.Cells, l.row.Cells) })
}

// resemblance counts the line's values that are of the class that the rows hold under them,
// and the columns in which it differs from them as a header would.
func resemblance(l line, rows []line) (alike, unlike int) {
	stats := statsOf(rows)
	for i, class := range l.classes {
		usual := stats.at(i).usualValue()
		switch {
		case class == textual && usual == blank && startsSeries(l.text(i), i, rows):
			alike++
		case class == blank || usual == blank:
		case class != usual:
			unlike++
		case class != numeric || !l.isSeries():
			alike++
		}
	}
	return alike, unlike
}

// startsSeries reports whether text is a code like all those that the rows have at that position.
func startsSeries(text string, position int, rows []line) bool {
	stem := stemOf(text)
	if len(rows) == 0 || shapeOf(text) == "" && stem != "@" {
		return false
	}
	return !slices.ContainsFunc(rows, func(r line) bool { return stemOf(r.text(position)) != stem })
}
