package index

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/fuzzy"
	"sluice/shared/record"
	"sluice/shared/scratch"
	"sluice/shared/store"
	"sluice/shared/text"
)

// ErrTooLarge means that a dataset is past the limits of an index.
var ErrTooLarge = fault.Settingsf("an index for matching holds at most %s records, with 4 GB of keys", text.Grouped(MaxRecords))

// builder collects the documents of one segment.
type builder struct {
	steps         Steps
	keys, keyEnds []byte
	keyHashes     []uint64
	items         []byte
	// Each step has one of these.
	partitions [][]uint64
	fuzzy      []*fuzzy.Builder

	fingerprint fingerprint
	values      []string // reused by add
}

func newBuilder(steps Steps) *builder {
	b := &builder{steps: steps, partitions: make([][]uint64, len(steps.List)), fuzzy: make([]*fuzzy.Builder, len(steps.List))}
	for i, step := range steps.List {
		if len(step.Fuzzy) > 0 {
			b.fuzzy[i] = fuzzy.NewBuilder(len(step.Fuzzy))
		}
	}
	return b
}

func (b *builder) len() int { return len(b.keyEnds) / 4 }

// add makes a document. A step that can never take its record leaves it out.
func (b *builder) add(c change) error {
	document := b.len()
	if document == MaxRecords || int64(len(b.keys))+int64(len(c.key)) > math.MaxUint32 {
		return ErrTooLarge
	}
	b.fingerprint.add(b.steps, c.key, c.item)
	b.keys = append(b.keys, c.key...)
	b.keyEnds = binary.LittleEndian.AppendUint32(b.keyEnds, uint32(len(b.keys)))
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

// addTable adds every row, and returns the read units used.
func (b *builder) addTable(ctx context.Context, table store.Table, size store.Size) (float64, error) {
	if size.Rows > MaxRecords {
		return 0, ErrTooLarge
	}
	return table.Scan(ctx, size.Bytes, func(row store.Row) error { return b.add(change{key: row.Key, item: row.Item}) })
}

// addPuts adds the rows that a plan writes.
func (b *builder) addPuts(ctx context.Context, plan *changeset.Reader) error {
	for put, err := range plan.Between(ctx, 0, plan.Ref.Puts) {
		if err != nil {
			return err
		}
		if err := b.add(change{key: put.Key, item: put.After}); err != nil {
			return err
		}
	}
	return nil
}

// finish writes the segment to a new file in dir.
func (b *builder) finish(dir string) (*File, error) {
	temporary, err := os.CreateTemp(dir, "index")
	if err != nil {
		return nil, err
	}
	if err := b.write(temporary); err != nil {
		scratch.Discard(temporary)
		return nil, err
	}
	return mapFile(temporary)
}

func (b *builder) write(file io.Writer) error {
	out := &sectionWriter{buffer: bufio.NewWriterSize(file, 1<<16)}
	out.bytes(b.keys)
	out.bytes(b.keyEnds)
	out.hashTable(b.keyHashes)
	out.bytes(b.items)
	for i, documents := range b.fuzzy {
		if documents == nil {
			out.hashTable(b.partitions[i])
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

// BuildFromTable makes a base in dir by one scan of a table of about that size.
func BuildFromTable(ctx context.Context, dir string, steps Steps, table store.Table, size store.Size) (*File, error) {
	b := newBuilder(steps)
	if _, err := b.addTable(ctx, table, size); err != nil {
		return nil, err
	}
	return b.finish(dir)
}

// BuildFromPlan makes a segment in dir of the rows that a plan writes.
func BuildFromPlan(ctx context.Context, dir string, steps Steps, plan *changeset.Reader) (*File, error) {
	b := newBuilder(steps)
	if err := b.addPuts(ctx, plan); err != nil {
		return nil, err
	}
	return b.finish(dir)
}
