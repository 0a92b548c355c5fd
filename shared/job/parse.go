package job

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/job/internal/syntax"
)

// MaxFileSize is the most bytes that a job takes, in its file and as it is stored.
const MaxFileSize = syntax.MaxFileSize

// Parse reads and checks a job as it is stored. Its error is a settings fault that lists every problem.
func Parse(name string, text []byte) (*Job, error) {
	return ParseFile(name, text, nil)
}

// ParseFile is Parse for a user's file, in which it fills in the variables unless they are nil.
func ParseFile(name string, text []byte, variables *Variables) (*Job, error) {
	j := &Job{Name: name}
	d := decoder{problems: newProblems(), variables: variables}
	d.decodeFile(text, reflect.ValueOf(j).Elem())
	for i := range j.Rules {
		j.Rules[i].Methods.complete()
	}
	d.checkJob(j)
	if err := d.err("job " + name); err != nil {
		return nil, err
	}
	return j, nil
}

func (d *decoder) decodeFile(text []byte, into reflect.Value) {
	root, err := syntax.Parse(text)
	if err != nil {
		d.rejectf("", "%v", err)
		return
	}
	d.lines[""] = root.Line
	if d.variables != nil {
		d.fillVariables(root, "")
	}
	d.decode(root, into, "", "")
}

// methodField is one of the three fields of Methods.
type methodField struct {
	name   string
	method **Method
	// actions are those that the method can have, the default first.
	actions []Action
}

func (ms *Methods) fields() []methodField {
	return []methodField{
		{name: replaceMethod, method: &ms.Replace, actions: []Action{Replace}},
		{name: updateMethod, method: &ms.Update, actions: []Action{Upsert, Insert, Update, Delete}},
		{name: catalogMethod, method: &ms.Catalog, actions: []Action{Catalog}},
	}
}

func (ms *Methods) setFields() []methodField {
	return slices.DeleteFunc(ms.fields(), func(s methodField) bool { return *s.method == nil })
}

// complete sets what a job file leaves implied.
func (ms *Methods) complete() {
	for _, s := range ms.setFields() {
		m := *s.method
		if m.Action == "" {
			m.Action = s.actions[0]
		}
		m.normalize()
	}
	if ms.Replace != nil && ms.Update != nil && ms.Replace.IDKeys == nil {
		ms.Replace.IDKeys = ms.Update.IDKeys
	}
	for _, m := range ms.All() {
		m.dropIdleRequired()
	}
}

// JSON returns the job as Parameter Store takes it: short, and without "{{". Parse reads it back.
func (j *Job) JSON() []byte {
	short := *j
	short.Rules = slices.Clone(j.Rules)
	for i := range short.Rules {
		for _, s := range short.Rules[i].Methods.setFields() {
			m := **s.method
			if m.Action == s.actions[0] {
				m.Action = ""
				*s.method = &m
			}
		}
	}
	text, _ := syntax.EncodeJSON(short) // every parsed job can be encoded
	// In JSON two braces meet only inside a string.
	return bytes.ReplaceAll(text, []byte("{{"), []byte(`{\u007b`))
}

var jobName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// CheckName returns a settings fault if name cannot be part of a parameter's and a secret's name.
func CheckName(name string) error {
	if !jobName.MatchString(name) {
		return fault.Settingsf("%q cannot name a job: use up to 64 of A-Z a-z 0-9 _ . -, starting with a letter or digit", name)
	}
	return nil
}
