package job

import (
	"maps"
	"slices"

	"sluice/shared/record"
)

// Shape says how rows become records.
type Shape struct {
	IDKeys            []string          `json:"id_keys,omitempty" doc:"The stored columns that identify a record. Default: those of the rule's update_method, or the dataset's."`
	Columns           map[string]Column `json:"columns,omitempty" doc:"Settings for single columns, by stored name."`
	OnlyListedColumns bool              `json:"only_listed_columns,omitempty" doc:"Drop the columns that are not in columns or id_keys."`
	InferTypes        *bool             `json:"infer_types,omitempty" doc:"false keeps text as text unless its column declares a type. Default: true."`
	Decimal           string            `json:"decimal,omitempty" doc:"The decimal mark of numbers in text: a point or a comma. Default: found for each column."`
	NullValues        []string          `json:"null_values,omitempty" doc:"Texts that mean an empty cell, such as NULL."`
	ReplaceWithin     []string          `json:"replace_within,omitempty" doc:"Columns that group the records. Only the groups that the file holds are replaced."`
	DeleteWhen        DeleteWhen        `json:"delete_when,omitzero" doc:"For update_method: which rows are deletions."`
	Where             Condition         `json:"where,omitempty" doc:"The rows to import. Others are counted as filtered, and treated as if the file did not have them."`
}

// Column returns what the job declares of a stored column, which is the zero Column if it declares nothing.
// Names are compared by record.SameName.
func (s Shape) Column(name string) Column {
	for declared, column := range s.Columns {
		if record.SameName(declared, name) {
			return column
		}
	}
	return Column{}
}

// DeleteWhen marks the rows of a delta that are deletions.
type DeleteWhen struct {
	Column string   `json:"column,omitempty" doc:"The column that holds the flag."`
	Values []string `json:"values,omitempty" doc:"The values that mark a deletion."`
}

func (p *problems) checkShape(at settingPath, m *Method) {
	p.checkColumnNames(at.key("id_keys"), m.IDKeys)
	p.checkColumnNames(at.key("replace_within"), m.ReplaceWithin)
	names := slices.Sorted(maps.Keys(m.Columns))
	p.checkColumnNames(at.key("columns"), names)
	for _, name := range names {
		p.checkColumn(at.key("columns").key(name), name, m)
	}
	p.checkPositions(at, m)
	if m.OnlyListedColumns && len(names) == 0 {
		p.addf(at.key("columns"), "missing; only_listed_columns keeps the columns that are listed here")
	}
	if !slices.Contains([]string{"", ".", ","}, m.Decimal) {
		p.addf(at.key("decimal"), `%q is not a decimal mark; use "." or ","`, m.Decimal)
	}
	if len(m.ReplaceWithin) > 0 && !slices.Contains([]Action{"", Replace, Upsert}, m.Action) {
		p.addf(at.key("replace_within"), "works only with replace or upsert, not %s; remove it or change the action", m.Action)
	}
	when := m.DeleteWhen
	switch {
	case when.Column == "" && when.Values == nil:
	case m.Action == Replace || m.Action == Catalog:
		p.addf(at.key("delete_when"), "only for update_method; remove it")
	case when.Column == "":
		p.addf(at.key("delete_when").key("column"), "missing; name the column that holds the flag")
	case when.Values == nil:
		p.addf(at.key("delete_when").key("values"), "missing; list the values that mark a deletion")
	}
}

func (p *problems) checkColumnNames(at settingPath, names []string) {
	seen := map[string]bool{}
	for i, name := range names {
		if p.unparsed[at.index(i)] {
			continue
		}
		folded := record.FoldName(name)
		if folded == "" {
			p.addf(at, "a column's name is empty; remove it")
		} else if seen[folded] {
			p.addf(at, "names %q twice (letter case and outer spaces do not count); keep one", name)
		}
		seen[folded] = true
	}
}
