package index

import (
	"context"

	"sluice/shared/ledger"
	"sluice/shared/store"
)

// DeleteUnused deletes the dataset's segments that its manifest does not name. The caller has the table's lock.
func DeleteUnused(ctx context.Context, from store.Store, dataset string) error {
	manifest, err := LoadManifest(ctx, from.Entries, dataset)
	if err != nil {
		return err
	}
	for _, segment := range []string{"base-1", "base-2", "delta-1", "delta-2"} {
		name := Blobs + ledger.Slug(dataset) + "/" + segment
		if name == manifest.Base.Blob || name == manifest.Delta.Blob {
			continue
		}
		if err := from.Blobs.Delete(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
