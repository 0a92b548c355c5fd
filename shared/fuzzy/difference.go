package fuzzy

import (
	"cmp"
	"slices"
)

// Difference is a sign that two similar values name different things. It is worded for people.
type Difference string

const (
	otherNumber  Difference = "the numbers differ"
	extraNumber  Difference = "only one has a number"
	otherInitial Difference = "the letters differ"
	otherForm    Difference = "the legal forms differ"
	otherWord    Difference = "one name has a word that makes it another's"
)

// leftovers sums up the words of one side that have no pair.
type leftovers struct {
	name  float64 // the weight of the words of the name itself
	aside float64 // of those around it
	light float64 // of fillers and legal forms

	number       bool // one of the name is a number
	asideNumber  bool
	initial      bool // one is a single letter
	qualifier    bool // one of the name follows a paired word, as Energy does in Acme Energy
	prefix       bool // one comes before all paired words
	introduction bool // those may be a first name, or words that lead up to the name
	trade        bool // one of the name is a listed trade or place

	namePairs  int    // how many words of the name itself are paired
	anonymous  bool   // all its paired words are ones that many names have
	registered bool   // the side has a legal form, paired or not, so it is a company's whole name
	form       *sense // its legal form, if none is paired
}

func (s *side) leftovers() leftovers {
	l := leftovers{anonymous: true}
	formIsPaired := false
	followsPair := false
	end := cmp.Or(nameEnd(s.words), len(s.words))
	for i := range s.words[:s.uncut] {
		w := &s.words[i]
		l.registered = l.registered || w.kind == form
		switch {
		case !s.isFree(single(i)):
			l.anonymous = l.anonymous && w.kind != plain && w.kind != number
			formIsPaired = formIsPaired || w.kind == form
			followsPair = followsPair || !w.isLight()
			if !w.isLight() && !w.aside {
				l.namePairs++
			}
		case w.kind == form:
			l.light += w.weight
			l.form = w.sense
		case w.kind == filler:
			l.light += w.weight
		case s.meansAnd(i):
			l.light += lightWeight
			l.initial = true
		case s.isRepeated(i): // says nothing new
		case w.aside:
			l.aside += w.weight
			l.asideNumber = l.asideNumber || w.kind == number
		default:
			l.name += w.weight
			l.number = l.number || w.kind == number
			l.initial = l.initial || len(w.text) == 1
			l.qualifier = l.qualifier || followsPair && i < end
			l.trade = l.trade || w.kind == common
			if !followsPair && len(w.text) > 2 { // not a title or initials
				l.prefix = true
				l.introduction = builtIn.firstNames[w.text] || i+1 < len(s.words) && s.words[i+1].leadsUp()
			}
		}
	}
	if formIsPaired {
		l.form = nil
	}
	return l
}

// meansAnd reports whether word i is a letter for "and" between two paired names, as in Garcia y Lopez.
func (s *side) meansAnd(i int) bool {
	if i == 0 || i == len(s.words)-1 || s.isFree(single(i-1)) || s.isFree(single(i+1)) {
		return false
	}
	next := &s.words[i+1]
	return slices.Contains([]string{"a", "e", "u", "y"}, s.words[i].text) && (next.kind == plain || next.sense == builtIn.senses["sons"])
}

func (l *leftovers) isOneTrade() bool { return l.trade && l.name <= commonWeight }

// extendsName reports whether the side has a word that would make a whole name another's.
// A first name is often left out, but then more than the surname must agree.
func (l *leftovers) extendsName() bool {
	return l.qualifier || l.prefix && (l.trade || !l.introduction || l.namePairs <= 1)
}

// isRepeated reports whether word i is also paired elsewhere, or has come before.
func (s *side) isRepeated(i int) bool {
	w := &s.words[i]
	for other := range s.words {
		if s.words[other].text == w.text && w.kind != number && (other < i && !s.words[other].aside || !s.isFree(single(other))) {
			return true
		}
	}
	return false
}

// differenceOf is stricter about names than about other columns, where one side often leaves out a suite or a floor.
func differenceOf(query, record *leftovers, isName bool) Difference {
	switch {
	case (query.number || query.asideNumber) && record.number:
		return otherNumber
	case query.initial && record.initial:
		return otherInitial
	case !isName:
		return ""
	case query.form != nil && record.form != nil && !areConfused(query.form, record.form):
		return otherForm
	case query.extendsName() && record.registered, record.extendsName() && query.registered:
		return otherWord
	case query.name > 0 && record.name > 0 && (query.registered || record.registered):
		return otherWord
	case query.isOneTrade() && record.isOneTrade() && query.namePairs <= 1:
		return otherWord
	case query.anonymous && record.anonymous && query.name+record.name > 0:
		return otherWord
	case query.number || record.number:
		return extraNumber
	default:
		return ""
	}
}

// areConfused reports whether people commonly write one of two legal forms for the other.
func areConfused(a, b *sense) bool {
	switch min(a.spellings[0], b.spellings[0]) + " " + max(a.spellings[0], b.spellings[0]) {
	case "corp inc", "bv nv", "kk ltd", "corp kk", "inc kk":
		return true
	default:
		return false
	}
}
