package fuzzy

import (
	"strings"
)

// What each kind of disagreement costs, as a multiple of the weight of its words.
const (
	slipLoss     = 2.5 // the misspelt part of a word
	missingLoss  = 0.5 // a word that one side lacks
	asideLoss    = 0.2 // the same, if it stands around the name
	replacedLoss = 1.5 // more, if the other side has another word instead
)

// longestAside is the most that the words around a whole name weigh, so that an address may follow it.
const longestAside = 2

// What a score is multiplied by.
const (
	reorderedFactor = 0.97
	differentFactor = 0.5               // takes any score below the default MinScore
	imperfectFactor = 1 - defaultMargin // lets a perfect match lead by the default Margin
)

// Explanation says how a record got its score.
type Explanation struct {
	Score   float64 // the columns' weighted mean, less a tenth unless it is perfect
	Columns []ColumnScore
}

// ColumnScore is one column's part in a score.
type ColumnScore struct {
	Query, Record string // the normalised values
	Counted       bool   // both sides have a value
	Score         float64
	Difference    Difference // why they seem to name different things, if they do
}

// Score returns how like the query a record is, from 0 to 1. The record has a value, perhaps empty, for each column.
func (q *Query) Score(values []string) float64 {
	return q.score(func(column int) []word { return splitWords(q.record, values[column]) })
}

// Explain is Score with its reasons.
func (q *Query) Explain(values []string) Explanation {
	explanation := Explanation{Score: q.Score(values)}
	for n, query := range q.columns {
		record := splitWords(nil, values[n])
		column := q.scoreColumn(n, record)
		column.Query = wordsText(query)
		column.Record = wordsText(record)
		explanation.Columns = append(explanation.Columns, column)
	}
	return explanation
}

func wordsText(words []word) string {
	texts := make([]string, len(words))
	for i := range words {
		texts[i] = words[i].text
	}
	return strings.Join(texts, " ")
}

// score is the weighted mean of the columns that both sides have.
func (q *Query) score(wordsOf func(column int) []word) float64 {
	var columns mean
	ceiling := 1.0
	for n, weight := range q.index.weights {
		q.record = wordsOf(n)
		column := q.scoreColumn(n, q.record)
		if n == 0 && column.Score == 0 {
			return 0
		}
		if n == 0 && column.Difference != "" && column.Difference != extraNumber {
			ceiling = differentFactor // sister companies share an address, so it cannot outvote the name
		}
		if column.Counted {
			columns.add(column.Score, weight)
		}
	}
	score := min(columns.value(), ceiling)
	if score < 1 {
		score *= imperfectFactor
	}
	return score
}

func (q *Query) scoreColumn(column int, record []word) ColumnScore {
	if len(q.columns[column]) == 0 || len(record) == 0 {
		return ColumnScore{}
	}
	q.index.describe(column, record)
	q.alignment.align(q.columns[column], record)
	score, difference := q.alignment.score(column == 0)
	return ColumnScore{Counted: true, Score: score, Difference: difference}
}

// score is the share of the words' weight that is paired, lowered if they seem to name different things.
func (a *alignment) score(isName bool) (float64, Difference) {
	var shared, slipped float64
	inOrder := true
	sharesName := false
	for n, p := range a.pairs {
		for i := p.record.start; i < p.record.end; i++ {
			w := &a.record.words[i]
			shared += w.weight * p.similarity
			slipped += w.weight * (1 - p.similarity)
			sharesName = sharesName || !w.isLight()
		}
		inOrder = inOrder && (n == 0 || a.pairs[n-1].record.start < p.record.start)
	}
	query := a.query.leftovers()
	record := a.record.leftovers()
	if !sharesName && (shared == 0 || query.name+record.name > 0) {
		return 0, ""
	}

	// A word in place of another says more than a word that one side leaves out.
	replaced := min(query.name+query.aside, record.name)
	missing := query.name + query.light + record.name + record.light
	aside := query.aside
	if query.registered {
		aside = min(aside, longestAside)
	}
	lost := slipLoss*slipped + missingLoss*missing + asideLoss*aside + replacedLoss*replaced
	score := shared / (shared + lost)
	if !inOrder {
		score *= reorderedFactor
	}
	difference := differenceOf(&query, &record, isName)
	if difference != "" {
		score *= differentFactor
	}
	return score, difference
}

// mean is a weighted mean.
type mean struct{ sum, weights float64 }

func (m *mean) add(value, weight float64) {
	m.sum += value * weight
	m.weights += weight
}

func (m *mean) value() float64 { return m.sum / m.weights }
