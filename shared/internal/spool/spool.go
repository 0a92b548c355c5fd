// Package spool keeps rows of cells in a temporary file, in blocks.
package spool

import (
	"encoding/binary"
	"iter"
	"strings"

	"sluice/shared/format"
	"sluice/shared/record"
)

const (
	// blockRows is how many rows a block has at least, unless it is the last or its rows are huge.
	blockRows = 256
	blockSize = 128 << 10
	// maxWeight bounds the memory that a block takes, also once its cells are laid out.
	maxWeight  = 4 << 20
	cellWeight = 9
)

// Extent says which rows a block holds: the indexes from First up to End.
type Extent struct{ First, End, LastNumber int }

// Block is a run of encoded rows. It never changes, so cells can point into it.
// A cell is its kind, its length and its text. A run of empty cells is the kind Empty and their count.
type Block struct {
	Extent
	data []byte
}

// Builder gathers rows into blocks.
type Builder struct {
	block Block
	cells int
	// cleared is reused from row to row, and positions counts from 0.
	cleared, positions []int
}

// Add appends the row, unless it is blank, and reports whether the block is full.
func (b *Builder) Add(row format.Row) (full bool) {
	data := binary.AppendUvarint(b.block.data, uint64(row.Number))
	data = record.AppendText(data, row.Fault)
	data = binary.AppendUvarint(data, uint64(len(row.Cells)))
	b.cleared = append(b.cleared[:0], row.Cleared...)
	next := 0 // the first position that is not yet encoded
	for _, position := range b.positionsOf(row) {
		cell := row.Cells[position]
		if mayNeedTrimming(cell.Text) {
			hadText := cell.Text != ""
			cell = trim(cell)
			if hadText && cell.Kind == format.Empty {
				b.cleared = append(b.cleared, position)
			}
		}
		if cell.Kind != format.Empty {
			data = appendEmpty(data, position-next)
			data = append(appendCellStart(data, cell.Kind, len(cell.Text)), cell.Text...)
			next = position + 1
		}
	}
	if next == 0 && row.Fault == "" {
		return false
	}
	data = appendEmpty(data, len(row.Cells)-next)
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

// positionsOf returns the positions at which the row may have a cell.
func (b *Builder) positionsOf(row format.Row) []int {
	if row.Filled != nil {
		return row.Filled
	}
	for len(b.positions) < len(row.Cells) {
		b.positions = append(b.positions, len(b.positions))
	}
	return b.positions[:len(row.Cells)]
}

func appendEmpty(data []byte, cells int) []byte {
	if cells == 0 {
		return data
	}
	return appendCellStart(data, format.Empty, cells)
}

func appendCellStart(data []byte, kind format.Kind, length int) []byte {
	if length < 0x80 { // a varint of one byte, written in place for speed
		return append(data, byte(kind), byte(length))
	}
	return binary.AppendUvarint(append(data, byte(kind)), uint64(length))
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
func (b Block) Rows() iter.Seq[*Row] { return b.RowsInto(&Row{}) }

// RowsInto is Rows with a row that serves for many blocks, since a wide one is costly to make. Nothing else may change its cells.
func (b Block) RowsInto(row *Row) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		rest := record.UnsafeString(b.data)
		for row.Index = b.First; row.Index < b.End; row.Index++ {
			rest = row.decode(rest)
			if !yield(row) {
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
