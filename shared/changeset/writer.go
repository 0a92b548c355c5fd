package changeset

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"sluice/shared/scratch"
	"sluice/shared/store"
)

// parallelChunks is how many chunks are compressed while the comparison goes on.
const parallelChunks = 2

var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderConcurrency(parallelChunks), zstd.WithWindowSize(chunkSize))
	return encoder
})

// Writer writes a plan's changes to a temporary file. It must be closed.
type Writer struct {
	file                  *os.File
	size                  int64
	puts, deletes, claims section
	compressing           []*pendingChunk
	// finished is set by Finish.
	finished *Reader
}

type section struct {
	chunks []chunk
	// buffer holds the changes that are in no chunk yet, and buffered counts them.
	buffer   []byte
	buffered int
	// partitions are those of the buffered changes.
	partitions partitionRange
	total      int
}

// pendingChunk is a chunk that is being compressed.
type pendingChunk struct {
	section          *section
	count            int
	partitions       partitionRange
	data, compressed []byte
	done             sync.WaitGroup
}

// NewWriter keeps its file in dir.
func NewWriter(dir string) (*Writer, error) {
	file, err := os.CreateTemp(dir, "plan-")
	if err != nil {
		return nil, err
	}
	return &Writer{file: file}, nil
}

// Add adds a change or a claim.
func (w *Writer) Add(entry Entry) error {
	to := &w.claims
	switch entry.Op {
	case store.Insert, store.Update:
		to = &w.puts
	case store.Delete:
		to = &w.deletes
	}
	partition := PartitionOf(entry.Key)
	if to.buffered == 0 {
		to.partitions = partitionRange{First: partition, Last: partition}
	}
	to.partitions.First = min(to.partitions.First, partition)
	to.partitions.Last = max(to.partitions.Last, partition)
	to.buffer = appendEntry(to.buffer, &entry)
	to.buffered++
	to.total++
	if len(to.buffer) < chunkSize {
		return nil
	}
	return w.flush(to)
}

func (w *Writer) flush(from *section) error {
	if from.buffered == 0 {
		return nil
	}
	next := &pendingChunk{}
	if len(w.compressing) == parallelChunks {
		next = w.compressing[0] // for its buffers
		if err := w.writeOldest(); err != nil {
			return err
		}
	}
	next.section = from
	next.count = from.buffered
	next.partitions = from.partitions
	next.data, from.buffer = from.buffer, next.data[:0]
	from.buffered = 0
	next.done.Go(func() { next.compressed = compressor().EncodeAll(next.data, next.compressed[:0]) })
	w.compressing = append(w.compressing, next)
	return nil
}

func (w *Writer) writeOldest() error {
	oldest := w.compressing[0]
	w.compressing = w.compressing[1:]
	oldest.done.Wait()
	written := chunk{Offset: w.size, Length: int64(len(oldest.compressed)), Count: oldest.count, Partitions: new(oldest.partitions)}
	oldest.section.chunks = append(oldest.section.chunks, written)
	return w.write(oldest.compressed)
}

func (w *Writer) write(data []byte) error {
	n, err := w.file.Write(data)
	w.size += int64(n)
	return err
}

// Finish completes the file, and returns a reader of it that is good until Close.
func (w *Writer) Finish(header Header) (*Reader, error) {
	for _, section := range []*section{&w.puts, &w.deletes, &w.claims} {
		if err := w.flush(section); err != nil {
			return nil, err
		}
	}
	for len(w.compressing) > 0 {
		if err := w.writeOldest(); err != nil {
			return nil, err
		}
	}
	chunks := slices.Concat(w.puts.chunks, w.deletes.chunks, w.claims.chunks)
	w.finished = &Reader{
		Ref:      Ref{Manifest: w.size, Puts: w.puts.total, Deletes: w.deletes.total},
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
