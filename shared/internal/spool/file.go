package spool

import "sluice/shared/scratch"

const compressFrom = 256 << 20

// File holds the blocks of sheets. It and its sheets are for one goroutine at a time.
type File struct {
	blocks scratch.BlockFile
}

// NewFile returns a File that makes its temporary file in dir when it needs one.
func NewFile(dir string) *File {
	return &File{blocks: scratch.BlockFile{Dir: dir, CompressFrom: compressFrom}}
}

// blockRef finds a block in its file.
type blockRef struct {
	Extent
	stored scratch.BlockRef
}

func (f *File) write(block Block) (blockRef, error) {
	stored, err := f.blocks.Append(block.data)
	return blockRef{Extent: block.Extent, stored: stored}, err
}

func (f *File) read(ref blockRef) (Block, error) {
	data, err := f.blocks.Read(ref.stored)
	return Block{Extent: ref.Extent, data: data}, err
}

// Close removes the temporary file.
func (f *File) Close() error { return f.blocks.Close() }
