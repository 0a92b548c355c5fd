package scratch

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/klauspost/compress/s2"
)

// writeSize makes writes large and aligned, which lets the system cache them in large pages at a fraction of the cost.
const writeSize = 128 << 10

// BlockFile is a temporary file of blocks of bytes, which is made when the first is added. One goroutine uses it at a time.
type BlockFile struct {
	Dir string
	// CompressFrom is the size from which blocks are compressed. That takes longer than writing them,
	// and only a large file needs it to fit in temporary storage.
	CompressFrom int64

	file       *os.File
	writer     *bufio.Writer
	size       int64
	compressed []byte
}

// BlockRef finds a block in its file.
type BlockRef struct {
	offset int64
	length int
}

// Append adds a block.
func (f *BlockFile) Append(data []byte) (BlockRef, error) {
	if f.file == nil {
		file, err := os.CreateTemp(f.Dir, "blocks-")
		if err != nil {
			return BlockRef{}, err
		}
		f.file = file
		f.writer = bufio.NewWriterSize(file, writeSize)
	}
	if f.size >= f.CompressFrom {
		f.compressed = s2.EncodeSnappy(f.compressed[:cap(f.compressed)], data)
		data = f.compressed
	}
	ref := BlockRef{offset: f.size, length: len(data)}
	f.size += int64(len(data))
	_, err := f.writer.Write(data)
	return ref, err
}

// Read returns a new copy of a block.
func (f *BlockFile) Read(ref BlockRef) ([]byte, error) {
	if err := f.writer.Flush(); err != nil {
		return nil, err
	}
	data := make([]byte, ref.length)
	_, err := f.file.ReadAt(data, ref.offset)
	if err == nil && ref.offset >= f.CompressFrom {
		data, err = s2.Decode(nil, data)
	}
	if err != nil {
		return nil, fmt.Errorf("read back a temporary file: %w", err)
	}
	return data, nil
}

// Close removes the file, if there is one.
func (f *BlockFile) Close() error {
	file := f.file
	f.file, f.writer = nil, nil
	if file == nil {
		return nil
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
