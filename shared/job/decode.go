package job

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/shared/job/condition"
	"sluice/shared/job/internal/syntax"
	"sluice/shared/text"
)

// maxValues bounds what YAML aliases can make of a small file.
const maxValues = 200_000

// decoder fills the settings types from a syntax tree. Each value is read by
// its setting's type, so that 0042 or no stays text where text is wanted.
type decoder struct {
	*problems
	// secret keeps all of the file's text out of the messages.
	secret bool
	values int
	// variables is nil for a text in which ${NAME} means itself.
	variables *Variables
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, at settingPath, tag reflect.StructTag) {
	d.values++
	if d.values > maxValues {
		d.rejectf("", "YAML aliases expand to too many settings; split the job")
		return
	}
	node = syntax.Resolve(node)
	if !strings.HasPrefix(node.ShortTag(), "!!") || d.secret && node.Anchor != "" {
		d.rejectf(at, "the value starts with ! or &; put it in quotes")
		return
	}
	switch setting := into.Addr().Interface().(type) {
	case *Condition:
		*setting = d.decodeCondition(node, at)
		return
	case *Match:
		*setting = d.decodeMatch(node, at)
		return
	case *ExactColumns:
		*setting = d.decodeExact(node, at)
		return
	case *FuzzyColumns:
		*setting = d.decodeFuzzy(node, at)
		return
	case *condition.Literal:
		*setting = d.decodeLiteral(node, at)
		return
	case *Names:
		if node.Kind == yaml.ScalarNode && node.Value == "" {
			return
		}
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(node, into.Elem(), at, tag)
	case reflect.Struct:
		d.decodeStruct(node, into, at)
	case reflect.Map:
		d.decodeMap(node, into, at)
	case reflect.Slice:
		d.decodeList(node, into, at)
	default:
		d.decodeScalar(node, into, at, tag)
	}
}

// eachPair visits a mapping's entries, less the repeated ones.
func (d *decoder) eachPair(node *yaml.Node, at settingPath, visit func(key, value *yaml.Node)) {
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if seen[key.Value] && !d.secret {
			d.lines[at.key(key.Value)] = key.Line
			d.addf(at.key(key.Value), "set twice; keep one")
			continue
		}
		seen[key.Value] = true
		visit(key, pair[1])
	}
}

func (d *decoder) decodeStruct(node *yaml.Node, into reflect.Value, at settingPath) {
	if node.Kind != yaml.MappingNode {
		d.rejectf(at, "expected settings by name, as in {%q: …}", settingNames(into.Type())[0])
		return
	}
	d.eachPair(node, at, func(key, value *yaml.Node) {
		s, known := settingNamed(into.Type(), key.Value)
		if !known {
			d.unknown(key, into.Type(), at)
			return
		}
		d.lines[at.key(s.name)] = key.Line
		if syntax.IsNull(value) {
			return
		}
		field := into.FieldByIndex(s.Index)
		d.decode(value, field, at.key(s.name), s.Tag)
		kind := field.Kind()
		if s.omit == "omitempty" && (kind == reflect.Slice || kind == reflect.Map) && field.Len() == 0 {
			field.SetZero() // as it will come back from JSON
		}
	})
}

func (d *decoder) unknown(key *yaml.Node, in reflect.Type, at settingPath) {
	if at == "" && key.Value == "$schema" {
		return
	}
	// Without a space after the colon, YAML takes password:value for one name.
	name, _, _ := strings.Cut(strings.ReplaceAll(key.Value, "=", ":"), ":")
	names := settingNames(in)
	nearest := text.Nearest(name, names)
	section := sectionOf(name, reflect.TypeFor[Job](), "the top level")
	var advice string
	switch {
	case !d.secret && name != "type" && slices.Contains(settingNames(reflect.TypeFor[Secrets]()), name):
		advice = "a secret does not belong in the job file; move it to the file given with --secrets"
	case name != key.Value && nearest == name:
		advice = fmt.Sprintf("unknown setting; write a colon and a space after %s", name)
	case section != "" && !d.secret:
		advice = "not a setting here; it belongs in " + section
	case nearest != "":
		advice = fmt.Sprintf("unknown setting; did you mean %s?", nearest)
	default:
		advice = "unknown setting; the settings here are " + strings.Join(names, ", ")
	}
	if d.secret {
		name = "(name withheld)"
	}
	d.lines[at.key(name)] = key.Line
	d.addf(at.key(name), "%s", advice)
	_, set := d.lines[at.key(nearest)]
	if nearest != "" && !set {
		d.unparsed[at.key(nearest)] = true
	}
}

