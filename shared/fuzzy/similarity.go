package fuzzy

import (
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// maxLetters is the length of the longest word in which slips are looked for.
const maxLetters = 48

// The costs of slips, where a wrong, missing or extra letter costs 1.
const (
	scanCost   = 0.3 // a letter for one that looks like it: 0 for O, rn for m
	swapCost   = 0.7 // two neighbours swapped
	doubleCost = 0.7 // a letter doubled
	maxCost    = 3
	tooFar     = math.MaxFloat32
)

// spellingSimilarity returns 1 for the same spelling, less for each slip, and 0 if slips are an unlikely cause.
func spellingSimilarity(a, b string) float64 {
	cost := distance(a, b)
	if cost == tooFar {
		return 0
	}
	length := float64(max(utf8.RuneCountInString(a), utf8.RuneCountInString(b)))
	if cost > min(maxCost, length*P[2]) {
		return 0
	}
	return 1 - cost/length
}

// distance is the Damerau-Levenshtein distance, with the costs above. No library has them.
// The spelling of an accent is free, and one digit is never a slip for another.
func distance(textA, textB string) float64 {
	if textA == textB {
		return 0
	}
	if max(len(textA), len(textB)) > 2*maxLetters || abs(len(textA)-len(textB)) > maxCost {
		return tooFar
	}
	var bufferA, bufferB [maxLetters]rune
	a := appendLetters(bufferA[:0], textA)
	b := appendLetters(bufferB[:0], textB)
	if max(len(a), len(b)) == maxLetters {
		return tooFar
	}

	var rows [3][maxLetters]float32
	var gapsB [maxLetters]float32
	twoBack, previous, row := &rows[0], &rows[1], &rows[2]
	for j := range b {
		gapsB[j] = gapCost(b, j)
		row[j+1] = row[j] + gapsB[j]
	}
	for i := range a {
		twoBack, previous, row = previous, row, twoBack
		gap := gapCost(a, i)
		row[0] = previous[0] + gap
		least := row[0]
		for j := range b {
			cost := lesser(previous[j+1]+gap, row[j]+gapsB[j])
			cost = lesser(cost, previous[j]+changeCost(a[i], b[j]))
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] && !(isDigit(a[i]) && isDigit(b[j])) {
				cost = lesser(cost, twoBack[j-1]+swapCost)
			}
			if b[j] == 'm' && i > 0 && a[i-1] == 'r' && a[i] == 'n' {
				cost = lesser(cost, twoBack[j]+scanCost)
			}
			if a[i] == 'm' && j > 0 && b[j-1] == 'r' && b[j] == 'n' {
				cost = lesser(cost, previous[j-1]+scanCost)
			}
			row[j+1] = cost
			least = lesser(least, cost)
		}
		if least > maxCost {
			return tooFar
		}
	}
	return float64(row[len(b)])
}

// lesser is faster than min, which must handle NaN.
func lesser(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

func abs(n int) int { return max(n, -n) }

// appendLetters appends up to maxLetters letters of text.
func appendLetters(letters []rune, text string) []rune {
	for _, r := range text {
		if len(letters) == maxLetters {
			break
		}
		letters = append(letters, r)
	}
	return letters
}

// gapCost is the cost of the other word's lacking letter i.
func gapCost(letters []rune, i int) float32 {
	switch {
	case isDigit(letters[i]):
		return maxCost + 1
	case spellsAccent(letters, i):
		return 0
	case i > 0 && letters[i] == letters[i-1]:
		return doubleCost
	default:
		return 1
	}
}

func changeCost(a, b rune) float32 {
	switch {
	case a == b:
		return 0
	case shapeOf(a) == shapeOf(b):
		return scanCost
	case isDigit(a) || isDigit(b):
		return maxCost + 1
	default:
		return 1
	}
}

// spellsAccent reports whether letter i stands for an accent on the one before: ae, oe and ue for ä, ö, ø and ü,
// and aa for å. The e of Bauer, Queen or Joe does not.
func spellsAccent(letters []rune, i int) bool {
	if i == 0 || i == len(letters)-1 {
		return false
	}
	switch {
	case letters[i] == 'a':
		return letters[i-1] == 'a' && len(letters) > 4
	case letters[i] != 'e' || len(letters) < 4:
		return false
	case letters[i-1] == 'u':
		return i == 1 || !strings.ContainsRune("aeoq", letters[i-2])
	default:
		return letters[i-1] == 'a' || letters[i-1] == 'o'
	}
}

// shapeOf returns one letter for those that a scanner confuses.
func shapeOf(r rune) rune {
	switch r {
	case '0':
		return 'o'
	case '1', 'i':
		return 'l'
	case '5':
		return 's'
	case '8':
		return 'b'
	default:
		return r
	}
}

// letterSet has a bit for each letter of text. Comparing two sets rules out most pairs before distance is needed.
func letterSet(text string) uint32 {
	var set uint32
	for _, r := range text {
		set |= 1 << (shapeOf(r) % 32)
	}
	return set
}

func mayBeSlip(a, b uint32) bool { return bits.OnesCount32(a^b) <= 3 }

// isContraction reports whether short is long without some letters, as Mktg is of Marketing: it has the same first
// letter, and no vowel after it.
func isContraction(short, long string) bool {
	if len(short) < 3 || short[0] != long[0] || strings.ContainsAny(short[1:], "aeiou"+digits) {
		return false
	}
	for _, r := range short {
		_, rest, found := strings.Cut(long, string(r))
		if !found {
			return false
		}
		long = rest
	}
	return true
}
