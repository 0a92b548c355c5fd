package job

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/shared/job/condition"
	"sluice/shared/job/internal/syntax"
	"sluice/shared/normalize"
)

// The limits of match. Each step and each fuzzy column adds to the index.
const (
	maxMatchSteps   = 20
	maxFuzzyColumns = 8
)

// Match lists the steps by which a query finds its record. The first step with a result answers.
type Match []MatchStep

// MatchStep is one way to find a record. All of its parts must hold.
type MatchStep struct {
	Exact    ExactColumns `json:"exact,omitempty" doc:"Columns that must equal the query's, each with a normaliser (text, id or vat), or a list of columns that are compared as stored."`
	Fuzzy    FuzzyColumns `json:"fuzzy,omitempty" doc:"Columns that must be similar to the query's, each with a weight, or as a list for equal weights. The query must have the first. The others count if both the query and the record have them."`
	Within   []string     `json:"within,omitempty" doc:"Columns that must equal the query's, apart from letter case."`
	Where    Condition    `json:"where,omitempty" doc:"A condition that the record must meet."`
	MinScore *float64     `json:"min_score,omitempty" min:"0" max:"1" doc:"For fuzzy: the lowest score that counts as a match."`
	Margin   *float64     `json:"margin,omitempty" min:"0" max:"1" doc:"For fuzzy: how far the best score must be above the second best to count as a single match."`
}

// ExactColumns has each column's normaliser, which is empty for one that is compared as stored.
type ExactColumns map[string]normalize.Kind

// Names returns the columns' names, sorted.
func (e ExactColumns) Names() []string { return slices.Sorted(maps.Keys(e)) }

// FuzzyColumns are in the order in which they were written, since the first is needed and the others are not.
type FuzzyColumns []FuzzyColumn

// FuzzyColumn is a column, and how much it counts.
type FuzzyColumn struct {
	Name   string
	Weight float64
}

// Names returns the columns' names, in order.
func (f FuzzyColumns) Names() []string {
	names := make([]string, len(f))
	for i, column := range f {
		names[i] = column.Name
	}
	return names
}

