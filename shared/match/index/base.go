package index

import (
	"context"

	"sluice/shared/changeset"
	"sluice/shared/store"
)

// BuildFromTable makes a base in dir by one scan of a table of about that size. It also returns the read units used.
func BuildFromTable(ctx context.Context, dir string, steps Steps, table store.Table, size store.Size) (*File, float64, error) {
	var units float64
	file, err := build(dir, steps, size.Rows, func(b *builder) (err error) {
		units, err = table.Scan(ctx, size.Bytes, func(row store.Row) error {
			return b.add(change{key: row.Key, item: steps.project(row.Item)})
		})
		return err
	})
	return file, units, err
}

// BuildFromPlan makes a segment in dir of the rows that a plan writes.
func BuildFromPlan(ctx context.Context, dir string, steps Steps, plan *changeset.Reader) (*File, error) {
	return build(dir, steps, plan.Ref.Puts, func(b *builder) error {
		for put, err := range plan.Between(ctx, 0, plan.Ref.Puts) {
			if err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := b.add(change{key: put.Key, item: steps.project(put.After)}); err != nil {
				return err
			}
		}
		return nil
	})
}
