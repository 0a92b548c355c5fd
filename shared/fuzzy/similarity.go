package fuzzy

import (
	"math/bits"
	"strings"
)

// maxLetters is the length of the longest word in which slips are looked for.
const maxLetters = 48

// The costs of slips.
const (
	letterCost = 10 // a wrong, missing or extra letter
	swapCost   = 7  // two neighbours swapped
	doubleCost = 7  // a letter doubled
	scanCost   = 3  // a letter for one that looks like it: 0 for O, rn for m, cl for d

	maxSlips = 3
	tooFar   = maxSlips*letterCost + 1
)

// allowedCost returns the most that slips may cost in a word of this length: one in four letters.
func allowedCost(length int) int { return min(length*letterCost/4, maxSlips*letterCost) }

// distance is the Damerau-Levenshtein distance with the costs above, which no library has. The spelling of an accent
// is free, and a digit is never a slip for another. Past maxSlips, it returns tooFar or more.
func distance(textA, textB string) int {
	if textA == textB {
		return 0
	}
	if abs(len(textA)-len(textB)) > maxSlips {
		return tooFar
	}
	var bufferA, bufferB [maxLetters]rune
	a := appendLetters(bufferA[:0], textA)
	b := appendLetters(bufferB[:0], textB)
	if max(len(a), len(b)) == maxLetters {
		return tooFar
	}

	start, endA, endB := differingPart(a, b)

	// The costs of turning the letters of a so far into each beginning of b, and the same for one and two letters fewer.
	row := new([maxLetters]int16)
	oneBack := new([maxLetters]int16)
	twoBack := new([maxLetters]int16)
	var gapsB [maxLetters]int16
	for j := start; j < endB; j++ {
		gapsB[j] = gapCost(b, j)
		row[j+1] = row[j] + gapsB[j]
	}
	for i := start; i < endA; i++ {
		twoBack, oneBack = oneBack, twoBack
		oneBack, row = row, oneBack
		gapA := gapCost(a, i)
		row[start] = oneBack[start] + gapA
		for j := start; j < endB; j++ {
			cost := min(oneBack[j+1]+gapA, row[j]+gapsB[j], oneBack[j]+changeCost(a[i], b[j]))
			switch {
			case i > start && j > start && a[i] == b[j-1] && a[i-1] == b[j] && (!isDigit(a[i]) || !isDigit(b[j])):
				cost = min(cost, twoBack[j-1]+swapCost)
			case i > start && b[j] == mergedShape(a, i):
				cost = min(cost, twoBack[j]+scanCost)
			case j > start && a[i] == mergedShape(b, j):
				cost = min(cost, oneBack[j-1]+scanCost)
			}
			row[j+1] = cost
		}
	}
	return int(row[endB])
}

// differingPart leaves out the equal beginning and end of two words, but for a letter, since a slip may involve two.
func differingPart(a, b []rune) (start, endA, endB int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	equalEnd := 0
	for start+equalEnd < shorter && a[len(a)-1-equalEnd] == b[len(b)-1-equalEnd] {
		equalEnd++
	}
	equalEnd = max(0, equalEnd-1)
	return max(0, start-1), len(a) - equalEnd, len(b) - equalEnd
}

// mergedShape returns the letter that letter i and the one before look like together, or 0.
func mergedShape(letters []rune, i int) rune {
	switch {
	case i == 0:
		return 0
	case letters[i-1] == 'r' && letters[i] == 'n':
		return 'm'
	case letters[i-1] == 'c' && letters[i] == 'l':
		return 'd'
	case letters[i-1] == 'v' && letters[i] == 'v':
		return 'w'
	default:
		return 0
	}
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
func gapCost(letters []rune, i int) int16 {
	switch {
	case isDigit(letters[i]):
		return tooFar
	case spellsAccent(letters, i):
		return 0
	case i > 0 && letters[i] == letters[i-1]:
		return doubleCost
	default:
		return letterCost
	}
}

func changeCost(a, b rune) int16 {
	switch {
	case a == b:
		return 0
	case shapeOf(a) == shapeOf(b):
		return scanCost
	case isDigit(a) || isDigit(b):
		return tooFar
	default:
		return letterCost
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
	case '2':
		return 'z'
	case '6':
		return 'g'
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
