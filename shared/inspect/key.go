package inspect

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"sluice/shared/dataset"
	"sluice/shared/record"
	"sluice/shared/table"
)

// maxTrials bounds the passes over the table.
const maxTrials = 12

var (
	wordBreak = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// identifiers match the names of key columns, the better evidence first.
	identifiers = []*regexp.Regexp{
		anyWord(`id|uuid|guid|key|sku`),
		anyWord(`no|num|number|code|ref|account|ean|gtin|isbn|\pL*nummer|\pL*nr|#`),
	}
	// notIdentifier matches what may be unique in one file, and yet changes or is shared.
	notIdentifier = anyWord(`phone|fax|mobile|zip|postal|post|house|street|name|of`)
	// qualifier matches what tells apart the records of one thing, as a price has a currency or a date.
	qualifier      = anyWord(`company|entity|org|plant|site|warehouse|store|country|region|currency|language|year|period|month|date|day|from|version`)
	measure        = anyWord(`amount|price|total|qty|quantity|rate|balance|value|cost`)
	lineOfDocument = anyWord(`line|item|pos|position|seq|sequence`)
)

func anyWord(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|\PL)(` + words + `)(\PL|$)`)
}

// suggestKey returns one or two columns that are never empty and tell all the records apart, or none.
func suggestKey(ctx context.Context, t *table.Table, columns []dataset.Column, records int) ([]string, error) {
	keys := slices.DeleteFunc(candidates(columns, records), func(key []int) bool { return !couldBeUnique(columns, key, records) })
	for _, key := range keys[:min(len(keys), maxTrials)] {
		unique, err := isUnique(ctx, t, key)
		if err != nil {
			return nil, err
		}
		if !unique {
			continue
		}
		var names []string
		for _, i := range key {
			names = append(names, columns[i].Name)
		}
		return names, nil
	}
	return nil, nil
}

// candidates returns keys, as indexes of columns, the likeliest first. Any column may be unique by chance,
// so one whose name is no evidence is tried only if it is the first.
func candidates(columns []dataset.Column, records int) [][]int {
	if records == 0 {
		return nil
	}
	var lines, singles, pairs [][]int
	ids := named(columns, identifiers...)
	for at, first := range ids {
		singles = append(singles, []int{first})
		for _, second := range ids[at+1:] {
			pairs = append(pairs, []int{min(first, second), max(first, second)})
		}
	}
	// An order's number repeats and its line follows it. That pair beats an article number that happens not to repeat.
	for _, line := range named(columns, lineOfDocument) {
		order := line - 1
		if (order == 0 || slices.Contains(ids, order)) && !couldBeUnique(columns, []int{order}, records) {
			lines = append(lines, []int{order, line})
		}
	}
	var leading [][]int
	if slices.Contains(ids, 0) {
		leading = [][]int{{0}}
	}
	return slices.Concat(leading, lines, singles, pairs, [][]int{{0}}, repeatingPairs(columns, ids, records))
}

// repeatingPairs returns the pairs of a leading or identifying column with a leading, identifying or qualifying one.
// Both must repeat, since a column that is unique by chance makes any pair unique.
func repeatingPairs(columns []dataset.Column, ids []int, records int) [][]int {
	repeats := func(i int) bool { return i < len(columns) && !couldBeUnique(columns, []int{i}, records) }
	var pairs [][]int
	for _, first := range slices.Concat([]int{0}, ids) {
		for _, second := range slices.Concat(ids, named(columns, lineOfDocument, qualifier), []int{1}) {
			pair := []int{min(first, second), max(first, second)}
			isNew := !slices.ContainsFunc(pairs, func(known []int) bool { return slices.Equal(known, pair) })
			if first != second && isNew && repeats(first) && repeats(second) && !isMeasure(columns[second]) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

func isMeasure(column dataset.Column) bool { return measure.MatchString(words(column.Name)) }

func words(name string) string { return wordBreak.ReplaceAllString(name, "$1 $2") }

// named returns the columns whose names match, in the order of the patterns.
func named(columns []dataset.Column, patterns ...*regexp.Regexp) (found []int) {
	for _, pattern := range patterns {
		for i, column := range columns {
			name := words(column.Name)
			if len(found) < maxTrials && pattern.MatchString(name) && !notIdentifier.MatchString(name) && !slices.Contains(found, i) {
				found = append(found, i)
			}
		}
	}
	return found
}

// couldBeUnique judges by the profiles, whose counts may be estimates.
func couldBeUnique(columns []dataset.Column, key []int, records int) bool {
	combinations := 1.0
	for _, i := range key {
		profile, kind := columns[i].Profile, columns[i].Type.Kind()
		if profile.Empty > 0 || kind != record.String && kind != record.Number {
			return false
		}
		combinations *= float64(profile.Distinct)
		if slices.Contains(profile.Estimated, "distinct") {
			combinations *= 1.1
		}
	}
	return combinations >= float64(records)
}

var errNoKey = errors.New("the value cannot be a key")

// isUnique compares hashes, so it can err only by passing a key over.
func isUnique(ctx context.Context, t *table.Table, key []int) (bool, error) {
	var hashes []uint64
	parts := make([]string, len(key))
	err := t.Rows(ctx, func(row *table.Row) error {
		if row.Disposition != table.Record {
			return nil
		}
		for i, column := range key {
			value := row.Values[column]
			parts[i] = record.KeyText(value.Text)
			if value.Kind == record.Number && strings.Contains(value.Text, ".") {
				return errNoKey // an amount
			}
		}
		joined := record.JoinKey(parts...)
		if len(joined) > record.MaxKeySize {
			return errNoKey
		}
		hashes = append(hashes, xxh3.HashString(joined))
		return nil
	})
	if errors.Is(err, errNoKey) {
		return false, nil
	}
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) == len(hashes), err
}
