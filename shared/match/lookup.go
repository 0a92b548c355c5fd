package match

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"sluice/shared/fuzzy"
	"sluice/shared/match/index"
	"sluice/shared/record"
)

// maxSearches bounds how often one step searches again because its candidates have changed in the table.
const maxSearches = 12

var errStaleIndex = errors.New("too many records differ from what the index holds; import a whole file to make the index again")

// rows are the records that a request has read, by key. One that the table lacks is nil.
type rows map[string]*record.Item

// lookup takes one query through the steps. It stops whenever it needs records, so that all of a request's queries share their reads.
type lookup struct {
	view    *view
	query   record.Item
	limit   int
	explain bool

	// wanted are the keys to read before the next call of advance.
	wanted []string
	done   bool
	err    error
	answer Answer
	// matches are the answer's, until their records are encoded.
	matches []index.Candidate
	// missing has a column for each step that was skipped.
	missing []string

	// The rest is of the step in progress. Its search is nil until it has begun.
	step     int
	search   *index.Search
	searches int
	// ranked are the candidates of the last search, together with the rescored ones, the best first.
	ranked []index.Candidate
	// rescored has the scores of records as the table holds them. Later searches leave those out.
	rescored map[string]float64
}

// advance goes on until the lookup is done, has failed or wants records.
func (l *lookup) advance(read rows) {
	l.wanted = nil
	for !l.done && l.err == nil && len(l.wanted) == 0 {
		switch {
		case l.step == len(l.view.steps.List):
			l.endWithNone()
		case l.search == nil:
			l.beginStep()
		default:
			l.decide(read)
		}
	}
}

func (l *lookup) endWithNone() {
	l.answer.Result = fuzzy.None
	if len(l.missing) == len(l.view.steps.List) {
		l.answer.Missing = slices.Compact(l.missing)
	}
	l.done = true
}

func (l *lookup) beginStep() {
	missing := l.view.steps.List[l.step].Missing(l.query)
	if missing != "" {
		if l.explain {
			l.answer.Explain = append(l.answer.Explain, StepTrace{Step: l.step + 1, Missing: missing})
		}
		l.missing = append(l.missing, missing)
		l.step++
		return
	}
	l.search = l.view.index.Search(l.step, l.query)
	l.searches = 0
	l.rescored = nil
	l.rank()
}

// rank asks for one candidate past the limit, which shows a runner-up or that there are more.
// It asks for more each time that the index has turned out to be wrong.
func (l *lookup) rank() {
	l.ranked = l.search.Candidates(l.limit+1+len(l.rescored), func(key string) bool {
		_, isRescored := l.rescored[key]
		return isRescored
	})
	for key, score := range l.rescored {
		if score > 0 {
			l.ranked = append(l.ranked, index.Candidate{Key: key, Score: score})
		}
	}
	slices.SortFunc(l.ranked, func(a, b index.Candidate) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Key, b.Key))
	})
	l.searches++
}

// decide ends the step, once the table has confirmed the candidates that make its result.
func (l *lookup) decide(read rows) {
	scores := make([]float64, len(l.ranked))
	for i, candidate := range l.ranked {
		scores[i] = candidate.Score
	}
	result, count := l.view.steps.List[l.step].Thresholds.Decide(scores)
	needed := l.ranked[:count]
	if l.explain {
		needed = l.ranked
	}
	for _, candidate := range needed {
		_, isRead := read[candidate.Key]
		if !isRead {
			l.wanted = append(l.wanted, candidate.Key)
		}
	}
	if len(l.wanted) > 0 {
		return
	}
	if !l.confirm(l.ranked[:count], read) {
		l.rescore(l.ranked[:count], read)
		return
	}
	if l.explain {
		l.answer.Explain = append(l.answer.Explain, l.trace(result, read))
	}
	if result == fuzzy.None {
		l.search = nil
		l.step++
		return
	}
	l.answer.Result = result
	l.answer.Step = l.step + 1
	l.answer.More = count > l.limit
	l.matches = l.ranked[:min(count, l.limit)]
	l.done = true
}

// confirm reports whether the candidates are different records, each of which scores as the index says.
func (l *lookup) confirm(candidates []index.Candidate, read rows) bool {
	seen := map[string]bool{}
	for _, candidate := range candidates {
		if seen[candidate.Key] || l.scoreOf(read[candidate.Key]) != candidate.Score {
			return false
		}
		seen[candidate.Key] = true
	}
	return true
}

// rescore searches again, since a search leaves out what is far behind its best candidate.
func (l *lookup) rescore(candidates []index.Candidate, read rows) {
	if l.searches == maxSearches || len(l.rescored) > MaxMatches {
		l.err = errStaleIndex
		return
	}
	if l.rescored == nil {
		l.rescored = map[string]float64{}
	}
	for _, candidate := range candidates {
		l.rescored[candidate.Key] = l.scoreOf(read[candidate.Key])
	}
	l.rank()
}

func (l *lookup) scoreOf(item *record.Item) float64 {
	if item == nil {
		return 0
	}
	return l.search.Score(*item)
}

func (l *lookup) trace(result fuzzy.Result, read rows) StepTrace {
	trace := StepTrace{Step: l.step + 1, Result: result, Query: Query{}}
	step := &l.view.steps.List[l.step]
	if len(step.Fuzzy) > 0 {
		trace.MinScore = &step.Thresholds.MinScore
		trace.Margin = &step.Thresholds.Margin
	}
	for _, column := range l.search.Explain(l.query) {
		trace.Query[column.Column] = column.Query
	}
	for _, candidate := range l.ranked {
		item := read[candidate.Key]
		isListed := slices.ContainsFunc(trace.Candidates, func(c CandidateTrace) bool { return c.Key == candidate.Key })
		if item == nil || isListed {
			continue
		}
		columns := l.search.Explain(*item)
		for _, column := range columns {
			if column.Score != nil {
				*column.Score = rounded(*column.Score)
			}
		}
		trace.Candidates = append(trace.Candidates, CandidateTrace{Key: candidate.Key, Score: rounded(l.scoreOf(item)), Columns: columns})
	}
	return trace
}

func rounded(score float64) float64 { return math.Round(score*1e4) / 1e4 }
