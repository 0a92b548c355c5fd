// Package filename reads what a file's name says of its order: its numbers and its date.
package filename

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var digitRun = regexp.MustCompile(`[0-9]+`)

// Compare orders names with their numbers as numbers, so that "delta-10" is after "delta-9".
// Names that differ only in leading zeros are equal.
func Compare(a, b string) int {
	for a != "" && b != "" {
		pieceA, pieceB := firstPiece(a), firstPiece(b)
		order := strings.Compare(pieceA, pieceB)
		if isDigit(a[0]) && isDigit(b[0]) {
			order = compareNumbers(pieceA, pieceB)
		}
		if order != 0 {
			return order
		}
		a, b = a[len(pieceA):], b[len(pieceB):]
	}
	return cmp.Compare(len(a), len(b))
}

// firstPiece returns the run of digits that starts a name, or else its first byte.
func firstPiece(name string) string {
	end := 1
	for isDigit(name[0]) && end < len(name) && isDigit(name[end]) {
		end++
	}
	return name[:end]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// CompareNumbers orders names by their numbers alone, so that "full-2024-03-25" is before "delta-202403251200".
func CompareNumbers(a, b string) int {
	return slices.CompareFunc(numbers(a), numbers(b), compareNumbers)
}

// HasNumber reports whether the name has a digit.
func HasNumber(name string) bool { return digitRun.MatchString(name) }

// numbers splits one that starts like a date into year, month, day and the rest.
func numbers(name string) []string {
	var all []string
	for _, number := range digitRun.FindAllString(name, -1) {
		if len(number) < 8 || number[:2] != "19" && number[:2] != "20" {
			all = append(all, number)
			continue
		}
		all = append(all, number[:4], number[4:6], number[6:8])
		if len(number) > 8 {
			all = append(all, number[8:])
		}
	}
	return all
}

// Shape returns the name with # for each number.
func Shape(name string) string { return digitRun.ReplaceAllString(name, "#") }

// WithoutLastNumber returns the name with # for its last number.
func WithoutLastNumber(name string) string {
	runs := digitRun.FindAllStringIndex(name, -1)
	if len(runs) == 0 {
		return name
	}
	last := runs[len(runs)-1]
	return name[:last[0]] + "#" + name[last[1]:]
}
