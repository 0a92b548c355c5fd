package table

import (
	"context"
	"slices"
	"strconv"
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
	// position is -1 in a sheet that has neither a header nor rows, and from firstComputed up for a computed column.
	position int
	evidence *schema.Evidence
}

// storedColumns renames, drops and adds to a sheet's columns as the settings say, and keeps their order.
func storedColumns(ctx context.Context, p *part, columns []sheetColumn, evidence *evidenceCollector) ([]sourceColumn, error) {
	source, options := p.sheet.Source, p.shaper.options
	stored, err := namedColumns(p, columns)
	if err != nil {
		return nil, err
	}
	usedPositions := map[int]bool{}
	usedNames := map[string]sourceColumn{}
	for _, column := range stored {
		usedPositions[column.position] = true
		usedNames[record.FoldName(column.name)] = column
	}
	enclosing := options.Shape.EnclosingNames()
	for _, column := range columns {
		rival, isTaken := usedNames[record.FoldName(column.Name)]
		switch {
		case usedPositions[column.Position] || options.Shape.OnlyListedColumns || options.KeysOnly:
		case slices.Contains(enclosing, column.Name): // only a condition or a template asked for it
		case !isTaken:
			stored = append(stored, sourceColumn{name: column.Name, position: column.Position})
		case !slices.Contains(p.shaper.sourcesOf(rival.position), column.Position):
			return nil, errNameTaken(source, column.Name, rival)
		}
	}
	slices.SortStableFunc(stored, func(a, b sourceColumn) int { return a.position - b.position })
	for i, column := range stored {
		stored[i].evidence, err = p.shaper.storedEvidence(ctx, column, evidence.at(column.position))
		if err != nil {
			return nil, err
		}
	}
	return stored, checkNames(source, stored, options)
}

// namedColumns returns the stored columns that the settings name.
func namedColumns(p *part, columns []sheetColumn) ([]sourceColumn, error) {
	var names []string
	byName := map[string]sheetColumn{}
	for _, column := range columns {
		names = append(names, column.Name)
		byName[record.FoldName(column.Name)] = column
	}
	positionOf := func(name string) int {
		column, found := byName[record.FoldName(name)]
		if !found {
			return -1
		}
		return column.Position
	}
	var stored []sourceColumn
	for _, required := range p.shaper.options.requiredColumns() {
		column := sourceColumn{name: strings.TrimSpace(required.name)}
		computed := slices.IndexFunc(p.shaper.computed, func(c computedColumn) bool { return c.name == required.name })
		if computed >= 0 {
			column.position = firstComputed + computed
			stored = append(stored, column)
			continue
		}
		position, err := required.positionIn(p.sheet.Source, positionOf)
		switch {
		case err != nil:
			return nil, err
		case position < 0 && (p.stats.rows > p.stats.filtered || p.layout.Header != nil):
			return nil, errMissingColumn(p.sheet.Source, p.layout, required, names)
		case position >= 0 && required.from == nil:
			column.name = byName[record.FoldName(required.name)].Name
		}
		column.position = position
		stored = append(stored, column)
	}
	return stored, nil
}

func errNameTaken(source layout.Source, name string, rival sourceColumn) error {
	setting := "from"
	if rival.position >= firstComputed {
		setting = "value"
	}
	return fault.Refusalf("%s: `columns.%s.%s` fills that column from another, but the file has a %[2]q too; "+
		"give that one another name with `columns.NAME.from`, or set `only_listed_columns`", source, name, setting)
}

func errMissingColumn(source layout.Source, found *layout.Layout, missing requiredColumn, names []string) error {
	name := missing.namesInFile()[0]
	wanted := strconv.Quote(name)
	for _, other := range missing.namesInFile()[1:] {
		wanted += " or " + strconv.Quote(other)
	}
	where, remedy := source.String(), "correct the name"
	if missing.from == nil {
		remedy += " or, if the sender has renamed the column, set `columns." + name + ".from` to its new name"
	}
	if found.Header != nil {
		where = source.Place(found.HeaderTop)
		remedy += "; set `header_row` if that is not the header"
	}
	return fault.Refusalf("%s: there is no column %s%s, which `%s` names; the columns are %s; %s",
		where, wanted, suggestion(name, names), missing.setting, text.List(names), remedy)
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
