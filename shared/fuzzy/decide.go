package fuzzy

// Result is the kind of an answer.
type Result string

// The results.
const (
	One  Result = "one"  // the best record is good enough, and clearly ahead
	Many Result = "many" // it is good enough, but another is close
	None Result = "none" // no record is good enough
)

// Thresholds turn scores into a Result.
type Thresholds struct {
	MinScore float64 // the least score of the best record
	Margin   float64 // its least lead over the runner-up, for One
}

const (
	defaultMinScore = 0.55
	defaultMargin   = 0.1
)

// DefaultThresholds returns the thresholds that scores are scaled for.
func DefaultThresholds() Thresholds {
	return Thresholds{MinScore: defaultMinScore, Margin: defaultMargin}
}

// Decide takes scores, best first, and returns the result and how many of the first records belong in the answer.
// Give it the runner-up even if that is below MinScore: a close one still makes the best doubtful. A tie is never One.
func (t Thresholds) Decide(scores []float64) (result Result, count int) {
	if len(scores) == 0 || scores[0] == 0 || scores[0] < t.MinScore {
		return None, 0
	}
	const roundingError = 1e-9
	closeLead := max(t.Margin-roundingError, roundingError)
	count = 1
	for count < len(scores) && scores[0]-scores[count] < closeLead {
		count++
	}
	if count == 1 {
		return One, 1
	}
	return Many, count
}
