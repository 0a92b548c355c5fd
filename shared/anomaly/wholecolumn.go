package anomaly

import (
	"math"
	"slices"

	"sluice/shared/finding"
)

// minWholeColumn is the fewest rows that make a change to all of a column more than a coincidence.
const minWholeColumn = 8

const (
	causeEmptied     = "it may have been emptied by mistake"
	causeFilledDown  = "one cell may have been filled down"
	causeRescaled    = "the unit or the decimal mark may have changed"
	causeChangedSign = "the export may write signs another way"
)

// emptiedColumn finds that a column loses most of its values.
// Values that few rows have, such as an offer's price or a block, do end all at once.
func emptiedColumn(e *evidence, c *column) *finding.Finding {
	filled := c.sample.where(func(c *cell) bool { return !c.before.isEmpty() })
	emptied := filled.where(func(c *cell) bool { return c.after.isEmpty() })
	if c.emptied.rows < minWholeColumn || share(len(emptied), len(filled)) <= 0.5 || share(len(filled), len(c.sample)) < 0.25 {
		return nil
	}
	if e.isSelection() && 2*emptied.distinct(oldValue) <= len(emptied) {
		return nil
	}
	return c.finding(finding.EmptiedColumn, c.emptied.rows, c.emptied.examples(), "loses its value", causeEmptied)
}

// filledDown finds that a column's values all become one.
//
// Rows that had many different values do not agree by chance. They do get the same status or terms by one decision,
// but then had only a few values before, and the same date or batch number, but then a later one than any before.
func filledDown(e *evidence, c *column) *finding.Finding {
	filled := c.sample.filled()
	same := filled.commonest(newValue)
	changed := same.where((*cell).isChanged)
	if changed.distinct(oldValue) < minWholeColumn || 2*len(changed) < len(same) || isLatest(same[0].after, filled) {
		return nil
	}
	isWhole := share(len(same), len(filled)) >= 0.8 && !e.isSelection()
	isPart := share(len(same), len(filled)) >= 0.2 && c.identifies()
	if !isWhole && !isPart {
		return nil
	}
	return c.finding(finding.FilledDown, e.estimate(c, changed), changed.examples(),
		"gets one and the same value", causeFilledDown)
}

// isLatest reports whether a new value is a date, a whole number or a batch's name that follows all the old ones.
func isLatest(v value, cs cells) bool {
	if !v.hasMagnitude() {
		isEarlier := func(c *cell) bool { return c.before.text < v.text && shapeOfKey(c.before.text) == shapeOfKey(v.text) }
		return hasDigit(v.text) && 2*cs.distinct(oldValue) <= len(cs) && len(cs.where(isEarlier)) == len(cs)
	}
	isWhole := v.isNumber && v.magnitude == math.Trunc(v.magnitude)
	return (v.isDate || isWhole) && !slices.ContainsFunc(cs, func(c *cell) bool {
		return c.before.magnitude > v.magnitude || v.isNumber && c.before.magnitude == v.magnitude
	})
}

// rescaledNumbers finds that a column's numbers grow or shrink by a power of ten, or change sign.
// Prices move by percents. Even numbers drawn afresh land that near to such a factor in one row of ten at most.
func rescaledNumbers(e *evidence, c *column) *finding.Finding {
	numbers := c.sample.where(func(c *cell) bool {
		return c.before.isNumber && c.after.isNumber && c.before.magnitude != 0 && c.after.magnitude != 0
	})
	factors := []struct {
		kind        finding.Kind
		does, cause string
		// exact counts all rows that keep their digits, and isNear tests a sampled one, whose value may also have changed.
		exact  *tally
		isNear func(*cell) bool
	}{
		{
			kind: finding.RescaledNumbers, does: "grows by a power of ten", cause: causeRescaled,
			exact: &c.rewrites.grown, isNear: func(c *cell) bool { return powerOfTen(ratio(c)) > 0 },
		},
		{
			kind: finding.RescaledNumbers, does: "shrinks by a power of ten", cause: causeRescaled,
			exact: &c.rewrites.shrunk, isNear: func(c *cell) bool { return powerOfTen(ratio(c)) < 0 },
		},
		{
			kind: finding.ChangedSign, does: "changes its sign", cause: causeChangedSign,
			exact: &c.rewrites.negated, isNear: func(c *cell) bool { return isNegation(ratio(c)) },
		},
	}
	for _, factor := range factors {
		if factor.exact.rows >= 5 && 2*factor.exact.rows > c.changed.rows {
			return c.finding(factor.kind, factor.exact.rows, factor.exact.examples(), factor.does, factor.cause)
		}
		near := numbers.where(factor.isNear)
		// Under a selection, one quantity that goes from 1 to 10 in every row is one decision.
		isVaried := near.distinct(oldValue) >= 3 || !e.isSelection() && len(near) == len(numbers)
		if len(near) >= 2*minWholeColumn && share(len(near), len(numbers)) >= 0.4 && isVaried {
			return c.finding(factor.kind, e.estimate(c, near), near.examples(), factor.does, factor.cause)
		}
	}
	return nil
}

func ratio(c *cell) float64 { return c.after.magnitude / c.before.magnitude }

func isNegation(ratio float64) bool { return math.Abs(math.Log10(-ratio)) < 0.1 }

// powerOfTen returns the exponent of the power of ten that a ratio is near to, or 0.
func powerOfTen(ratio float64) float64 {
	exponent := math.Log10(ratio)
	nearest := math.Round(exponent)
	tolerance := 0.1
	if math.Abs(nearest) > 1 {
		tolerance = 0.25
	}
	if math.Abs(exponent-nearest) < tolerance {
		return nearest
	}
	return 0
}
