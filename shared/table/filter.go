package table

import (
	"context"
	"slices"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/job/condition"
	"sluice/shared/layout"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// filter applies `where` to a part's rows. A replace deletes the key of a filtered row,
// so a row is filtered only if it is sure to fail the condition. In doubt it is rejected.
type filter struct {
	comparisons []comparison
	// fields is how many a row must have, or 0 if the format does not say. openLine is the number of a last row without a line end.
	fields, openLine int
}

// addFilter takes the criteria on text first, so that the other record types give no evidence for those on numbers and dates.
func (s *shaper) addFilter(ctx context.Context) error {
	where := s.options.Shape.Where
	if len(where) == 0 {
		return nil
	}
	s.filter = &filter{openLine: s.part.sheet.Details.OpenLine}
	if s.part.layout.Kind == format.Delimited {
		s.filter.fields = s.part.layout.Fields
	}
	predicates := where.Filter()
	rank := func(p condition.Predicate) int {
		switch {
		case p.Type() == record.TypeString:
			return 0
		case !p.IsRange():
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(predicates, func(a, b condition.Predicate) int { return rank(a) - rank(b) })
	for _, predicate := range predicates {
		name := predicate.Column
		next, err := s.newComparison(ctx, name, "where."+name, where[name])
		if err != nil {
			return err
		}
		s.filter.comparisons = append(s.filter.comparisons, next)
	}
	return nil
}

// fitFields gives delimited text without a header the width of the rows that the filter takes, where other record types outvote them.
func (s *shaper) fitFields(ctx context.Context, hints layout.Hints) error {
	found := s.part.layout
	if s.filter == nil || found.Kind != format.Delimited || found.Header != nil {
		return nil
	}
	fields, err := s.filter.commonestWidth(ctx, s.part.sheet.Rows)
	if err != nil || fields == found.Fields {
		return err
	}
	hints.NoFooter = true // short rows at the end are not notes after all
	again, err := layout.Detect(ctx, s.part.sheet, hints)
	if err != nil {
		return err
	}
	again.Fields = fields
	*found = *again
	return s.addFilter(ctx)
}

// commonestWidth returns how many fields most of the first rows have that meet the condition, or f.fields if none does.
func (f *filter) commonestWidth(ctx context.Context, rows *spool.Sheet) (int, error) {
	anyWidth := filter{comparisons: f.comparisons}
	counts := map[int]int{}
	commonest := f.fields
	for row, err := range rows.Rows(ctx, 0, rows.Len()) {
		if err != nil {
			return 0, err
		}
		disposition, _ := anyWidth.classify(row)
		if disposition != Record {
			continue
		}
		width := len(row.Cells)
		counts[width]++
		if counts[width] > counts[commonest] {
			commonest = width
		}
		if counts[commonest] == layout.WindowRows {
			break
		}
	}
	return commonest, nil
}

// classify returns Filtered, Record, or Rejected with its reason. A malformed row that is not Filtered is the caller's to reject.
func (f *filter) classify(row *spool.Row) (Disposition, string) {
	if row.Fault != "" {
		return Record, ""
	}
	isRagged := f.fields > 0 && len(row.Cells) != f.fields
	var doubt error
	for i := range f.comparisons {
		c := &f.comparisons[i]
		if isRagged {
			if f.failsHoweverAligned(c, row) {
				return Filtered, ""
			}
			continue
		}
		holds, err := c.holds(row)
		if err == nil && !holds {
			return Filtered, ""
		}
		if err != nil && doubt == nil {
			doubt = inColumn(&c.column.converter, err)
		}
	}
	if doubt != nil {
		return Rejected, doubt.Error()
	}
	return Record, ""
}

func (f *filter) excludes(row *spool.Row) bool {
	disposition, _ := f.classify(row)
	return disposition == Filtered
}

// failsHoweverAligned tests a row with another number of fields. That may be another record type, but also a record
// whose cells have shifted at a stray delimiter, so each cell that could be the column's must fail.
func (f *filter) failsHoweverAligned(c *comparison, row *spool.Row) bool {
	position := c.column.position
	whole := len(row.Cells)
	if row.Number == f.openLine {
		whole-- // the last cell may be cut
	}
	if c.column.template != nil || position >= whole {
		return false
	}
	shifted := position + len(row.Cells) - f.fields
	if position == 0 {
		shifted = 0
	}
	for at := max(min(position, shifted), 0); at <= max(position, shifted); at++ {
		holds, err := c.holdsFor(c.column.cellAt(row, at))
		if holds || err != nil {
			return false
		}
	}
	return true
}

// notationEvidence returns the evidence by which the filter read a column, or nil.
func (f *filter) notationEvidence(position int) *schema.Evidence {
	if f == nil {
		return nil
	}
	for _, c := range f.comparisons {
		if c.column.template == nil && c.column.position == position {
			return c.evidence
		}
	}
	return nil
}
