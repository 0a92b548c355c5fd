package plan

import (
	"context"

	"sluice/shared/table"
)

// Preview judges a file as for a new dataset and, if it passes, yields the rows that would be stored, in file order.
func (p *Plan) Preview(ctx context.Context, file File, yield func(*table.Row) error) error {
	if err := p.adopt(file); err != nil {
		return err
	}
	dropped, err := p.repeats(ctx)
	if err != nil {
		return err
	}
	ordinal := 0
	return file.Table.Rows(ctx, func(row *table.Row) error {
		if row.Disposition == table.Record || row.Disposition == table.Deletion {
			ordinal++
		}
		if row.Disposition != table.Record || dropped[ordinal] {
			return nil
		}
		return yield(row)
	})
}

// repeats checks every row, and returns the ordinals of those that lose to another with their key.
func (p *Plan) repeats(ctx context.Context) (map[int]bool, error) {
	var err error
	if p.rows.keyless {
		err = p.file.Table.Rows(ctx, func(row *table.Row) error {
			if row.Disposition == table.Record {
				p.Rows++
				return nil
			}
			return p.setAside(row)
		})
	} else {
		err = p.file.eachRow(ctx, func(_ *table.Row, e *entry) error {
			p.Rows++
			return p.rows.add(e)
		}, p.setAside)
	}
	if err == nil {
		err = p.judgeRejects()
	}
	dropped := map[int]bool{}
	var d demands
	for partition := 0; partition < partitions && err == nil; partition++ {
		err = p.resolve(partition, &d, func(lost, _ entry) error {
			p.Skipped++
			dropped[lost.ordinal] = true
			return nil
		})
	}
	if err == nil {
		err = p.judgeDuplicates()
	}
	p.warnOfRejects()
	return dropped, err
}

// Overlap returns the share of the smaller table's keys that the other has too, or 1 if either has none.
func Overlap(ctx context.Context, dir string, a, b *table.Table) (float64, error) {
	keys := spill{dir: dir}
	defer keys.close()
	for side, t := range []*table.Table{a, b} {
		err := File{Table: t}.eachRow(ctx,
			func(_ *table.Row, e *entry) error { return keys.add(&entry{key: e.key, part: side}) },
			func(*table.Row) error { return nil })
		if err != nil {
			return 0, err
		}
	}
	var counts [2]int
	common := 0
	for partition := range partitions {
		seen := map[string][2]bool{}
		err := keys.each(partition, func(e entry) error {
			if sides := seen[e.key]; !sides[e.part] {
				counts[e.part]++
				if sides[1-e.part] {
					common++
				}
				sides[e.part] = true
				seen[e.key] = sides
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	if smaller := min(counts[0], counts[1]); smaller > 0 {
		return float64(common) / float64(smaller), nil
	}
	return 1, nil
}
