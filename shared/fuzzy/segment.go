package fuzzy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sort"

	"github.com/zeebo/xxh3"
)

// Format is the version of a segment's bytes. It changes with their layout, and with how values are split into words.
const Format = 1

const (
	magic        = "SLFZ"
	checksumSize = 4
	hashSize     = 8
)

// ErrUnreadable is Open's error for bytes that are damaged or of another Format. The remedy is to build them again.
var ErrUnreadable = errors.New("unreadable fuzzy index")

var errTooManyDocuments = fmt.Errorf("a fuzzy index holds at most %d records", MaxDocuments)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Segment is an immutable set of documents.
//
// Its bytes are the magic, the Format and number of columns, the fields below in order, and a checksum. Documents are
// stored by position, in an order that makes each partition one interval.
type Segment struct {
	partitionHashes []byte // ascending
	partitionStarts packed // each partition's first position
	documents       packed // the number of the document at each position
	columns         []column
}

// Open verifies the checksum of data and uses it in place. It must not change while the segment is in use.
func Open(data []byte) (*Segment, error) {
	if len(data) < len(magic)+checksumSize || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, fmt.Errorf("%w: it does not begin like one", ErrUnreadable)
	}
	body := data[:len(data)-checksumSize]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(data[len(body):]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrUnreadable)
	}
	in := &sectionReader{rest: body[len(magic):]}
	header := in.integers()
	if in.failed || header.length != 2 || header.at(0) != Format {
		return nil, fmt.Errorf("%w: another version wrote it", ErrUnreadable)
	}

	s := &Segment{}
	s.partitionHashes = in.bytes()
	s.partitionStarts = in.integers()
	s.documents = in.integers()
	for len(s.columns) < header.at(1) && !in.failed {
		s.columns = append(s.columns, readColumn(in))
	}
	if in.failed || len(in.rest) > 0 {
		return nil, fmt.Errorf("%w: its sections do not fit its size", ErrUnreadable)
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
