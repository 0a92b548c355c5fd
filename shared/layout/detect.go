package layout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// Hints are what the settings and the dataset say of a sheet.
type Hints struct {
	// HeaderRow and LastRow are the settings of those names.
	HeaderRow *int
	LastRow   int
	// HasTrailer says that the last row is the one that `trailer` describes.
	HasTrailer bool
	// NoFooter says that totals, headings and notes under the header are records too.
	NoFooter bool
	// HasFooter says that the setting is given as auto, so that last rows which may be notes or records are notes.
	HasFooter bool
	// Chosen says that the sheet was asked for, or is the only one, so whatever it holds is a table.
	Chosen bool
	// Expected has the folded names that the header is likely to hold.
	Expected map[string]bool
	// Keys are the file's names for the key columns.
	Keys []string
}

// detector is one call of Detect.
type detector struct {
	sheet  *Sheet
	hints  Hints
	layout *Layout
	// excel is the Excel table that is read, or the zero one.
	excel format.DeclaredTable
}

// Detect finds the table in a sheet. A sheet of JSON or XML may have no rows; any other has at least one.
func Detect(ctx context.Context, sheet *Sheet, hints Hints) (*Layout, error) {
	d := detector{sheet: sheet, hints: hints}
	d.layout = &Layout{
		End:       sheet.Rows.Len(),
		Right:     format.MaxColumns,
		Kind:      sheet.Details.Layout,
		Delimiter: sheet.Details.Delimiter,
		Excluded:  map[int]string{},
		PastEnd:   belowTable,
	}
	return d.layout, d.detect(ctx)
}

func (d *detector) detect(ctx context.Context) error {
	if d.hints.HasTrailer {
		d.layout.End--
		d.layout.Excluded[d.layout.End] = "the trailer"
	}
	if d.layout.Kind == format.Named {
		for _, name := range d.sheet.Details.Names {
			d.layout.Names = append(d.layout.Names, strings.TrimSpace(name))
		}
	} else if err := d.findTop(); err != nil {
		return err
	}
	if d.hints.LastRow > 0 || d.layout.Kind == format.Named && !d.sheet.Details.MayHaveFooter {
		return d.endAt(d.hints.LastRow, "past `last_row`")
	}
	if err := d.boundExcelTable(); err != nil || d.hints.NoFooter {
		return err
	}
	return d.findBottom(ctx)
}

func (d *detector) warnf(message string, args ...any) {
	d.layout.Warnings = append(d.layout.Warnings, fmt.Sprintf(message, args...))
}

// keyPositions returns those of the declared keys that the header has.
func (d *detector) keyPositions() []int {
	var positions []int
	for _, key := range d.hints.Keys {
		positions = append(positions, d.layout.PositionOf(key))
	}
	return slices.DeleteFunc(positions, func(position int) bool { return position < 0 })
}

// endAt makes the row with that number the last, unless the number is 0.
func (d *detector) endAt(number int, reason string) error {
	if number == 0 {
		return nil
	}
	end, err := d.sheet.indexOf(number + 1)
	if err != nil {
		return err
	}
	d.layout.End = max(min(d.layout.End, end), d.layout.First)
	d.layout.PastEnd = reason
	return nil
}

// findExcelTable chooses the Excel table to read, if there is one.
func (d *detector) findExcelTable() error {
	tables := d.sheet.Details.Tables
	row := d.hints.HeaderRow
	if row != nil {
		tables = slices.DeleteFunc(slices.Clone(tables), func(t format.DeclaredTable) bool {
			return t.Range.Top != *row || t.HeaderRows == 0
		})
	}
	if len(tables) == 1 && tables[0].HeaderRows > 0 {
		d.excel = tables[0]
		d.layout.ExcelBottom = d.excel.Range.Bottom
		d.layout.Left = d.excel.Range.Left - 1
		d.layout.Right = d.excel.Range.Right
	}
	if len(tables) <= 1 {
		return nil
	}
	var names []string
	for _, t := range tables {
		names = append(names, fmt.Sprintf("%s at %s%d", t.Name, format.ColumnLetters(t.Range.Left-1), t.Range.Top))
	}
	if d.hints.HeaderRow != nil {
		d.warnf("%s: the Excel tables %s stand side by side and are read as one; give each a sheet of its own",
			d.sheet.Source, text.List(names))
		return nil
	}
	return fault.Refusalf("%s: there are several Excel tables: %s; set `header_row` to the first row of one",
		d.sheet.Source, text.List(names))
}

// boundExcelTable leaves out the table's totals row, and any Excel table below. Other rows under its range may be records.
func (d *detector) boundExcelTable() error {
	own := d.excel.Range
	for _, other := range d.sheet.Details.Tables {
		if own.Bottom > 0 && other.Range.Top > own.Bottom {
			if err := d.endAt(other.Range.Top-1, "below the Excel table"); err != nil {
				return err
			}
		}
	}
	if d.excel.TotalsRows == 0 || d.hints.NoFooter {
		return nil
	}
	index, err := d.sheet.indexOf(own.Bottom)
	if err != nil {
		return err
	}
	end, err := d.sheet.indexOf(own.Bottom + 1)
	if index < end && index >= d.layout.First {
		d.layout.Excluded[index] = totalsRow
	}
	return err
}

// addProperties takes the lines that hold just a label and a value.
func (l *Layout) addProperties(lines []line) {
	for _, pair := range lines {
		_, excluded := l.Excluded[pair.Row.Index]
		if excluded || !pair.IsPair() || pair.First > l.firstNamed() || pair.Row.Fault != "" || classify.IsComment(pair.FirstText()) {
			continue
		}
		field, ok := schema.Property(pair.FirstText(), pair.Row.Cells[pair.First+1])
		if ok {
			l.Properties = append(l.Properties, field)
			l.Excluded[pair.Row.Index] = "a label and its value, kept as a property"
		}
	}
}
