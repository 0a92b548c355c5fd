package anomaly

import (
	"math"
	"slices"
	"sort"
)

// These few statistics are written out, since a library of them would be the program's largest dependency.

// share returns the part as a fraction of the whole, and 0 of nothing.
func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// distribution is a sorted sample that is not empty.
type distribution []float64

func distributionOf(values []float64) distribution { return slices.Sorted(slices.Values(values)) }

// rank returns the share of the sample that lies below x, with ties counted as half.
func (d distribution) rank(x float64) float64 {
	below := sort.SearchFloat64s(d, x)
	upTo := sort.SearchFloat64s(d, math.Nextafter(x, math.Inf(1)))
	return share(below+upTo, 2*len(d))
}

func (d distribution) median() float64 { return d[len(d)/2] }

// rankCorrelation is Spearman's, between the old and new values of measurable cells. It is 0 if a side is constant.
func rankCorrelation(cs cells) float64 {
	olds := distributionOf(cs.magnitudes(oldValue))
	news := distributionOf(cs.magnitudes(newValue))
	var product, oldSquares, newSquares float64
	for _, c := range cs {
		x := olds.rank(c.before.magnitude) - 0.5
		y := news.rank(c.after.magnitude) - 0.5
		product += x * y
		oldSquares += x * x
		newSquares += y * y
	}
	if oldSquares == 0 || newSquares == 0 {
		return 0
	}
	return product / math.Sqrt(oldSquares*newSquares)
}

// keepsDistribution reports whether the median of the new values lies in the middle half of the old ones.
func keepsDistribution(cs cells) bool {
	olds := distributionOf(cs.magnitudes(oldValue))
	news := distributionOf(cs.magnitudes(newValue))
	return math.Abs(olds.rank(news.median())-0.5) <= 0.25
}

// chiSquareBelow is Chernoff's bound on the chance that a chi-square statistic is no larger than this one.
func chiSquareBelow(statistic float64, degrees int) float64 {
	ratio := min(statistic/float64(degrees), 1)
	return math.Pow(ratio*math.Exp(1-ratio), float64(degrees)/2)
}
