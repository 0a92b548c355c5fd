package fuzzy

import (
	"encoding/binary"
	"errors"
	"sort"

	"github.com/zeebo/xxh3"
)

// Format is the version of a segment's bytes. It changes with their layout, and with how values are split into words.
const Format = 5

const hashSize = 8

var errUnreadable = errors.New("the sections of a fuzzy index do not fit its size")

// Segment is an immutable set of documents.
//
// Its bytes are the fields below in order. Documents are stored by
// position, in an order that makes each partition one interval.
type Segment struct {
	partitionHashes []byte // ascending
	partitionStarts packed // each partition's first position
	documents       packed // the number of the document at each position
	columns         []column
}

// Open uses data in place, so it must not change while the segment is in use.
// The caller has verified that it is what a Builder of this Format wrote.
func Open(data []byte) (*Segment, error) {
	in := &sectionReader{rest: data}
	s := &Segment{}
	s.partitionHashes = in.bytes()
	s.partitionStarts = in.integers()
	s.documents = in.integers()
	for len(in.rest) > 0 && !in.failed {
		s.columns = append(s.columns, readColumn(in))
	}
	if in.failed {
		return nil, errUnreadable
	}
	return s, nil
}

// Len returns the number of documents.
func (s *Segment) Len() int { return s.documents.length }

// partition returns the positions of a partition's documents.
func (s *Segment) partition(name string) interval {
	want := xxh3.HashString(name)
	hashAt := func(n int) uint64 { return binary.LittleEndian.Uint64(s.partitionHashes[n*hashSize:]) }
	count := len(s.partitionHashes) / hashSize
	n := sort.Search(count, func(n int) bool { return hashAt(n) >= want })
	if n == count || hashAt(n) != want {
		return interval{}
	}
	return interval{start: s.partitionStarts.at(n), end: s.partitionStarts.at(n + 1)}
}

// sectionReader reads what a sectionWriter wrote.
type sectionReader struct {
	rest   []byte
	failed bool
}

func (r *sectionReader) bytes() []byte {
	const lengthSize = 8
	if len(r.rest) < lengthSize || binary.LittleEndian.Uint64(r.rest) > uint64(len(r.rest)-lengthSize) {
		r.failed = true
		return nil
	}
	end := lengthSize + binary.LittleEndian.Uint64(r.rest)
	section := r.rest[lengthSize:end]
	r.rest = r.rest[end:]
	return section
}

func (r *sectionReader) integers() packed {
	values, ok := unpack(r.bytes())
	r.failed = r.failed || !ok
	return values
}

func (r *sectionReader) lists() lists {
	starts := r.integers()
	return lists{starts: starts, items: r.integers()}
}
