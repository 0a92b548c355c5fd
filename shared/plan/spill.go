package plan

import (
	"sluice/shared/changeset"
	"sluice/shared/record"
	"sluice/shared/scratch"
)

const (
	partitions = changeset.Partitions
	// Partitions share files, each of which can go as soon as its own have been compared.
	partitionsInFile = 16
	blockSize        = 16 << 10
	files            = partitions / partitionsInFile
	compressFrom     = 256 << 20
)

// spill sorts entries into partitions by key, so that one partition at a time
// fits in memory. Each keeps its order. A small spill never touches the disk.
type spill struct {
	keyless bool

	// count is the number of entries, markers aside.
	count      int
	files      [files]scratch.BlockFile
	partitions [partitions]partition
}

func newSpill(dir string, keyless bool) *spill {
	s := &spill{keyless: keyless}
	for i := range s.files {
		s.files[i] = scratch.BlockFile{Dir: dir, CompressFrom: compressFrom / files}
	}
	return s
}

type partition struct {
	blocks []scratch.BlockRef
	// tail holds the entries that are in no block yet.
	tail []byte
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
	return p.writeBlock(&s.files[index/partitionsInFile])
}

func (p *partition) writeBlock(to *scratch.BlockFile) error {
	block, err := to.Append(p.tail)
	if err != nil {
		return err
	}
	p.blocks = append(p.blocks, block)
	p.tail = p.tail[:0]
	if cap(p.tail) > 2*blockSize {
		p.tail = nil // or large items would leave a large buffer in every partition
	}
	return nil
}

// each yields a partition's entries in the order in which they were added.
func (s *spill) each(index int, yield func(entry) error) error {
	file := &s.files[index/partitionsInFile]
	for _, block := range s.partitions[index].blocks {
		entries, err := file.Read(block)
		if err != nil {
			return err
		}
		if err := eachEntry(record.UnsafeString(entries), yield); err != nil {
			return err
		}
	}
	return eachEntry(string(s.partitions[index].tail), yield)
}

// release frees the disk of the partitions before that one, which cannot be read again.
func (s *spill) release(before int) {
	for i := range before / partitionsInFile {
		_ = s.files[i].Close() // what is left goes with its folder
	}
}

func (s *spill) close() { s.release(partitions) }
