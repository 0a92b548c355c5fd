package anomaly

import (
	"fmt"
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
		for _, source := range e.columns {
			if source == c || source.isLacking() || reported[c] {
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
