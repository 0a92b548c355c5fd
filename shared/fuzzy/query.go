package fuzzy

import "strings"

// Query is a query's values, prepared for one index. It is not safe for concurrent use.
type Query struct {
	index   *Index
	columns [][]word

	record    []word // reused for each value that is scored
	alignment alignment
}

// Query prepares a query, which has a value, perhaps empty, for each column.
func (x *Index) Query(values []string) *Query {
	q := &Query{index: x, columns: make([][]word, len(x.weights))}
	for n := range q.columns {
		words := simplify(markedWords(strings.ReplaceAll(values[n], "&amp;", "&")))
		x.describe(n, words)
		words = dropConjunctions(x.mendSpacing(n, words))
		x.mendSpelling(words)
		markAsides(words)
		lightenLabels(words)
		q.columns[n] = words
	}
	return q
}
