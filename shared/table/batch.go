package table

import (
	"sluice/shared/internal/spool"
	"sluice/shared/record"
)

// batch holds the rows of one block of the spool. So that a sparse row takes little room,
// a row's Values match its Filled until each has put them in their columns.
type batch struct {
	rows []Row
	// done is closed once the rows are converted and profiled.
	done chan struct{}

	converter rowConverter
	source    spool.Row
	// The padding keeps two goroutines' batches off one cache line (false sharing).
	_ [128]byte
}

// fill converts a block of a part, and puts the blank records in their places.
func (b *batch) fill(p *part, block spool.Block, blank []blankRow) {
	b.rows = b.rows[:0]
	b.converter.reset()
	for source := range block.RowsInto(&b.source) {
		for len(blank) > 0 && blank[0].before <= source.Index {
			b.addBlank(p, blank[0])
			blank = blank[1:]
		}
		if !p.layout.IsHeader(source) {
			b.rows = append(b.rows, Row{Part: p.index, Number: source.Number})
			b.converter.convert(p, source, &b.rows[len(b.rows)-1])
		}
	}
	for _, row := range blank {
		b.addBlank(p, row)
	}
}

func (b *batch) addBlank(p *part, row blankRow) {
	b.rows = append(b.rows, Row{Disposition: Record, Part: p.index, Number: row.number})
}

// each yields the rows. It spreads a sparse row's values over allColumns, whose values are all absent before and after.
func (b *batch) each(allColumns []record.Value, yield func(*Row) error) error {
	for i := range b.rows {
		row := &b.rows[i]
		var spread []int
		if len(row.Filled) < len(allColumns) && row.hasValues() {
			spread = row.Filled
			for at, column := range spread {
				allColumns[column] = row.Values[at]
			}
			row.Values = allColumns
		}
		err := yield(row)
		for _, column := range spread {
			allColumns[column] = record.Value{}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
