package job

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// settable is what --set can set: a method, and the part of a rule that concerns its table.
type settable struct {
	Method
	Indexes       []Index `json:"indexes,omitzero"`
	Match         Match   `json:"match,omitzero"`
	Table         Table   `json:"table,omitzero"`
	MaxWriteUnits int     `json:"max_write_units,omitempty" min:"1"`
	MaxReadUnits  int     `json:"max_read_units,omitempty" min:"1"`
}

// ParseSet makes a rule of one method from the command line's name=value settings.
// Without an action, here or among the settings, the method is an Update whose Action is empty.
func ParseSet(action Action, sets []string) (Rule, error) {
	d := decoder{problems: newProblems()}
	root := &yaml.Node{Kind: yaml.MappingNode}
	for _, set := range sets {
		name, value, found := strings.Cut(set, "=")
		if !found {
			d.addf(settingPath(set), "no value; write name=value")
		} else if err := assign(root, reflect.TypeFor[settable](), strings.TrimSpace(name), value); err != nil {
			d.addf(settingPath(name), "%v", err)
		}
	}
	var given settable
	d.decode(root, reflect.ValueOf(&given).Elem(), "", "")
	m := &given.Method
	if action != "" {
		inSets := m.Action
		d.decode(textNode(string(action)), reflect.ValueOf(&m.Action).Elem(), "action", "")
		if inSets != "" && inSets != m.Action {
			d.addf("action", "given as both %s and %s; keep one", m.Action, inSets)
		}
	}
	m.normalize()
	rule := Rule{
		Indexes:       given.Indexes,
		Match:         given.Match,
		Table:         given.Table,
		MaxWriteUnits: given.MaxWriteUnits,
		MaxReadUnits:  given.MaxReadUnits,
	}
	for _, s := range rule.Methods.fields() {
		if slices.Contains(s.actions, cmp.Or(m.Action, Upsert)) {
			*s.method = m
		}
	}
	d.checkTable("", &rule)
	d.checkMethod("", m, rule.Table)
	if err := d.err("--set"); err != nil {
		return Rule{}, err
	}
	return rule, nil
}

// assign puts value at a dotted name in the mapping for type t. Unknown names are left for the decoder to report.
func assign(mapping *yaml.Node, t reflect.Type, name, value string) error {
	key, rest, nested := strings.Cut(name, ".")
	inner := reflect.TypeFor[string]()
	if t.Kind() == reflect.Map {
		// A column's name may hold dots; those of its settings do not.
		dot := strings.LastIndexByte(name, '.')
		if dot >= 0 {
			key, rest = name[:dot], name[dot+1:]
		}
		inner = t.Elem()
	} else {
		s, known := settingNamed(t, key)
		if known {
			inner = s.Type
		}
	}
	kind := inner.Kind()
	isObject := kind == reflect.Struct || kind == reflect.Map
	switch {
	case inner == reflect.TypeFor[Condition]() && nested:
		return assignCriterion(entry(mapping, key, yaml.MappingNode), rest, value)
	case inner == reflect.TypeFor[Condition]() && !startsAsJSON.MatchString(value):
		return fmt.Errorf(`%q is not a condition; write it like {"country": "DE"}, or as where.COLUMN=VALUE`, value)
	case inner == reflect.TypeFor[Match]() && nested:
		return errors.New(`steps are set whole; write them like match=[{"exact": {"vat_id": "vat"}}, {"fuzzy": ["name"]}]`)
	case inner == reflect.TypeFor[Match]():
		return assignMatch(mapping, key, value)
	case isObject && nested:
		return assign(entry(mapping, key, yaml.MappingNode), inner, rest, value)
	case isObject && startsAsJSON.MatchString(value):
		return assignJSON(mapping, key, value)
	case nested:
		*entry(mapping, name, yaml.ScalarNode) = *textNode(value)
	case inner == reflect.TypeFor[[]Index]():
		assignIndexes(entry(mapping, key, yaml.SequenceNode), value)
	case kind == reflect.Slice && inner != reflect.TypeFor[Names]():
		list := entry(mapping, key, yaml.SequenceNode)
		for _, member := range splitList(value) {
			list.Content = append(list.Content, textNode(member))
		}
	default:
		*entry(mapping, key, yaml.ScalarNode) = *textNode(value)
	}
	return nil
}

// assignCriterion sets a column of a condition from --set: COLUMN, or COLUMN with .not, .min or .max.
func assignCriterion(mapping *yaml.Node, name, value string) error {
	path := []string{name}
	for _, operator := range []string{"min", "max", "not"} {
		column, found := strings.CutSuffix(path[0], "."+operator)
		if found {
			path = slices.Concat([]string{column, operator}, path[1:])
		}
	}
	for _, key := range path[:len(path)-1] {
		mapping = entry(mapping, key, yaml.MappingNode)
	}
	key := path[len(path)-1]
	isBound := len(path) > 1 && key != "not"
	switch {
	case isBound:
		*entry(mapping, key, yaml.ScalarNode) = *textNode(value)
	case startsAsJSON.MatchString(value):
		return assignJSON(mapping, key, value)
	default:
		list := entry(mapping, key, yaml.SequenceNode)
		members := splitList(value)
		if strings.TrimSpace(value) == "" {
			members = []string{""}
		}
		for _, member := range members {
			isQuoted := strings.Contains(value, `"null"`) || strings.Contains(value, `'null'`)
			if member == "null" && !isQuoted {
				member = ""
			}
			list.Content = append(list.Content, textNode(member))
		}
	}
	return nil
}

// assignJSON adds the entries of an object that is written as in a job file.
func assignJSON(mapping *yaml.Node, key, value string) error {
	parsed, err := parseSyntax([]byte(value))
	if err != nil || parsed.Kind != yaml.MappingNode {
		return fmt.Errorf(`%q is not an object; write it like {"name": "value"}, in single quotes for the shell`, value)
	}
	target := entry(mapping, key, yaml.MappingNode)
	target.Content = append(target.Content, parsed.Content...)
	return nil
}

// entry returns the value under key, adding it if need be.
func entry(mapping *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key && pair[1].Kind == kind {
			return pair[1]
		}
	}
	value := &yaml.Node{Kind: kind}
	mapping.Content = append(mapping.Content, textNode(key), value)
	return value
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

var quotedText = regexp.MustCompile(`^(?:` + quoted + `)`)

// splitList reads a,b or [a, b]. A comma inside quotes or brackets, as in x{1,3}, separates nothing.
func splitList(text string) []string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") && indexOutside(text[1:], ']') == len(text)-2 {
		text = strings.TrimSpace(text[1 : len(text)-1])
	}
	var members []string
	for text != "" {
		end := indexOutside(text, ',')
		member := strings.TrimSpace(text[:end])
		if member != "" && quotedText.FindString(member) == member {
			member = member[1 : len(member)-1]
		}
		members = append(members, member)
		text = text[min(end+1, len(text)):]
	}
	return members
}

// indexOutside finds the first stop that is not in quotes or brackets, or else the end of text.
func indexOutside(text string, stop byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == stop && depth == 0:
			return i
		case c == '\\':
			i++
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		case i == 0 || text[i-1] == ',' || text[i-1] == ' ':
			i += max(len(quotedText.FindString(text[i:]))-1, 0)
		}
	}
	return len(text)
}
