package job

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"sluice/shared/fault"
)

// Variables are the values of each ${NAME} in a job file. A stored job has none left.
type Variables struct {
	// Given are those of the command line. They win over the environment, and may be empty.
	Given map[string]string
	// Getenv is optional. An empty value counts as unset, since that is what CI systems make of a mistyped name.
	Getenv func(name string) string
}

const (
	variableName = `[A-Za-z_][A-Za-z0-9_]*`
	reference    = `\$?\$\{` + variableName + `\}`
)

var (
	assignment      = regexp.MustCompile(`(?s)^(` + variableName + `)=(.*)$`)
	referenceInText = regexp.MustCompile(reference)
	// referenceInRegex also matches the places where $ is an ordinary character, so that they are passed over.
	referenceInRegex = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|` + reference)

	regexSetting    = regexp.MustCompile(`\.(file_match_regex|zip_member|trailer|pattern|allow|deny)(\[\d+\])?$`)
	templateSetting = regexp.MustCompile(`_method\.columns\..+\.value$`)
	nullSetting     = regexp.MustCompile(`_method\.null_values(\[\d+\])?$`)

	escapeBraces = strings.NewReplacer("{", "{{", "}", "}}")
)

// ParseVariables reads assignments of the form NAME=VALUE.
func ParseVariables(assignments []string, getenv func(string) string) (Variables, error) {
	variables := Variables{Given: map[string]string{}, Getenv: getenv}
	for _, text := range assignments {
		parts := assignment.FindStringSubmatch(text)
		if parts == nil {
			return variables, fault.Settingsf("--var %q: write NAME=VALUE, with a name of letters, digits and _", text)
		}
		if placeholder.MatchString("{" + parts[1] + "}") {
			return variables, fault.Settingsf("--var %s: {%[1]s} is a placeholder; give the variable another name", parts[1])
		}
		variables.Given[parts[1]] = parts[2]
	}
	return variables, nil
}

// fillVariables works on the syntax tree, so that no value can change the file's structure. The names of settings stay as they are.
func (d *decoder) fillVariables(node *yaml.Node, at settingPath) {
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			d.fillVariables(pair[1], at.key(pair[0].Value))
		}
	case yaml.SequenceNode:
		for i, member := range node.Content {
			d.fillVariables(member, at.index(i))
		}
	case yaml.ScalarNode:
		if !referenceInText.MatchString(node.Value) {
			return
		}
		references := referenceInText
		if regexSetting.MatchString(string(at)) {
			references = referenceInRegex
		}
		d.lines[at] = node.Line
		known := len(d.found)
		node.Value = references.ReplaceAllStringFunc(node.Value, func(match string) string { return d.valueOf(match, at) })
		node.Style = yaml.DoubleQuotedStyle // the value null is text too
		if len(d.found) > known {
			d.unparsed[at] = true
		}
	default: // an alias gets its anchor's value
	}
}

// valueOf returns the text that takes the place of a match in the setting.
func (d *decoder) valueOf(match string, at settingPath) string {
	if strings.HasPrefix(match, "$$") {
		return match[1:]
	}
	if !strings.HasPrefix(match, "$") || placeholder.MatchString(match) {
		return match
	}
	name := strings.Trim(match, "${}")
	value, given := d.variables.Given[name]
	isTemplate := templateSetting.MatchString(string(at))
	switch {
	case given && isTemplate:
		value = escapeBraces.Replace(value)
	case given:
	case isTemplate || nullSetting.MatchString(string(at)):
		return match // a dollar sign before a column, or what a sender writes in an empty cell
	case d.variables.Getenv != nil && d.variables.Getenv(name) != "":
		value = d.variables.Getenv(name)
	default:
		d.addf(at, "%s is not set; give --var %[1]s=VALUE, set it in the environment, or write $%s for the text itself", name, match)
		return match
	}
	if !utf8.ValidString(value) {
		d.addf(at, "the value of %s is not UTF-8 text", name)
	}
	return value
}
