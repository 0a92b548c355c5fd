package fuzzy

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/zeebo/xxh3"
)

// MaxDocuments is the most that a segment holds. With MaxWords, it keeps every offset within 32 bits.
const MaxDocuments = 50_000_000

// Builder collects documents for one segment. It keeps each distinct word once, and 4 bytes for each use of it.
type Builder struct {
	columns    []*columnBuilder
	partitions []uint64 // the hash of each document's partition
	words      []word   // reused by Add
}

// NewBuilder returns a Builder for documents with this many columns.
func NewBuilder(columns int) *Builder {
	b := &Builder{}
	for range columns {
		b.columns = append(b.columns, newColumnBuilder())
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

// WriteTo writes the segment. The same documents in the same order give the same bytes.
func (b *Builder) WriteTo(w io.Writer) (int64, error) {
	if b.Len() > MaxDocuments {
		return 0, errTooManyDocuments
	}
	out := &sectionWriter{to: w}
	out.write([]byte(magic))
	out.integers([]uint32{Format, uint32(len(b.columns))})

	order := b.partitionOrder()
	b.writePartitions(out, order)
	out.integers(order)
	for _, column := range b.columns {
		column.write(out, order)
	}
	out.write(binary.LittleEndian.AppendUint32(nil, out.checksum))
	return out.written, out.err
}

// partitionOrder returns the documents' numbers, with each partition's together.
func (b *Builder) partitionOrder() []uint32 {
	// Hashes are spread evenly, so grouping by their first bits leaves little to sort.
	const groupBits = 16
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
	to       io.Writer
	written  int64
	checksum uint32
	err      error
}

func (w *sectionWriter) write(data []byte) {
	if w.err != nil {
		return
	}
	n, err := w.to.Write(data)
	w.written += int64(n)
	w.err = err
	w.checksum = crc32.Update(w.checksum, castagnoli, data)
}

func (w *sectionWriter) bytes(data []byte) {
	w.write(binary.LittleEndian.AppendUint64(nil, uint64(len(data))))
	w.write(data)
}

func (w *sectionWriter) integers(values []uint32) { w.bytes(pack(values)) }

func (w *sectionWriter) lists(starts, items []uint32) {
	w.integers(starts)
	w.integers(items)
}
