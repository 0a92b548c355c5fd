package index

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"sluice/shared/fault"
	"sluice/shared/fuzzy"
	"sluice/shared/record"
	"sluice/shared/scratch"
	"sluice/shared/text"
)

// ErrTooLarge means that a dataset is past the limits of an index.
var ErrTooLarge = fault.Settingsf("an index for matching holds at most %s records, with 4 GB of keys", text.Grouped(MaxRecords))

// builder makes the file of one segment. The keys go straight to it, and the rest once all documents are known.
type builder struct {
	steps     Steps
	out       *sectionWriter
	keyEnds   []byte
	keyHashes []uint64
	items     []byte
	// Each step has one of these.
	partitions [][]uint64
	fuzzy      []*fuzzy.Builder

	fingerprint fingerprint
	values      []string // reused by add
}

// build makes a segment in dir of the documents that fill adds, of which there are about that many.
func build(dir string, steps Steps, documents int, fill func(*builder) error) (*File, error) {
	if documents > MaxRecords {
		return nil, ErrTooLarge
	}
	temporary, err := os.CreateTemp(dir, "index")
	if err != nil {
		return nil, err
	}
	hash := xxh3.New()
	b := newBuilder(steps, max(documents, 0), io.MultiWriter(temporary, hash))
	err = fill(b)
	if err == nil {
		err = b.finish()
	}
	if err != nil {
		scratch.Discard(temporary)
		return nil, err
	}
	file, err := mapFile(temporary)
	if err != nil {
		return nil, err
	}
	file.checksum = checksumOf(hash)
	file.fingerprint = b.fingerprint.sum
	return file, nil
}

func newBuilder(steps Steps, documents int, to io.Writer) *builder {
	b := &builder{
		steps:      steps,
		out:        &sectionWriter{buffer: bufio.NewWriterSize(to, 1<<16)},
		keyEnds:    make([]byte, 0, 4*documents),
		partitions: make([][]uint64, len(steps.List)),
		fuzzy:      make([]*fuzzy.Builder, len(steps.List)),
	}
	for i, step := range steps.List {
		if len(step.Fuzzy) > 0 {
			b.fuzzy[i] = fuzzy.NewBuilder(len(step.Fuzzy), documents)
		} else {
			b.partitions[i] = make([]uint64, 0, documents)
		}
	}
	return b
}

func (b *builder) len() int { return len(b.keyEnds) / 4 }

// add makes a document. A step that can never take its record leaves it out.
func (b *builder) add(c change) error {
	document := b.len()
	if document == MaxRecords || b.out.written+int64(len(c.key)) > math.MaxUint32 {
		return ErrTooLarge
	}
	b.fingerprint.add(c.key, c.item)
	b.out.text(c.key)
	b.keyEnds = binary.LittleEndian.AppendUint32(b.keyEnds, uint32(b.out.written))
	for i := range b.steps.List {
		step := &b.steps.List[i]
		partition, hasPartition := step.partition(c.item)
		isTaken := hasPartition && !c.deleted && step.Where.Matches(c.item)
		switch {
		case b.fuzzy[i] != nil:
			b.values = step.appendFuzzyValues(b.values[:0], c.item)
			if !isTaken {
				clear(b.values) // it still needs its number
			}
			b.fuzzy[i].Add(b.values, partition)
		case isTaken:
			b.partitions[i] = append(b.partitions[i], hashEntry(partition, document))
		}
	}
	return nil
}

// addToDelta also keeps what hides the key's document in the base, and what the next delta is made from.
func (b *builder) addToDelta(c change) error {
	b.keyHashes = append(b.keyHashes, hashEntry(c.key, b.len()))
	mark := byte(presentMark)
	if c.deleted {
		mark = deletedMark
	}
	b.items = record.AppendText(append(b.items, mark), string(c.item))
	return b.add(c)
}

// finish writes all but the keys, and frees each part once it is written.
func (b *builder) finish() error {
	out := b.out
	out.endSection(0)
	out.bytes(b.keyEnds)
	b.keyEnds = nil
	out.hashTable(b.keyHashes)
	out.bytes(b.items)
	for i, documents := range b.fuzzy {
		if documents == nil {
			out.hashTable(b.partitions[i])
			b.partitions[i] = nil
			continue
		}
		size, err := documents.WriteTo(out.buffer)
		if err != nil {
			return err
		}
		out.endSection(size)
	}
	out.integers(out.ends)
	return out.buffer.Flush()
}

// sectionWriter leaves errors to its buffer's Flush.
type sectionWriter struct {
	buffer  *bufio.Writer
	written int64
	ends    []uint64
}

// text adds to the section in progress.
func (w *sectionWriter) text(text string) {
	_, _ = w.buffer.WriteString(text)
	w.written += int64(len(text))
}

// endSection is told how many of the section's bytes are not counted yet.
func (w *sectionWriter) endSection(size int64) {
	w.written += size
	w.ends = append(w.ends, uint64(w.written))
}

func (w *sectionWriter) bytes(data []byte) {
	_, _ = w.buffer.Write(data)
	w.endSection(int64(len(data)))
}

func (w *sectionWriter) hashTable(entries []uint64) {
	slices.Sort(entries)
	w.integers(entries)
	w.endSection(8 * int64(len(entries)))
}

func (w *sectionWriter) integers(values []uint64) {
	var encoded [8]byte
	for _, value := range values {
		binary.LittleEndian.PutUint64(encoded[:], value)
		_, _ = w.buffer.Write(encoded[:])
	}
}
