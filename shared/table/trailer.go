package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/layout"
	"sluice/shared/text"
)

// trailer is the control line that closes a file. The zero trailer is none.
type trailer struct {
	number int
	// count is what the pattern captures, and counted what the name of that group says it is.
	count   string
	counted trailerCount
}

// trailerCount is something that a trailer may count. A pattern means just one: if it could mean either of two,
// a file that lost as many records as they differ by would pass.
type trailerCount struct {
	group, unit, meaning string
	of                   func(*layout.Sheet, rowStats) int
}

// trailerCounts starts with the meaning of a group without a name.
var trailerCounts = []trailerCount{
	{group: "count", unit: "row", meaning: "all rows", of: func(_ *layout.Sheet, s rowStats) int { return s.rows }},
	{group: "taken", unit: "row", meaning: "only the rows that `where` takes", of: func(_ *layout.Sheet, s rowStats) int { return s.rows - s.filtered }},
	{group: "lines", unit: "line", meaning: "its header and trailer too", of: countLines},
}

func countLines(sheet *layout.Sheet, _ rowStats) int {
	return sheet.Rows.Len() + sheet.Details.SkippedLines
}

// countGroup returns the index of the pattern's group that captures the count, and what it counts.
func countGroup(pattern *regexp.Regexp) (int, trailerCount) {
	for _, counted := range trailerCounts {
		index := pattern.SubexpIndex(counted.group)
		if index >= 0 {
			return index, counted
		}
	}
	return 1, trailerCounts[0]
}

// findTrailer matches a sheet's last row with the `trailer` setting, if there is one.
func findTrailer(sheet *layout.Sheet, setting string) (trailer, error) {
	if setting == "" {
		return trailer{}, nil
	}
	pattern, err := regexp.Compile(`^(?:` + setting + `)`)
	if err != nil {
		return trailer{}, fault.Settingsf("`trailer` is not a valid regular expression: %w", err)
	}
	rows, err := sheet.Rows.Tail(max(sheet.Rows.Len()-1, 0), sheet.Rows.Len())
	if err != nil {
		return trailer{}, err
	}
	if len(rows) == 0 {
		return trailer{}, fault.Refusalf("%s: there is no closing line to match `trailer`; send the file again", sheet.Source)
	}
	last := rows[0]
	texts := last.Texts()
	separators := []string{sheet.Details.Delimiter}
	if sheet.Details.Delimiter == "" {
		separators = []string{" ", "|", ",", ";", "\t"}
	}
	for _, separator := range separators {
		for _, fields := range [][]string{trimEmpty(texts), texts} {
			match := pattern.FindStringSubmatch(strings.Join(fields, separator))
			if match == nil {
				continue
			}
			group, counted := countGroup(pattern)
			found := trailer{number: last.Number, counted: counted}
			if group < len(match) {
				found.count = match[group]
			}
			return found, nil
		}
	}
	return trailer{}, fault.Refusalf("%s: the last %s, %s, does not start with a match of `trailer`, so the file may be cut short; "+
		"send it again, or correct the pattern",
		sheet.Source.Place(last.Number), sheet.Source.Unit(), text.Quote(strings.Join(texts, separators[0])))
}

// trimEmpty removes the empty texts from both ends.
func trimEmpty(texts []string) []string {
	for len(texts) > 0 && texts[0] == "" {
		texts = texts[1:]
	}
	for len(texts) > 0 && texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	return texts
}

// check refuses a sheet that does not have what the trailer counts.
func (t trailer) check(sheet *layout.Sheet, stats rowStats) error {
	if t.count == "" {
		return nil
	}
	place := sheet.Source.Place(t.number)
	stated, err := strconv.Atoi(strings.NewReplacer(",", "", ".", "", " ", "").Replace(t.count))
	if err != nil {
		return fault.Refusalf("%s: `trailer` captures %s, which is not a row count; write other groups as (?:...)", place, text.Quote(t.count))
	}
	actual := t.counted.of(sheet, stats)
	if stated == actual {
		return nil
	}
	remedy := "let `trailer` capture nothing if it counts something else"
	at := slices.IndexFunc(trailerCounts, func(other trailerCount) bool { return other.of(sheet, stats) == stated })
	if at >= 0 {
		remedy = fmt.Sprintf("if the sender always counts %s, write the group in `trailer` as (?P<%s>...)",
			trailerCounts[at].meaning, trailerCounts[at].group)
	}
	return fault.Refusalf("%s: the trailer counts %s, but the file has %s; send it again, or %s",
		place, text.Count(stated, t.counted.unit), text.Grouped(actual), remedy)
}
