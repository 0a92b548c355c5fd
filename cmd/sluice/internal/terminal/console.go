// Package terminal is the command line's two outputs. It keeps what it prints from acting on a terminal.
package terminal

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Console is stderr: warnings, errors, advice and, on a terminal, a line of progress. It is safe for concurrent use.
type Console struct {
	file                *os.File
	IsTerminal, colored bool

	mu       sync.Mutex
	progress progressLine
	// pending are the errors that were logged, which the command may yet end with.
	pending []loggedError
	// logged holds the warnings that the log has printed. A pass repeats some in each of its rounds.
	logged sync.Map
}

type loggedError struct{ line, cause string }

func NewConsole(file *os.File) *Console {
	terminal := term.IsTerminal(int(file.Fd()))
	return &Console{file: file, IsTerminal: terminal, colored: terminal && wantsColor()}
}

func (c *Console) write(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draw("")
	_, _ = c.file.WriteString(text)
}

func (c *Console) Say(format string, args ...any) { c.write(safeLine(format, args...)) }

func (c *Console) Warn(format string, args ...any) {
	c.write(Yellow.paint("warning: ", c.colored) + safeLine(format, args...))
}

func (c *Console) WarnLines(message string) {
	c.write(Yellow.paint("warning: ", c.colored) + SafeLines(message))
}

func (c *Console) Fail(message string) { c.write(Red.paint("error: ", c.colored) + SafeLines(message)) }

// FlushWarnings prints the logged errors that are not part of the command's own.
func (c *Console) FlushWarnings(final string) {
	c.mu.Lock()
	pending := c.pending
	c.pending = nil
	c.mu.Unlock()
	for _, logged := range pending {
		if !strings.Contains(final, logged.cause) {
			c.Warn("%s", logged.line)
		}
	}
}

// LogHandler turns the log's warnings and errors into plain lines.
type LogHandler struct{ Console *Console }

func (LogHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (h LogHandler) WithAttrs([]slog.Attr) slog.Handler             { return h }
func (h LogHandler) WithGroup(string) slog.Handler                  { return h }

func (h LogHandler) Handle(_ context.Context, entry slog.Record) error {
	line, cause := entry.Message, ""
	var details []string
	for attr := range entry.Attrs {
		value := attr.Value.Resolve().String()
		if attr.Key == "error" {
			cause = value
		} else if value != "" {
			details = append(details, attr.Key+" "+value)
		}
	}
	if len(details) > 0 {
		line += fmt.Sprintf(" (%s)", strings.Join(details, ", "))
	}
	if cause == "" {
		_, isRepeat := h.Console.logged.LoadOrStore(line, true)
		if !isRepeat {
			h.Console.Warn("%s", line)
		}
		return nil
	}
	h.Console.mu.Lock()
	defer h.Console.mu.Unlock()
	h.Console.pending = append(h.Console.pending, loggedError{line: line + ": " + cause, cause: cause})
	return nil
}
