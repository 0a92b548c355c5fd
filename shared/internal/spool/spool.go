// Package spool keeps rows of cells in a temporary file, in compressed blocks.
package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"sluice/shared/format"
	"sluice/shared/record"
)

const (
	// BlockRows is how many rows a block has at least, unless it is the last or its rows are huge.
	BlockRows = 256
	blockSize = 128 << 10
	// maxWeight bounds the memory that a block takes, also once its cells are laid out.
	maxWeight  = 4 << 20
	cellWeight = 8
)

// Row is a row with its cells trimmed. Index counts the rows that are not blank, from 0.
type Row struct {
	format.Row
	Index int
}

// Extent says which rows a block holds: the indexes from First up to End.
type Extent struct{ First, End, LastNumber int }

// Block is a run of encoded rows. It never changes, so cells can point into it.
type Block struct {
	Extent
	data []byte
}

// Builder gathers rows into blocks.
type Builder struct {
	block Block
	cells int
}

// Add appends the row, unless it is blank, and reports whether the block is full.
func (b *Builder) Add(row format.Row) (full bool) {
	data := binary.AppendUvarint(b.block.data, uint64(row.Number))
	data = binary.AppendUvarint(record.AppendText(data, row.Fault), uint64(len(row.Cells)))
	blank := row.Fault == ""
	for _, cell := range row.Cells {
		if text := cell.Text; text == "" || text[0]-'!' > '~'-'!' || text[len(text)-1]-'#' > '~'-'#' {
			cell = tidy(cell)
		}
		if data = append(data, byte(cell.Kind)); cell.Kind != format.Empty {
			data, blank = record.AppendText(data, cell.Text), false
		}
	}
	if blank {
		return false
	}
	b.block.data, b.block.LastNumber = data, row.Number
	b.block.End++
	b.cells += len(row.Cells)
	return b.block.End-b.block.First >= BlockRows && len(data) >= blockSize || len(data)+b.cells*cellWeight >= maxWeight
}

func tidy(cell format.Cell) format.Cell {
	if cell.Kind != format.Untyped && cell.Kind != format.String {
		return cell
	}
	text := strings.TrimSpace(cell.Text)
	// Exports write ="00123" so that a spreadsheet keeps the zeros.
	if cell.Kind == format.Untyped && strings.HasPrefix(text, `="`) && strings.IndexByte(text[2:], '"') == len(text)-3 && len(text) > 2 {
		cell.Kind, text = format.String, strings.TrimSpace(text[2:len(text)-1])
	}
	if text == "" {
		return format.Cell{}
	}
	return format.Cell{Kind: cell.Kind, Text: text}
}

// Take returns the block so far, which may have no rows, and starts the next.
func (b *Builder) Take() Block {
	block := b.block
	*b = Builder{block: Block{Extent{First: block.End, End: block.End}, make([]byte, 0, len(block.data)*9/8)}}
	return block
}

// Rows yields the block's rows. The row and its slice of cells are reused.
func (b Block) Rows() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		var row Row
		rest := unsafe.String(unsafe.SliceData(b.data), len(b.data))
		for row.Index = b.First; row.Index < b.End; row.Index++ {
			if rest = row.decode(rest); !yield(&row) {
				return
			}
		}
	}
}

func (r *Row) decode(data string) string {
	var count int
	r.Number, data = record.CutUvarint(data)
	r.Fault, data = record.CutText(data)
	count, data = record.CutUvarint(data)
	if cap(r.Cells) < count {
		r.Cells = make([]format.Cell, count)
	}
	cells := r.Cells[:count]
	for i := range cells {
		cell := &cells[i]
		cell.Kind = format.Kind(data[0])
		switch {
		case cell.Kind == format.Empty:
			cell.Text, data = "", data[1:]
		case data[1] < 0x80:
			end := 2 + int(data[1])
			cell.Text, data = data[2:end], data[end:]
		default:
			cell.Text, data = record.CutText(data[1:])
		}
	}
	r.Cells = cells
	return data
}

// File holds blocks. The zero File has none, and makes its temporary file in Dir when it needs one.
type File struct {
	Dir    string
	file   *os.File
	size   int64
	packed []byte
}

// Ref finds a block in its file.
type Ref struct {
	Extent
	offset int64
	size   int
}

// Write stores a block.
func (f *File) Write(block Block) (ref Ref, err error) {
	if f.file == nil {
		if f.file, err = os.CreateTemp(f.Dir, "rows-"); err != nil {
			return ref, err
		}
	}
	f.packed = s2.Encode(f.packed[:cap(f.packed)], block.data)
	ref = Ref{block.Extent, f.size, len(f.packed)}
	f.size += int64(len(f.packed))
	_, err = f.file.Write(f.packed)
	return ref, err
}

// Read fetches a block. Like Write, it is for one goroutine at a time.
func (f *File) Read(ref Ref) (Block, error) {
	packed := f.packed[:ref.size]
	if _, err := f.file.ReadAt(packed, ref.offset); err != nil {
		return Block{}, fmt.Errorf("read the temporary copy of the rows: %w", err)
	}
	data, err := s2.Decode(nil, packed)
	return Block{ref.Extent, data}, err
}

// Close removes the temporary file.
func (f *File) Close() error {
	file := f.file
	if f.file = nil; file == nil {
		return nil
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
