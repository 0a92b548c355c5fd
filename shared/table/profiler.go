package table

import (
	"sluice/shared/profile"
	"sluice/shared/schema"
)

// tableProfiler profiles each column of a table.
type tableProfiler struct {
	columns []profile.Builder
	records int
}

// add takes the rows of a batch.
func (t *tableProfiler) add(rows []Row) {
	for i := range rows {
		row := &rows[i]
		if row.Disposition != Record {
			continue
		}
		t.records++
		for at, column := range row.Filled {
			t.columns[column].Add(row.Values[at])
		}
	}
}

func (t *Table) setProfiles(profiles *tableProfiler) {
	declared := schema.Catalog{Sensitive: t.options.Shape.SensitiveColumns(nil)}
	t.profiled = profiles.records
	for i, column := range t.Columns {
		made := profiles.columns[i].Profile(profiles.records)
		if declared.IsSensitive(column.Name) {
			made = made.WithoutValues()
		}
		t.Profiles = append(t.Profiles, made)
	}
}
