package plan

import (
	"context"

	"sluice/shared/job"
	"sluice/shared/table"
)

// Overlap returns the share of the smaller table's keys that the other has too, or 1 if either has none.
func Overlap(ctx context.Context, dir string, a, b *table.Table) (float64, error) {
	keys := newSpill(dir, false)
	defer keys.close()
	for side, t := range []*table.Table{a, b} {
		if err := stageKeys(ctx, t, side, keys); err != nil {
			return 0, err
		}
	}
	var counts [2]int
	common := 0
	for partition := range partitions {
		seen := map[string][2]bool{}
		err := keys.each(partition, func(e entry) error {
			sides := seen[e.key]
			if sides[e.part] {
				return nil
			}
			counts[e.part]++
			if sides[1-e.part] {
				common++
			}
			sides[e.part] = true
			seen[e.key] = sides
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	smaller := min(counts[0], counts[1])
	if smaller == 0 {
		return 1, nil
	}
	return float64(common) / float64(smaller), nil
}

// stageKeys adds the key of each record, with the side as its part.
func stageKeys(ctx context.Context, t *table.Table, side int, keys *spill) error {
	columns, err := storedColumns(t)
	if err != nil {
		return err
	}
	encoder := newRowEncoder(t, columns, job.Replace)
	return t.Rows(ctx, func(row *table.Row) error {
		if !isRecord(row) {
			return nil
		}
		return keys.add(&entry{key: encoder.encode(row).key, part: side})
	})
}
