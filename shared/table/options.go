package table

import (
	"cmp"
	"maps"
	"slices"

	"sluice/shared/format"
	"sluice/shared/job"
	"sluice/shared/layout"
	"sluice/shared/record"
	"sluice/shared/schema"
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
}

// requiredColumn is a stored column that a setting names, so that the file must have it.
type requiredColumn struct {
	name, setting string
	// from is the file's name for it, if that is another.
	from string
}

func (c requiredColumn) nameInFile() string { return cmp.Or(c.from, c.name) }

func (o *Options) requiredColumns() []requiredColumn {
	renamed := map[string]requiredColumn{}
	for name, column := range o.Shape.Columns {
		if column.From != "" {
			renamed[record.FoldName(name)] = requiredColumn{name: name, from: column.From, setting: "columns." + name + ".from"}
		}
	}
	var all []requiredColumn
	seen := map[string]bool{}
	add := func(setting string, names []string) {
		for _, name := range names {
			folded := record.FoldName(name)
			if !seen[folded] {
				seen[folded] = true
				all = append(all, cmp.Or(renamed[folded], requiredColumn{name: name, setting: setting}))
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

// nameInFile returns the file's name for a stored column.
func (o *Options) nameInFile(name string) string { return cmp.Or(o.Shape.Column(name).From, name) }

func (o *Options) layoutHints(sheet Sheet) layout.Hints {
	reading := sheet.file.input.Reading
	hints := layout.Hints{
		HeaderRow: reading.HeaderRow,
		LastRow:   reading.LastRow,
		Trailer:   reading.Trailer,
		NoFooter:  reading.Footer == job.FooterNone,
		Chosen:    sheet.chosen,
		Expected:  map[string]bool{},
	}
	for _, column := range o.requiredColumns() {
		hints.Expected[record.FoldName(column.nameInFile())] = true
	}
	for _, column := range o.Remembered.Columns {
		hints.Expected[record.FoldName(column.Name)] = true
	}
	for _, key := range o.Shape.IDKeys {
		hints.Keys = append(hints.Keys, o.nameInFile(key))
	}
	return hints
}

func isNull(cell format.Cell, nullValues []string) bool {
	return cell.Kind == format.Empty || len(nullValues) > 0 && slices.Contains(nullValues, cell.Text)
}
