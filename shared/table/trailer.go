package table

import (
	"regexp"
	"strconv"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/layout"
	"sluice/shared/text"
)

// trailer is the control line that closes a file. The zero trailer is none.
type trailer struct {
	number int
	// count is what the pattern captures, and group the name of that group: "count" for rows, "lines" for lines, any other for either.
	count, group string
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
			found := trailer{number: last.Number}
			group := max(pattern.SubexpIndex("count"), pattern.SubexpIndex("lines"), 1)
			if group < len(match) {
				found.count = match[group]
				found.group = pattern.SubexpNames()[group]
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

// check refuses a sheet if the trailer counts neither its rows, with or without the filtered ones, nor all its lines.
func (t trailer) check(sheet *layout.Sheet, stats rowStats) error {
	if t.count == "" {
		return nil
	}
	place := sheet.Source.Place(t.number)
	stated, err := strconv.Atoi(strings.NewReplacer(",", "", ".", "", " ", "").Replace(t.count))
	if err != nil {
		return fault.Refusalf("%s: `trailer` captures %s, which is not a row count; write other groups as (?:...)", place, text.Quote(t.count))
	}
	countsRows := t.group != "lines" && (stated == stats.rows || stated == stats.rows-stats.filtered)
	countsLines := t.group != "count" && stated == sheet.Rows.Len()
	if countsRows || countsLines {
		return nil
	}
	return fault.Refusalf("%s: the trailer counts %s, but the file has %s in %s; "+
		"send it again, or let `trailer` capture nothing if it counts something else",
		place, text.Count(stated, "row"), text.Grouped(stats.rows), text.Count(sheet.Rows.Len(), "line"))
}
