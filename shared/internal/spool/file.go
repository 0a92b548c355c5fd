package spool

import (
	"errors"
	"fmt"
	"os"

	"github.com/klauspost/compress/s2"
)

// uncompressedBytes is how much of a file is written as it is. Compression takes a fifth of the time
// of reading, and only a large file needs it to fit in temporary storage.
const uncompressedBytes = 256 << 20

// File holds blocks. The zero File has none, and makes its temporary file in Dir when it needs one.
// It and its sheets are for one goroutine at a time.
type File struct {
	Dir        string
	file       *os.File
	size       int64
	compressed []byte
}

// blockRef finds a block in its file.
type blockRef struct {
	Extent
	offset int64
	size   int
}

func (r blockRef) isCompressed() bool { return r.offset >= uncompressedBytes }

func (f *File) write(block Block) (blockRef, error) {
	if f.file == nil {
		file, err := os.CreateTemp(f.Dir, "rows-")
		if err != nil {
			return blockRef{}, err
		}
		f.file = file
	}
	ref := blockRef{Extent: block.Extent, offset: f.size}
	data := block.data
	if ref.isCompressed() {
		f.compressed = s2.EncodeSnappy(f.compressed[:cap(f.compressed)], data)
		data = f.compressed
	}
	ref.size = len(data)
	f.size += int64(len(data))
	_, err := f.file.WriteAt(data, ref.offset)
	return ref, err
}

func (f *File) read(ref blockRef) (Block, error) {
	var data []byte
	if ref.isCompressed() {
		data = f.compressed[:ref.size]
	} else {
		data = make([]byte, ref.size)
	}
	_, err := f.file.ReadAt(data, ref.offset)
	if err == nil && ref.isCompressed() {
		data, err = s2.Decode(nil, data)
	}
	if err != nil {
		return Block{}, fmt.Errorf("read the temporary copy of the rows: %w", err)
	}
	return Block{Extent: ref.Extent, data: data}, nil
}

// Close removes the temporary file.
func (f *File) Close() error {
	file := f.file
	f.file = nil
	if file == nil {
		return nil
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
