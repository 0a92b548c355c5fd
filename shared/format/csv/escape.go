package csv

import "strings"

// escapedAt returns the character that an escape at that place makes ordinary text, if it does.
// Before any other character, as in C:\Temp, the escape is itself ordinary.
func (p *parser) escapedAt(at int) string {
	if !startsWith(p.text[at:], p.escape) {
		return ""
	}
	rest := p.text[at+len(p.escape):]
	for _, mark := range [...]string{p.quote, p.escape, p.delimiter, "\r\n", "\n", "\r"} {
		if startsWith(rest, mark) {
			return mark
		}
	}
	return ""
}

// escapedField reads a field, or on from its opening quote, in a file that has an escape.
// The end is negative if the quote is not closed.
func (p *parser) escapedField(start int, quoted bool) (field string, end, lineEnds int) {
	var text strings.Builder
	at := start
	for at < len(p.text) && (quoted || !p.isBoundary(at)) {
		escaped := p.escapedAt(at)
		switch {
		case escaped != "":
			text.WriteString(escaped)
			at += len(p.escape) + len(escaped)
		case !quoted || !p.quoteAt(at):
			text.WriteByte(p.text[at])
			at++
		case p.quoteAt(at + len(p.quote)):
			text.WriteString(p.quote)
			at += 2 * len(p.quote)
		default:
			return text.String(), p.afterQuote(at), countLineEnds(p.text[start:at])
		}
	}
	if quoted {
		return "", -1, 0
	}
	return text.String(), at, countLineEnds(p.text[start:at])
}

func countLineEnds(text string) int {
	return strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}
