package layout

import (
	"regexp"
	"strconv"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/text"
)

// Trailer is the control line that closes a file. The zero Trailer is none.
type Trailer struct {
	Number int
	// Count is what it says of the rows, if the pattern captures that.
	Count string
	// Group is the name of the group that captured it. "count" counts records, "lines" all lines, and any other either.
	Group string
}

// findTrailer matches a sheet's last row with the `trailer` setting.
func findTrailer(sheet *Sheet, setting string) (Trailer, error) {
	pattern, err := regexp.Compile(`^(?:` + setting + `)`)
	if err != nil {
		return Trailer{}, fault.Settingsf("`trailer` is no regular expression: %w", err)
	}
	count := sheet.Rows.Len()
	lines, err := sheet.tail(max(count-1, 0), count)
	if err != nil {
		return Trailer{}, err
	}
	if len(lines) == 0 {
		return Trailer{}, fault.Refusalf("%s: there is no closing line to match `trailer`; send the file again", sheet.Source)
	}
	last := lines[0]
	texts := last.row.Texts()
	separators := []string{sheet.Details.Delimiter}
	if sheet.Details.Delimiter == "" {
		separators = []string{" ", "|", ",", ";", "\t"}
	}
	for _, separator := range separators {
		for _, fields := range [][]string{texts[last.first:last.end], texts} {
			match := pattern.FindStringSubmatch(strings.Join(fields, separator))
			if match == nil {
				continue
			}
			trailer := Trailer{Number: last.row.Number}
			group := max(pattern.SubexpIndex("count"), pattern.SubexpIndex("lines"), 1)
			if group < len(match) {
				trailer.Count = match[group]
				trailer.Group = pattern.SubexpNames()[group]
			}
			return trailer, nil
		}
	}
	return Trailer{}, fault.Refusalf("%s: the last %s, %s, does not start with a match of `trailer`, so the file may be cut short; "+
		"send it again, or correct the pattern",
		sheet.Source.Place(last.row.Number), sheet.Source.Unit(), text.Quote(strings.Join(texts, separators[0])))
}

// Check refuses a table if the trailer gives neither its count of rows nor, with the header and trailer, of lines.
func (t Trailer) Check(source Source, rows, lines int) error {
	if t.Count == "" {
		return nil
	}
	place := source.Place(t.Number)
	stated, err := strconv.Atoi(strings.NewReplacer(",", "", ".", "", " ", "").Replace(t.Count))
	switch {
	case err != nil:
		return fault.Refusalf("%s: `trailer` captures %s, which is no count of rows; write other groups as (?:...)", place, text.Quote(t.Count))
	case stated == rows && t.Group != "lines", stated == lines && t.Group != "count":
		return nil
	default:
		return fault.Refusalf("%s: the trailer counts %s, but the file has %s in %s; "+
			"send it again, or let `trailer` capture nothing if it counts something else",
			place, text.Count(stated, "row"), text.Grouped(rows), text.Count(lines, "line"))
	}
}