// MarshalJSON writes an object whose members are in order.
func (f FuzzyColumns) MarshalJSON() ([]byte, error) {
	members := make([]string, len(f))
	for i, column := range f {
		name, err := syntax.EncodeJSON(column.Name)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Sprintf("%s:%v", name, column.Weight)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// UnmarshalJSON reads steps as a job file has them.
func (m *Match) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	d := decoder{problems: newProblems()}
	steps, err := parseMatch(string(text))
	if err != nil {
		return err
	}
	*m = d.decodeMatch(steps, "")
	return d.err("match")
}

// parseMatch reads a list of steps that stands alone. Only text that starts with a brace is taken for JSON.
func parseMatch(text string) (*yaml.Node, error) {
	parsed, err := syntax.Parse([]byte(`{"match": ` + text + "}"))
	if err != nil || len(parsed.Content) != 2 || parsed.Content[1].Kind == yaml.ScalarNode {
		return nil, fmt.Errorf(`%q is not a list of steps; write it like match=[{"exact": {"vat_id": "vat"}}, {"fuzzy": ["name"]}]`, text)
	}
	return parsed.Content[1], nil
}

// assignMatch adds the steps of one --set to those before it.
func assignMatch(mapping *yaml.Node, key, value string) error {
	steps, err := parseMatch(value)
	if err != nil {
		return err
	}
	list := syntax.Entry(mapping, key, yaml.SequenceNode)
	list.Content = append(list.Content, syntax.MembersOf(steps)...)
	return nil
}

// decodeMatch differs from decodeList in that it never joins two steps that have one setting each.
func (d *decoder) decodeMatch(node *yaml.Node, at settingPath) Match {
	members := syntax.MembersOf(node)
	steps := make(Match, len(members))
	for i, member := range members {
		d.lines[at.index(i)] = member.Line
		d.decode(member, reflect.ValueOf(&steps[i]).Elem(), at.index(i), "")
	}
	return steps
}

// eachColumn visits columns that are written as a mapping, or as a list of names, whose settings are then nil.
func (d *decoder) eachColumn(node *yaml.Node, at settingPath, visit func(name string, setting *yaml.Node)) {
	var names []string
	if node.Kind == yaml.MappingNode {
		d.eachPair(node, at, func(key, value *yaml.Node) {
			d.lines[at.key(key.Value)] = key.Line
			names = append(names, key.Value)
			if syntax.IsNull(syntax.Resolve(value)) {
				value = nil
			}
			visit(key.Value, value)
		})
	} else {
		d.decode(node, reflect.ValueOf(&names).Elem(), at, "")
		for _, name := range names {
			visit(name, nil)
		}
	}
	if len(names) == 0 {
		d.rejectf(at, "names no column; add one, or remove it")
	}
	d.checkColumnNames(at, names)
}

func (d *decoder) decodeExact(node *yaml.Node, at settingPath) ExactColumns {
	columns := ExactColumns{}
	d.eachColumn(node, at, func(name string, setting *yaml.Node) {
		var kind normalize.Kind
		if setting != nil {
			d.decode(setting, reflect.ValueOf(&kind).Elem(), at.key(name), "")
		}
		if !slices.Contains([]normalize.Kind{"", normalize.Text, normalize.ID, normalize.VAT}, kind) {
			d.addf(at.key(name), "%q is not known; use one of text, id, vat", kind)
		}
		columns[name] = kind
	})
	return columns
}

// MarshalJSON writes null for a column that is compared as stored.
func (e ExactColumns) MarshalJSON() ([]byte, error) {
	columns := map[string]condition.Literal{}
	for name, kind := range e {
		columns[name] = condition.Literal(kind)
	}
	return syntax.EncodeJSON(columns)
}

func (d *decoder) decodeFuzzy(node *yaml.Node, at settingPath) FuzzyColumns {
	var columns FuzzyColumns
	d.eachColumn(node, at, func(name string, setting *yaml.Node) {
		column := FuzzyColumn{Name: name, Weight: 1}
		if setting != nil {
			d.decode(setting, reflect.ValueOf(&column.Weight).Elem(), at.key(name), `min:"0.001" max:"1000"`)
		}
		columns = append(columns, column)
	})
	return columns
}

func (p *problems) checkMatch(at settingPath, r *Rule) {
	if len(r.Match) > maxMatchSteps {
		p.addf(at, "has %d steps, over the limit of %d; remove some", len(r.Match), maxMatchSteps)
	}
	if len(r.Match) > 0 && r.Table.Name != "" && !r.Table.Exclusive {
		p.addf(at, "the index would not see what others write to %s; set table.exclusive if nothing else does, or remove match", r.Table.Name)
	}
	if len(r.Match) > 0 && r.Methods.Catalog != nil && len(r.Methods.All()) == 1 {
		p.addf(at, "a catalog stores no records to match; remove match, or import the rows")
	}
	for i, step := range r.Match {
		p.checkMatchStep(at.index(i), step)
	}
}

func (p *problems) checkMatchStep(at settingPath, step MatchStep) {
	p.checkColumnNames(at.key("within"), step.Within)
	parts := []string{"exact", "fuzzy", "within", "where"}
	isUnparsed := slices.ContainsFunc(parts, func(part string) bool { return p.unparsed[at.key(part)] })
	switch {
	case isUnparsed:
	case len(step.Exact)+len(step.Fuzzy)+len(step.Within)+len(step.Where) == 0:
		p.addf(at, "the step is empty; give it exact, fuzzy, within or where")
	case len(step.Fuzzy) > maxFuzzyColumns:
		p.addf(at.key("fuzzy"), "has %d columns, over the limit of %d; remove some", len(step.Fuzzy), maxFuzzyColumns)
	case len(step.Fuzzy) == 0 && step.MinScore != nil:
		p.addf(at.key("min_score"), "only for a step with fuzzy; remove it")
	case len(step.Fuzzy) == 0 && step.Margin != nil:
		p.addf(at.key("margin"), "only for a step with fuzzy; remove it")
	}
}

// checkOneMatch reports rules that would take turns at replacing a dataset's steps.
func (p *problems) checkOneMatch(at settingPath, r Rule, earlier []Rule) {
	differs := func(e Rule) bool {
		return e.Dataset == r.Dataset && e.Match != nil && !reflect.DeepEqual(e.Match, r.Match)
	}
	if r.Match != nil && !placeholder.MatchString(r.Dataset) && slices.ContainsFunc(earlier, differs) {
		p.addf(at.key("match"), "differs from an earlier rule's; dataset %s has one list of steps, so keep one", r.Dataset)
	}
}
