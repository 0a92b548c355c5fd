package anomaly

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"sluice/shared/finding"
	"sluice/shared/record"
	"sluice/shared/text"
)

// bottomK keeps the entries with the smallest hashes: a uniform sample that is the same in any order of arrival.
type bottomK[T any] struct {
	size    int
	limit   uint64
	entries map[uint64]*T
}

func newBottomK[T any](size int) bottomK[T] {
	return bottomK[T]{size: size, limit: math.MaxUint64, entries: map[uint64]*T{}}
}

// add returns the entry of that hash, which may be new, or nil if it is not in the sample.
func (s *bottomK[T]) add(hash uint64) *T {
	if hash > s.limit {
		return nil
	}
	entry := s.entries[hash]
	if entry != nil {
		return entry
	}
	entry = new(T)
	s.entries[hash] = entry
	if len(s.entries) > s.size+s.size/4 {
		s.trim()
	}
	return entry
}

// find returns the entry of that hash, or nil.
func (s *bottomK[T]) find(hash uint64) *T {
	if hash > s.limit {
		return nil
	}
	return s.entries[hash]
}

func (s *bottomK[T]) trim() {
	if len(s.entries) <= s.size {
		return
	}
	s.limit = slices.Sorted(maps.Keys(s.entries))[s.size-1]
	maps.DeleteFunc(s.entries, func(hash uint64, _ *T) bool { return hash > s.limit })
}

// all returns the sample in order of hash.
func (s *bottomK[T]) all() []*T {
	var all []*T
	for _, hash := range slices.Sorted(maps.Keys(s.entries)) {
		all = append(all, s.entries[hash])
	}
	return all[:min(len(all), s.size)]
}

// rowKey is a record's key with its hash.
type rowKey struct {
	text string
	hash uint64
}

// tally counts rows, and keeps those with the smallest hashes as examples.
type tally struct {
	rows int
	kept []hashedExample
}

type hashedExample struct {
	hash    uint64
	example finding.Example
}

func (t *tally) add(key rowKey, before, after record.Value) {
	t.rows++
	if t.wants(key) {
		t.keep(key, before.String(), after.String())
	}
}

// addRecord counts a change to a whole record. Of an update it shows only the values that differ.
func (t *tally) addRecord(key rowKey, before, after record.Item) {
	t.rows++
	if !t.wants(key) {
		return
	}
	var olds, news []string
	for _, difference := range record.Diff(before, after) {
		if difference.Before.Kind != record.Absent {
			olds = append(olds, difference.Name+"="+clip(difference.Before.String()))
		}
		if difference.After.Kind != record.Absent {
			news = append(news, difference.Name+"="+clip(difference.After.String()))
		}
	}
	t.keep(key, strings.Join(olds, ", "), strings.Join(news, ", "))
}

func (t *tally) wants(key rowKey) bool {
	return len(t.kept) < finding.MaxExamples || key.hash < t.kept[len(t.kept)-1].hash
}

func (t *tally) keep(key rowKey, before, after string) {
	example := finding.Example{Key: clip(key.text), Before: clip(before), After: clip(after)}
	t.kept = append(t.kept, hashedExample{hash: key.hash, example: example})
	slices.SortFunc(t.kept, func(a, b hashedExample) int { return cmp.Compare(a.hash, b.hash) })
	t.kept = t.kept[:min(len(t.kept), finding.MaxExamples)]
}

func (t *tally) examples() []finding.Example {
	var examples []finding.Example
	for _, kept := range t.kept {
		examples = append(examples, kept.example)
	}
	return examples
}

// keptText is how many bytes of a value are kept, in a sample or an example.
const keptText = 80

func clip(value string) string { return text.Clip(value, keptText) }
