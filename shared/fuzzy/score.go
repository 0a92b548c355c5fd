package fuzzy

import (
	"math"
	"strings"
)

// P holds the constants of scoring while they are being chosen.
var P = [...]float64{
	0: 0.1, 1: 0.5, 2: 0.25, 3: 1, 4: 2, 5: 0.9, 6: 0.6, 7: 0.7,
	8: 0.6, 9: 0.5, 10: 1.5, 11: 0.2, 12: 0.5, 13: 0.85, 14: 0.85, 15: 0.97, 16: 0.3, 17: 0.95, 18: 1, 19: 0.5,
	20: 0.6, 21: 0.05, 22: 0.15, 23: 0.6, 24: 0.5, 25: 1, 26: 0.2, 27: 0,
}

// Explanation says how a record got its score.
type Explanation struct {
	Score   float64
	Columns []ColumnScore
}

// ColumnScore is one column's part in a score.
type ColumnScore struct {
	Query, Record string // the normalised values
	Counted       bool   // both sides have a value
	Score         float64
}

// Score returns how like the query a record is, from 0 to 1. The record has a value, perhaps empty, for each column.
func (q *Query) Score(values []string) float64 {
	return q.score(func(column int) []word { return splitWords(q.record, values[column]) })
}

// Explain is Score with its reasons.
func (q *Query) Explain(values []string) Explanation {
	explanation := Explanation{Score: q.Score(values)}
	for n, column := range q.columns {
		record := splitWords(nil, values[n])
		part := ColumnScore{Query: wordsText(column.words), Record: wordsText(record)}
		part.Counted = len(column.words) > 0 && len(record) > 0
		if part.Counted {
			part.Score = q.scoreColumn(n, record)
		}
		explanation.Columns = append(explanation.Columns, part)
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
	var sum, weights float64
	for n, weight := range q.index.weights {
		q.record = wordsOf(n)
		score := 0.0
		if len(q.columns[n].words) > 0 && len(q.record) > 0 {
			score = q.scoreColumn(n, q.record)
			sum += weight * score
			weights += weight
		}
		if n == 0 && score == 0 {
			return 0
		}
	}
	return sum / weights
}

func (q *Query) scoreColumn(column int, record []word) float64 {
	q.index.describe(column, record)
	q.alignment.align(q.columns[column], record)
	return q.alignment.score()
}

// leftovers sums up the words of one side that have no pair.
type leftovers struct {
	name         float64 // the weight of the words of the name itself
	aside        float64 // and of those around it
	light        float64 // and of fillers and legal forms
	numbers      bool
	asideNumbers bool
	initials     bool
	form         string
}

func (s *side) leftovers(cutFrom int) leftovers {
	var l leftovers
	for i := range s.words {
		w := &s.words[i]
		if !s.isFree(single(i)) {
			continue
		}
		weight := w.weight
		if s.repeats(i) {
			l.light += weight * P[26]
			continue
		}
		switch {
		case w.kind == form || w.kind == filler:
			l.light += weight
		case w.aside || i >= cutFrom:
			l.aside += weight
		default:
			l.name += weight
		}
		switch {
		case w.kind == form && l.form == "":
			l.form = w.text
		case w.kind == number && w.aside:
			l.asideNumbers = true
		case w.kind == number:
			l.numbers = true
		case len(w.text) == 1:
			l.initials = true
		}
	}
	return l
}

// repeats reports whether word i says again what a paired word says.
func (s *side) repeats(i int) bool {
	for j := range s.words {
		if s.words[j].text == s.words[i].text && !s.isFree(single(j)) && s.words[i].kind != number {
			return true
		}
	}
	return false
}

// score is the share of the words' weight that is paired, lowered for each sign that these are two different things.
func (a *alignment) score() float64 {
	var shared, slipped float64
	cutFrom := MaxWords
	inOrder := true
	sharesName := false
	sharesForm := false
	for n, p := range a.pairs {
		weight := 0.0
		for _, w := range a.record.words[p.record.start:p.record.end] {
			weight += w.weight
			sharesForm = sharesForm || w.kind == form
			sharesName = sharesName || w.kind != form && w.kind != filler
		}
		shared += weight * p.similarity
		slipped += weight * (1 - p.similarity)
		inOrder = inOrder && (n == 0 || a.pairs[n-1].record.start < p.record.start)
		if p.cut {
			cutFrom = p.record.end
		}
	}
	query := a.query.leftovers(MaxWords)
	record := a.record.leftovers(cutFrom)
	if !sharesName && (shared == 0 || query.name+record.name > 0) {
		return 0
	}

	conflict := min(query.name+P[24]*query.aside, record.name)
	lost := P[18]*slipped + P[8]*query.name + P[9]*record.name + P[11]*query.aside + P[16]*record.aside +
		P[19]*(query.light+record.light) + P[10]*conflict
	score := shared / (shared + lost)
	switch {
	case (query.numbers || query.asideNumbers) && record.numbers:
		score *= P[12]
	case query.numbers || record.numbers:
		score *= P[13]
	}
	if query.initials && record.initials {
		score *= P[12]
	}
	if query.form != "" && record.form != "" && !sharesForm {
		score *= P[14]
	}
	if !inOrder {
		score *= P[15]
	}
	if score < 1 {
		score *= P[17]
	}
	return 1 - math.Pow(1-score, P[25])
}
