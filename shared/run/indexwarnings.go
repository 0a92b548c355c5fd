package run

import (
	"fmt"
	"slices"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/text"
)

// indexWarnings tells a person where an index will not give an application what they would expect.
func indexWarnings(run *ledger.Run, before, next schema.Catalog) []string {
	var warnings []string
	for _, name := range store.Distinct(slices.Concat(next.Indexes...)) {
		_, known := next.Column(name)
		if !known {
			warnings = append(warnings, fmt.Sprintf("indexes names %q, which is not a column of the dataset; the index is made once the column exists", name))
		}
	}
	for _, column := range next.Columns {
		if isHotPartitionKey(next, column) && !before.Indexed(column.Name) {
			warnings = append(warnings, fmt.Sprintf("the indexed column %q has only %s, and DynamoDB takes about 1,000 writes a second for each, "+
				"which slows the whole table; index a column with more values", column.Name, text.Count(column.Profile.Distinct, "different value")))
		}
	}
	for _, index := range run.Indexes {
		name := index.IndexName()
		sortColumn := index.SortKey.Name
		omitted := run.After.Omitted[name]
		if omitted > run.Before.Omitted[name] {
			warnings = append(warnings, fmt.Sprintf("the index %s lacks %s whose %q is empty or over %d bytes, so an application's query misses them; "+
				"fill that column, or index %q alone too", name, text.Count(omitted, "record"), sortColumn, record.MaxSortKeySize, index.Name))
		}
		_, existed := run.Before.Omitted[name]
		wasWarned := existed && hasUnevenDigits(before, sortColumn)
		if hasUnevenDigits(next, sortColumn) && !wasWarned {
			warnings = append(warnings, fmt.Sprintf("the index %s sorts the key column %q as text, with 10 before 9; "+
				"declare columns.%[2]s.type as number to sort by value", name, sortColumn))
		}
	}
	return warnings
}

// hasUnevenDigits reports whether a key column holds, as text, numbers of several lengths.
func hasUnevenDigits(catalog schema.Catalog, name string) bool {
	at := slices.Index(catalog.Keys, name)
	column, _ := catalog.Column(name)
	if at < 0 || at >= len(catalog.Padding) || column.Type != record.TypeString {
		return false
	}
	return catalog.Padding[at].Shortest != catalog.Padding[at].Longest
}

// isHotPartitionKey reports whether an index groups a large file's rows by so few values that it takes fewer writes than a new table.
func isHotPartitionKey(catalog schema.Catalog, column schema.ProfiledColumn) bool {
	const (
		minRows   = 10_000
		minValues = 4
	)
	startsIndex := slices.ContainsFunc(catalog.Indexes, func(index job.Index) bool { return record.SameName(index[0], column.Name) })
	profile := column.Profile
	return startsIndex && profile != nil && catalog.FileRows-profile.Empty >= minRows && profile.Distinct < minValues
}
