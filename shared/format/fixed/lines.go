package fixed

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"sluice/shared/format"
)

type line struct {
	number int
	text   string
	// isOpen says that no line end follows.
	isOpen bool
}

func (l line) length() int { return utf8.RuneCountInString(l.text) }

// lines reads the lines that are not blank, and can look ahead. After an error it reports the end, so check err last.
type lines struct {
	current line
	err     error

	scanner *bufio.Scanner
	number  int // of the latest line scanned
	ahead   []line
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 64<<10), format.MaxRowSize)
	scanner.Split(splitAfterLineEnd)
	return &lines{scanner: scanner}
}

// splitAfterLineEnd keeps each line's LF, CRLF or CR.
func splitAfterLineEnd(data []byte, atEOF bool) (int, []byte, error) {
	at := bytes.IndexAny(data, "\r\n")
	end := at + 1
	switch {
	case at < 0 && atEOF && len(data) > 0:
		end = len(data)
	case at < 0, data[at] == '\r' && end == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[at:], []byte("\r\n")):
		end++
	}
	return end, data[:end], nil
}

// peek returns up to count of the next lines, and fewer if they are very long.
func (s *lines) peek(count int) []line {
	const endOfFileMark = "\x1a"
	for size := 0; s.err == nil && len(s.ahead) < count && size < format.MaxRowSize && s.scanner.Scan(); {
		s.number++
		whole := s.scanner.Text()
		text := strings.TrimRight(whole, "\r\n"+endOfFileMark)
		if strings.TrimSpace(text) != "" {
			s.ahead = append(s.ahead, line{number: s.number, text: text, isOpen: text == whole})
			size += len(text)
		}
	}
	s.err = s.scanner.Err()
	if errors.Is(s.err, bufio.ErrTooLong) {
		s.err = format.RowTooLarge("line", s.number+1)
	}
	return s.ahead[:min(count, len(s.ahead))]
}

func (s *lines) next() bool {
	if len(s.peek(1)) == 0 {
		return false
	}
	s.current = s.ahead[0]
	s.ahead = append(s.ahead[:0], s.ahead[1:]...)
	return true
}
