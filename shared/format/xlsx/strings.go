package xlsx

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// sharedStrings is the workbook's table of texts, and the part that it comes from.
type sharedStrings struct {
	part  string
	table spreadsheet.Strings

	loading sync.Mutex
	loaded  bool
}

// load reads the table the first time that a sheet needs it.
func (t *sharedStrings) load(ctx context.Context, p parts) error {
	t.loading.Lock()
	defer t.loading.Unlock()
	if t.loaded || t.part == "" {
		return nil
	}
	err := t.table.Load(p[partKey(t.part)].UncompressedSize64, func(add func(string) error) error {
		return p.scan(ctx, t.part, func(s *xmlscan.Scanner) {
			if s.Name != "si" {
				s.Skip()
				return
			}
			s.Stop(add(richText(s)))
		})
	})
	t.loaded = err == nil
	return err
}

// richText joins the runs of the open element, less its phonetic ones.
func richText(s *xmlscan.Scanner) string {
	first, plain := s.SoleChild("t")
	if plain {
		return unescape(first)
	}
	var others []byte
	for s.Child() {
		var run string
		switch s.Name {
		case "t":
			run = unescape(s.Content())
		case "r":
			run = richText(s)
		default:
			s.Skip()
		}
		if first == "" {
			first = run
			continue
		}
		others = append(others, run...)
		if len(first)+len(others) > format.MaxRowSize {
			s.Stop(spreadsheet.TextTooLarge())
		}
	}
	if others == nil {
		return first
	}
	return first + string(others)
}

const escapeLength = len("_x000D_")

// unescape reads the _x000D_ form, in which a workbook stores what XML cannot.
func unescape(text string) string {
	var out []byte
	for {
		at := strings.Index(text, "_x")
		if at < 0 {
			break
		}
		out, text = append(out, text[:at]...), text[at:]
		r, length := escapedUnit(text), escapeLength
		if utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, escapedUnit(text[length:]))
			if r == utf8.RuneError {
				r = -1
			}
			length *= 2
		}
		if r < 0 {
			r, length = '_', 1
		}
		out, text = utf8.AppendRune(out, r), text[length:]
	}
	if out == nil {
		return text
	}
	return string(out) + text
}

// escapedUnit returns the UTF-16 unit that is escaped at the front of text, or -1.
func escapedUnit(text string) rune {
	if len(text) >= escapeLength && text[:2] == "_x" && text[escapeLength-1] == '_' {
		unit, err := strconv.ParseUint(text[2:escapeLength-1], 16, 16)
		if err == nil {
			return rune(unit)
		}
	}
	return -1
}
