package text

import "strings"

// Nearest returns the candidate that name most likely stands for, or "" if none is near.
func Nearest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	nearest, least := "", len(typed)+1000
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		shorter, longer := min(len(typed), len(meant)), max(len(typed), len(meant))
		if longer > 4*shorter {
			continue
		}
		edits := editDistance(typed, meant)
		isPart := shorter >= 3 && (strings.Contains(string(meant), string(typed)) || strings.Contains(string(typed), string(meant)))
		if edits < least && (edits <= longer/3 || isPart) {
			nearest, least = candidate, edits
		}
	}
	return nearest
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbors.
func editDistance(a, b []rune) int {
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		copy(older, previous)
		copy(previous, row)
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(previous[j+1], row[j], previous[j]) + 1
			if a[i] == b[j] {
				row[j+1] = previous[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
