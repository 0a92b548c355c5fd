package fuzzy

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Index searches segments as one set of documents.
type Index struct {
	weights   []float64
	segments  []*Segment
	documents int
}

// NewIndex returns an index of segments, whose columns have these weights.
// Documents that a search leaves out still count towards how common a word is, which moves scores only slightly.
func NewIndex(weights []float64, segments ...*Segment) (*Index, error) {
	if len(weights) == 0 || !(slices.Min(weights) > 0) || math.IsInf(slices.Max(weights), 1) {
		return nil, errors.New("a fuzzy index needs at least one column, and a weight above 0 for each")
	}
	x := &Index{weights: slices.Clone(weights), segments: slices.Clone(segments)}
	for _, s := range segments {
		if len(s.columns) != len(weights) {
			return nil, fmt.Errorf("a fuzzy index has %d columns, not %d", len(s.columns), len(weights))
		}
		x.documents += s.Len()
	}
	return x, nil
}

// frequency returns the number of documents with a word in a column.
func (x *Index) frequency(column int, text string) int {
	total := 0
	for _, s := range x.segments {
		c := &s.columns[column]
		id, found := c.find(text)
		if found {
			total += c.frequency(id)
		}
	}
	return total
}

// The most that a word of these kinds weighs. A small dataset cannot show how common they are.
const (
	lightWeight  = 0.1
	commonWeight = 0.5
)

// describe fills in what the lexicon and the index know of a value's words.
func (x *Index) describe(column int, words []word) {
	for i := range words {
		w := &words[i]
		w.sense = builtIn.senses[w.text]
		w.letters = letterSet(w.text)
		w.frequency = x.frequency(column, w.text)
		switch {
		case w.sense == nil && isCode(w.text):
			w.kind = number
		case w.sense == nil, i == 0 && w.sense.kind == form && !startsWithForm(words):
			w.kind = plain
		default:
			w.kind = w.sense.kind
		}
		w.weight = x.weigh(w)
	}
}

// startsWithForm tells SARL Dupont from AG Barr and SAS Institute Inc.
func startsWithForm(words []word) bool {
	hasOther := slices.ContainsFunc(words[1:], func(w word) bool { return builtIn.isForm(w.text) })
	return words[0].sense.mayLead && len(words) > 1 && !hasOther
}

func (x *Index) weigh(w *word) float64 {
	weight := rarity(w.frequency, x.documents)
	switch {
	case w.isLight():
		return min(weight, lightWeight)
	case w.kind == common, w.kind == plain && len(w.text) == 1:
		return min(weight, commonWeight)
	default:
		return weight
	}
}

// rarity is the inverse document frequency, scaled so that a word of one document has 1 in a dataset of any size.
func rarity(frequency, documents int) float64 {
	if frequency <= 1 {
		return 1
	}
	return math.Log(1+float64(documents)/float64(frequency)) / math.Log(1+float64(documents))
}
