package spreadsheet

import (
	"bufio"
	"errors"
	"os"
	"sort"
	"strings"

	"sluice/shared/record"
)

const (
	stringsInMemory = 64 << 20
	stringOverhead  = 8 // its start, and room for that slice to grow
	// A page is what one look-up reads from the temporary file.
	pageSize    = 2 << 10
	cachedPages = 2048
)

// Strings is a workbook's table of texts: the first in memory, the rest in a temporary file.
type Strings struct {
	TempDir string

	kept   strings.Builder
	starts []uint32 // of each text in kept, and one more, which marks the end
	file   *os.File
	pages  []page // and one more, which marks the end
}

type page struct {
	first  int
	offset int64
}

// Load fills the table with what read adds, which is expected to be about size bytes.
func (t *Strings) Load(size uint64, read func(add func(text string) error) error) error {
	t.kept.Grow(int(min(size, stringsInMemory)))
	return t.load(stringsInMemory, read)
}

func (t *Strings) load(room int, read func(add func(text string) error) error) error {
	loader := stringLoader{table: t, room: room}
	t.starts = []uint32{0}
	err := read(loader.add)
	if err == nil {
		err = loader.finish()
	}
	if err != nil {
		return errors.Join(err, t.Close())
	}
	return nil
}

// Close empties the table and removes its temporary file.
func (t *Strings) Close() error {
	file := t.file
	*t = Strings{TempDir: t.TempDir}
	if file == nil {
		return nil
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// Reader returns a reader for one goroutine.
func (t *Strings) Reader() *StringReader { return &StringReader{table: t} }

type stringLoader struct {
	table   *Strings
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
		t.file, err = os.CreateTemp(t.TempDir, "strings-")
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

// StringReader looks texts up for one pass over a sheet.
type StringReader struct {
	table *Strings
	cache []cachedPage
}

type cachedPage struct {
	number int
	texts  []string
}

// Count returns the number of texts.
func (r *StringReader) Count() int {
	pages := r.table.pages
	if len(pages) > 0 {
		return pages[len(pages)-1].first
	}
	return len(r.table.starts) - 1
}

// At returns a text whose index is below Count.
func (r *StringReader) At(index int) (string, error) {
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
