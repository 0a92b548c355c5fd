// Package xmlscan is a strict pull scanner for XML in UTF-8. Names and texts are
// substrings of its blocks, so it allocates nothing for a token. It expands no declared entity.
package xmlscan

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"sluice/shared/format"
)

const blockSize = 64 << 10

// Token is a piece of a document. Comments and processing instructions are passed over.
type Token uint8

// An empty-element tag gives a Start and an End.
const (
	Done Token = iota // the end of the document, or an error
	Start
	End
	Text
	ignored
	incomplete
)

// Attr is an attribute. Its Name has no prefix.
type Attr struct{ Prefix, Name, Value string }

// SyntaxError is a place where the document is not well formed, or passes a limit.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Scanner reads one document. After an error every method reports the end, so check Err last.
type Scanner struct {
	// Prefix, Name and Attrs describe the latest Start. The slice is reused.
	Prefix, Name string
	Attrs        []Attr
	// Text is the latest Text, unescaped.
	Text string

	source     io.Reader
	block      []byte
	window     string
	at, start  int   // the next byte and the latest token's first, in window
	dropped    int64 // bytes before window
	lines      int   // line ends before window[counted]
	counted    int
	atEOF      bool
	open       []string
	selfClosed bool
	hasRoot    bool
	err        error
}

// New returns a scanner of source, which must be valid UTF-8.
func New(source io.Reader) *Scanner {
	return &Scanner{source: source, block: make([]byte, blockSize)}
}

// Err returns the first error: a *SyntaxError, the source's, or one given to Stop.
func (s *Scanner) Err() error { return s.err }

// Stop ends the scan with err, unless that is nil or the scan has failed already.
func (s *Scanner) Stop(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Line returns the line on which the latest token starts.
func (s *Scanner) Line() int {
	s.lines += strings.Count(s.window[s.counted:s.start], "\n")
	s.counted = s.start
	return s.lines + 1
}

// Offset returns the count of bytes scanned.
func (s *Scanner) Offset() int64 { return s.dropped + int64(s.at) }

// TokenOffset returns the count of bytes before the latest token.
func (s *Scanner) TokenOffset() int64 { return s.dropped + int64(s.start) }

// Attr returns the value of the latest Start's attribute, whatever its prefix.
func (s *Scanner) Attr(name string) string {
	for _, attr := range s.Attrs {
		if attr.Name == name && attr.Prefix != "xmlns" {
			return attr.Value
		}
	}
	return ""
}

// Child moves to the start of the open element's next child, or else past its end.
// The caller reads each child to its end, with Child, Content or Skip.
func (s *Scanner) Child() bool {
	for {
		token := s.Next()
		if token != Text {
			return token == Start
		}
	}
}

// Skip moves past the end of the open element.
func (s *Scanner) Skip() {
	for depth := len(s.open); len(s.open) >= depth && s.Next() != Done; {
	}
}

// Content returns the text inside the open element, and moves past its end.
func (s *Scanner) Content() string {
	first := ""
	var joined []byte
	for depth := len(s.open); len(s.open) >= depth && s.err == nil; {
		switch {
		case s.Next() != Text:
		case first == "":
			first = s.Text
		case len(first)+len(joined) > format.MaxRowSize:
			s.failTooLong()
		default:
			joined = append(joined, s.Text...)
		}
	}
	if joined == nil {
		return first
	}
	return first + string(joined)
}

// SoleChild is a short cut for an open element that holds just <name>plain text</name>.
// It returns the text and moves past the element's end, or else reports false and stays put.
func (s *Scanner) SoleChild(name string) (string, bool) {
	if s.selfClosed || s.err != nil || len(s.open) == format.MaxNesting {
		return "", false
	}
	rest, _ := cutTag(s.window[s.at:], "<", name)
	end := plainEnd(rest)
	text := rest[:end]
	rest, _ = cutTag(rest[end:], "</", name)
	rest, found := cutTag(rest, "</", s.open[len(s.open)-1])
	if !found {
		return "", false
	}
	s.at, s.open = len(s.window)-len(rest), s.open[:len(s.open)-1]
	return text, true
}

// Next returns the next token.
func (s *Scanner) Next() Token {
	for s.err == nil {
		if s.selfClosed {
			s.selfClosed, s.open = false, s.open[:len(s.open)-1]
			return End
		}
		s.start = s.at
		token := s.token(s.window[s.at:])
		switch {
		case token < ignored:
			return token
		case token == ignored:
		case !s.atEOF:
			s.fill()
		case len(s.open) > 0:
			s.fail("the XML ends inside <%.60s>, so it is incomplete", s.open[len(s.open)-1])
		case s.at < len(s.window) || !s.hasRoot:
			s.fail("the XML is incomplete or has no element")
		default:
			return Done
		}
	}
	return Done
}

func (s *Scanner) fill() {
	rest := s.window[s.at:]
	if len(rest) > format.MaxRowSize {
		s.failTooLong()
		return
	}
	if len(s.block) < len(rest) { // doubling means that a long token is scanned only a few times
		s.block = make([]byte, len(rest))
	}
	n, err := io.ReadFull(s.source, s.block)
	s.atEOF = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if !s.atEOF {
		s.err = err
	}
	s.Line()
	s.dropped += int64(s.at)
	s.window = rest + string(s.block[:n])
	s.at = 0
	s.start = 0
	s.counted = 0
}

func (s *Scanner) fail(reason string, args ...any) Token {
	s.Stop(&SyntaxError{Line: s.Line(), Reason: fmt.Sprintf(reason, args...)})
	return Done
}

func (s *Scanner) failTooLong() {
	s.fail("a tag or text is larger than the limit of %d MB", format.MaxRowSize>>20)
}
