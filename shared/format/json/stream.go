package json

import (
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
)

const readSize = 64 << 10

// stream is a tokenizer that knows its line and keeps its first error.
type stream struct {
	*jsontext.Decoder
	source io.Reader
	// held is what has been read since the mark, from its index start.
	held   []byte
	start  int
	marked int64
	lines  format.LineCounter
	err    error
}

func (d *document) open(ctx context.Context) (*stream, error) {
	text, err := format.Text(format.Stream(ctx, d.file), d.options.Encoding)
	if err != nil {
		return nil, err
	}
	return newStream(text), nil
}

func newStream(text io.Reader) *stream {
	s := &stream{source: text}
	// Both faults are found row by row instead, so that one row does not end the file.
	s.Decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return s
}

// Read feeds the tokenizer, and keeps it from buffering more than a row.
func (s *stream) Read(p []byte) (int, error) {
	if len(s.held)-s.start > format.MaxRowSize+readSize {
		s.stop(format.RowTooLarge("line", s.lines.Line()))
	}
	if s.err != nil {
		return 0, s.err
	}
	if s.start > 0 {
		s.held, s.start = s.held[:copy(s.held, s.held[s.start:])], 0
	}
	n, err := io.ReadFull(s.source, p[:min(len(p), readSize)])
	s.held = append(s.held, p[:n]...)
	switch {
	case err == nil || n > 0 && errors.Is(err, io.ErrUnexpectedEOF):
		return n, nil
	case !errors.Is(err, io.EOF):
		s.stop(err)
	}
	return n, err
}

// mark lets go of what comes before offset.
func (s *stream) mark(offset int64) {
	end := min(len(s.held), s.start+int(max(0, offset-s.marked)))
	s.lines.Add(s.held[s.start:end])
	s.marked += int64(end - s.start)
	s.start = end
}

// line moves the mark to the next value, which has been peeked at, and returns its line.
func (s *stream) line() int {
	offset := s.InputOffset()
	for _, b := range s.UnreadBuffer() {
		if b > ' ' && b != ',' && b != ':' {
			break
		}
		offset++
	}
	s.mark(offset)
	return s.lines.Line()
}

func (s *stream) stop(err error) {
	if s.err == nil {
		s.err = err
	}
}

// check turns the tokenizer's error into a refusal.
func (s *stream) check(err error) {
	if err == nil || s.err != nil {
		return
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if ok {
		s.mark(syntax.ByteOffset)
		err = syntax.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		s.stop(fault.Refusalf("line %d: the JSON ends in mid-value, so the file is incomplete; send it again", s.lines.Line()))
		return
	}
	s.stop(fault.Refusalf("line %d: this is not valid JSON: %w", s.lines.Line(), err))
}

// more reports whether the open array or object, or else the file, has another value.
func (s *stream) more() bool {
	kind := s.PeekKind()
	if kind == 0 || s.StackDepth() == 0 && (kind == ']' || kind == '}') {
		if _, err := s.ReadToken(); !errors.Is(err, io.EOF) || s.StackDepth() > 0 {
			s.check(err)
		}
		return false
	}
	return s.err == nil && kind != ']' && kind != '}'
}

// token reads a token outside any record.
func (s *stream) token() jsontext.Token {
	if s.InputOffset()-s.marked > readSize/4 {
		s.mark(s.InputOffset())
	}
	token, err := s.ReadToken()
	s.check(err)
	if s.StackDepth() > format.MaxNesting {
		s.stop(recordpath.TooDeep(s.line()))
	}
	return token
}

// skip passes over a value of any size, and reports whether it holds more than nulls and brackets.
func (s *stream) skip() (hasData bool) {
	for depth := s.StackDepth(); ; {
		switch s.token().Kind() {
		case '"', '0', 't', 'f':
			hasData = true
		}
		if s.err != nil || s.StackDepth() <= depth {
			return hasData
		}
	}
}
