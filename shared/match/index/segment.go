package index

import (
	"encoding/binary"
	"fmt"
	"iter"
	"sort"

	"github.com/zeebo/xxh3"

	"sluice/shared/fuzzy"
	"sluice/shared/record"
)

// format is the version of a segment's bytes. An index of another is made again.
const format = 1

// MaxRecords is the most records that an index holds.
const MaxRecords = 20_000_000

// A segment's file has these sections, then one for each step, and then the end of each section in 8 bytes.
const (
	keysSection    = iota // the documents' keys, one after another
	keyEndsSection        // where each key ends, in 4 bytes
	keyHashSection        // only in a delta: a hashTable of the keys
	itemsSection          // only in a delta: each document's indexed values, from which the next delta is made
	firstStepSection
)

// segment is a set of documents, numbered from 0, whose bytes are used in place. The zero segment has none.
type segment struct {
	keys, keyEnds []byte
	keyHashes     hashTable
	items         []byte
	steps         []stepSection
}

// stepSection has fuzzy for a step with fuzzy columns, and otherwise partitions.
type stepSection struct {
	partitions hashTable
	fuzzy      *fuzzy.Segment
}

// openSegment trusts data, whose checksum the caller has verified, to be what a builder wrote for the same steps.
func openSegment(data []byte, steps Steps) (*segment, error) {
	count := firstStepSection + len(steps.List)
	ends := data[len(data)-8*count:]
	sections := make([][]byte, count)
	var start uint64
	for i := range sections {
		end := binary.LittleEndian.Uint64(ends[8*i:])
		sections[i] = data[start:end]
		start = end
	}
	s := &segment{
		keys:      sections[keysSection],
		keyEnds:   sections[keyEndsSection],
		keyHashes: sections[keyHashSection],
		items:     sections[itemsSection],
	}
	for i, section := range sections[firstStepSection:] {
		if len(steps.List[i].Fuzzy) == 0 {
			s.steps = append(s.steps, stepSection{partitions: section})
			continue
		}
		opened, err := fuzzy.Open(section)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		s.steps = append(s.steps, stepSection{fuzzy: opened})
	}
	return s, nil
}

func (s *segment) len() int { return len(s.keyEnds) / 4 }

func (s *segment) key(document int) string {
	var start uint32
	if document > 0 {
		start = binary.LittleEndian.Uint32(s.keyEnds[4*(document-1):])
	}
	return string(s.keys[start:binary.LittleEndian.Uint32(s.keyEnds[4*document:])])
}

// hasKey is only for a delta.
func (s *segment) hasKey(key string) bool {
	for document := range s.keyHashes.find(key) {
		if s.key(document) == key {
			return true
		}
	}
	return false
}

// change is a record's indexed values, or that it is gone.
type change struct {
	key     string
	item    record.Item
	deleted bool
}

// changes yields what a delta was made of.
func (s *segment) changes() iter.Seq[change] {
	return func(yield func(change) bool) {
		rest := string(s.items)
		for document := range s.len() {
			deleted := rest[0] == deletedMark
			var item string
			item, rest = record.CutText(rest[1:])
			if !yield(change{key: s.key(document), item: record.Item(item), deleted: deleted}) {
				return
			}
		}
	}
}

// In the items section, one of these comes before each item.
const (
	presentMark = iota
	deletedMark
)

// hashTable is a sorted array of 8-byte entries, each the top of a text's hash and then a document's number.
// Two texts can share a hash, which the check of each candidate makes harmless.
type hashTable []byte

const (
	documentBits = 25 // enough for MaxRecords
	documentMask = 1<<documentBits - 1
)

func hashEntry(text string, document int) uint64 {
	return xxh3.HashString(text)&^documentMask | uint64(document)
}

// find yields the documents that were entered with that text.
func (t hashTable) find(text string) iter.Seq[int] {
	at := func(i int) uint64 { return binary.LittleEndian.Uint64(t[8*i:]) }
	return func(yield func(int) bool) {
		least := hashEntry(text, 0)
		count := len(t) / 8
		first := sort.Search(count, func(i int) bool { return at(i) >= least })
		for i := first; i < count && at(i)&^documentMask == least; i++ {
			if !yield(int(at(i) & documentMask)) {
				return
			}
		}
	}
}
