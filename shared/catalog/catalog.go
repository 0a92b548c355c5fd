// Package catalog has moved into package schema.
//
// TRANSITIONAL
package catalog

import (
	"context"

	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/table"
)

// Catalog is schema.Catalog.
type Catalog struct{ schema.Catalog }

// Column is schema.ProfiledColumn.
type Column = schema.ProfiledColumn

// Load is schema.LoadCatalog.
func Load(ctx context.Context, blobs store.Blobs, name string) (Catalog, error) {
	loaded, err := schema.LoadCatalog(ctx, blobs, name)
	return Catalog{Catalog: loaded}, err
}

// With is schema.Catalog.With of the table's Description.
func (c Catalog) With(t *table.Table, snapshot bool) Catalog {
	return Catalog{Catalog: c.Catalog.With(t.Description(), snapshot)}
}
