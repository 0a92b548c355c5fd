package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Masked stands for a value that is not shown.
const Masked = "***"

var (
	// nameFollows matches the words after which a message quotes a name.
	nameFollows = regexp.MustCompile(`\b(column|sheet|dataset|job) $`)
	// parserExcerpt matches the pieces of a file that come without double quotes.
	parserExcerpt = regexp.MustCompile(strings.Join([]string{
		`\B'.*'\B`,    // a character
		`\B#[^\s;]+`,  // a cell's error, such as #N/A
		`<[^\s<>]+>`,  // a tag, which may be an unescaped value such as <ann@example.com>
		"`\\\\[^`]*`", // a JSON escape and the text after it
	}, "|"))
	quotedColumn  = regexp.MustCompile(`\bcolumn "(?:[^"\\]|\\.)*"`)
	columnSetting = regexp.MustCompile(`\bcolumns\..*\.(\w+)`)
)

// MaskValues returns a message without the values that it quotes. Every message quotes what it takes from a file's cells,
// so all that is in quotes counts as a value, except a name after a word such as "column", and the given names.
// A line that starts with a value is an example, and is left out.
func MaskValues(message string, names ...string) string {
	var lines []string
	for i, line := range strings.Split(message, "\n") {
		if i == 0 || !strings.HasPrefix(strings.TrimSpace(line), `"`) {
			lines = append(lines, maskLine(line, names))
		}
	}
	return strings.Join(lines, "\n")
}

// MaskColumnNames returns a message without the names of columns, which are values if a file has lost its header.
func MaskColumnNames(message string) string {
	message = quotedColumn.ReplaceAllString(message, `column "`+Masked+`"`)
	return columnSetting.ReplaceAllString(message, "columns.NAME.$1")
}

// maskLine masks from the first value to the last quote. Pairing the quotes would show a value that follows a stray one.
func maskLine(line string, names []string) string {
	start := firstValue(line, names)
	if start < 0 {
		return parserExcerpt.ReplaceAllString(line, Masked)
	}
	end := strings.LastIndexByte(line, '"') + 1
	mayEndInValue := end == start+1 || strings.HasSuffix(line, "…")
	if mayEndInValue {
		end = len(line)
	}
	return parserExcerpt.ReplaceAllString(line[:start]+`"`+Masked+`"`+line[end:], Masked)
}

// firstValue returns the offset of the first quote that does not belong to a name, or -1.
func firstValue(line string, names []string) int {
	for at := 0; at < len(line); at++ {
		if line[at] != '"' {
			continue
		}
		quoted, err := strconv.QuotedPrefix(line[at:])
		if err != nil {
			return at
		}
		name, _ := strconv.Unquote(quoted)
		if !nameFollows.MatchString(line[:at]) && !slices.Contains(names, name) {
			return at
		}
		at += len(quoted) - 1
	}
	return -1
}
