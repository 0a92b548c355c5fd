package job

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sluice/shared/record"
)

// Template is text with names in braces. A brace that is meant as itself is written twice.
type Template string

// Segment is a run of a template's own text, or one of its placeholders.
type Segment struct {
	Text string
	// IsName says that Text is the name in a placeholder.
	IsName bool
}

var (
	templateToken    = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[^{}]+|[{}]`)
	errUnpairedBrace = errors.New("a brace is not paired, or has no name in it; write {COLUMN}, or {{ and }} for the braces themselves")
)

// Segments splits the template. That of a parsed job gives no error.
func (t Template) Segments() ([]Segment, error) {
	var segments []Segment
	for _, token := range templateToken.FindAllString(string(t), -1) {
		name := strings.TrimSpace(strings.Trim(token, "{}"))
		switch {
		case token == "{{" || token == "}}":
			segments = append(segments, Segment{Text: token[:1]})
		case !strings.ContainsAny(token, "{}"):
			segments = append(segments, Segment{Text: token})
		case name == "":
			return nil, errUnpairedBrace
		default:
			segments = append(segments, Segment{Text: name, IsName: true})
		}
	}
	return segments, nil
}

// Names returns the names in the template's placeholders.
func (t Template) Names() []string {
	segments, _ := t.Segments()
	var names []string
	for _, segment := range segments {
		if segment.IsName {
			names = append(names, segment.Text)
		}
	}
	return names
}

// FileValues returns what a file's place gives to templates: file, folder and sheet, as in a dataset's name,
// and the named groups of file_match_regex if that matches.
func (s Selection) FileValues(filePath, sheet string) map[string]string {
	values := map[string]string{}
	sheet = cmp.Or(sheet, stem(path.Base(filePath)))
	for _, name := range []string{"file", "folder", "sheet"} {
		rule := Rule{Dataset: "{" + name + "}"}
		values[name] = rule.DatasetFor(filePath, sheet)
	}
	expression := s.nameExpression()
	match := expression.FindStringSubmatch(norm.NFC.String(path.Base(filePath)))
	groups := map[string]string{}
	for i, value := range match {
		name := expression.SubexpNames()[i]
		groups[name] = cmp.Or(groups[name], value) // alternatives may share a name
	}
	maps.Copy(values, groups)
	delete(values, "")
	return values
}

// IsFileValue reports whether FileValues has that name for a file that the method takes.
func (s Selection) IsFileValue(name string) bool {
	return placeholder.MatchString("{"+name+"}") || s.nameExpression().SubexpIndex(name) >= 0
}

// nameExpression returns file_match_regex for a whole name, or if it is faulty an expression without groups.
func (s Selection) nameExpression() *regexp.Regexp {
	// An open \Q takes in all that follows, so it needs the second form.
	for _, end := range []string{`)$`, `\E)$`} {
		expression, err := regexp.Compile(`^(?:` + norm.NFC.String(s.FileMatchRegex) + end)
		if err == nil {
			return expression
		}
	}
	return regexp.MustCompile(`^$`)
}

// leadsBackTo reports whether the value of column is computed from target, through other computed columns.
// A column's own name in its value is the file's column, and so leads nowhere.
func (m *Method) leadsBackTo(target, column string, visited map[string]bool) bool {
	if visited[record.FoldName(column)] {
		return false
	}
	visited[record.FoldName(column)] = true
	return slices.ContainsFunc(m.Column(column).Value.Names(), func(name string) bool {
		isColumn := !record.SameName(name, column) && !m.IsFileValue(name)
		return isColumn && (record.SameName(name, target) || m.leadsBackTo(target, name, visited))
	})
}
