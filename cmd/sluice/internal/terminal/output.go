package terminal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"sluice/shared/text"
)

// ErrClosedPipe means that whoever read the results has had enough.
var ErrClosedPipe = errors.New("the output is closed")

// Output is stdout. A failed write shows at the last Flush, so only long loops need to look.
type Output struct {
	*bufio.Writer
	IsTerminal, colored bool
}

func NewOutput(file *os.File, console *Console) *Output {
	terminal := term.IsTerminal(int(file.Fd()))
	return &Output{
		Writer:     bufio.NewWriterSize(stdout{file: file, console: console}, 1<<16),
		IsTerminal: terminal,
		colored:    terminal && wantsColor(),
	}
}

type stdout struct {
	file    *os.File
	console *Console
}

func (s stdout) Write(data []byte) (int, error) {
	s.console.HideProgress()
	n, err := s.file.Write(data)
	const windowsPipeClosing, windowsPipeEnded = syscall.Errno(232), syscall.Errno(109)
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, windowsPipeClosing) || errors.Is(err, windowsPipeEnded)) {
		err = ErrClosedPipe
	}
	return n, err
}

func (o *Output) Line(format string, args ...any) { _, _ = o.WriteString(safeLine(format, args...)) }

// Err returns the failure of an earlier write.
func (o *Output) Err() error {
	_, err := o.Write(nil)
	return err
}

// JSON prints a value on one line.
func (o *Output) JSON(value any) error {
	text, err := Marshal(value)
	if err == nil {
		_, err = o.WriteString(text + "\n")
	}
	return err
}

// Marshal is json.Marshal that leaves <, > and & readable.
func Marshal(value any) (string, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.EscapeJSON(strings.TrimSuffix(encoded.String(), "\n")), err
}

func JSONLines[T any](o *Output, values []T) error {
	for _, value := range values {
		if err := o.JSON(value); err != nil {
			return err
		}
	}
	return nil
}

// EscapingWriter makes text that is written in whole lines safe for a terminal.
type EscapingWriter struct{ io.Writer }

func (e EscapingWriter) Write(lines []byte) (int, error) {
	_, err := io.WriteString(e.Writer, text.EscapeTerminal(string(lines), "\n"))
	return len(lines), err
}

// Color is a terminal's code for one.
type Color string

const (
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Bold   Color = "1"
)

// wantsColor leaves out the consoles of Windows that set no TERM, some of which would show the codes.
func wantsColor() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb"
}

func (c Color) paint(text string, wanted bool) string {
	if !wanted || c == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// Paint returns the text in that color, if the output takes colors.
func (o *Output) Paint(color Color, text string) string { return color.paint(text, o.colored) }

// Column describes one of a table's.
type Column struct {
	Title string
	// right aligns numbers.
	Right bool
	// widest is the width at which a cell is cut. Zero is no limit.
	Widest int
	Colors map[string]Color
}

// Table prints aligned rows under the columns' titles.
func (o *Output) Table(columns []Column, rows [][]string) {
	titles, widths := make([]string, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		titles[i] = column.Title
	}
	rows = append([][]string{titles}, rows...)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.EscapeTerminal(cell, "")
			if columns[i].Widest > 0 {
				row[i] = runewidth.Truncate(row[i], columns[i].Widest, "…")
			}
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	for number, row := range rows {
		for i, cell := range row {
			padding, paint := strings.Repeat(" ", widths[i]-runewidth.StringWidth(cell)), columns[i].Colors[cell]
			if number == 0 {
				paint = Bold
			}
			cell = paint.paint(cell, o.colored)
			if columns[i].Right {
				row[i] = padding + cell
			} else {
				row[i] = cell + padding
			}
		}
		_, _ = o.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
}

// Fact prints a labelled value, unless it is empty.
func (o *Output) Fact(label, value string) {
	if value != "" {
		o.Line("%-9s %s", label+":", value)
	}
}

func (o *Output) Blank() { _ = o.WriteByte('\n') }

func (o *Output) Heading(title string) {
	_, _ = o.WriteString("\n" + Bold.paint(title, o.colored) + "\n")
}
