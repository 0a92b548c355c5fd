package job

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sluice/shared/record"
)

// checkMethod checks a method apart from the others. Its action may be yet to be chosen.
func (p *problems) checkMethod(at settingPath, m *Method, table Table) {
	if table.Name == "" && (m.Columns[record.ID].From != nil || m.Columns[record.ID].Value != "") {
		p.addf(at.key("columns").key(record.ID), "this name is reserved for each record's key; store the column under another name")
	}
	p.checkSelection(at, m)
	p.checkExpectEvery(at, m.ExpectEvery)
	p.checkReading(at, m.Reading)
	p.checkShape(at, m)
}

func (p *problems) checkPatterns(at settingPath, patterns Patterns) {
	for i, expression := range patterns.Allow {
		p.checkRegex(at.key("allow").index(i), expression)
	}
	for i, expression := range patterns.Deny {
		p.checkRegex(at.key("deny").index(i), expression)
	}
}

func (p *problems) checkRegex(at settingPath, expression string) {
	_, err := regexp.Compile(norm.NFC.String(expression))
	if err == nil {
		return
	}
	remedy := `put \ before a special character to match it literally`
	if strings.HasPrefix(expression, "*") {
		remedy = "this is a regular expression, so write .* for any text"
	} else if strings.Contains(expression, "(?") {
		remedy = "RE2 cannot look ahead or behind; exclude files with path_pattern.deny"
	}
	p.addf(at, "%s; %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "), remedy)
}
