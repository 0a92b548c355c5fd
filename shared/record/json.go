package record

import "encoding/base64"

// AppendJSON appends the value as plain JSON: exact numbers, sets as arrays, bytes in Base64.
func (v Value) AppendJSON(out []byte) []byte {
	switch v.Kind {
	case Absent, Null:
		return append(out, "null"...)
	case String:
		return AppendQuoted(out, v.Text)
	case Number, Bool:
		return append(out, v.Text...)
	case Binary:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), []byte(v.Text)), '"')
	case Map:
		return AppendObject(out, Item(v.Text).Fields())
	default:
		out = append(out, '[')
		start := len(out)
		for _, member := range v.Members() {
			if len(out) > start {
				out = append(out, ',')
			}
			out = member.AppendJSON(out)
		}
		return append(out, ']')
	}
}

// MarshalJSON writes the value as AppendJSON does.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// AppendObject appends the fields that are not absent, in their order, as a JSON object.
func AppendObject(out []byte, fields []Field) []byte {
	out = append(out, '{')
	start := len(out)
	for _, field := range fields {
		if field.Value.Kind == Absent {
			continue
		}
		if len(out) > start {
			out = append(out, ',')
		}
		out = field.Value.AppendJSON(append(AppendQuoted(out, field.Name), ':'))
	}
	return append(out, '}')
}

// AppendQuoted appends valid UTF-8 as a JSON string. Unlike encoding/json it also
// escapes DEL and the C1 controls, which a terminal would obey.
func AppendQuoted(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	copied := 0
	for i := nextToEscape(text, 0); i < len(text); i = nextToEscape(text, i+1) {
		c := text[i]
		if c == 0xc2 && (i+1 == len(text) || text[i+1] > 0x9f) {
			continue
		}
		out = append(out, text[copied:i]...)
		switch c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, `\n`...)
		case '\r':
			out = append(out, `\r`...)
		case '\t':
			out = append(out, `\t`...)
		case 0xc2:
			i++
			c = text[i]
			fallthrough
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
		copied = i + 1
	}
	return append(append(out, text[copied:]...), '"')
}

// nextToEscape returns the place of the next byte that may need escaping, or the length of text.
func nextToEscape(text string, at int) int {
	for at < len(text) {
		word := WordAt(text, at)
		found := word.Below(' ') | word.Equal('"') | word.Equal('\\') | word.Equal(0x7f) | word.Equal(0xc2)
		if found != 0 {
			return min(at+FirstFound(found), len(text))
		}
		at += WordSize
	}
	return len(text)
}
