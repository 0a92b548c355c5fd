package table

import (
	"context"
	"fmt"
	"math"
	"slices"

	"sluice/shared/schema"

	"golang.org/x/sync/errgroup"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
)

// load copies the sheet to the spool. A second goroutine compresses the blocks and drafts the survey.
func (p *part) load(ctx context.Context, rowsBefore int) (*draft, error) {
	d := &draft{tally: tally{part: p}, fewest: math.MaxInt}
	blocks := make(chan spool.Block, 2)
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		for block := range blocks {
			ref, err := p.spool.Write(block)
			if err != nil {
				return err
			}
			p.blocks, p.count = append(p.blocks, ref), ref.End
			if limit := p.options.MaxRows; limit > 0 && p.reading.LastRow == 0 && rowsBefore+p.count > limit+2*windowRows {
				return tooManyRows(limit)
			}
			d.receive(block)
		}
		return nil
	})
	both.Go(func() (err error) {
		defer close(blocks)
		var builder spool.Builder
		send := func() error {
			block := builder.Take()
			if block.First == block.End {
				return nil
			}
			select {
			case blocks <- block:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		p.details, err = p.sheet.source.Rows(ctx, func(row format.Row) error {
			if builder.Add(row) {
				return send()
			}
			return nil
		})
		if err != nil {
			return err
		}
		return send()
	})
	if err := both.Wait(); err != nil {
		return nil, fmt.Errorf("%s: %w", p.sheet.title(), err)
	}
	return d, nil
}

// draft is the survey of the middle of a sheet, made while it loads and before its frame is known.
// It bets that all those rows are plain records; if they are not, they are surveyed again.
type draft struct {
	tally
	first, end int
	// waiting are the latest blocks, which may hold the footer.
	waiting []spool.Block
	// header is a guess. A row that repeats it is not plain.
	header       []format.Cell
	irregular    bool
	fewest, most int
	hasTotals    bool
}

func (d *draft) receive(block spool.Block) {
	if block.First == 0 {
		lines := linesOf(block, 0, windowRows)
		d.header = lines[findHeader(lines, d.part.expectedNames())].Cells
		d.first, d.end = block.End, block.End
		return
	}
	if d.waiting = append(d.waiting, block); len(d.waiting) <= 2 {
		return
	}
	for row := range d.waiting[0].Rows() {
		d.irregular = d.irregular || row.Fault != "" || repeats(row.Cells, d.header) || permutes(row.Cells, d.header)
		d.hasTotals = d.hasTotals || mayBeSubtotal(row.Cells)
		d.fewest, d.most = min(d.fewest, len(row.Cells)), max(d.most, len(row.Cells))
		d.add(row)
	}
	d.end = d.waiting[0].End
	d.waiting = slices.Delete(d.waiting, 0, 1)
}

// holds reports whether the bet was right.
func (d *draft) holds() bool {
	p := d.part
	for index := range p.aside {
		if index >= d.first && index < d.end {
			return false
		}
	}
	if p.details.Layout == format.Delimited && (d.fewest != p.fields || d.most != p.fields || d.filledOutside(0, p.right)) {
		return false
	}
	return !d.irregular && p.flag < 0 && p.top <= d.first && d.end <= p.end &&
		(p.header == nil || slices.Equal(p.header, d.header)) && (!p.declared || !d.filledOutside(p.left, p.right))
}

// survey accounts for every row, and returns the evidence of the records by position.
func (p *part) survey(ctx context.Context, d *draft) ([]schema.Evidence, error) {
	if !d.holds() {
		*d = draft{tally: tally{part: p}}
	}
	p.rows = d.end - d.first
	for _, span := range [][2]int{{0, d.first}, {d.end, p.count}} {
		for row, err := range p.each(ctx, span[0], span[1]) {
			if err != nil {
				return nil, err
			}
			if p.isHeader(row) {
				continue
			}
			fate, reason := p.sort(row)
			if fate == LeftOut {
				p.leftOut.add(row, reason)
				continue
			}
			if permutes(row.Cells, p.header) {
				return nil, p.reorderedAt(row.Number)
			}
			p.rows++
			p.bottom = row.Number
			if fate == Record {
				d.add(row)
			} else if fate == Rejected && p.malformed == "" && row.Index < p.end-1 {
				p.malformed = fmt.Sprintf("%s %d: %s", p.unit(), row.Number, reason)
			}
		}
	}
	return d.columns, nil
}

// tally gathers evidence by position.
type tally struct {
	part    *part
	columns []schema.Evidence
}

func (t *tally) add(row *spool.Row) {
	if missing := len(row.Cells) - len(t.columns); missing > 0 {
		t.columns = append(t.columns, make([]schema.Evidence, missing)...)
	}
	nulls, at := t.part.options.Shape.NullValues, schema.RowRef{Part: t.part.index, Number: row.Number}
	for i, cell := range row.Cells {
		if !isNull(cell, nulls) {
			t.columns[i].Add(cell, at)
		}
	}
}

func (t *tally) filledOutside(left, right int) bool {
	for i := range t.columns {
		if (i < left || i >= right) && t.columns[i].Total() > 0 {
			return true
		}
	}
	return false
}

func isNull(cell format.Cell, nulls []string) bool {
	return cell.Kind == format.Empty || len(nulls) > 0 && slices.Contains(nulls, cell.Text)
}
