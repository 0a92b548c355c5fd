package anomaly

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sluice/shared/finding"
)

// movedValues finds that a column's new values are other rows' old values, or no longer go with their own.
func movedValues(e *evidence, c *column) *finding.Finding {
	if c.changed.rows == 0 || isRowNumber(c) {
		return nil
	}
	var does, cause string
	shifted := shiftedCells(c)
	examples := c.changed.examples()
	switch {
	case len(shifted) > 0:
		does = "changes"
		cause = "its values have moved to the next row up or down, so the column may have been shifted"
		examples = shifted.examples()
	case isPermuted(e, c):
		does = "changes"
		cause = "its new values are other rows' old ones, so it may have been shifted or sorted alone"
	case isUnrelated(e, c):
		does = "changes"
		cause = "its new values no longer go with the old ones, so it may have been shifted or sorted alone"
	default:
		return nil
	}
	return c.finding(finding.MovedValues, c.changed.rows, examples, does, cause)
}

// isRowNumber reports whether the column counts the file's rows, and so moves whenever they do.
func isRowNumber(c *column) bool {
	counting := c.inFile.where(func(c *cell) bool { return c.after.isNumber && c.below.magnitude == c.after.magnitude+1 })
	return share(len(counting), len(c.inFile)-1) >= 0.9
}

// shiftedCells returns the cells whose old value is now in the next row, if there are too many for chance.
// By chance a value is as likely to turn up in the row above as in the row below, which makes this a sign test.
func shiftedCells(c *column) cells {
	const (
		minShare      = 0.15
		minDeviations = 4.5
		minDistinct   = 4
		minUnopposed  = 12
	)
	changed := c.sample.filled().where((*cell).isChanged)
	jumped := changed
	measurable := c.sample.measurable()
	if len(measurable) > 0 {
		// In a file that is sorted by the column, a small rise also takes each value to its neighbour's.
		olds := distributionOf(measurable.magnitudes(oldValue))
		jumped = changed.where(func(c *cell) bool {
			isMeasurable := c.before.hasMagnitude() && c.after.hasMagnitude()
			return !isMeasurable || math.Abs(olds.rank(c.before.magnitude)-olds.rank(c.after.magnitude)) > 0.1
		})
	}
	more := jumped.where(func(c *cell) bool { return c.before.follows(c.above, c.after) && c.before.follows(c.above, c.below) })
	fewer := jumped.where(func(c *cell) bool { return c.before.follows(c.below, c.after) && c.before.follows(c.below, c.above) })
	if len(more) < len(fewer) {
		more, fewer = fewer, more
	}
	excess := len(more) - len(fewer)
	isUnopposed := len(fewer) == 0 && len(more) >= minUnopposed
	isSignificant := isUnopposed || float64(excess) > minDeviations*math.Sqrt(float64(len(more)+len(fewer)))
	if !isSignificant || share(excess, len(changed)) < minShare || len(more) < 3*len(fewer) || more.distinct(oldValue) < minDistinct {
		return nil
	}
	return more
}

// isPermuted reports whether the changed rows gain the very values that they lose.
//
// An identifier does not pass from one record to another by chance. Other values do, but independent changes
// leave each value's gains and losses apart by about the root of their sum. A permutation leaves them equal,
// so its chi-square statistic is too small to be true.
func isPermuted(e *evidence, c *column) bool {
	const (
		minIdentifiers = 5
		maxChance      = 1e-5
	)
	counts := c.turnover.all()
	var passedOn int
	var statistic float64
	for _, count := range counts {
		if count.lost > 0 && count.gained > 0 {
			passedOn++
		}
		difference := count.lost - count.gained
		statistic += share(difference*difference, count.lost+count.gained)
	}
	if passedOn >= minIdentifiers && share(passedOn, len(counts)) >= 0.25 && c.identifies() {
		return true
	}
	isBalanced := statistic <= 0.25*float64(len(counts)) && chiSquareBelow(max(statistic, 1), len(counts)) < maxChance
	return isBalanced && !isRanking(e, c)
}

// isRanking reports whether a column is like a rank, a line number or a calendar: whole numbers or dates
// that fill their range. Rows exchange those in the ordinary way.
func isRanking(e *evidence, c *column) bool {
	cs := c.sample.measurable()
	isFraction := func(c *cell) bool { return c.before.isNumber && c.before.magnitude != math.Trunc(c.before.magnitude) }
	if len(cs) == 0 || slices.ContainsFunc(cs, isFraction) {
		return false
	}
	maxStep := 10.0
	if cs[0].before.isDate {
		maxStep = 31
	}
	olds := distributionOf(cs.magnitudes(oldValue))
	isDense := olds[len(olds)-1]-olds[0] <= maxStep*float64(max(e.matched(), e.result.Before.Rows))
	isUnique := cs[0].before.isNumber && cs.distinct(oldValue) == len(cs)
	return isDense && (isUnique || rankCorrelation(cs) >= 0.8)
}

// minCorrelated is how many rows make a rank correlation worth trusting.
const minCorrelated = 30

// isUnrelated serves the columns that change daily, whose moved values are not the old ones exactly.
// It finds that the values are as large as before but unrelated to each row's own. That is ordinary for a column such as
// the day's change in price, so it counts only if the column has been steady, or is now in order for the first time.
func isUnrelated(e *evidence, c *column) bool {
	cs := c.sample.measurable()
	if len(cs) < minCorrelated || !isMostlyChanged(cs) || cs.distinct(newValue) < minCorrelated/2 || !keepsDistribution(cs) {
		return false
	}
	name := nameHash(c.name)
	isNewlySorted := e.past.Runs > 0 && isSorted(c) && !slices.Contains(e.past.Sorted, name)
	correlation := rankCorrelation(cs)
	return isNewlySorted && correlation < 0.6 || slices.Contains(e.past.Steady, name) && correlation < 0.3
}

func isMostlyChanged(cs cells) bool { return 2*len(cs.where((*cell).isChanged)) > len(cs) }

// isSteady reports whether the column's values change in most rows and yet keep their ranks.
// A file in which few of them change says nothing, so what was known stands.
func isSteady(c *column, was bool) bool {
	cs := c.sample.measurable()
	if len(cs) < minCorrelated || !isMostlyChanged(cs) {
		return was
	}
	return rankCorrelation(cs) >= 0.9
}

// isSorted reports whether the file is in the order of the column, up or down, by magnitude or as text.
func isSorted(c *column) bool {
	steps := c.inFile.where(func(c *cell) bool {
		return c.after.hasMagnitude() && c.below.hasMagnitude() && c.after.hash != c.below.hash
	})
	byMagnitude := func(c *cell) bool { return cmp.Less(c.after.magnitude, c.below.magnitude) }
	byText := func(c *cell) bool { return strings.Compare(c.after.text, c.below.text) < 0 }
	isOneWay := func(rises func(*cell) bool) bool {
		return math.Abs(share(len(steps.where(rises)), len(steps))-0.5) >= 0.45
	}
	return len(steps) >= 10 && (isOneWay(byMagnitude) || isOneWay(byText))
}
