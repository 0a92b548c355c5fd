package table

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
)

// tailBlocks is how many of a sheet's last blocks may hold its footer.
const tailBlocks = 2

// loader copies a sheet to the spool. Meanwhile it gathers the evidence of the middle rows, on the
// assumption that they are all records. If the layout proves that wrong, they are read again.
type loader struct {
	sheet *layout.Sheet
	hints layout.Hints
	limit rowLimit
	// evidence is that of sheet.Middle.
	evidence *evidenceCollector
	// tail are the latest blocks.
	tail []spool.Block
	// blank is filled only if keepBlank is set.
	keepBlank bool
	blank     []blankRow
}

// load parses in one goroutine, and compresses and gathers evidence in another.
func (l *loader) load(ctx context.Context, source format.Sheet) error {
	blocks := make(chan spool.Block, 2)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		// Not a field of the loader, where writing it would slow the parser's reads (false sharing).
		var reused spool.Row
		for block := range blocks {
			if err := l.add(block, &reused); err != nil {
				return err
			}
		}
		return nil
	})
	var details format.Details
	group.Go(func() (err error) {
		defer close(blocks)
		details, err = l.sendBlocks(ctx, source, blocks)
		return err
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%s: %w", l.sheet.Source, err)
	}
	l.sheet.Details = details
	return nil
}

func (l *loader) sendBlocks(ctx context.Context, source format.Sheet, blocks chan<- spool.Block) (format.Details, error) {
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
	details, err := source.Rows(ctx, func(row format.Row) error {
		index := builder.Len()
		full := builder.Add(row)
		if l.keepBlank && builder.Len() == index {
			l.blank = append(l.blank, blankRow{before: index, number: row.Number, cells: len(row.Cells)})
		}
		if full {
			return send()
		}
		return nil
	})
	if err != nil {
		return details, err
	}
	return details, send()
}

func (l *loader) add(block spool.Block, reused *spool.Row) error {
	if err := l.sheet.Rows.Append(block); err != nil {
		return err
	}
	if l.hints.LastRow == 0 {
		// The first and the last rows may turn out to be no records.
		if err := l.limit.check(block.End - 2*layout.WindowRows); err != nil {
			return err
		}
	}
	if block.First == 0 {
		l.sheet.Middle = layout.NewMiddle(block, l.hints)
		return nil
	}
	l.tail = append(l.tail, block)
	if len(l.tail) > tailBlocks {
		for row := range l.tail[0].RowsInto(reused) {
			l.sheet.Middle.Add(row)
			l.evidence.add(row)
		}
		l.tail = slices.Delete(l.tail, 0, 1)
	}
	return nil
}
