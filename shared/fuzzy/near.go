package fuzzy

import "slices"

// Misspelt words are found by symmetric deletion: two words that are one slip apart become equal when at most one
// letter is left out of each. Only a word's beginning is used, so later slips and a cut end are free.
const (
	nearPrefix  = 8    // letters
	nearShorter = 3    // no key has fewer letters
	nearCrowded = 2000 // a key with more words tells too little to be worth reading
)

// nearKeys appends the hashes of a word's outline, whole and without each letter in turn.
func nearKeys(keys []uint64, text string) []uint64 {
	if isCode(text) {
		return keys
	}
	var buffer [nearPrefix]rune
	letters := appendOutline(buffer[:0], text)
	keys = append(keys, hashWithout(letters, -1))
	if len(letters) <= nearShorter {
		return keys
	}
	for skip := range letters {
		if skip == 0 || letters[skip] != letters[skip-1] {
			keys = append(keys, hashWithout(letters, skip))
		}
	}
	return keys
}

// appendOutline appends a word's first letters, with one form for those that differ by accent spelling or a scan.
func appendOutline(outline []rune, text string) []rune {
	var buffer [maxLetters]rune
	letters := appendLetters(buffer[:0], text)
	for i, r := range letters {
		switch {
		case len(outline) == nearPrefix:
			return outline
		case spellsAccent(letters, i):
		default:
			outline = append(outline, shapeOf(r))
		}
	}
	return outline
}

func hashWithout(letters []rune, skip int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	var hash uint64
	for i, r := range letters {
		if i != skip {
			hash = (hash ^ hash>>29 + uint64(r)) * goldenRatio
		}
	}
	return hash
}

// appendMergedKeys appends the nearKeys of what a scanner may have misread as text, such as Ternium for Terniurn.
func appendMergedKeys(keys []uint64, text string) []uint64 {
	var buffer [maxLetters]rune
	letters := appendLetters(buffer[:0], text)
	for i := len(letters) - 1; i > 0; i-- {
		shape := mergedShape(letters, i)
		if shape != 0 {
			letters = slices.Replace(letters, i-1, i+1, shape)
			keys = nearKeys(keys, string(letters))
		}
	}
	return keys
}

// appendNear appends the ids of the words that may be a slip away from text, with a few others.
func (c *column) appendNear(ids []int, text string) []int {
	var buffer [2 * (nearPrefix + 1)]uint64
	keys := appendMergedKeys(nearKeys(buffer[:0], text), text)
	for _, key := range keys {
		bucket := c.near.bounds(int(bucketOf(key, c.near.len())))
		if bucket.len() > nearCrowded {
			continue
		}
		for i := bucket.start; i < bucket.end; i++ {
			ids = append(ids, c.near.items.at(i))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
