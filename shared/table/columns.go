package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
	"sluice/shared/record"
)

// maxNameSize is DynamoDB's limit on an attribute's name.
const maxNameSize = 64<<10 - 1

// wanted is a stored column that a setting names.
type wanted struct{ name, from, setting string }

func (o *Options) declared(name string) job.Column {
	for stored, column := range o.Shape.Columns {
		if SameName(stored, name) {
			return column
		}
	}
	return job.Column{}
}

// wantedColumns returns the columns that the file must have.
func (o *Options) wantedColumns() (all []wanted) {
	seen, sources := map[string]bool{}, map[string]wanted{}
	for name, column := range o.Shape.Columns {
		if column.From != "" {
			sources[fold(name)] = wanted{name, column.From, "columns." + name + ".from"}
		}
	}
	add := func(setting string, names []string) {
		for _, name := range names {
			if !seen[fold(name)] {
				seen[fold(name)] = true
				all = append(all, cmp.Or(sources[fold(name)], wanted{name: name, setting: setting}))
			}
		}
	}
	if add("id_keys", o.Shape.IDKeys); !o.KeysOnly {
		add("columns", slices.Sorted(maps.Keys(o.Shape.Columns)))
		add("replace_within", o.Shape.ReplaceWithin)
	}
	return all
}

// expectedNames returns the folded names that the header is likely to hold.
func (p *part) expectedNames() map[string]bool {
	names := map[string]bool{}
	for _, w := range p.options.wantedColumns() {
		names[fold(cmp.Or(w.from, w.name))] = true
	}
	for _, column := range p.options.Known {
		names[fold(column.Name)] = true
	}
	return names
}

func (p *part) missingColumn(name, setting string, names []string) error {
	where, remedy := p.sheet.title(), "correct the name"
	if !strings.HasSuffix(setting, ".from") {
		remedy += " or, if the sender has renamed the column, set `columns." + name + ".from` to its new name"
	}
	if p.header != nil {
		where, remedy = p.place(p.topmost), remedy+"; set `header_row` if that is not the header"
	}
	return fault.Refusalf("%s: there is no column %q%s, which `%s` names; the columns are %s; %s",
		where, name, suggestion(name, names), setting, quoted(names), remedy)
}

// findFlag returns the position of delete_when's column, or -1.
func (p *part) findFlag() (int, error) {
	name := p.options.Shape.DeleteWhen.Column
	if name == "" || p.top == p.end && p.details.Layout == format.Named {
		return -1, nil
	}
	name = cmp.Or(p.options.declared(name).From, name)
	for i := p.left; i < p.right; i++ {
		if i < len(p.names) && p.names[i] != "" {
			if SameName(p.names[i], name) {
				return i, nil
			}
		} else if p.header == nil && p.names == nil && SameName(freeName("", i, nil, nil), name) {
			return i, nil
		}
	}
	return -1, p.missingColumn(name, "delete_when.column", p.names)
}

func (p *part) sortByFlag(flag format.Cell) (Fate, string) {
	when := p.options.Shape.DeleteWhen
	switch {
	case slices.ContainsFunc(when.Values, func(value string) bool { return strings.EqualFold(strings.TrimSpace(value), flag.Text) }):
		return Deletion, ""
	case classOf(flag) == classError && !isNull(flag, p.options.Shape.NullValues):
		return Rejected, "column " + quote(when.Column) + ": " + cellFault(flag).Error()
	case p.options.KeysOnly:
		return LeftOut, "not marked by `delete_when`"
	default:
		return Record, ""
	}
}

