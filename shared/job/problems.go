package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
)

// settingPath is a setting's path, such as import_rules[0].table.name.
type settingPath string

func (p settingPath) key(name string) settingPath {
	if p == "" {
		return settingPath(name)
	}
	return p + "." + settingPath(name)
}

func (p settingPath) index(i int) settingPath { return settingPath(fmt.Sprintf("%s[%d]", p, i)) }

func (p settingPath) parent() settingPath { return p[:max(strings.LastIndexAny(string(p), ".["), 0)] }

type problem struct {
	line int
	text string
}

// problems collects everything that is wrong with some settings.
type problems struct {
	found []problem
	lines map[settingPath]int
	// unparsed holds the settings whose values were lost, so that no fault that only follows from that is reported.
	unparsed map[settingPath]bool
}

func newProblems() *problems {
	return &problems{lines: map[settingPath]int{}, unparsed: map[settingPath]bool{}}
}

// addf reports a problem, on the line of the setting or else of what should hold it.
func (p *problems) addf(at settingPath, format string, args ...any) {
	line := 0
	for outer := at; ; outer = outer.parent() {
		if p.unparsed[outer] {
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
	p.found = append(p.found, problem{line: line, text: text})
}

// rejectf reports a setting whose value cannot be read.
func (p *problems) rejectf(at settingPath, format string, args ...any) {
	p.addf(at, format, args...)
	p.unparsed[at] = true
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
