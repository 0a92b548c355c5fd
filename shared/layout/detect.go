package layout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// Hints are what the settings and the dataset say of a sheet.
type Hints struct {
	// HeaderRow, LastRow and Trailer are the settings of those names.
	HeaderRow *int
	LastRow   int
	Trailer   string
	// Chosen says that the sheet was asked for, or is the only one, so whatever it holds is a table.
	Chosen bool
	// Expected has the folded names that the header is likely to hold.
	Expected map[string]bool
	// Keys are the file's names for the key columns.
	Keys []string
	// IsText reports whether the column that the file calls so is text, whatever it looks like.
	IsText func(name string) bool
}

// detector is one call of Detect.
type detector struct {
	sheet  *Sheet
	hints  Hints
	layout *Layout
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
	if err := d.detect(ctx); err != nil {
		return nil, err
	}
	return d.layout, nil
}

func (d *detector) detect(ctx context.Context) error {
	if d.hints.Trailer != "" {
		trailer, err := findTrailer(d.sheet, d.hints.Trailer)
		if err != nil {
			return err
		}
		d.layout.Trailer = trailer
		d.layout.End--
		d.layout.Excluded[d.layout.End] = "the trailer"
	}
	if d.layout.Kind == format.Named {
		for _, name := range d.sheet.Details.Names {
			d.layout.Names = append(d.layout.Names, strings.TrimSpace(name))
		}
		return d.endAt(d.hints.LastRow, pastLastRow)
	}
	excel, err := d.findExcelTable()
	if err != nil {
		return err
	}
	if err := d.findTop(excel); err != nil {
		return err
	}
	if d.hints.LastRow > 0 {
		return d.endAt(d.hints.LastRow, pastLastRow)
	}
	if excel != nil {
		if err := d.endWithExcelTable(excel); err != nil {
			return err
		}
	}
	return d.findBottom(ctx)
}

func (d *detector) warnf(message string, args ...any) {
	d.layout.Warnings = append(d.layout.Warnings, fmt.Sprintf(message, args...))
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

// findExcelTable returns the Excel table to read, if there is one.
func (d *detector) findExcelTable() (*format.DeclaredTable, error) {
	tables := d.sheet.Details.Tables
	row := d.hints.HeaderRow
	if row != nil {
		tables = slices.DeleteFunc(slices.Clone(tables), func(t format.DeclaredTable) bool {
			return t.Range.Top != *row || t.HeaderRows == 0
		})
	}
	if len(tables) == 1 && tables[0].HeaderRows > 0 {
		return &tables[0], nil
	}
	if len(tables) <= 1 {
		return nil, nil
	}
	var names []string
	for _, t := range tables {
		names = append(names, fmt.Sprintf("%s at %s%d", t.Name, format.ColumnLetters(t.Range.Left-1), t.Range.Top))
	}
	if d.hints.HeaderRow != nil {
		d.warnf("%s: the Excel tables %s stand side by side and are read as one; give each a sheet of its own",
			d.sheet.Source, text.List(names))
		return nil, nil
	}
	return nil, fault.Refusalf("%s: there are several Excel tables: %s; set `header_row` to the first row of one",
		d.sheet.Source, text.List(names))
}

func (d *detector) endWithExcelTable(excel *format.DeclaredTable) error {
	layout := d.layout
	if err := d.endAt(excel.Range.Bottom, "below the Excel table; extend the table or set `last_row` to take it in"); err != nil {
		return err
	}
	below, err := d.sheet.head(layout.End, d.sheet.Rows.Len())
	if err != nil {
		return err
	}
	layout.addProperties(below)
	firstTotal, err := d.sheet.indexOf(excel.Range.Bottom - excel.TotalsRows + 1)
	if err != nil {
		return err
	}
	for layout.End > max(firstTotal, layout.First) {
		layout.End--
		layout.Excluded[layout.End] = totalsRow
	}
	return nil
}

// addProperties takes the lines that hold just a label and a value.
func (l *Layout) addProperties(lines []line) {
	firstNamed := slices.IndexFunc(l.Names[min(l.Left, len(l.Names)):], func(name string) bool { return name != "" })
	left := l.Left + max(firstNamed, 0)
	for _, pair := range lines {
		_, excluded := l.Excluded[pair.row.Index]
		if excluded || !pair.isPair() || pair.first > left || pair.row.Fault != "" || isComment(pair.firstText()) {
			continue
		}
		field, ok := schema.Property(pair.firstText(), pair.row.Cells[pair.first+1])
		if ok {
			l.Properties = append(l.Properties, field)
			l.Excluded[pair.row.Index] = "a label and its value, kept as a property"
		}
	}
}
