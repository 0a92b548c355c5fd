package table

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"sluice/shared/schema"
	"sluice/shared/text"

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
		if record.SameName(stored, name) {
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
			sources[record.FoldName(name)] = wanted{name, column.From, "columns." + name + ".from"}
		}
	}
	add := func(setting string, names []string) {
		for _, name := range names {
			if !seen[record.FoldName(name)] {
				seen[record.FoldName(name)] = true
				all = append(all, cmp.Or(sources[record.FoldName(name)], wanted{name: name, setting: setting}))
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
		names[record.FoldName(cmp.Or(w.from, w.name))] = true
	}
	for _, column := range p.options.Remembered.Columns {
		names[record.FoldName(column.Name)] = true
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
		where, name, suggestion(name, names), setting, text.List(names), remedy)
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
			if record.SameName(p.names[i], name) {
				return i, nil
			}
		} else if p.header == nil && p.names == nil && record.SameName(freeName("", i, nil, nil), name) {
			return i, nil
		}
	}
	return -1, p.missingColumn(name, "delete_when.column", p.names)
}

func (p *part) sortByFlag(flag format.Cell) (Disposition, string) {
	when := p.options.Shape.DeleteWhen
	switch {
	case slices.ContainsFunc(when.Values, func(value string) bool { return strings.EqualFold(strings.TrimSpace(value), flag.Text) }):
		return Deletion, ""
	case schema.ClassOf(flag) == schema.ClassError && !isNull(flag, p.options.Shape.NullValues):
		return Rejected, "column " + text.Quote(when.Column) + ": " + schema.CellError(flag).Error()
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
		byName[record.FoldName(column.name)], names = column, append(names, column.name)
	}
	var stored []found
	used, taken := map[int]bool{}, map[string]bool{}
	for _, w := range p.options.wantedColumns() {
		column, ok := byName[record.FoldName(cmp.Or(w.from, w.name))]
		if !ok && (p.rows > 0 || p.header != nil) {
			return nil, p.missingColumn(cmp.Or(w.from, w.name), w.setting, names)
		}
		if !ok {
			column = found{position: -1, evidence: &schema.Evidence{}}
		}
		if w.from != "" || !ok {
			column.name = strings.TrimSpace(w.name)
		}
		stored, used[column.position], taken[record.FoldName(w.name)] = append(stored, column), true, true
	}
	for _, column := range columns {
		switch {
		case used[column.position] || p.options.Shape.OnlyListedColumns || p.options.KeysOnly:
		case taken[record.FoldName(column.name)]:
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
		if column.name == record.ID && p.options.UserTable == nil {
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
		at, known := s.byName[record.FoldName(column.name)]
		if !known {
			at, s.byName[record.FoldName(column.name)] = len(s.columns), len(s.columns)
			s.columns = append(s.columns, found{name: column.name, evidence: &schema.Evidence{}})
		}
		s.columns[at].evidence.Merge(column.evidence)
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
			first.sheet.title(), p.sheet.title(), text.List(differing))
	}
	return nil
}

// settle gives the table its columns and their rules, and returns the doubts about their types.
func (s *columnSet) settle(ctx context.Context) ([]string, error) {
	t := s.table
	seen := schema.Seen{Workbook: t.parts[0].sheet.Name != "", Place: func(row schema.RowRef) string { return t.Place(row.Part, row.Number) }}
	for _, column := range s.columns {
		seen.Columns = append(seen.Columns, schema.SeenColumn{Name: column.name, Evidence: column.evidence})
	}
	for _, p := range t.parts {
		p.sources = append(p.sources, slices.Repeat([]int{-1}, len(s.columns)-len(p.sources))...)
	}
	return t.resolveSchema(ctx, seen)
}
