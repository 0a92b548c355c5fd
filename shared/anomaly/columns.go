package anomaly

import (
	"fmt"
	"math"
	"slices"

	"sluice/shared/finding"
	"sluice/shared/record"
	"sluice/shared/text"
)

// swappedColumns finds that one column's new values are another's old values.
//
// One column often takes over from another, as the previous price does from the price. So it counts only
// if the other does the reverse, or if the values are of another kind than the column has held.
func swappedColumns(e *evidence) []finding.Finding {
	const maxCompared = 128 // the cost is quadratic
	changed := slices.DeleteFunc(slices.Clone(e.columns), func(c *column) bool {
		return c.isLacking() || share(len(c.sample.where((*cell).isChanged)), len(c.sample)) < minSwappedShare
	})
	changed = changed[:min(len(changed), maxCompared)]
	var findings []finding.Finding
	reported := map[*column]bool{}
	for _, c := range changed {
		for _, source := range changed {
			if source == c || reported[c] {
				continue
			}
			taken := takenFrom(c, source)
			isMutual := len(taken) > 0 && len(takenFrom(source, c)) > 0
			if !isMutual && !changesKind(taken) {
				continue
			}
			reported[c] = true
			reported[source] = reported[source] || isMutual
			does := fmt.Sprintf("takes the values that column %s had", text.Quote(source.name))
			findings = append(findings, *c.finding(finding.SwappedColumns, e.estimate(c, taken), taken.examples(), does, "the columns may have been swapped"))
		}
	}
	return findings
}

const minSwappedShare = 0.25

// takenFrom returns the cells of a column that now have the source's old value, or one much closer to that than to their own.
// Unrelated numbers do so in one row of seven at most, so it returns none unless they are most of the changed ones.
func takenFrom(c, source *column) cells {
	const (
		minExact       = 5
		minApproximate = 20
	)
	var taken cells
	var changed, exact int
	for i, own := range c.sample {
		if !own.isChanged() || own.after.isEmpty() {
			continue
		}
		changed++
		other := source.sample[i].before
		if own.after.follows(other, own.before) {
			taken = append(taken, own)
		}
		if own.after.hash == other.hash {
			exact++
		}
	}
	isEnough := exact >= minExact || len(taken) >= minApproximate
	if !isEnough || share(len(taken), changed) < 0.6 || share(len(taken), len(c.sample)) < minSwappedShare {
		return nil
	}
	// Two flags of which one is always set trade their values whenever they change.
	isOld := map[uint64]bool{}
	for _, own := range c.sample {
		isOld[own.before.hash] = true
	}
	areFlags := taken.distinct(newValue) <= 2 && !slices.ContainsFunc(taken, func(own *cell) bool { return !isOld[own.after.hash] })
	if areFlags {
		return nil
	}
	return taken
}

// changesKind reports whether nearly all of the cells turn from words to figures or back, or double or halve their length.
func changesKind(cs cells) bool {
	unlike := cs.filled().where(func(c *cell) bool {
		if c.before.hasMagnitude() && c.after.hasMagnitude() {
			return false
		}
		lengths := share(int(c.before.length), int(c.after.length))
		return hasDigit(c.before.text) != hasDigit(c.after.text) || lengths > 2 || lengths < 0.5
	})
	return share(len(unlike), len(cs)) >= 0.9
}

func hasDigit(s string) bool { return slices.ContainsFunc([]byte(s), isDigit) }

// minWholeColumn is the fewest rows that make a change to all of a column more than a coincidence.
const minWholeColumn = 8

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
	return c.finding(finding.EmptiedColumn, c.emptied.rows, c.emptied.examples(), "loses its value", "it may have been emptied by mistake")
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
		"gets one and the same value", "one cell may have been filled down")
}

func isLatest(v value, cs cells) bool {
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
			kind: finding.RescaledNumbers, does: "grows by a power of ten", cause: "the unit or the decimal mark may have changed",
			exact: &c.rewrites.grown, isNear: func(c *cell) bool { return powerOfTen(c) > 0 },
		},
		{
			kind: finding.RescaledNumbers, does: "shrinks by a power of ten", cause: "the unit or the decimal mark may have changed",
			exact: &c.rewrites.shrunk, isNear: func(c *cell) bool { return powerOfTen(c) < 0 },
		},
		{
			kind: finding.ChangedSign, does: "changes its sign", cause: "the export may write signs another way",
			exact: &c.rewrites.negated, isNear: func(c *cell) bool { return math.Abs(math.Log10(-ratio(c))) < 0.1 },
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

// powerOfTen returns the exponent of the power of ten by which a number has about changed, or 0.
func powerOfTen(c *cell) float64 {
	exponent := math.Log10(ratio(c))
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

// renamedColumn finds that a delta lacks a column that such files have had, and brings a new one with the same values.
func renamedColumn(e *evidence) []finding.Finding {
	var findings []finding.Finding
	for _, added := range e.columns {
		if !added.isNew || added.dataType == record.TypeBoolean {
			continue
		}
		for _, lacking := range e.columns {
			same := sameValues(lacking, added)
			if len(same) == 0 {
				continue
			}
			does := fmt.Sprintf("is new, and has the values of column %s, which the file lacks,", text.Quote(lacking.name))
			cause := fmt.Sprintf("if it was renamed, the old column would keep its stale values; set columns.%s.from", clip(lacking.name))
			findings = append(findings, *added.finding(finding.RenamedColumn, e.estimate(added, same), same.examples(), does, cause))
			break
		}
	}
	return findings
}

// sameValues pairs the old values of a lacking column with the new ones of another, if many are equal.
// A delta brings changes, so not all need be. Several different values do not agree by chance.
func sameValues(lacking, added *column) cells {
	if !lacking.isLacking() {
		return nil
	}
	var pairs cells
	for i, c := range added.sample {
		pairs = append(pairs, &cell{key: c.key, before: lacking.sample[i].before, after: c.after})
	}
	pairs = pairs.filled()
	same := pairs.where(func(c *cell) bool { return !c.isChanged() })
	distinct := same.distinct(oldValue)
	isLikely := distinct >= 2 && share(len(same), len(pairs)) >= 0.8 || distinct >= 5 && share(len(same), len(pairs)) >= 0.4
	if !isLikely {
		return nil
	}
	return same
}
