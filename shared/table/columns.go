package table

import (
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/layout"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// maxNameSize is DynamoDB's limit on an attribute's name.
const maxNameSize = 64<<10 - 1

// sourceColumn is a stored column in one sheet.
type sourceColumn struct {
	name string
	// position is -1 in a sheet that has neither a header nor rows.
	position int
	evidence *schema.Evidence
}

// storedColumns renames and drops a sheet's columns as the settings say, and keeps their order.
func storedColumns(p *part, columns []layout.Column, options *Options) ([]sourceColumn, error) {
	source := p.sheet.Source
	var names []string
	byName := map[string]layout.Column{}
	for _, column := range columns {
		names = append(names, column.Name)
		byName[record.FoldName(column.Name)] = column
	}
	var stored []sourceColumn
	usedPositions := map[int]bool{}
	usedNames := map[string]bool{}
	for _, required := range options.requiredColumns() {
		column, found := byName[record.FoldName(required.nameInFile())]
		if !found && (p.stats.rows > 0 || p.layout.Header != nil) {
			return nil, errMissingColumn(source, p.layout, required, names)
		}
		if !found {
			column.Position = -1
		}
		if !found || required.from != "" {
			column.Name = strings.TrimSpace(required.name)
		}
		stored = append(stored, sourceColumn{name: column.Name, position: column.Position})
		usedPositions[column.Position] = true
		usedNames[record.FoldName(required.name)] = true
	}
	for _, column := range columns {
		switch {
		case usedPositions[column.Position] || options.Shape.OnlyListedColumns || options.KeysOnly:
		case usedNames[record.FoldName(column.Name)]:
			return nil, fault.Refusalf("%s: `columns.%s.from` fills that column from another, but the file has a %[2]q too; "+
				"give that one another name with `columns.NAME.from`, or set `only_listed_columns`", source, column.Name)
		default:
			stored = append(stored, sourceColumn{name: column.Name, position: column.Position})
		}
	}
	slices.SortStableFunc(stored, func(a, b sourceColumn) int { return a.position - b.position })
	return stored, checkNames(source, stored, options)
}

func errMissingColumn(source layout.Source, found *layout.Layout, missing requiredColumn, names []string) error {
	name := missing.nameInFile()
	where, remedy := source.String(), "correct the name"
	if missing.from == "" {
		remedy += " or, if the sender has renamed the column, set `columns." + name + ".from` to its new name"
	}
	if found.Header != nil {
		where = source.Place(found.HeaderTop)
		remedy += "; set `header_row` if that is not the header"
	}
	return fault.Refusalf("%s: there is no column %q%s, which `%s` names; the columns are %s; %s",
		where, name, suggestion(name, names), missing.setting, text.List(names), remedy)
}

func checkNames(source layout.Source, columns []sourceColumn, options *Options) error {
	for _, column := range columns {
		if column.name == record.ID && options.UserTable == nil {
			return fault.Refusalf("%s: the column %q has the name of the attribute that holds each record's key; "+
				"store it under another name, for example by setting `columns.source_id.from` to %[2]s", source, record.ID)
		}
		if len(column.name) > maxNameSize {
			return fault.Refusalf("%s: the name of column %s is longer than the 64 KB that DynamoDB allows; shorten it, or set `header_row`",
				source, format.ColumnLetters(column.position))
		}
	}
	return nil
}

// columnSet gathers the columns of a table's parts, with the evidence of them all.
type columnSet struct {
	columns []schema.SeenColumn
	// indexes are by folded name.
	indexes map[string]int
}

// add returns the part's position for each column so far, or -1, and the columns that either it or the earlier parts lack.
func (s *columnSet) add(columns []sourceColumn) (positions []int, differing []string) {
	before := len(s.columns)
	own := map[int]int{}
	for _, column := range columns {
		folded := record.FoldName(column.name)
		index, known := s.indexes[folded]
		if !known {
			index = len(s.columns)
			s.indexes[folded] = index
			s.columns = append(s.columns, schema.SeenColumn{Name: column.name, Evidence: &schema.Evidence{}})
		}
		s.columns[index].Evidence.Merge(column.evidence)
		own[index] = column.position
	}
	for index, column := range s.columns {
		position, has := own[index]
		if !has {
			position = -1
		}
		positions = append(positions, position)
		if !has || index >= before {
			differing = append(differing, column.Name)
		}
	}
	return positions, differing
}

// checkSameColumns refuses parts whose columns differ, unless one is JSON or XML, whose records leave out what is empty.
func checkSameColumns(first, later *part, differing []string) error {
	if len(differing) == 0 || first.layout.Kind == format.Named || later.layout.Kind == format.Named {
		return nil
	}
	return fault.Refusalf("%s and %s are parts of one table, but only one of them has %s; "+
		"give all parts the same columns, or set `only_listed_columns`", first.sheet.Source, later.sheet.Source, text.List(differing))
}
