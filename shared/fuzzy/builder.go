package fuzzy

import (
	"cmp"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// Builder collects documents for one segment. It keeps each distinct word once, and 4 bytes for each use of it.
// Its offsets have 32 bits, which is enough for 50 million documents of MaxWords.
type Builder struct {
	columns    []*columnBuilder
	partitions []uint64 // the hash of each document's partition
	words      []word   // reused by Add
}

// NewBuilder returns a Builder for documents with this many columns, with room for that many of them.
func NewBuilder(columns, documents int) *Builder {
	b := &Builder{partitions: make([]uint64, 0, documents)}
	for range columns {
		b.columns = append(b.columns, newColumnBuilder(documents))
	}
	return b
}

// Len returns the number of documents added, which is also the number that the next one gets.
func (b *Builder) Len() int { return len(b.partitions) }

// Add adds a document with a value, perhaps empty, for each column. Only a search of the same partition finds it.
// Add keeps no reference to its arguments.
func (b *Builder) Add(values []string, partition string) {
	b.partitions = append(b.partitions, xxh3.HashString(partition))
	for n, column := range b.columns {
		b.words = splitWords(b.words, values[n])
		column.add(b.words)
	}
}

// WriteTo writes the segment, and uses the Builder up, to free memory as it goes.
// The same documents in the same order give the same bytes.
func (b *Builder) WriteTo(w io.Writer) (int64, error) {
	out := &sectionWriter{to: w}
	order := b.partitionOrder()
	b.writePartitions(out, order)
	b.partitions = nil
	out.integers(order)
	for n, column := range b.columns {
		b.columns[n] = nil
		column.write(out, order)
	}
	return out.written, out.err
}

// partitionOrder returns the documents' numbers, with each partition's together.
func (b *Builder) partitionOrder() []uint32 {
	// Hashes are spread evenly, so grouping by their first bits leaves little to sort.
	groupBits := min(16, bits.Len(uint(b.Len())))
	starts, order := groupItems(1<<groupBits, func(add func(list, item uint32)) {
		for document, hash := range b.partitions {
			add(uint32(hash>>(64-groupBits)), uint32(document))
		}
	})
	for group := range 1 << groupBits {
		slices.SortStableFunc(order[starts[group]:starts[group+1]], func(x, y uint32) int {
			return cmp.Compare(b.partitions[x], b.partitions[y])
		})
	}
	return order
}

func (b *Builder) writePartitions(out *sectionWriter, order []uint32) {
	var hashes []byte
	var starts []uint32
	for position, document := range order {
		hash := b.partitions[document]
		if position == 0 || hash != b.partitions[order[position-1]] {
			hashes = binary.LittleEndian.AppendUint64(hashes, hash)
			starts = append(starts, uint32(position))
		}
	}
	out.bytes(hashes)
	out.integers(append(starts, uint32(len(order))))
}

// sectionWriter writes sections, each after its length. It keeps the first error.
type sectionWriter struct {
	to      io.Writer
	written int64
	err     error
}

func (w *sectionWriter) write(data []byte) {
	if w.err != nil {
		return
	}
	n, err := w.to.Write(data)
	w.written += int64(n)
	w.err = err
}

func (w *sectionWriter) length(size int) {
	w.write(binary.LittleEndian.AppendUint64(nil, uint64(size)))
}

func (w *sectionWriter) bytes(data []byte) {
	w.length(len(data))
	w.write(data)
}

func (w *sectionWriter) lists(starts, items []uint32) {
	w.integers(starts)
	w.integers(items)
}
