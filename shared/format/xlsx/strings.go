package xlsx

import (
	"bufio"
	"context"
	"errors"
	"os"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/xmlscan"
	"sluice/shared/record"
)

const (
	stringsInMemory = 64 << 20
	stringOverhead  = 8 // its start, and room for that slice to grow
	// A page is what one look-up reads from the temporary file.
	pageSize    = 2 << 10
	cachedPages = 2048
)

// sharedStrings is the workbook's table of texts: the first in memory, the rest in a temporary file.
type sharedStrings struct {
	part, tempDir string
	room          int

	loading sync.Mutex
	loaded  bool
	kept    strings.Builder
	starts  []uint32 // of each text in kept, and one more, which marks the end
	file    *os.File
	pages   []page // and one more, which marks the end
}

type page struct {
	first  int
	offset int64
}

// load reads the table the first time that a sheet needs it.
func (t *sharedStrings) load(ctx context.Context, p parts) error {
	t.loading.Lock()
	defer t.loading.Unlock()
	if t.loaded || t.part == "" {
		return nil
	}
	loader := stringLoader{table: t, room: t.room}
	t.kept.Grow(int(min(uint64(t.room), p[partKey(t.part)].UncompressedSize64)))
	t.starts = []uint32{0}
	err := p.scan(ctx, t.part, func(s *xmlscan.Scanner) {
		if s.Name != "si" {
			s.Skip()
			return
		}
		s.Stop(loader.add(richText(s)))
	})
	if err == nil {
		err = loader.finish()
	}
	if err != nil {
		return errors.Join(err, t.close())
	}
	t.loaded = true
	return nil
}

func (t *sharedStrings) close() error {
	file := t.file
	t.kept.Reset()
	t.loaded = false
	t.starts = nil
	t.file = nil
	t.pages = nil
	if file == nil {
		return nil
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

type stringLoader struct {
	table   *sharedStrings
	room    int
	out     *bufio.Writer
	next    page
	encoded []byte
}

func (l *stringLoader) add(text string) (err error) {
	t := l.table
	l.room -= len(text) + stringOverhead
	if l.room >= 0 {
		t.kept.WriteString(text)
		t.starts = append(t.starts, uint32(t.kept.Len()))
		return nil
	}
	if t.file == nil {
		t.file, err = os.CreateTemp(t.tempDir, "strings-")
		if err != nil {
			return err
		}
		l.out, l.next = bufio.NewWriterSize(t.file, 64<<10), page{first: len(t.starts) - 1}
	}
	if len(t.pages) == 0 || l.next.offset+int64(len(text))-t.pages[len(t.pages)-1].offset > pageSize {
		t.pages = append(t.pages, l.next)
	}
	l.encoded = record.AppendText(l.encoded[:0], text)
	l.next = page{first: l.next.first + 1, offset: l.next.offset + int64(len(l.encoded))}
	_, err = l.out.Write(l.encoded)
	return err
}

func (l *stringLoader) finish() error {
	if l.out == nil {
		return nil
	}
	l.table.pages = append(l.table.pages, l.next)
	return l.out.Flush()
}

// stringReader looks texts up for one pass over a sheet.
type stringReader struct {
	table *sharedStrings
	cache []cachedPage
}

type cachedPage struct {
	number int
	texts  []string
}

func (r *stringReader) count() int {
	pages := r.table.pages
	if len(pages) > 0 {
		return pages[len(pages)-1].first
	}
	return len(r.table.starts) - 1
}

// at returns a text whose index is below count.
func (r *stringReader) at(index int) (string, error) {
	t := r.table
	if index+1 < len(t.starts) {
		return t.kept.String()[t.starts[index]:t.starts[index+1]], nil
	}
	if r.cache == nil {
		r.cache = make([]cachedPage, cachedPages)
	}
	number := sort.Search(len(t.pages), func(i int) bool { return t.pages[i].first > index }) - 1
	start, cached := t.pages[number], &r.cache[number%cachedPages]
	if cached.number != number || len(cached.texts) == 0 {
		encoded := make([]byte, t.pages[number+1].offset-start.offset)
		if _, err := t.file.ReadAt(encoded, start.offset); err != nil {
			return "", err
		}
		if len(encoded) > 2*pageSize { // one long text, too big to keep
			text, _ := record.CutText(string(encoded))
			return text, nil
		}
		cached.number, cached.texts = number, cached.texts[:0]
		for text, rest := "", string(encoded); rest != ""; {
			text, rest = record.CutText(rest)
			cached.texts = append(cached.texts, text)
		}
	}
	return cached.texts[index-start.first], nil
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
			s.Stop(fault.Refusalf("a cell's text is larger than the limit of %d MB; shorten it", format.MaxRowSize>>20))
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
