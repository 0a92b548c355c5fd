package spreadsheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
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

// NumberFormat is what matters of a cell's number format. The zero value is General.
type NumberFormat struct {
	meaning meaning
	// sections are those of a padded number.
	sections []section
}

// IsTime reports whether the format shows a time of day or a duration, and no date.
func (f NumberFormat) IsTime() bool { return f.meaning == timeOfDay || f.meaning == duration }

// FormatsByID are the formats that a workbook defines.
type FormatsByID map[int]NumberFormat

// Get returns the workbook's own format of that id, or else Excel's.
func (f FormatsByID) Get(id int) NumberFormat {
	defined, found := f[id]
	if found {
		return defined
	}
	return NumberFormat{meaning: builtIn(id)}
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
)

// ParseFormat reads a format code, such as dd/mm/yyyy. Its first section gives the meaning,
// unless a condition leads positive numbers to a later one that pads them.
func ParseFormat(code string) NumberFormat {
	pieces := formatPiece.FindAllString(code, 256)
	var sections []section
	for {
		end := slices.Index(pieces, ";")
		if end < 0 {
			sections = append(sections, parseSection(pieces))
			break
		}
		parsed := parseSection(pieces[:end])
		sections = append(sections, parsed)
		if parsed.condition.operator == "" {
			break
		}
		pieces = pieces[end+1:]
	}
	pads := slices.ContainsFunc(sections, func(s section) bool { return s.meaning == paddedNumber })
	if pads {
		return NumberFormat{meaning: paddedNumber, sections: sections}
	}
	return NumberFormat{meaning: sections[0].meaning}
}

// namedFormats have the codes that the names stand for, as far as their meaning goes.
var namedFormats = map[string]string{
	"general date": "d/m/y h:mm", "long date": "d/m/y", "medium date": "d/m/y", "short date": "d/m/y",
	"long time": "h:mm", "medium time": "h:mm", "short time": "h:mm",
	"general number": "0", "currency": "0", "euro currency": "0", "fixed": "0", "percent": "0", "scientific": "0",
	"yes/no": "0", "true/false": "0", "on/off": "0",
}

// ParseNamedFormat reads a format in Excel's XML or HTML, where a name such as Short Date may stand for the code.
func ParseNamedFormat(code string) NumberFormat {
	return ParseFormat(cmp.Or(namedFormats[strings.ToLower(code)], code))
}

// section is one of a format code's parts between semicolons.
type section struct {
	condition condition
	meaning   meaning
	mask      mask
}

func parseSection(pieces []string) section {
	var parsed section
	var codes, shown strings.Builder // what has a meaning, and what is displayed
	isElapsed := false
	for _, piece := range pieces {
		lower := strings.ToLower(piece)
		switch {
		case elapsed.MatchString(piece):
			isElapsed = true
			codes.WriteString(lower[1:2])
		case conditionPattern.MatchString(piece):
			parsed.condition = parseCondition(piece)
		case piece[0] == '"' || piece[0] == '\\':
			shown.WriteString(strings.Trim(piece[1:], `"`))
		case piece[0] == '[' || piece[0] == '_' || piece[0] == '*':
		case lower == "am/pm" || lower == "a/p":
			codes.WriteString("h")
		case len([]rune(piece)) > 1:
			codes.WriteString("#")
		default:
			codes.WriteString(lower)
			shown.WriteString(placeholders.Replace(piece))
		}
	}
	symbols := secondsFraction.ReplaceAllString(codes.String(), "s")
	hasTime := strings.ContainsAny(symbols, "hs")
	hasDate := strings.ContainsAny(symbols, "ydeg") || strings.Contains(symbols, "mmm") || strings.Contains(symbols, "m") && !hasTime
	switch {
	case strings.ContainsAny(symbols, "0#?@"):
		parsed.mask = parseMask(symbols, shown.String())
		if parsed.mask.digits != "" {
			parsed.meaning = paddedNumber
		}
	case isElapsed:
		parsed.meaning = duration
	case hasDate && hasTime:
		parsed.meaning = dateTime
	case hasDate:
		parsed.meaning = date
	case hasTime:
		parsed.meaning = timeOfDay
	}
	return parsed
}
