package table

import (
	"cmp"
	"context"
	"slices"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
)

// mergedCell is a cell that is merged down over several rows.
type mergedCell struct {
	position, bottom int
	cell             format.Cell
}

// fillMerged gives each row the cells that are merged down over it, from under the header.
// A format reports those only after its rows, so the sheet is spooled again.
func fillMerged(ctx context.Context, sheet *layout.Sheet, headerBottom int, file *spool.File) error {
	ranges := slices.DeleteFunc(slices.Clone(sheet.Details.Merged), func(m format.Range) bool {
		return m.Top <= headerBottom || m.Bottom == m.Top || m.Left > format.MaxColumns
	})
	if len(ranges) == 0 {
		return nil
	}
	slices.SortFunc(ranges, func(a, b format.Range) int { return cmp.Compare(a.Top, b.Top) })
	filled := file.NewSheet()
	var builder spool.Builder
	var open []mergedCell
	var cells format.RowBuffer
	for source, err := range sheet.Rows.Rows(ctx, 0, sheet.Rows.Len()) {
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(m mergedCell) bool { return m.bottom < source.Number })
		cells.Reset()
		for _, m := range slices.Backward(open) {
			cells.Set(m.position, m.cell)
		}
		for _, position := range source.Filled {
			cells.Set(position, source.Cells[position])
		}
		row := *source
		cells.Fill(&row.Row, len(source.Cells))
		for ; len(ranges) > 0 && ranges[0].Top <= row.Number; ranges = ranges[1:] {
			m := mergedCell{position: ranges[0].Left - 1, bottom: ranges[0].Bottom, cell: row.Cell(ranges[0].Left - 1)}
			// Only a damaged file has ranges that overlap, and so more of them than columns.
			if ranges[0].Top == row.Number && m.cell.Kind != format.Empty && len(open) < len(row.Cells) {
				open = append(open, m)
			}
		}
		full := builder.Add(row.Row)
		if full || row.Index == sheet.Rows.Len()-1 {
			if err := filled.Append(builder.Take()); err != nil {
				return err
			}
		}
	}
	sheet.Rows = filled
	sheet.Middle = layout.Middle{}
	return nil
}
