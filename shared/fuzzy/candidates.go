package fuzzy

import "slices"

type candidate struct {
	position int
	estimate float64
}

// candidates keeps the documents with the best estimates so far, best first.
type candidates struct {
	size  int
	ratio float64 // the share of the best estimate that another must reach
	bar   float64 // the estimate that a document must beat
	list  []candidate
}

// newCandidates leaves room in each limit, since an estimate may be well off the score.
func newCandidates(limit int, t Thresholds) candidates {
	const spare = 16
	return candidates{
		size:  limit + spare,
		ratio: min(0.7, 1-3*t.Margin),
		bar:   max(0, min(0.2, (t.MinScore-t.Margin)/2)),
	}
}

func (c *candidates) has(position int) bool {
	return slices.ContainsFunc(c.list, func(other candidate) bool { return other.position == position })
}

func (c *candidates) add(added candidate) {
	at := len(c.list)
	for at > 0 && c.list[at-1].estimate < added.estimate {
		at--
	}
	c.list = slices.Insert(c.list, at, added)
	c.bar = max(c.bar, c.ratio*c.list[0].estimate)
	if len(c.list) >= c.size {
		c.list = c.list[:c.size]
		c.bar = max(c.bar, c.list[c.size-1].estimate)
	}
}
