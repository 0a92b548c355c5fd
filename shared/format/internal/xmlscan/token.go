package xmlscan

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"sluice/shared/format"
	"sluice/shared/record"
)

// The classes of bytes, as bits.
const (
	nameStart = 1 << iota
	namePart  // all of a name's bytes but the colon
	space
	markup // what interrupts plain text
)

var classes = func() (table [256]uint8) {
	for b := range table {
		switch {
		case b >= utf8.RuneSelf || b == '_' || 'a' <= b|0x20 && b|0x20 <= 'z':
			table[b] = nameStart | namePart
		case b == '-' || b == '.' || '0' <= b && b <= '9':
			table[b] = namePart
		}
	}
	table[' '] = space
	table['\t'] = space
	table['\n'] = space
	table['\r'] = space | markup
	table['<'], table['&'] = markup, markup
	return table
}()

// token reads the token at the front of rest.
func (s *Scanner) token(rest string) Token {
	switch {
	case rest == "" || rest == "<":
		return incomplete
	case rest[0] != '<':
		return s.text(rest)
	case rest[1] == '/':
		return s.endTag(rest)
	case rest[1] == '?':
		return s.skipPast(rest, len("<?"), "?>")
	case rest[1] == '!':
		return s.declaration(rest)
	default:
		return s.startTag(rest)
	}
}

// plainEnd returns the length of the text at the front that needs no unescaping.
func plainEnd(text string) (end int) {
	for end < len(text) && classes[text[end]]&markup == 0 {
		end++
	}
	return end
}

// cutTag cuts off a tag that has no attributes or spaces. If there is none, nothing is left.
func cutTag(text, opener, name string) (rest string, found bool) {
	end := len(opener) + len(name)
	if end < len(text) && text[end] == '>' && text[:len(opener)] == opener && text[len(opener):end] == name {
		return text[end+1:], true
	}
	return "", false
}

func (s *Scanner) text(rest string) Token {
	end := plainEnd(rest)
	plain := end == len(rest) || rest[end] == '<'
	if !plain {
		end = strings.IndexByte(rest, '<')
		if end < 0 {
			end = len(rest)
		}
	}
	if end == len(rest) && !s.atEOF {
		return incomplete
	}
	s.Text = rest[:end]
	s.at += end
	if len(s.open) == 0 {
		if skipSpace(s.Text, 0) < end {
			return s.fail("there is text outside the root element, so this is not XML")
		}
		return ignored
	}
	if !plain {
		s.Text = s.unescape(s.Text)
		if s.err != nil {
			return Done
		}
	}
	return Text
}

func (s *Scanner) endTag(rest string) Token {
	if len(s.open) == 0 {
		return s.fail("there is an end tag outside the root element")
	}
	name := s.open[len(s.open)-1]
	end := skipSpace(rest, 2+len(name))
	if end >= len(rest) {
		return incomplete
	}
	if rest[end] != '>' || rest[2:2+len(name)] != name {
		return s.fail("<%.60s> is closed by the end tag of another element", name)
	}
	s.open = s.open[:len(s.open)-1]
	s.at += end + 1
	return End
}

func (s *Scanner) startTag(rest string) Token {
	local, nameEnd := scanName(rest, 1)
	if nameEnd == len(rest) {
		return incomplete
	}
	if local == nameEnd {
		return s.fail("a < starts no tag; write it as &lt;")
	}
	s.Prefix = rest[1:max(1, local-1)]
	s.Name = rest[local:nameEnd]
	s.Attrs = s.Attrs[:0]
	for at := nameEnd; ; {
		next := skipSpace(rest, at)
		switch {
		case next == len(rest) || rest[next:] == "/":
			return incomplete
		case rest[next] == '>':
			return s.enter(rest[1:nameEnd], next+1, false)
		case rest[next] == '/' && rest[next+1] == '>':
			return s.enter(rest[1:nameEnd], next+2, true)
		case next == at:
			return s.failTag()
		}
		var token Token
		at, token = s.attribute(rest, next)
		if token != Start {
			return token
		}
	}
}

// attribute adds the attribute at start and returns its end. The token is Start if it could.
func (s *Scanner) attribute(rest string, start int) (int, Token) {
	local, nameEnd := scanName(rest, start)
	equals := skipSpace(rest, nameEnd)
	quote := skipSpace(rest, equals+1)
	if quote >= len(rest) {
		return 0, incomplete
	}
	if local == nameEnd || rest[equals] != '=' || rest[quote] != '"' && rest[quote] != '\'' {
		return 0, s.failTag()
	}
	end, seen := quote+1, uint8(0)
	for mark := rest[quote]; end < len(rest) && rest[end] != mark; end++ {
		seen |= classes[rest[end]]
	}
	if end == len(rest) {
		return 0, incomplete
	}
	value := rest[quote+1 : end]
	if seen&markup != 0 {
		if strings.Contains(value, "<") {
			return 0, s.failTag()
		}
		value = s.unescape(value)
		if s.err != nil {
			return 0, Done
		}
	}
	if len(s.Attrs) == format.MaxColumns {
		return 0, s.fail("<%.60s> has more than the limit of %d attributes", s.Name, format.MaxColumns)
	}
	s.Attrs = append(s.Attrs, Attr{Prefix: rest[start:max(start, local-1)], Name: rest[local:nameEnd], Value: value})
	return end + 1, Start
}

