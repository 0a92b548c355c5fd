package job

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/shared/job/internal/syntax"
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
		d.decode(syntax.TextNode(string(action)), reflect.ValueOf(&m.Action).Elem(), "action", "")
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
		return assignCriterion(syntax.Entry(mapping, key, yaml.MappingNode), rest, value)
	case inner == reflect.TypeFor[Condition]() && !syntax.StartsAsJSON(value):
		return fmt.Errorf(`%q is not a condition; write it like {"country": "DE"}, or as where.COLUMN=VALUE`, value)
	case inner == reflect.TypeFor[Match]() && nested:
		return errors.New(`steps are set whole; write them like match=[{"exact": {"vat_id": "vat"}}, {"fuzzy": ["name"]}]`)
	case inner == reflect.TypeFor[Match]():
		return assignMatch(mapping, key, value)
	case isObject && nested:
		return assign(syntax.Entry(mapping, key, yaml.MappingNode), inner, rest, value)
	case isObject && syntax.StartsAsJSON(value):
		return assignJSON(mapping, key, value)
	case nested:
		*syntax.Entry(mapping, name, yaml.ScalarNode) = *syntax.TextNode(value)
	case inner == reflect.TypeFor[[]Index]():
		assignIndexes(syntax.Entry(mapping, key, yaml.SequenceNode), value)
	case kind == reflect.Slice && inner != reflect.TypeFor[Names]():
		list := syntax.Entry(mapping, key, yaml.SequenceNode)
		for _, member := range syntax.SplitList(value) {
			list.Content = append(list.Content, syntax.TextNode(member))
		}
	default:
		*syntax.Entry(mapping, key, yaml.ScalarNode) = *syntax.TextNode(value)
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
		mapping = syntax.Entry(mapping, key, yaml.MappingNode)
	}
	key := path[len(path)-1]
	isBound := len(path) > 1 && key != "not"
	switch {
	case isBound:
		*syntax.Entry(mapping, key, yaml.ScalarNode) = *syntax.TextNode(value)
	case syntax.StartsAsJSON(value):
		return assignJSON(mapping, key, value)
	default:
		list := syntax.Entry(mapping, key, yaml.SequenceNode)
		members := syntax.SplitList(value)
		if strings.TrimSpace(value) == "" {
			members = []string{""}
		}
		for _, member := range members {
			isQuoted := strings.Contains(value, `"null"`) || strings.Contains(value, `'null'`)
			if member == "null" && !isQuoted {
				member = ""
			}
			list.Content = append(list.Content, syntax.TextNode(member))
		}
	}
	return nil
}

// assignJSON adds the entries of an object that is written as in a job file.
func assignJSON(mapping *yaml.Node, key, value string) error {
	parsed, err := syntax.Parse([]byte(value))
	if err != nil || parsed.Kind != yaml.MappingNode {
		return fmt.Errorf(`%q is not an object; write it like {"name": "value"}, in single quotes for the shell`, value)
	}
	target := syntax.Entry(mapping, key, yaml.MappingNode)
	target.Content = append(target.Content, parsed.Content...)
	return nil
}
