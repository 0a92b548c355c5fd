package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"sluice/shared/text"
)

// escapeHidden spells out hidden characters other than white space, as in \u202e.
func escapeHidden(page string) string {
	return text.Escape(page, func(r rune) bool { return text.Hidden(r) && !strings.ContainsRune("\t\r\n", r) })
}

// cause is an error's message. One that lists problems has a line for each: all but the first are folded away.
type cause struct {
	Headline, First string
	Rest            []string
}

func causeOf(message string) (c cause) {
	c.Headline, message, _ = strings.Cut(message, "\n")
	c.First, message, _ = strings.Cut(message, "\n")
	if message != "" {
		c.Rest = strings.Split(message, "\n")
	}
	return c
}

// compact writes a count in at most four characters.
func compact(n int) string {
	value, units := float64(n), []string{"", "k", "M", "G"}
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	if value < 9.95 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + units[0]
	}
	return fmt.Sprintf("%.0f%s", value, units[0])
}

func decimal(value float64) string {
	size := math.Abs(value)
	if size < 100 || size >= 1e15 {
		return fmt.Sprintf("%.4g", value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.2f", value), ".00")
}

func stamp(at time.Time) string { return at.UTC().Format("2006-01-02 15:04") }

func relative(at, now time.Time) string {
	var text string
	gap := now.Sub(at).Abs().Round(time.Minute)
	switch {
	case gap == 0:
		return "now"
	case gap < 2*time.Hour:
		text = fmt.Sprintf("%.0f min", gap.Minutes())
	case gap < 48*time.Hour:
		text = fmt.Sprintf("%.0f h", gap.Hours())
	default:
		text = fmt.Sprintf("%.0f days", gap.Hours()/24)
	}
	if at.After(now) {
		return "in " + text
	}
	return text + " ago"
}
