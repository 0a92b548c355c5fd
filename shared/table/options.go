package table

import (
	"maps"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
	"sluice/shared/layout"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// Options says how to shape the records.
type Options struct {
	// Shape has the IDKeys that schema.ResolveKey returned.
	Shape job.Shape
	// Remembered is the dataset so far. Its spellings, types and notations hold unless Shape declares others.
	Remembered schema.Catalog
	// UserTable is nil unless the records go to a table that the user made.
	UserTable *schema.UserTable
	// KeysOnly reads and checks only the key columns, as a file of deletions needs.
	KeysOnly bool
	// Profile asks for Table.Profiles.
	Profile bool
	// MaxRows refuses a table of more rows. Zero is no limit.
	MaxRows int
	// Selection and Paths, which has the path of each sheet's file, give computed columns {file}, {folder} and named groups.
	Selection job.Selection
	Paths     []string
	// Snapshot says that the file stands for the whole dataset, so that no stored key has to stay as it is.
	Snapshot bool
	// KeepBlank makes Rows yield the records that have no value too.
	KeepBlank bool
}

// requiredColumn is a column that a setting names, so that the file must have it.
type requiredColumn struct {
	name, setting string
	// from has the file's names for it, if those are others.
	from job.Names
}

// namesInFile returns all that the file may call the column.
func (c requiredColumn) namesInFile() []string {
	if c.from == nil {
		return []string{c.name}
	}
	return slices.Compact(slices.Concat([]string(c.from[:1]), c.from.Alternatives()))
}

// positionIn returns -1 if the file has none of the column's names, and a refusal if it has several.
func (c requiredColumn) positionIn(source layout.Source, positionOf func(name string) int) (int, error) {
	var present []string
	for _, name := range c.namesInFile() {
		if positionOf(name) >= 0 {
			present = append(present, name)
		}
	}
	switch {
	case len(present) == 0:
		return -1, nil
	case len(present) == 1, len(c.from) == 1 && present[0] == c.from[0]:
		return positionOf(present[0]), nil
	default:
		return -1, fault.Refusalf("%s: `%s` takes one column, but the file has %s; remove one from the file or from the setting",
			source, c.setting, text.List(present))
	}
}

// requiredColumn describes the column that a setting calls so.
func (o *Options) requiredColumn(name, setting string) requiredColumn {
	for stored, column := range o.Shape.Columns {
		if column.From != nil && record.SameName(stored, name) {
			return requiredColumn{name: stored, from: column.From, setting: "columns." + stored + ".from"}
		}
	}
	return requiredColumn{name: name, setting: setting}
}

// requiredColumns returns the stored columns that the settings name.
func (o *Options) requiredColumns() []requiredColumn {
	var all []requiredColumn
	seen := map[string]bool{}
	add := func(setting string, names []string) {
		for _, name := range names {
			folded := record.FoldName(name)
			if !seen[folded] {
				seen[folded] = true
				all = append(all, o.requiredColumn(name, setting))
			}
		}
	}
	add("id_keys", o.Shape.IDKeys)
	if !o.KeysOnly {
		add("columns", slices.Sorted(maps.Keys(o.Shape.Columns)))
		add("replace_within", o.Shape.ReplaceWithin)
	}
	return all
}

func (o *Options) isKey(name string) bool {
	return slices.ContainsFunc(o.Shape.IDKeys, func(key string) bool { return record.SameName(key, name) })
}

// namesInFile returns the file's names for a stored column or, for a computed one, for the columns that it may come from.
func (o *Options) namesInFile(name string) []string {
	value := o.Shape.Column(name).Value
	if value == "" {
		return o.requiredColumn(name, "").namesInFile()
	}
	var names []string
	for _, term := range value.Names() {
		if !o.Selection.IsFileValue(term) {
			names = append(names, o.requiredColumn(term, "").namesInFile()...)
		}
	}
	return names
}

func (o *Options) layoutHints(sheet Sheet) layout.Hints {
	reading := sheet.file.input.Reading
	hints := layout.Hints{
		HeaderRow:  reading.HeaderRow,
		LastRow:    reading.LastRow,
		HasTrailer: reading.Trailer != "",
		NoFooter:   reading.Footer == job.FooterNone,
		HasFooter:  reading.Footer == job.FooterAuto,
		Chosen:     sheet.chosen,
		Expected:   map[string]bool{},
	}
	named := o.Shape.Where.Columns()
	for _, column := range o.requiredColumns() {
		named = append(named, column.name)
	}
	for _, name := range named {
		for _, inFile := range o.namesInFile(name) {
			hints.Expected[record.FoldName(inFile)] = true
		}
	}
	for _, column := range o.Remembered.Columns {
		if o.Shape.Column(column.Name).Value == "" {
			hints.Expected[record.FoldName(column.Name)] = true
		}
	}
	for _, key := range o.Shape.IDKeys {
		if !o.Shape.Column(key).IsOptional() {
			hints.Keys = append(hints.Keys, o.namesInFile(key)...)
		}
	}
	return hints
}

func isNull(cell format.Cell, nullValues []string) bool {
	return cell.Kind == format.Empty || len(nullValues) > 0 && slices.Contains(nullValues, visible(cell).Text)
}

// visible returns a plain cell without the invisible characters at its ends, for comparing with what a setting gives.
func visible(cell format.Cell) format.Cell {
	cell = cell.Plain()
	if cell.Kind > format.String || record.IsPlainASCII(cell.Text) {
		return cell
	}
	cell.Text = record.TrimInvisible(cell.Text)
	if cell.Text == "" {
		return format.Cell{}
	}
	return cell
}
