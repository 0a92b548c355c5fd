package table

import (
	"slices"
	"strings"

	"sluice/shared/record"
)

const (
	// sampleRows is how many rows under a possible header are compared with it.
	sampleRows = 20
	// longestPreamble is how many rows of several cells may stand above the header.
	longestPreamble = 50
)

// findHeader returns which of a sheet's first lines names the columns.
// The names that the settings and the dataset expect count for more than looks do.
func findHeader(lines []line, expected map[string]bool) int {
	best := headerByLooks(lines)
	most := lines[best].matches(expected)
	for i, l := range lines {
		if len(expected) == 0 || l.isLabelled() || i > best && l.values*2 > l.filled || most > 0 && l.filled < lines[best].filled {
			continue
		}
		// Further down, a value may happen to equal a name.
		if count := l.matches(expected); count > most && (most == 0 || i < best || count*2 > l.filled) || count > 0 && count == most && i < best {
			best, most = i, count
		}
	}
	return best
}

func (l line) matches(expected map[string]bool) (count int) {
	for i, look := range l.looks {
		if look != blank && len(expected) > 0 && expected[record.FoldName(l.text(i))] {
			count++
		}
	}
	return count
}

func headerByLooks(lines []line) int {
	best := -1
	for i := range lines {
		if !isPreamble(lines, i) {
			best = i
			break
		}
	}
	if best < 0 {
		return headerOfList(lines)
	}
	if isRemarkInList(lines, best) {
		return headerOfList(lines[:best])
	}
	for next, limit := best+1, best+longestPreamble; next < min(len(lines), limit); next++ {
		if supersedes(lines[best:next], lines[next], under(lines, next)) {
			best = next
		}
	}
	return best
}

// under returns the rows that would be the first records of that header.
func under(lines []line, header int) []line {
	var rows []line
	for _, l := range lines[header+1:] {
		if len(rows) == sampleRows || l.gap && len(rows) > 0 {
			break
		}
		if !l.isRuler() && totalsLabel(l.Cells) < 0 {
			rows = append(rows, l)
		}
	}
	return rows
}

// isPreamble reports whether a line is plainly no header of several columns.
func isPreamble(lines []line, i int) bool {
	l := lines[i]
	switch {
	case l.Fault != "":
		return i+1 < len(lines) && lines[i+1].gap
	case l.filled < 2 || l.isRuler():
		return true
	case i+1 == len(lines):
		return false
	case l.isLabelled():
		return true
	}
	next := lines[i+1]
	if isComment(l.lead()) { // but "# of units" may start a header
		return len(l.Cells) != len(next.Cells) || isComment(next.lead()) || next.gap || next.values == 0 && next.columnWords() > 0
	}
	return strings.Contains(l.lead(), ": ") && (next.gap || l.filled < next.filled)
}

// isRemarkInList reports whether the first line of two cells is an entry of a one-column list with a remark beside it.
func isRemarkInList(lines []line, i int) bool {
	l, rows := lines[i], under(lines, i)
	if i == 0 || l.gap || l.filled != 2 || lines[i-1].filled != 1 || isComment(lines[i-1].lead()) || l.columnWords() > 0 {
		return false
	}
	return !l.mayBeHeader() || typicalFill(rows) <= 1 && l.contrasts(rows) == 0
}

// headerOfList finds the header of a single column.
func headerOfList(lines []line) int {
	for i, l := range lines[:len(lines)-1] {
		next := lines[i+1]
		isTitle := next.look(next.first) == wordy && !saysColumn(l.lead()) && strings.Contains(l.lead(), " ") &&
			(next.gap || next.contrasts(under(lines, i+1)) > 0 && saysColumn(next.lead()))
		if !isTitle && !isComment(l.lead()) && !l.isRuler() && (l.filled == 1 || !l.isLabelled()) {
			return i
		}
	}
	return len(lines) - 1
}

// supersedes reports whether candidate, with those rows under it, is the header and not the first of the lines above.
func supersedes(above []line, candidate line, rows []line) bool {
	if !candidate.mayBeHeader() || len(rows) == 0 && !candidate.gap {
		return false
	}
	current, widest := above[0], 0
	for _, l := range above {
		widest = max(widest, l.filled)
	}
	contrasts := candidate.contrasts(rows)
	named := candidate.columnWords() > current.columnWords()
	headsTable := len(above) > 1 && current.mayBeHeader() && (current.contrasts(above[1:]) > 0 || current.columnWords() == current.filled)
	switch {
	case contrasts < 0:
		return false
	case candidate.filled > widest && (len(rows) == 0 || typicalFill(rows) > widest):
		if headsTable && len(above) > len(rows) && (widest > 2 || len(above) > sampleRows/2 || current.columnWords() == 2) {
			return false
		}
		return contrasts > 0 || named || candidate.gap || widest*2 < candidate.filled && len(rows) > 1
	case candidate.gap:
		return candidate.filled >= widest && len(rows) > 0 &&
			(named && (contrasts > 0 || candidate.columnWords() == candidate.filled) && (!headsTable || widest == 2) || contrasts > 0 && !current.mayBeHeader())
	default:
		return len(above) == 1 && contrasts > 0 && isStacked(current, candidate, contrasts)
	}
}

