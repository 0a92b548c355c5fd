package job

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sluice/shared/job/condition"
	"sluice/shared/job/internal/syntax"
	"sluice/shared/normalize"
	"sluice/shared/notation"
	"sluice/shared/record"
)

// Column is what a job declares of one stored column.
type Column struct {
	From      Names               `json:"from,omitempty" doc:"The file's name for the column, or names of which the file must have one. In JSON and XML, ../id is a value of the enclosing element. Default: the stored name."`
	Type      record.Type         `json:"type,omitempty" doc:"The type. Default: found from the whole column, then remembered."`
	Format    string              `json:"format,omitempty" doc:"How dates or times are written, such as DD.MM.YYYY."`
	Pad       int                 `json:"pad,omitempty" min:"1" max:"255" doc:"Pad digits with leading zeros to this width."`
	Required  *bool               `json:"required,omitempty" doc:"true rejects a row in which the column is empty. false lets the column be empty although it is one of several key columns."`
	OnChange  OnChange            `json:"on_change,omitempty" doc:"When a stored value changes: send an alert with the old and new values, or hold the file for a person."`
	Sensitive *bool               `json:"sensitive,omitempty" doc:"true masks the column's values in alerts, events, logs and profiles. The dataset remembers it until it is set to false."`
	Position  string              `json:"position,omitempty" doc:"Fixed width: the column's first and last character, counted from 1, such as 1-10."`
	Value     Template            `json:"value,omitempty" doc:"Compute the column: text with {COLUMN}, {file}, {folder}, {sheet}, a property's name or a named group of file_match_regex."`
	Normalize normalize.Kind      `json:"normalize,omitempty" doc:"Store one form of the text: text drops case, accents and punctuation; id and vat keep upper-case letters and digits."`
	Pattern   string              `json:"pattern,omitempty" doc:"Reject a row unless this regular expression (RE2) matches the whole value."`
	Values    []condition.Literal `json:"values,omitempty" doc:"Reject a row unless its value is one of these."`
	Min       condition.Literal   `json:"min,omitempty" doc:"Reject a row whose value is below this number, date or time."`
	Max       condition.Literal   `json:"max,omitempty" doc:"Reject a row whose value is above this number, date or time."`
	Check     Check               `json:"check,omitempty" doc:"Reject a row unless its value is an IBAN, by its country's length and its check digits."`
}

// IsRequired reports whether the job rejects a row in which the column is empty.
func (c Column) IsRequired() bool { return c.Required != nil && *c.Required }

// IsOptional reports whether the job lets the column be empty even as one part of a key.
func (c Column) IsOptional() bool { return c.Required != nil && !*c.Required }

// Check names a test of check digits.
type Check string

// IBAN is the test of ISO 13616.
const IBAN Check = "iban"

// WholePattern compiles Pattern so that it must match all of a value.
func (c Column) WholePattern() (*regexp.Regexp, error) {
	return regexp.Compile(`^(?:` + norm.NFC.String(c.Pattern) + `)$`)
}

// Names are the names that a column may have in a file. In JSON a single name is a string.
type Names []string

// MarshalJSON writes a single name without brackets.
func (n Names) MarshalJSON() ([]byte, error) {
	if len(n) == 1 {
		return syntax.EncodeJSON(n[0])
	}
	return syntax.EncodeJSON([]string(n))
}

// UnmarshalJSON reads a name or a list of them.
func (n *Names) UnmarshalJSON(text []byte) error {
	var single string
	if json.Unmarshal(text, &single) == nil {
		*n = Names{single}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(n))
}

// Alternatives returns the names one by one. --set cannot tell a list from a name with a comma,
// so it gives a single name, which stands for its parts in a file that lacks it.
func (n Names) Alternatives() []string {
	if len(n) == 1 {
		return syntax.SplitList(n[0])
	}
	return n
}

// HasComputedColumns reports whether a column has a value.
func (s Shape) HasComputedColumns() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Columns)), func(c Column) bool { return c.Value != "" })
}

// dropIdleRequired removes a "required": false that says only what is the default, so that the rule's JSON,
// of which the ledger keeps a digest, is the same with it and without.
func (s *Shape) dropIdleRequired() {
	for name, column := range s.Columns {
		isPartOfKey := len(s.IDKeys) > 1 && slices.ContainsFunc(s.IDKeys, func(key string) bool { return record.SameName(key, name) })
		if column.IsOptional() && !isPartOfKey && !s.HasComputedColumns() {
			column.Required = nil
			s.Columns[name] = column
		}
	}
}

// EnclosingNames returns the names such as ../id that the settings use.
func (s Shape) EnclosingNames() []string {
	names := slices.Concat(s.IDKeys, s.ReplaceWithin, s.Where.Columns(), []string{s.DeleteWhen.Column})
	for name, column := range s.Columns {
		names = slices.Concat(names, []string{name}, column.From.Alternatives(), column.Value.Names())
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "../") })
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *problems) checkColumn(at settingPath, name string, m *Method) {
	c := m.Columns[name]
	isText := c.Type == "" || c.Type == record.TypeString
	if c.Pad > 0 && !isText {
		p.addf(at.key("pad"), "a %s keeps no leading zeros; set type to string", c.Type)
	}
	if c.Normalize != "" && (!isText || c.Format != "") {
		p.addf(at.key("normalize"), "only for text; remove it, or remove type and format")
	}
	if _, err := notation.ParseFormat(c.Format); c.Format != "" && err != nil {
		p.addf(at.key("format"), "%q is not a valid format, because %v; write it like DD.MM.YYYY or YYYY-MM-DD HH:mm:ss", c.Format, err)
	}
	p.checkColumnNames(at.key("from"), c.From)
	p.checkValue(at.key("value"), name, m)
	p.checkRules(at, c)
}

func (p *problems) checkValue(at settingPath, name string, m *Method) {
	c := m.Columns[name]
	_, err := c.Value.Segments()
	switch {
	case c.Value == "":
	case err != nil:
		p.addf(at, "%v", err)
	case c.From != nil || c.Position != "":
		p.addf(at, "a computed column has no from or position; keep one")
	case record.SameName(name, m.DeleteWhen.Column):
		p.addf(at, "delete_when needs a column of the file; name that one there")
	case m.leadsBackTo(name, name, map[string]bool{}):
		p.addf(at, "is computed from a column that is computed from it; remove the cycle")
	}
}

func (p *problems) checkRules(at settingPath, c Column) {
	_, alone := regexp.Compile(c.Pattern)
	_, whole := c.WholePattern()
	if err := cmp.Or(alone, whole); err != nil {
		p.addf(at.key("pattern"), `%s; put \ before a special character to match it literally`, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	p.checkBounds(at, c.Min, c.Max)
}
