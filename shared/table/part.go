package table

import (
	"context"
	"fmt"

	"sluice/shared/fault"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
	"sluice/shared/text"
)

// part is one sheet of a table, once it has been read. Most tables have one; a combined snapshot has one for each file.
type part struct {
	index      int
	sheet      *layout.Sheet
	layout     *layout.Layout
	classifier classifier
	shaper     *shaper
	stats      rowStats
	// area is the table's range, such as A4:F120.
	area     string
	warnings []string
	// positions has the position in the sheet of each of the table's columns, or -1.
	positions []int
	columns   columnIndex
	kept      keptColumns
	// blank has the records without a value, if Options.KeepBlank asks for them.
	blank []blankRow
}

// rowLimit is Options.MaxRows, with the rows of the earlier parts.
type rowLimit struct{ max, used int }

func (l rowLimit) check(rows int) error {
	if l.max > 0 && l.used+rows > l.max {
		return fault.Refusalf("there are more than the limit of %d rows; split them over several datasets", l.max)
	}
	return nil
}

// readPart copies a sheet into the spool and finds its table. It also returns the stored columns that the sheet has.
func readPart(ctx context.Context, index int, from Sheet, file *spool.File, options *Options, limit rowLimit) (*part, []sourceColumn, error) {
	source := from.source()
	sheet := &layout.Sheet{Source: source, Rows: file.NewSheet()}
	hints := options.layoutHints(from)
	evidence := &evidenceCollector{part: index, nullValues: options.Shape.NullValues}
	loader := loader{sheet: sheet, hints: hints, limit: limit, evidence: evidence, keepBlank: options.KeepBlank}
	if err := loader.load(ctx, from.content); err != nil {
		return nil, nil, err
	}
	if sheet.Rows.Len() == 0 && !from.file.isEmptyList(sheet.Details) {
		return nil, nil, fault.Refusalf("%s: %w: it is empty", source, ErrNoTable)
	}

	closing, err := findTrailer(sheet, from.file.input.Reading.Trailer)
	if err != nil {
		return nil, nil, err
	}
	found, err := layout.Detect(ctx, sheet, hints)
	if err != nil {
		return nil, nil, err
	}
	if err := fillMerged(ctx, sheet, found.HeaderBottom, file); err != nil {
		return nil, nil, err
	}
	p := &part{index: index, sheet: sheet, layout: found}
	p.shaper, err = newShaper(ctx, p, from, options)
	if err != nil {
		return nil, nil, err
	}
	p.classifier, err = newClassifier(found, p.shaper)
	if err != nil {
		return nil, nil, err
	}
	p.stats, err = collectStats(ctx, sheet, &p.classifier, evidence)
	if err != nil {
		return nil, nil, err
	}
	if err := closing.check(sheet, p.stats); err != nil {
		return nil, nil, err
	}
	if err := limit.check(p.stats.rows); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", source, err)
	}

	p.blank = p.blankRecords(loader.blank)
	named, nameWarnings := sheetColumns(found, source, evidence.hasValues())
	p.area = cellRange(found, named, p.stats.lastNumber)
	p.warnings = append(p.sheetWarnings(from.passedOver), nameWarnings...)
	columns, err := storedColumns(ctx, p, named, evidence)
	p.kept = newKeptColumns(p.shaper, named, columns)
	return p, columns, err
}

func (p *part) sheetWarnings(passedOver []Sheet) []string {
	source := p.sheet.Source
	var warnings []string
	for _, warning := range p.sheet.Details.Warnings {
		warnings = append(warnings, fmt.Sprintf("%s: %s", source, warning))
	}
	if len(passedOver) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s is read, since %s seems to hold only notes; set `sheet` to choose",
			source, text.List(sheetNames(passedOver))))
	}
	return append(warnings, p.layout.Warnings...)
}
