package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
)

// place is a setting's path, such as import_rules[0].table.name.
type place string

func (p place) key(name string) place {
	if p == "" {
		return place(name)
	}
	return p + "." + place(name)
}

func (p place) index(i int) place { return place(fmt.Sprintf("%s[%d]", p, i)) }

func (p place) parent() place { return p[:max(strings.LastIndexAny(string(p), ".["), 0)] }

type problem struct {
	line int
	text string
}

// problems collects everything that is wrong with some settings.
type problems struct {
	found []problem
	lines map[place]int
	// unread holds the settings whose values were lost, so that no fault that only follows from that is reported.
	unread map[place]bool
}

func newProblems() *problems { return &problems{lines: map[place]int{}, unread: map[place]bool{}} }

// addf reports a problem, on the line of the setting or else of what should hold it.
func (p *problems) addf(at place, format string, args ...any) {
	line := 0
	for outer := at; ; outer = outer.parent() {
		if p.unread[outer] {
			return
		}
		line = cmp.Or(line, p.lines[outer])
		if outer == "" {
			break
		}
	}
	text := fmt.Sprintf(format, args...)
	if at != "" {
		text = string(at) + ": " + text
	}
	if line > 0 {
		text = fmt.Sprintf("line %d: %s", line, text)
	}
	p.found = append(p.found, problem{line, text})
}

// rejectf reports a setting whose value cannot be read.
func (p *problems) rejectf(at place, format string, args ...any) {
	p.addf(at, format, args...)
	p.unread[at] = true
}

func (p *problems) err(subject string) error {
	switch len(p.found) {
	case 0:
		return nil
	case 1:
		return fault.Settingsf("%s: %s", subject, p.found[0].text)
	}
	slices.SortStableFunc(p.found, func(a, b problem) int { return a.line - b.line })
	var list strings.Builder
	for _, found := range p.found {
		list.WriteString("\n  " + found.text)
	}
	return fault.Settingsf("%s: %d problems:%s", subject, len(p.found), list.String())
}
