package terminal

import (
	"fmt"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"sluice/shared/text"
)

// safeLine formats one line that a terminal only shows.
func safeLine(format string, args ...any) string {
	return text.EscapeTerminal(fmt.Sprintf(format, args...), "") + "\n"
}

// SafeLines indents the further lines of a message, so that none can pass for a message of its own.
func SafeLines(message string) string {
	return strings.NewReplacer("\n  ", "\n  ", "\n", "\n  ").Replace(text.EscapeTerminal(message, "\n")) + "\n"
}

const TimeLayout = "2006-01-02 15:04 MST"

// FormatTime writes a time in the local zone, and nothing for none.
func FormatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(TimeLayout)
}

// TruncateLine shortens a record or a row to a few lines of a terminal.
func TruncateLine(line string) string { return runewidth.Truncate(line, 400, "…") }