// mapColumns turns the sheet's columns into the stored ones, in the sheet's order.
func (p *part) mapColumns(columns []found) ([]found, error) {
	byName, names := map[string]found{}, []string{}
	for _, column := range columns {
		byName[fold(column.name)], names = column, append(names, column.name)
	}
	var stored []found
	used, taken := map[int]bool{}, map[string]bool{}
	for _, w := range p.options.wantedColumns() {
		column, ok := byName[fold(cmp.Or(w.from, w.name))]
		if !ok && (p.rows > 0 || p.header != nil) {
			return nil, p.missingColumn(cmp.Or(w.from, w.name), w.setting, names)
		}
		if !ok {
			column = found{position: -1, evidence: &evidence{}}
		}
		if w.from != "" || !ok {
			column.name = strings.TrimSpace(w.name)
		}
		stored, used[column.position], taken[fold(w.name)] = append(stored, column), true, true
	}
	for _, column := range columns {
		switch {
		case used[column.position] || p.options.Shape.OnlyListedColumns || p.options.KeysOnly:
		case taken[fold(column.name)]:
			return nil, fault.Refusalf("%s: `columns.%s.from` fills that column from another, but the file has a %[2]q too; give that one another name with `columns.NAME.from`, or set `only_listed_columns`",
				p.sheet.title(), column.name)
		default:
			stored = append(stored, column)
		}
	}
	slices.SortStableFunc(stored, func(a, b found) int { return a.position - b.position })
	return stored, p.checkNames(stored)
}

func (p *part) checkNames(columns []found) error {
	for _, column := range columns {
		if column.name == record.ID && len(p.options.KeyTypes) == 0 {
			return fault.Refusalf("%s: the column %q has the name of the attribute that holds each record's key; store it under another name, for example by setting `columns.source_id.from` to %[2]s",
				p.sheet.title(), record.ID)
		}
		if len(column.name) > maxNameSize {
			return fault.Refusalf("%s: the name of column %s is longer than the 64 KB that DynamoDB allows; shorten it, or set `header_row`", p.sheet.title(), letters(column.position))
		}
	}
	return nil
}

// columnSet gathers the columns of a table's parts.
type columnSet struct {
	table   *Table
	columns []found
	byName  map[string]int
}

func (s *columnSet) add(p *part, columns []found) error {
	before, here := len(s.columns), map[int]int{}
	for _, column := range columns {
		at, known := s.byName[fold(column.name)]
		if !known {
			at, s.byName[fold(column.name)] = len(s.columns), len(s.columns)
			s.columns = append(s.columns, found{name: column.name, evidence: &evidence{}})
		}
		s.columns[at].evidence.merge(column.evidence)
		here[at] = column.position
	}
	var differing []string
	for at, column := range s.columns {
		position, has := here[at]
		if !has {
			position = -1
		}
		if p.sources = append(p.sources, position); !has || at >= before {
			differing = append(differing, column.name)
		}
	}
	// Records of JSON and XML leave out what is empty.
	if first := s.table.parts[0]; p != first && len(differing) > 0 && p.details.Layout != format.Named && first.details.Layout != format.Named {
		return fault.Refusalf("%s and %s are parts of one table, but only one of them has %s; give all parts the same columns, or set `only_listed_columns`",
			first.sheet.title(), p.sheet.title(), quoted(differing))
	}
	return nil
}

// settle gives the table its columns and their rules, and returns the doubts about their types.
func (s *columnSet) settle() (doubts []string, err error) {
	t := s.table
	known, declared := map[string]Column{}, map[string]job.Column{}
	for _, column := range t.options.Known {
		known[fold(column.Name)] = column
	}
	for name, column := range t.options.Shape.Columns {
		declared[fold(name)] = column
	}
	for _, key := range t.options.Shape.IDKeys {
		t.keys = append(t.keys, s.byName[fold(key)])
	}
	for at, column := range s.columns {
		c := typing{
			shape: &t.options.Shape, evidence: column.evidence, place: t.Place, workbook: t.parts[0].sheet.Name != "",
			known: known[fold(column.name)], declared: declared[fold(column.name)],
		}
		c.rule.Name = cmp.Or(c.known.Name, column.name)
		if key := slices.Index(t.keys, at); key >= 0 {
			if c.rule.key = true; key < len(t.options.KeyTypes) {
				c.imposed = t.options.KeyTypes[key]
			}
		}
		if err := c.settle(); err != nil {
			return nil, err
		}
		if c.doubt != "" {
			doubts = append(doubts, c.doubt)
		}
		t.Columns, t.rules = append(t.Columns, c.rule.Column), append(t.rules, c.rule)
	}
	for _, at := range t.keys {
		t.Keys = append(t.Keys, t.Columns[at].Name)
	}
	for _, p := range t.parts {
		p.sources = append(p.sources, slices.Repeat([]int{-1}, len(t.Columns)-len(p.sources))...)
	}
	return doubts, nil
}
