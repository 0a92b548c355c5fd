package plan

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"sluice/shared/changeset"
	"sluice/shared/scratch"
)

const (
	partitions = changeset.Partitions
	// Partitions share files, each of which can go as soon as its own have been compared.
	partitionsInFile = 16
	blockSize        = 16 << 10
	// Compressing takes longer than writing, so it starts only once a spill is large enough for the disk to matter.
	compressAfter = 256 << 20
)

// spill sorts entries into partitions by key, so that one partition at a time
// fits in memory. Each keeps its order. A small spill never touches the disk.
type spill struct {
	dir     string
	keyless bool

	// count is the number of entries, markers aside.
	count int
	// written is the number of bytes that have gone to the files.
	written    int64
	files      [partitions / partitionsInFile]spillFile
	partitions [partitions]partition
	compressed []byte
}

type spillFile struct {
	file *os.File
	size int64
}

type partition struct {
	blocks []block
	// tail holds the entries that are in no block yet.
	tail []byte
}

// block is where some entries are in their partition's file.
type block struct {
	offset       int64
	length       int
	isCompressed bool
}

func (s *spill) add(e *entry) error {
	if !e.op.isMarker() {
		s.count++
	}
	key := e.key
	if s.keyless {
		key = key[:min(len(key), contentKeyLength)] // identical rows must meet
	}
	index := changeset.PartitionOf(key)
	p := &s.partitions[index]
	p.tail = e.append(p.tail)
	if len(p.tail) < blockSize {
		return nil
	}
	return s.writeBlock(p, &s.files[index/partitionsInFile])
}

func (s *spill) writeBlock(p *partition, to *spillFile) error {
	if to.file == nil {
		file, err := os.CreateTemp(s.dir, "spill-")
		if err != nil {
			return err
		}
		to.file = file
	}
	data := p.tail
	isCompressed := s.written >= compressAfter
	if isCompressed {
		s.compressed = s2.EncodeSnappy(s.compressed[:cap(s.compressed)], p.tail)
		data = s.compressed
	}
	if _, err := to.file.Write(data); err != nil {
		return err
	}
	p.blocks = append(p.blocks, block{offset: to.size, length: len(data), isCompressed: isCompressed})
	to.size += int64(len(data))
	s.written += int64(len(data))
	p.tail = p.tail[:0]
	if cap(p.tail) > 2*blockSize {
		p.tail = nil // or large items would leave a large buffer in every partition
	}
	return nil
}

// each yields a partition's entries in the order in which they were added.
func (s *spill) each(index int, yield func(entry) error) error {
	file := s.files[index/partitionsInFile].file
	for _, block := range s.partitions[index].blocks {
		entries, err := block.read(file)
		if err != nil {
			return fmt.Errorf("read back %s: %w", file.Name(), err)
		}
		if err := eachEntry(unsafeString(entries), yield); err != nil {
			return err
		}
	}
	return eachEntry(string(s.partitions[index].tail), yield)
}

func (b block) read(file *os.File) ([]byte, error) {
	data := make([]byte, b.length)
	if _, err := file.ReadAt(data, b.offset); err != nil {
		return nil, err
	}
	if b.isCompressed {
		return s2.Decode(nil, data)
	}
	return data, nil
}

// release frees the disk of the partitions before that one, which cannot be read again.
func (s *spill) release(before int) {
	for i := range before / partitionsInFile {
		scratch.Discard(s.files[i].file)
		s.files[i].file = nil
	}
}

func (s *spill) close() { s.release(partitions) }

// unsafeString spares a copy of bytes that stay as they are for as long as the text is in use.
func unsafeString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
