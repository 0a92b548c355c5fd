package changeset

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"

	"sluice/shared/internal/columnar"
	"sluice/shared/scratch"
	"sluice/shared/store"
)

// A chunk is read whole to find one key, so it is small. But short columns compress badly, so wide rows get a larger one.
const (
	chunkSize, maxChunkSize = 1 << 20, 4 << 20
	chunkEntries            = 512
)

// Writer writes a plan's changes to a temporary file. It must be closed.
type Writer struct {
	file                  *os.File
	size                  int64
	puts, deletes, claims section
	// finished is set by Finish.
	finished *Reader
}

type section struct {
	chunks []chunk
	total  int
	// One chunk is filled while the one before it is compressed.
	filling, previous pendingChunk
	compressing       sync.WaitGroup
	encoder           columnar.Encoder
	compressed        []byte
}

// pendingChunk holds changes that are not in the file yet.
type pendingChunk struct {
	data       []byte
	count      int
	partitions partitionRange
}

func (c *pendingChunk) add(entry *Entry) {
	partition := PartitionOf(entry.Key)
	if c.count == 0 {
		c.partitions = partitionRange{First: partition, Last: partition}
	}
	c.partitions.First = min(c.partitions.First, partition)
	c.partitions.Last = max(c.partitions.Last, partition)
	c.data = appendEntry(c.data, entry)
	c.count++
}

func (c *pendingChunk) isFull() bool {
	return len(c.data) >= chunkSize && c.count >= chunkEntries || len(c.data) >= maxChunkSize
}

// NewWriter keeps its file in dir.
func NewWriter(dir string) (*Writer, error) {
	file, err := os.CreateTemp(dir, "plan-")
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file}
	for _, s := range w.sections() {
		s.encoder.Layout = entryLayout{}
	}
	return w, nil
}

func (w *Writer) sections() []*section { return []*section{&w.puts, &w.deletes, &w.claims} }

// Add adds a change or a claim.
func (w *Writer) Add(entry Entry) error {
	to := &w.claims
	switch entry.Op {
	case store.Insert, store.Update:
		to = &w.puts
	case store.Delete:
		to = &w.deletes
	}
	to.filling.add(&entry)
	to.total++
	if !to.filling.isFull() {
		return nil
	}
	return w.flush(to)
}

// flush writes the section's previous chunk, and starts to compress the one that was being filled.
func (w *Writer) flush(s *section) error {
	if err := w.writePrevious(s); err != nil || s.filling.count == 0 {
		return err
	}
	s.filling, s.previous = s.previous, s.filling
	s.compressing.Go(func() { s.compressed = s.encoder.Compress(s.compressed[:0], s.previous.data) })
	return nil
}

func (w *Writer) writePrevious(s *section) error {
	s.compressing.Wait()
	if s.previous.count == 0 {
		return nil
	}
	written := chunk{Offset: w.size, Length: int64(len(s.compressed)), Count: s.previous.count, Partitions: new(s.previous.partitions)}
	s.chunks = append(s.chunks, written)
	s.previous = pendingChunk{data: s.previous.data[:0]}
	return w.write(s.compressed)
}

func (w *Writer) write(data []byte) error {
	n, err := w.file.Write(data)
	w.size += int64(n)
	return err
}

// Finish completes the file, and returns a reader of it that is good until Close.
func (w *Writer) Finish(header Header) (*Reader, error) {
	for _, s := range w.sections() {
		if err := w.flush(s); err != nil {
			return nil, err
		}
		if err := w.writePrevious(s); err != nil {
			return nil, err
		}
	}
	chunks := slices.Concat(w.puts.chunks, w.deletes.chunks, w.claims.chunks)
	ref := Ref{Manifest: w.size, Puts: w.puts.total, Deletes: w.deletes.total}
	w.puts, w.deletes, w.claims = section{}, section{}, section{} // their buffers can go while the plan is applied
	w.finished = &Reader{
		Ref:      ref,
		manifest: manifest{Version: formatVersion, Chunks: chunks, Header: header},
		open: func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
			return io.NopCloser(io.NewSectionReader(w.file, offset, length)), nil
		},
	}
	encoded, err := json.Marshal(w.finished.manifest)
	if err != nil {
		return nil, err
	}
	return w.finished, w.write(encoded)
}

// Save stores the finished plan under that name, unless it is empty.
func (w *Writer) Save(ctx context.Context, blobs store.Blobs, name string) (Ref, error) {
	if len(w.finished.manifest.Chunks) == 0 {
		return Ref{}, nil
	}
	ref := w.finished.Ref
	ref.Blob = name
	return ref, store.PutFile(ctx, blobs, name, w.file.Name())
}

// Close removes the temporary file.
func (w *Writer) Close() { scratch.Discard(w.file) }
