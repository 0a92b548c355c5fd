package table

import (
	"slices"

	"sluice/shared/internal/spool"
	"sluice/shared/layout"
	"sluice/shared/schema"
)

// keptColumns say which cells are kept of a row that is not stored.
type keptColumns struct {
	// names are the file's, one for each kept cell.
	names []string
	// dropsColumns says that only the cells at positions are kept.
	dropsColumns bool
	positions    []int
}

// newKeptColumns keeps the columns that are stored, or that a stored column is computed from.
func newKeptColumns(s *shaper, inSheet []sheetColumn, stored []sourceColumn) keptColumns {
	kept := keptColumns{dropsColumns: s.options.Shape.OnlyListedColumns || s.options.KeysOnly}
	var used []int
	for _, column := range stored {
		used = append(used, s.sourcesOf(column.position)...)
	}
	for _, column := range inSheet {
		if !kept.dropsColumns {
			for len(kept.names) <= column.Position {
				kept.names = append(kept.names, layout.DefaultName(len(kept.names)))
			}
			kept.names[column.Position] = column.Name
		} else if slices.Contains(used, column.Position) {
			kept.names = append(kept.names, column.Name)
			kept.positions = append(kept.positions, column.Position)
		}
	}
	return kept
}

func (k keptColumns) has(position int) bool {
	return !k.dropsColumns || slices.Contains(k.positions, position)
}

func (k keptColumns) cellsOf(row *spool.Row) []string {
	if !k.dropsColumns {
		return row.Texts()
	}
	cells := make([]string, len(k.positions))
	for i, position := range k.positions {
		cells[i] = schema.CellText(row.Cell(position))
	}
	return cells
}

// CellNames returns the file's names for a row's Cells. A malformed row can have more cells than names.
func (t *Table) CellNames(row *Row) []string {
	names := t.parts[row.Part].kept.names
	return names[:min(len(names), len(row.Cells))]
}
