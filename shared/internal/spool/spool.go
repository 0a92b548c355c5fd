// Package spool keeps rows of cells in a temporary file, in compressed blocks.
package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"sluice/shared/format"
	"sluice/shared/record"
	"sluice/shared/schema"
)

const (
	// blockRows is how many rows a block has at least, unless it is the last or its rows are huge.
	blockRows = 256
	blockSize = 128 << 10
	// maxWeight bounds the memory that a block takes, also once its cells are laid out.
	maxWeight  = 4 << 20
	cellWeight = 8
)

// Row is a row with its cells trimmed; one that held only spaces counts as Cleared.
// Index counts the rows that are not blank, from 0.
type Row struct {
	format.Row
	Index int
}

// Cell returns the cell at that position, or an empty one if the row has none there.
func (r *Row) Cell(position int) format.Cell {
	if position < 0 || position >= len(r.Cells) {
		return format.Cell{}
	}
	return r.Cells[position]
}

// Texts returns the cells as a person would see them.
func (r *Row) Texts() []string {
	texts := make([]string, len(r.Cells))
	for i, cell := range r.Cells {
		texts[i] = schema.CellText(cell)
	}
	return texts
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
	// cleared is reused from row to row.
	cleared []int
}

// Add appends the row, unless it is blank, and reports whether the block is full.
func (b *Builder) Add(row format.Row) (full bool) {
	data := binary.AppendUvarint(b.block.data, uint64(row.Number))
	data = record.AppendText(data, row.Fault)
	data = binary.AppendUvarint(data, uint64(len(row.Cells)))
	b.cleared = append(b.cleared[:0], row.Cleared...)
	blank := row.Fault == ""
	for position, cell := range row.Cells {
		if mayNeedTrimming(cell.Text) {
			hadText := cell.Text != ""
			cell = trim(cell)
			if hadText && cell.Kind == format.Empty {
				b.cleared = append(b.cleared, position)
			}
		}
		data = append(data, byte(cell.Kind))
		if cell.Kind != format.Empty {
			data = record.AppendText(data, cell.Text)
			blank = false
		}
	}
	if blank {
		return false
	}
	data = binary.AppendUvarint(data, uint64(len(b.cleared)))
	for _, position := range b.cleared {
		data = binary.AppendUvarint(data, uint64(position))
	}
	b.block.data = data
	b.block.LastNumber = row.Number
	b.block.End++
	b.cells += len(row.Cells)
	hasEnough := b.block.End-b.block.First >= blockRows && len(data) >= blockSize
	return hasEnough || len(data)+b.cells*cellWeight >= maxWeight
}

// Len returns how many rows have been added, those of earlier blocks included. A blank row does not count.
func (b *Builder) Len() int { return b.block.End }

// mayNeedTrimming is false for text that starts and ends with visible ASCII, and does not end with a quote.
func mayNeedTrimming(text string) bool {
	if text == "" {
		return true
	}
	first, last := text[0], text[len(text)-1]
	return first < '!' || first > '~' || last <= '"' || last > '~'
}

func trim(cell format.Cell) format.Cell {
	if cell.Kind != format.Untyped && cell.Kind != format.String {
		return cell
	}
	text := strings.TrimSpace(cell.Text)
	// Exports write ="00123" so that a spreadsheet keeps the zeros.
	if cell.Kind == format.Untyped && strings.HasPrefix(text, `="`) && strings.IndexByte(text[2:], '"') == len(text)-3 && len(text) > 2 {
		cell.Kind = format.String
		text = strings.TrimSpace(text[2 : len(text)-1])
	}
	if text == "" {
		return format.Cell{}
	}
	return format.Cell{Kind: cell.Kind, Text: text}
}

// Take returns the block so far, which may have no rows, and starts the next.
func (b *Builder) Take() Block {
	block := b.block
	b.block = Block{Extent: Extent{First: block.End, End: block.End}, data: make([]byte, 0, len(block.data)*9/8)}
	b.cells = 0
	return block
}

// Rows yields the block's rows. The row and its slices are reused.
func (b Block) Rows() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		var row Row
		rest := unsafe.String(unsafe.SliceData(b.data), len(b.data))
		for row.Index = b.First; row.Index < b.End; row.Index++ {
			rest = row.decode(rest)
			if !yield(&row) {
				return
			}
		}
	}
}

// Copy returns copies of the block's rows whose indexes are from first up to end.
func (b Block) Copy(first, end int) []Row {
	var rows []Row
	for row := range b.Rows() {
		if row.Index >= first && row.Index < end {
			rows = append(rows, row.Clone())
		}
	}
	return rows
}

// Clone returns a row that stays valid when this one is reused.
func (r *Row) Clone() Row {
	clone := *r
	clone.Cells = slices.Clone(r.Cells)
	clone.Cleared = slices.Clone(r.Cleared)
	return clone
}

// decode takes one row off the front of data, and returns the rest.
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
		case data[1] < 0x80: // a length of one byte, read in place for speed
			end := 2 + int(data[1])
			cell.Text, data = data[2:end], data[end:]
		default:
			cell.Text, data = record.CutText(data[1:])
		}
	}
	r.Cells = cells
	count, data = record.CutUvarint(data)
	r.Cleared = r.Cleared[:0]
	for range count {
		var position int
		position, data = record.CutUvarint(data)
		r.Cleared = append(r.Cleared, position)
	}
	return data
}

// File holds blocks. The zero File has none, and makes its temporary file in Dir when it needs one.
// It and its sheets are for one goroutine at a time.
type File struct {
	Dir    string
	file   *os.File
	size   int64
	packed []byte
}

// blockRef finds a block in its file.
type blockRef struct {
	Extent
	offset int64
	size   int
}

func (f *File) write(block Block) (blockRef, error) {
	if f.file == nil {
		file, err := os.CreateTemp(f.Dir, "rows-")
		if err != nil {
			return blockRef{}, err
		}
		f.file = file
	}
	f.packed = s2.Encode(f.packed[:cap(f.packed)], block.data)
	ref := blockRef{Extent: block.Extent, offset: f.size, size: len(f.packed)}
	f.size += int64(len(f.packed))
	_, err := f.file.Write(f.packed)
	return ref, err
}

func (f *File) read(ref blockRef) (Block, error) {
	packed := f.packed[:ref.size]
	if _, err := f.file.ReadAt(packed, ref.offset); err != nil {
		return Block{}, fmt.Errorf("read the temporary copy of the rows: %w", err)
	}
	data, err := s2.Decode(nil, packed)
	return Block{Extent: ref.Extent, data: data}, err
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