// isStacked tells a second row of names from a first record that has a word where the others have numbers.
func isStacked(upper, lower line, contrasts int) bool {
	fillsGap := false
	for i := upper.first + 1; i < lower.end; i++ {
		fillsGap = fillsGap || lower.look(i) != blank && (upper.look(i) == blank || upper.text(i) == upper.text(i-1))
	}
	words := lower.columnWords()
	return !upper.mayBeHeader() || fillsGap && (contrasts > 1 || words > 0) ||
		lower.filled >= upper.filled && (words*2 > lower.filled || contrasts > 1 && (words > upper.columnWords() || contrasts > 2 && upper.columnWords() == 0))
}

// mayBeHeader reports whether the line is all words, or words and then a series of years or dates.
func (l line) mayBeHeader() bool {
	return l.Fault == "" && l.filled > 1 && !l.isLabelled() && !l.isRuler() && (l.values == 0 || l.values > 1 && l.isSeries())
}

func (l line) isSeries() bool {
	var kind look
	seen := map[string]bool{}
	for i, look := range l.looks {
		text := l.text(i)
		if !look.isValue() {
			continue
		}
		isYear := len(text) == 4 && text >= "1900" && text <= "2100"
		if look == logical || look == numeric && !isYear || kind != blank && look != kind || seen[text] {
			return false
		}
		kind, seen[text] = look, true
	}
	return true
}

func (l line) columnWords() (count int) {
	for i, look := range l.looks {
		if look == wordy && saysColumn(l.text(i)) {
			count++
		}
	}
	return count
}

// contrasts counts the columns in which the line has a word and the rows have values or codes.
// It returns -1 if the line is like the rows in some column, as a record would be.
func (l line) contrasts(rows []line) (count int) {
	all := habitsOf(rows)
	for i, look := range l.looks[:l.end] {
		h, text := all.at(i), l.text(i)
		switch usual := h.usual(); {
		case look == blank:
		case look == filler && usual != blank, look == temporal && usual == temporal:
			return -1
		case look == wordy && usual != blank, look == temporal && usual == numeric:
			count++
		case look != wordy:
		case slices.ContainsFunc(rows, func(r line) bool { return r.text(i) == text }) && !slices.ContainsFunc(rows, func(r line) bool { return repeats(r.Cells, l.Cells) }):
			return -1
		case h.holdsCodes() && shapeOf(text) != "":
			return -1
		case h.holdsCodes() && h.codes > 1:
			count++
		}
	}
	return count
}

// resemblance counts the line's values that are of the kind that the rows hold under them,
// and the columns in which it differs from them as a header would.
func (l line) resemblance(rows []line) (alike, unlike int) {
	all := habitsOf(rows)
	for i, look := range l.looks {
		switch usual := all.at(i).usual(); {
		case look == wordy && usual == blank && l.startsSeries(i, rows):
			alike++
		case look == blank || usual == blank:
		case look != usual:
			unlike++
		case look != numeric || !l.isSeries():
			alike++
		}
	}
	return alike, unlike
}

// startsSeries reports whether the cell at that position is a code like all those under it.
func (l line) startsSeries(position int, rows []line) bool {
	text := l.text(position)
	stem := stemOf(text)
	return len(rows) > 0 && (shapeOf(text) != "" || stem == "@") && !slices.ContainsFunc(rows, func(r line) bool { return stemOf(r.text(position)) != stem })
}

// isFixedWidth reports whether the header is one cell over a rule in several pieces, as in a database's spool file.
func isFixedWidth(header, next line) bool {
	return header.filled == 1 && next.filled == 1 && next.isRuler() && strings.Contains(next.lead(), "-- -")
}

// isUnits reports whether a line under the header only says in what the columns are measured.
func (l line) isUnits(header line, rows []line) bool {
	all := habitsOf(rows)
	for i, look := range l.looks {
		if look != blank && (look.isValue() || all.at(i).usual() == blank) {
			return false
		}
	}
	return l.first > header.first && len(rows) > 1 && all.at(header.first).filled == len(rows)
}
