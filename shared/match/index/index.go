package index

import (
	"slices"

	"sluice/shared/fuzzy"
	"sluice/shared/record"
)

// Files are the segments of an index. Only Base is needed.
type Files struct {
	Base *File
	// Delta replaces the documents in Base that have its keys.
	Delta *File
	// Pending has the rows that a run is writing. It replaces nothing, since the table may hold either version.
	Pending *File
}

// Index finds candidates. It is safe for concurrent use.
type Index struct {
	steps Steps
	// segments start with the base.
	segments []*segment
	delta    *segment
	// fuzzy has nil for a step without fuzzy columns.
	fuzzy []*fuzzy.Index
}

// Open returns the index in files that were made for those steps.
func Open(steps Steps, files Files) (*Index, error) {
	x := &Index{steps: steps, delta: &segment{}, fuzzy: make([]*fuzzy.Index, len(steps.List))}
	for _, file := range []*File{files.Base, files.Delta, files.Pending} {
		if file == nil {
			continue
		}
		opened, err := openSegment(file.data, steps)
		if err != nil {
			return nil, err
		}
		x.segments = append(x.segments, opened)
		if file == files.Delta {
			x.delta = opened
		}
	}
	for i, step := range steps.List {
		if len(step.Fuzzy) == 0 {
			continue
		}
		var sections []*fuzzy.Segment
		for _, s := range x.segments {
			sections = append(sections, s.steps[i].fuzzy)
		}
		joined, err := fuzzy.NewIndex(step.Weights, sections...)
		if err != nil {
			return nil, err
		}
		x.fuzzy[i] = joined
	}
	return x, nil
}

// Candidate is a record's key, and the score that the record had when it was indexed.
type Candidate struct {
	Key   string
	Score float64
}

// Search is one query in one step. It is not safe for concurrent use.
type Search struct {
	index     *Index
	number    int
	step      *Step
	query     record.Item
	partition string
	// fuzzy is nil in a step without fuzzy columns.
	fuzzy *fuzzy.Query
}

// Search prepares a query, from which nothing is Missing, for the step at that place in the list.
func (x *Index) Search(number int, query record.Item) *Search {
	s := &Search{index: x, number: number, step: &x.steps.List[number], query: query}
	s.partition, _ = s.step.partition(query)
	if x.fuzzy[number] != nil {
		s.fuzzy = x.fuzzy[number].Query(s.step.fuzzyQuery(query))
	}
	return s
}

// Candidates returns up to limit, the best first, without those that skip names. While a run is writing, a key can come twice.
func (s *Search) Candidates(limit int, skip func(key string) bool) []Candidate {
	keep := func(segment, document int) bool {
		key := s.index.segments[segment].key(document)
		isReplaced := segment == 0 && s.index.delta.hasKey(key)
		return !isReplaced && !skip(key)
	}
	if s.fuzzy == nil {
		return s.partitionMembers(limit, keep)
	}
	var candidates []Candidate
	search := fuzzy.Search{Partition: s.partition, Limit: limit, Thresholds: s.step.Thresholds, Keep: keep}
	for _, hit := range s.fuzzy.Search(search) {
		candidates = append(candidates, Candidate{Key: s.index.segments[hit.Segment].key(hit.Document), Score: hit.Score})
	}
	return candidates
}

// partitionMembers returns the first by key, unless the partition is too large to sort for each query.
func (s *Search) partitionMembers(limit int, keep func(segment, document int) bool) []Candidate {
	const mostSorted = 2000
	var keys []string
	for n, segment := range s.index.segments {
		for document := range segment.steps[s.number].partitions.find(s.partition) {
			if len(keys) >= max(limit, mostSorted) {
				break
			}
			if keep(n, document) {
				keys = append(keys, segment.key(document))
			}
		}
	}
	slices.Sort(keys)
	candidates := make([]Candidate, min(len(keys), limit))
	for i := range candidates {
		candidates[i] = Candidate{Key: keys[i], Score: 1}
	}
	return candidates
}

// Score returns how well a record matches, from 1 down to 0 for one that the step does not take.
func (s *Search) Score(item record.Item) float64 {
	switch {
	case !s.step.admits(s.query, item):
		return 0
	case s.fuzzy == nil:
		return 1
	default:
		return s.fuzzy.Score(s.step.appendFuzzyValues(nil, item))
	}
}

// ColumnScore is one column's part in a score. Its JSON is part of the command line's contract.
type ColumnScore struct {
	Column string `json:"column"`
	// Query and Record are the normalised values.
	Query  string `json:"query"`
	Record string `json:"record"`
	// Score is nil where the column does not count, because one side lacks it.
	Score *float64 `json:"score"`
	// Difference says what marks the record as another company, if anything does.
	Difference fuzzy.Difference `json:"difference,omitempty"`
}

// Explain compares a record with the query, column by column.
func (s *Search) Explain(item record.Item) []ColumnScore {
	var columns []ColumnScore
	for _, equality := range s.step.Equal {
		score := 0.0
		if equality.Holds(s.query, item) {
			score = 1
		}
		columns = append(columns, ColumnScore{
			Column: equality.Column,
			Query:  equality.Value(s.query),
			Record: equality.Value(item),
			Score:  &score,
		})
	}
	if s.fuzzy == nil {
		return columns
	}
	for i, found := range s.fuzzy.Explain(s.step.appendFuzzyValues(nil, item)).Columns {
		column := ColumnScore{Column: s.step.Fuzzy[i], Query: found.Query, Record: found.Record, Difference: found.Difference}
		if found.Counted {
			column.Score = &found.Score
		}
		columns = append(columns, column)
	}
	return columns
}
