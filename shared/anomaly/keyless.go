package anomaly

import (
	"math"
	"slices"

	"sluice/shared/finding"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// changedProfile finds an emptied, filled-down or rescaled column in a dataset without a key.
// No old value can be paired with a new one there, so it compares the column's profile with the last snapshot's.
func changedProfile(e *evidence, c *column) *finding.Finding {
	const minRows = 2 * minWholeColumn
	remembered, t := e.in.Remembered, e.in.Table
	isComparable := len(t.Keys) == 0 && len(remembered.Keys) == 0 && e.in.Method.IsSnapshot() && len(t.Profiles) > 0
	// After a delta the profiles are the delta's.
	if !isComparable || e.usual.LastDeltaRows > 0 || min(e.records, remembered.FileRows) < minRows {
		return nil
	}
	at := slices.IndexFunc(remembered.Columns, func(known schema.ProfiledColumn) bool { return known.Name == c.name })
	if at < 0 || remembered.Columns[at].Profile == nil {
		return nil
	}
	was, now := remembered.Columns[at].Profile, &t.Profiles[c.index]
	filled := e.records - now.Empty
	wasFilled := 1 - share(was.Empty, remembered.FileRows)
	examples := e.changes.examples()
	switch {
	case wasFilled >= 0.25 && share(filled, e.records) < wasFilled/2:
		return c.finding(finding.EmptiedColumn, now.Empty, examples, "is empty", causeEmptied)
	case was.Distinct >= minWholeColumn && now.Distinct == 1 && filled >= minRows && c.dataType != record.TypeDate && c.dataType != record.TypeDateTime:
		return c.finding(finding.FilledDown, filled, examples, "has one and the same value", causeFilledDown)
	case was.Distinct < minRows || was.Median == nil || now.Median == nil || was.StdDev == nil || now.StdDev == nil:
		return nil
	}
	// The median and the spread change by the same factor only if the numbers all do.
	growth := *now.Median / *was.Median
	spread := *now.StdDev / *was.StdDev
	switch {
	case powerOfTen(growth) != 0 && powerOfTen(growth) == powerOfTen(spread):
		return c.finding(finding.RescaledNumbers, filled, examples, "changes by a power of ten", causeRescaled)
	case isNegation(growth) && isNegation(-spread) && math.Abs(*was.Median) > *was.StdDev/4:
		return c.finding(finding.ChangedSign, filled, examples, "changes its sign", causeChangedSign)
	default:
		return nil
	}
}
