package table

import (
	"regexp"
	"strconv"
	"strings"

	"sluice/shared/text"

	"sluice/shared/fault"
)

// trailer is the control line that closes a file.
type trailer struct {
	number int
	// count is what it says of the rows, if the pattern captures that.
	count string
}

func (p *part) findTrailer() error {
	if p.reading.Trailer == "" {
		return nil
	}
	pattern, err := regexp.Compile(`^(?:` + p.reading.Trailer + `)`)
	if err != nil {
		return fault.Refusalf("`trailer` is no regular expression: %w", err)
	}
	lines, err := p.linesUpTo(max(p.count-1, 0), p.count)
	if err != nil {
		return err
	}
	if len(lines) == 0 {
		return fault.Refusalf("%s: there is no closing line to match `trailer`; send the file again", p.sheet.title())
	}
	last := lines[0]
	texts := textsOf(last.Cells)
	separators := []string{p.details.Delimiter}
	if p.details.Delimiter == "" {
		separators = []string{" ", "|", ",", ";", "\t"}
	}
	for _, separator := range separators {
		for _, fields := range [][]string{texts[last.first:last.end], texts} {
			if match := pattern.FindStringSubmatch(strings.Join(fields, separator)); match != nil {
				p.end--
				p.trailer, p.aside[p.end] = &trailer{number: last.Number}, "the trailer"
				if group := max(pattern.SubexpIndex("count"), 1); group < len(match) {
					p.trailer.count = match[group]
				}
				return nil
			}
		}
	}
	return fault.Refusalf("%s: the last %s, %s, does not start with a match of `trailer`, so the file may be cut short; send it again, or correct the pattern",
		p.place(last.Number), p.unit(), text.Quote(strings.Join(texts, separators[0])))
}

func (p *part) checkTrailerCount() error {
	if p.trailer == nil || p.trailer.count == "" {
		return nil
	}
	place := p.place(p.trailer.number)
	stated, err := strconv.Atoi(strings.NewReplacer(",", "", ".", "", " ", "").Replace(p.trailer.count))
	switch {
	case err != nil:
		return fault.Refusalf("%s: `trailer` captures %s, which is no count of rows; write other groups as (?:...)", place, text.Quote(p.trailer.count))
	case stated != p.rows:
		return fault.Refusalf("%s: the trailer counts %s, but the file has %d; send it again, or let `trailer` capture nothing if it counts something else", place, text.Count(stated, "row"), p.rows)
	default:
		return nil
	}
}
