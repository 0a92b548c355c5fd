package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// console is stderr: warnings, errors, advice and, on a terminal, a line of progress. It is safe for concurrent use.
type console struct {
	file              *os.File
	terminal, colored bool

	mu       sync.Mutex
	progress progressLine
	// pending are the errors that were logged, which the command may yet end with.
	pending []loggedError
}

type loggedError struct{ line, cause string }

func newConsole(file *os.File) *console {
	terminal := term.IsTerminal(int(file.Fd()))
	return &console{file: file, terminal: terminal, colored: terminal && wantsColor()}
}

func (c *console) write(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draw("")
	_, _ = c.file.WriteString(text)
}

func (c *console) say(format string, args ...any) { c.write(safeLine(format, args...)) }

func (c *console) warn(format string, args ...any) {
	c.write(yellow.paint("warning: ", c.colored) + safeLine(format, args...))
}

func (c *console) warnLines(message string) {
	c.write(yellow.paint("warning: ", c.colored) + safeLines(message))
}

func (c *console) fail(message string) { c.write(red.paint("error: ", c.colored) + safeLines(message)) }

// flushWarnings prints the logged errors that are not part of the command's own.
func (c *console) flushWarnings(final string) {
	c.mu.Lock()
	pending := c.pending
	c.pending = nil
	c.mu.Unlock()
	for _, logged := range pending {
		if !strings.Contains(final, logged.cause) {
			c.warn("%s", logged.line)
		}
	}
}

// logHandler turns the log's warnings and errors into plain lines.
type logHandler struct{ console *console }

func (logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (h logHandler) WithAttrs([]slog.Attr) slog.Handler             { return h }
func (h logHandler) WithGroup(string) slog.Handler                  { return h }

func (h logHandler) Handle(_ context.Context, entry slog.Record) error {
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
		h.console.warn("%s", line)
		return nil
	}
	h.console.mu.Lock()
	defer h.console.mu.Unlock()
	h.console.pending = append(h.console.pending, loggedError{line: line + ": " + cause, cause: cause})
	return nil
}