func (s *Scanner) enter(name string, length int, selfClosed bool) Token {
	switch {
	case len(s.open) == 0 && s.hasRoot:
		return s.fail("there is a second root element, <%.60s>; put all the records inside one", name)
	case len(s.open) == format.MaxNesting:
		return s.fail("elements are nested deeper than the limit of %d levels in a record and %d in all; "+
			"flatten them", record.MaxDepth, format.MaxNesting)
	case len(s.Attrs) > 1 && repeatsName(s.Attrs):
		return s.fail("<%.60s> has an attribute twice", name)
	}
	s.open = append(s.open, name)
	s.at += length
	s.hasRoot, s.selfClosed = true, selfClosed
	return Start
}

func repeatsName(attrs []Attr) bool {
	const fewEnoughToPair = 32
	if len(attrs) > fewEnoughToPair {
		names := make(map[[2]string]bool, len(attrs))
		for _, attr := range attrs {
			names[[2]string{attr.Prefix, attr.Name}] = true
		}
		return len(names) < len(attrs)
	}
	for i := 1; i < len(attrs); i++ {
		for j := range i {
			a, b := &attrs[i], &attrs[j]
			if a.Name[0] == b.Name[0] && a.Name == b.Name && a.Prefix == b.Prefix {
				return true
			}
		}
	}
	return false
}

func (s *Scanner) failTag() Token { return s.fail("the tag <%.60s> is malformed", s.Name) }

func (s *Scanner) declaration(rest string) Token {
	const comment, cdata, doctype = "<!--", "<![CDATA[", "<!DOCTYPE"
	switch {
	case strings.HasPrefix(rest, comment):
		return s.skipPast(rest, len(comment), "-->")
	case len(rest) < len(cdata):
		return incomplete
	case strings.HasPrefix(rest, cdata) && len(s.open) > 0:
		if s.skipPast(rest, len(cdata), "]]>") == incomplete {
			return incomplete
		}
		s.Text = normalizeLineEnds(rest[len(cdata) : s.at-s.start-len("]]>")])
		return Text
	case strings.HasPrefix(rest, doctype) && !s.hasRoot:
		return s.doctype(rest)
	default:
		return s.fail("a <! starts no comment or CDATA section")
	}
}

func (s *Scanner) doctype(rest string) Token {
	for at, inSubset := 0, false; at < len(rest); at++ {
		closer := ""
		b := rest[at]
		switch {
		case b == '"' || b == '\'':
			closer = rest[at : at+1]
		case strings.HasPrefix(rest[at:], "<!--"):
			closer = "-->"
		case b == '[' || b == ']':
			inSubset = b == '['
		case b == '>' && !inSubset:
			s.at += at + 1
			return ignored
		}
		found := strings.Index(rest[at+1:], closer)
		if found < 0 {
			break
		}
		at += found + len(closer)
	}
	return incomplete
}

func (s *Scanner) skipPast(rest string, from int, closer string) Token {
	found := strings.Index(rest[from:], closer)
	if found < 0 {
		return incomplete
	}
	s.at += from + found + len(closer)
	return ignored
}

// scanName returns where the name at start has its local part, which is empty in a bad name, and its end.
func scanName(text string, start int) (local, end int) {
	for local, end = start, start; end < len(text) && classes[text[end]]&nameStart != 0; local = end {
		for end++; end < len(text) && classes[text[end]]&namePart != 0; {
			end++
		}
		if end == len(text) || text[end] != ':' {
			break
		}
		end++
	}
	return local, end
}

func skipSpace(text string, at int) int {
	for at < len(text) && classes[text[at]]&space != 0 {
		at++
	}
	return at
}

func normalizeLineEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func (s *Scanner) unescape(text string) string {
	plain, rest, escaped := strings.Cut(normalizeLineEnds(text), "&")
	if !escaped {
		return plain
	}
	var out strings.Builder
	out.Grow(len(text))
	for escaped {
		name, after, closed := strings.Cut(rest, ";")
		r := entity(name)
		if !closed || r == 0 {
			s.fail("%.12q is not one of XML's own entities; write & as &amp; and other characters as themselves", "&"+rest)
			return ""
		}
		out.WriteString(plain)
		out.WriteRune(r)
		plain, rest, escaped = strings.Cut(after, "&")
	}
	out.WriteString(plain)
	return out.String()
}

// entity returns the character of that name, or 0.
func entity(name string) rune {
	switch name {
	case "amp":
		return '&'
	case "lt":
		return '<'
	case "gt":
		return '>'
	case "quot":
		return '"'
	case "apos":
		return '\''
	}
	digits, numeric := strings.CutPrefix(name, "#")
	base := 10
	hex, isHex := strings.CutPrefix(digits, "x")
	if isHex {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	if numeric && err == nil && utf8.ValidRune(rune(code)) {
		return rune(code)
	}
	return 0
}
