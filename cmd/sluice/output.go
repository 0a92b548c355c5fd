package main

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

// errClosedPipe means that whoever read the results has had enough.
var errClosedPipe = errors.New("the output is closed")

// output is stdout. A failed write shows at the last Flush, so only long loops need to look.
type output struct {
	*bufio.Writer
	terminal, colored bool
}

func newOutput(file *os.File, console *console) *output {
	terminal := term.IsTerminal(int(file.Fd()))
	return &output{
		Writer:   bufio.NewWriterSize(stdout{file: file, console: console}, 1<<16),
		terminal: terminal,
		colored:  terminal && wantsColor(),
	}
}

type stdout struct {
	file    *os.File
	console *console
}

func (s stdout) Write(data []byte) (int, error) {
	s.console.hideProgress()
	n, err := s.file.Write(data)
	const windowsPipeClosing, windowsPipeEnded = syscall.Errno(232), syscall.Errno(109)
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, windowsPipeClosing) || errors.Is(err, windowsPipeEnded)) {
		err = errClosedPipe
	}
	return n, err
}

func (o *output) line(format string, args ...any) { _, _ = o.WriteString(safeLine(format, args...)) }

// err returns the failure of an earlier write.
func (o *output) err() error {
	_, err := o.Write(nil)
	return err
}

// json prints a value on one line.
func (o *output) json(value any) error {
	text, err := marshal(value)
	if err == nil {
		_, err = o.WriteString(text + "\n")
	}
	return err
}

// marshal is json.Marshal that leaves <, > and & readable.
func marshal(value any) (string, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.EscapeJSON(strings.TrimSuffix(encoded.String(), "\n")), err
}

func jsonLines[T any](o *output, values []T) error {
	for _, value := range values {
		if err := o.json(value); err != nil {
			return err
		}
	}
	return nil
}

// escapingWriter makes text that is written in whole lines safe for a terminal.
type escapingWriter struct{ io.Writer }

func (e escapingWriter) Write(lines []byte) (int, error) {
	_, err := io.WriteString(e.Writer, text.EscapeTerminal(string(lines), "\n"))
	return len(lines), err
}

// color is a terminal's code for one.
type color string

const (
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	bold   color = "1"
)

// wantsColor leaves out the consoles of Windows that set no TERM, some of which would show the codes.
func wantsColor() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb"
}

func (c color) paint(text string, wanted bool) string {
	if !wanted || c == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// column describes one of a table's.
type column struct {
	title string
	// right aligns numbers.
	right bool
	// widest is the width at which a cell is cut. Zero is no limit.
	widest int
	colors map[string]color
}

// table prints aligned rows under the columns' titles.
func (o *output) table(columns []column, rows [][]string) {
	titles, widths := make([]string, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		titles[i] = column.title
	}
	rows = append([][]string{titles}, rows...)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.EscapeTerminal(cell, "")
			if columns[i].widest > 0 {
				row[i] = runewidth.Truncate(row[i], columns[i].widest, "…")
			}
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	for number, row := range rows {
		for i, cell := range row {
			padding, paint := strings.Repeat(" ", widths[i]-runewidth.StringWidth(cell)), columns[i].colors[cell]
			if number == 0 {
				paint = bold
			}
			cell = paint.paint(cell, o.colored)
			if columns[i].right {
				row[i] = padding + cell
			} else {
				row[i] = cell + padding
			}
		}
		_, _ = o.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
}

// fact prints a labelled value, unless it is empty.
func (o *output) fact(label, value string) {
	if value != "" {
		o.line("%-9s %s", label+":", value)
	}
}

func (o *output) blank() { _ = o.WriteByte('\n') }

func (o *output) heading(title string) {
	_, _ = o.WriteString("\n" + bold.paint(title, o.colored) + "\n")
}