// sectionOf says where, in or below the type that holder names, a setting of that name belongs.
func sectionOf(name string, t reflect.Type, holder string) string {
	t = innermost(t)
	if t.Kind() != reflect.Struct {
		return ""
	}
	_, found := settingNamed(t, name)
	if found {
		return holder
	}
	for _, s := range settingsOf(t) {
		holder := s.name
		switch innermost(s.Type) {
		case reflect.TypeFor[Method]():
			holder = "a method under import_methods"
		case reflect.TypeFor[Rule](), reflect.TypeFor[Column]():
			holder = "an entry of " + s.name
		}
		section := sectionOf(name, s.Type, holder)
		if section != "" {
			return section
		}
	}
	return ""
}

// innermost returns the type that a pointer, list or map holds.
func innermost(t reflect.Type) reflect.Type {
	kind := t.Kind()
	if kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map {
		return t.Elem()
	}
	return t
}

func (d *decoder) decodeMap(node *yaml.Node, into reflect.Value, at settingPath) {
	if node.Kind != yaml.MappingNode {
		d.rejectf(at, `expected columns by name, as in {"zip": {"type": "string"}}`)
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	d.eachPair(node, at, func(key, value *yaml.Node) {
		d.lines[at.key(key.Value)] = key.Line
		entry := reflect.New(into.Type().Elem()).Elem()
		if !syntax.IsNull(value) {
			d.decode(value, entry, at.key(key.Value), "")
		}
		into.SetMapIndex(reflect.ValueOf(key.Value), entry)
	})
}

func (d *decoder) decodeList(node *yaml.Node, into reflect.Value, at settingPath) {
	members := syntax.MembersOf(node)
	if into.Type().Elem().Kind() == reflect.Struct {
		members = syntax.AddBraces(members)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(members), len(members)))
	for i, member := range members {
		d.lines[at.index(i)] = member.Line
		d.decode(member, into.Index(i), at.index(i), "")
	}
}

func (d *decoder) decodeScalar(node *yaml.Node, into reflect.Value, at settingPath, tag reflect.StructTag) {
	if node.Kind != yaml.ScalarNode {
		d.rejectf(at, "expected a single value; if it is text that starts with { or [, put it in quotes")
		return
	}
	word := strings.ToLower(strings.TrimSpace(node.Value))
	allowed := choices[into.Type()]
	switch {
	case into.Kind() == reflect.Bool:
		isTrue := word == "true" || word == "yes"
		if !isTrue && word != "false" && word != "no" {
			d.rejectf(at, "%q is neither true nor false", node.Value)
		}
		into.SetBool(isTrue)
	case into.Kind() != reflect.String:
		d.decodeNumber(word, into, at, tag)
	case allowed == nil || d.secret:
		into.SetString(node.Value)
	case slices.Contains(allowed, word):
		into.SetString(word)
	default:
		d.rejectf(at, "%q is not known; use one of %s", node.Value, strings.Join(allowed, ", "))
	}
}

func (d *decoder) decodeNumber(text string, into reflect.Value, at settingPath, tag reflect.StructTag) {
	number, err := strconv.ParseFloat(text, 64)
	least, most := bounds(tag)
	switch {
	case err != nil || !(number >= least && number <= most) || into.CanInt() && number != math.Trunc(number):
		d.rejectf(at, "%q is not valid; use a %s", text, describeNumber(into.Type(), tag))
	case into.CanInt():
		into.SetInt(int64(number))
	default:
		into.SetFloat(number)
	}
}

func bounds(tag reflect.StructTag) (least, most float64) {
	least, _ = strconv.ParseFloat(tag.Get("min"), 64)
	most, err := strconv.ParseFloat(tag.Get("max"), 64)
	if err != nil {
		most = math.MaxInt32
	}
	return least, most
}

func describeNumber(t reflect.Type, tag reflect.StructTag) string {
	text := "number from " + tag.Get("min")
	if t.Kind() == reflect.Int {
		text = "whole " + text
	}
	most := tag.Get("max")
	if most != "" {
		text += " to " + most
	}
	return text
}
