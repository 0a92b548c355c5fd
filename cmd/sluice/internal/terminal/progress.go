package terminal

import (
	"fmt"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"sluice/shared/progress"
	"sluice/shared/text"
)

const redrawEvery = 200 * time.Millisecond

// progressLine is the line at the bottom of a terminal.
type progressLine struct {
	progress.Event
	// since is when the phase began, and doneBefore how much was done by then.
	since      time.Time
	doneBefore int
	// drawn is the width of what the terminal shows.
	drawn  int
	redraw *time.Timer
}

// Show sets what the line says from its next redrawing on. So a short command never draws one.
func (c *Console) Show(now progress.Event) {
	if !c.IsTerminal {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.progress
	if now.Phase == p.Phase && now.Subject == p.Subject && now.Total == p.Total {
		p.Done = max(p.Done, now.Done)
		return
	}
	p.Event = now
	p.since = time.Now()
	p.doneBefore = now.Done
	if p.redraw == nil {
		p.redraw = time.AfterFunc(redrawEvery, c.redraw)
	}
}

func (c *Console) redraw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.progress
	if p.Phase != "" {
		c.draw(p.line(time.Since(p.since)))
	}
	c.progress.redraw.Reset(redrawEvery)
}

// HideProgress clears the line until more progress is shown.
func (c *Console) HideProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.Event = progress.Event{}
	c.draw("")
}

// draw overwrites the line with spaces, which every terminal understands. The caller holds the lock.
func (c *Console) draw(line string) {
	if line == "" && c.progress.drawn == 0 {
		return
	}
	columns, _, _ := term.GetSize(int(c.file.Fd()))
	if columns > 1 {
		line = runewidth.Truncate(line, columns-1, "…")
	}
	width := runewidth.StringWidth(line)
	_, _ = c.file.WriteString("\r" + line + strings.Repeat(" ", max(c.progress.drawn-width, 0)) + "\r")
	c.progress.drawn = width
}

func (p *progressLine) line(elapsed time.Duration) string {
	line := fmt.Sprintf("%s %s", p.Phase, text.EscapeTerminal(p.Subject, ""))
	if p.Total == 0 {
		return fmt.Sprintf("%s (%s)", line, elapsed.Round(time.Second))
	}
	total := max(p.Total, p.Done)
	line += fmt.Sprintf(": %s of %s (%d%%)", text.Grouped(p.Done), text.Grouped(total), 100*p.Done/total)
	if p.Done == p.doneBefore || elapsed <= 0 {
		return line
	}
	rate := float64(p.Done-p.doneBefore) / elapsed.Seconds()
	left := time.Duration(float64(total-p.Done) / rate * float64(time.Second))
	return fmt.Sprintf("%s, %s/s, %s left", line, text.Grouped(int(rate)), left.Round(time.Second))
}
