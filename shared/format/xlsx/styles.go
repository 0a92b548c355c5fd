package xlsx

import (
	"context"
	"regexp"
	"strings"

	"sluice/shared/format/internal/xmlscan"
)

// meaning is what a number format says that its numbers are.
type meaning uint8

const (
	plainNumber meaning = iota
	paddedNumber
	date
	dateTime
	timeOfDay
	duration
)

type numberFormat struct {
	meaning meaning
	// A padded number is shown as prefix, then mask with a digit for each 0.
	prefix, mask string
}

// readStyles returns the number format of each cell style.
func readStyles(ctx context.Context, p parts, related relations) ([]numberFormat, error) {
	part := p.find(related, "styles", "xl/styles.xml")
	if part == "" {
		for _, r := range related {
			if r.kind == "styles" { // without it, dates would pass for numbers
				return nil, damaged("its part %s is missing", r.target)
			}
		}
		return nil, nil
	}
	type definition struct{ id, code string }
	var defined []definition
	var ids []int
	err := p.scanSmall(ctx, part, func(s *xmlscan.Scanner) {
		switch s.Name {
		case "numFmts":
			each(s, "numFmt", func() { defined = keep(s, defined, definition{id: s.Attr("numFmtId"), code: s.Attr("formatCode")}) })
		case "cellXfs":
			each(s, "xf", func() { ids = keep(s, ids, numberOr(s.Attr("numFmtId"), 0)) })
		default:
			s.Skip()
		}
	})
	if err != nil {
		return nil, err
	}
	custom := map[int]numberFormat{}
	for _, d := range defined {
		custom[numberOr(d.id, -1)] = parseFormat(d.code)
	}
	styles := make([]numberFormat, len(ids))
	for i, id := range ids {
		var found bool
		styles[i], found = custom[id]
		if !found {
			styles[i].meaning = builtIn(id)
		}
	}
	return styles, nil
}

// builtIn knows the formats that have only an id. Those from 27 to 36 and 50 to 58 are East Asian, from 71 Thai.
// Some are a date in one language and a time in another; a date below 1 is read as a time, which tells them apart.
func builtIn(id int) meaning {
	switch id {
	case 14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81:
		return date
	case 22, 77:
		return dateTime
	case 18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80:
		return timeOfDay
	case 46, 79:
		return duration
	default:
		return plainNumber
	}
}

var (
	// formatPiece matches quoted text, an escape, a bracket, padding, a word, or one character.
	formatPiece = regexp.MustCompile(`(?is)"[^"]*"?|\\.|\[[^\]]*\]|[_*].|general|standard|g/\pL+|am/pm|a/p|.`)
	elapsed     = regexp.MustCompile(`(?i)^\[(h+|m+|s+)\]$`)
	// secondsFraction is the one use of a digit placeholder in a time.
	secondsFraction = regexp.MustCompile(`s[.,]0+`)
	zeroPadding     = regexp.MustCompile(`^([\pL][\pL\pP ]*)?#*(0[-/. 0]*0) *$`)
	paddingCodes    = regexp.MustCompile(`^[^\pL.,%]*$`)
)

// parseFormat reads a format code's first section, which is the one for positive numbers.
func parseFormat(code string) numberFormat {
	var codes, shown strings.Builder // what has a meaning, and what is displayed
	isElapsed := false
	for _, piece := range formatPiece.FindAllString(code, 256) {
		if piece == ";" {
			break
		}
		lower := strings.ToLower(piece)
		switch {
		case elapsed.MatchString(piece):
			isElapsed = true
			codes.WriteString(lower[1:2])
		case piece[0] == '"' || piece[0] == '\\':
			// A literal zero is no placeholder, so it must not pass for one.
			shown.WriteString(strings.ReplaceAll(strings.Trim(piece[1:], `"`), "0", "1"))
		case piece[0] == '[' || piece[0] == '_' || piece[0] == '*':
		case lower == "am/pm" || lower == "a/p":
			codes.WriteString("h")
		case len([]rune(piece)) > 1:
			codes.WriteString("#")
		default:
			codes.WriteString(lower)
			shown.WriteString(piece)
		}
	}
	symbols := secondsFraction.ReplaceAllString(codes.String(), "s")
	hasTime := strings.ContainsAny(symbols, "hs")
	hasDate := strings.ContainsAny(symbols, "ydeg") || strings.Contains(symbols, "mmm") || strings.Contains(symbols, "m") && !hasTime
	switch {
	case strings.ContainsAny(symbols, "0#?@"):
		match := zeroPadding.FindStringSubmatch(shown.String())
		if match != nil && paddingCodes.MatchString(symbols) {
			return numberFormat{meaning: paddedNumber, prefix: match[1], mask: match[2]}
		}
		return numberFormat{}
	case isElapsed:
		return numberFormat{meaning: duration}
	case hasDate && hasTime:
		return numberFormat{meaning: dateTime}
	case hasDate:
		return numberFormat{meaning: date}
	case hasTime:
		return numberFormat{meaning: timeOfDay}
	default:
		return numberFormat{}
	}
}
