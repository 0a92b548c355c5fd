package schema

import "slices"

// WithoutValues returns the profile's counts alone.
func (p Profile) WithoutValues() Profile {
	counts := Profile{Empty: p.Empty, Distinct: p.Distinct, Integers: p.Integers}
	if slices.Contains(p.Estimated, "distinct") {
		counts.Estimated = []string{"distinct"}
	}
	return counts
}

// IsSensitive reports whether the dataset masks that column's values.
func (c Catalog) IsSensitive(name string) bool { return indexOfName(c.Sensitive, name) >= 0 }

// WithoutValuesOf returns the catalog with only counts in the profiles of the chosen columns.
func (c Catalog) WithoutValuesOf(isChosen func(column string) bool) Catalog {
	c.Columns = slices.Clone(c.Columns)
	for i, column := range c.Columns {
		if column.Profile != nil && isChosen(column.Name) {
			c.Columns[i].Profile = new(column.Profile.WithoutValues())
		}
	}
	return c
}
