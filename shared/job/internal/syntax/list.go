package syntax

import (
	"regexp"
	"strings"
)

var quotedText = regexp.MustCompile(`^(?:` + quoted + `)`)

// SplitList reads a,b or [a, b]. A comma inside quotes or brackets, as in x{1,3}, separates nothing.
func SplitList(text string) []string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") && indexOutside(text[1:], ']') == len(text)-2 {
		text = strings.TrimSpace(text[1 : len(text)-1])
	}
	var members []string
	for text != "" {
		end := indexOutside(text, ',')
		member := strings.TrimSpace(text[:end])
		if member != "" && quotedText.FindString(member) == member {
			member = member[1 : len(member)-1]
		}
		members = append(members, member)
		text = text[min(end+1, len(text)):]
	}
	return members
}

// indexOutside finds the first stop that is not in quotes or brackets, or else the end of text.
func indexOutside(text string, stop byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == stop && depth == 0:
			return i
		case c == '\\':
			i++
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		case i == 0 || text[i-1] == ',' || text[i-1] == ' ':
			i += max(len(quotedText.FindString(text[i:]))-1, 0)
		}
	}
	return len(text)
}
