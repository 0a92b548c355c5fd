package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sluice/shared/fault"
)

const (
	textBuffer = 64 << 10
	utf8Mark   = "\uFEFF"
)

// Encoding returns the encoding of that web or IANA name. The empty name is UTF-8.
func Encoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	// Python writes utf_8, latin-1, utf-16-le and utf-8-sig.
	dashed := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-sig")
	for _, spelling := range []string{name, dashed, strings.ReplaceAll(dashed, "-", ""), strings.Replace(dashed, "16-", "16", 1)} {
		// The web's index has a few names whose decoder fails on all text.
		found, err := htmlindex.Get(spelling)
		if err == nil && found != encoding.Replacement {
			return found, nil
		}
		found, err = ianaindex.IANA.Encoding(spelling)
		if err == nil && found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("%q is not a known encoding; set `encoding` to a name such as utf-8, windows-1252 or utf-16le", name)
}

// Text decodes r to UTF-8: by its byte-order mark, else the named encoding, else as UTF-8.
// Reading gives a refusal, with the line, at the first bytes that are not text.
func Text(r io.Reader, encodingName string) (io.Reader, error) {
	declared, err := Encoding(encodingName)
	if err != nil {
		return nil, fault.Settingsf("%w", err)
	}
	source := bufio.NewReaderSize(r, textBuffer)
	head, err := source.Peek(len(utf8Mark))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(head) == utf8Mark:
		_, err = source.Discard(len(utf8Mark))
		return &checkedText{source: source}, err
	case declared == unicode.UTF8 && !bytes.HasPrefix(head, []byte("\xff\xfe")) && !bytes.HasPrefix(head, []byte("\xfe\xff")):
		return &checkedText{source: source}, nil
	default:
		decoded := transform.NewReader(source, unicode.BOMOverride(declared.NewDecoder()))
		return &checkedText{source: bufio.NewReaderSize(decoded, textBuffer), decoded: true}, nil
	}
}

// checkedText passes valid text through.
type checkedText struct {
	source *bufio.Reader
	// decoded says that a decoder came first, which writes U+FFFD for bytes that it cannot read.
	decoded bool
	checked int // how much of the source's buffer is valid
	lines   LineCounter
}

func (c *checkedText) Read(p []byte) (int, error) {
	if c.checked == 0 {
		text, err := c.source.Peek(textBuffer)
		if len(text) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		c.checked = c.validPrefix(text)
		if c.checked == 0 {
			return 0, c.refuse(text[0])
		}
		c.lines.Add(text[:c.checked])
	}
	n, err := c.source.Read(p[:min(len(p), c.checked)])
	c.checked -= n
	return n, err
}

func (c *checkedText) validPrefix(text []byte) int {
	text, _, _ = bytes.Cut(text, []byte{0})
	if c.decoded {
		text, _, _ = bytes.Cut(text, []byte("\uFFFD"))
	}
	// The buffer may end inside a character, so the last one is left to the slow check.
	at := max(0, len(text)-1)
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	if !utf8.Valid(text[:at]) {
		at = 0
	}
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

func (c *checkedText) refuse(first byte) error {
	line := c.lines.Line()
	switch {
	case first == 0:
		return fault.Refusalf("line %d: there is a NUL character, so this is not text in the expected encoding; "+
			"set `encoding`, for example to utf-16le", line)
	case c.decoded:
		return fault.Refusalf("line %d: there are bytes that the file's encoding does not have; "+
			"set `encoding` to the one that it was saved in, or save it as UTF-8", line)
	default:
		return fault.Refusalf("line %d: the text is not valid UTF-8; "+
			"set `encoding` to the one that the file was saved in, for example windows-1252", line)
	}
}

// LineCounter counts LF, CRLF and CR line ends in text that arrives in pieces.
type LineCounter struct {
	ends    int
	afterCR bool
}

// Add counts the next piece.
func (c *LineCounter) Add(text []byte) {
	if len(text) == 0 {
		return
	}
	c.ends += bytes.Count(text, []byte("\n"))
	returns := bytes.Count(text, []byte("\r"))
	if returns > 0 {
		c.ends += returns - bytes.Count(text, []byte("\r\n"))
	}
	if c.afterCR && text[0] == '\n' {
		c.ends--
	}
	c.afterCR = text[len(text)-1] == '\r'
}

// Line returns the number of the line that the text has reached, from 1.
func (c *LineCounter) Line() int { return c.ends + 1 }
