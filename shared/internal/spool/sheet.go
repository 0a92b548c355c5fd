package spool

import (
	"context"
	"iter"
	"slices"
	"sort"
)

// Sheet is the rows of one sheet in a File, which other sheets may share. Rows are found by their Index.
type Sheet struct {
	file   *File
	blocks []blockRef
}

// NewSheet starts a sheet without rows.
func (f *File) NewSheet() *Sheet { return &Sheet{file: f} }

// Append stores the sheet's next block.
func (s *Sheet) Append(block Block) error {
	ref, err := s.file.write(block)
	if err != nil {
		return err
	}
	s.blocks = append(s.blocks, ref)
	return nil
}

// Len returns how many rows the sheet has.
func (s *Sheet) Len() int {
	if len(s.blocks) == 0 {
		return 0
	}
	return s.blocks[len(s.blocks)-1].End
}

// Blocks yields the blocks that hold the rows from first up to end.
func (s *Sheet) Blocks(ctx context.Context, first, end int) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		for _, ref := range s.blocks[s.blockOf(first):] {
			if ref.First >= end || first >= end {
				return
			}
			block, err := s.file.read(ref)
			if err == nil {
				err = ctx.Err()
			}
			if !yield(block, err) || err != nil {
				return
			}
		}
	}
}

// Rows yields the rows from first up to end. The row and its slices are reused, and its cells are not to be changed.
func (s *Sheet) Rows(ctx context.Context, first, end int) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		var reused Row
		for block, err := range s.Blocks(ctx, first, end) {
			if err != nil {
				yield(nil, err)
				return
			}
			for row := range block.RowsInto(&reused) {
				if row.Index >= end {
					return
				}
				if row.Index >= first && !yield(row, nil) {
					return
				}
			}
		}
	}
}

// Except is Rows without those from skipFirst up to skipEnd.
func (s *Sheet) Except(ctx context.Context, first, end, skipFirst, skipEnd int) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		for _, span := range [][2]int{{first, min(skipFirst, end)}, {max(skipEnd, first), end}} {
			for row, err := range s.Rows(ctx, span[0], span[1]) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// Head returns copies of the rows at the start of a range. To bound memory it takes two blocks at most.
func (s *Sheet) Head(first, end int) ([]Row, error) {
	var rows []Row
	at := s.blockOf(first)
	for _, ref := range s.blocks[at:min(at+2, len(s.blocks))] {
		if ref.First >= end {
			break
		}
		block, err := s.file.read(ref)
		if err != nil {
			return nil, err
		}
		rows = append(rows, block.Copy(first, end)...)
	}
	return rows, nil
}

// Tail is Head for the rows at the end of a range.
func (s *Sheet) Tail(first, end int) ([]Row, error) {
	if first >= end {
		return nil, nil
	}
	lastButOne := s.blocks[max(s.blockOf(end-1)-1, 0)]
	return s.Head(max(first, lastButOne.First), end)
}

// PastFirstBlock reports whether the first block ends before that index, and another follows.
func (s *Sheet) PastFirstBlock(index int) bool {
	return len(s.blocks) > 1 && index >= s.blocks[1].First
}

// IndexOf returns the index of the first row that has that Number or a higher one.
func (s *Sheet) IndexOf(number int) (int, error) {
	at := slices.IndexFunc(s.blocks, func(ref blockRef) bool { return ref.LastNumber >= number })
	if at < 0 {
		return s.Len(), nil
	}
	block, err := s.file.read(s.blocks[at])
	if err != nil {
		return 0, err
	}
	index := block.First
	for row := range block.Rows() {
		if row.Number < number {
			index++
		}
	}
	return index, nil
}

func (s *Sheet) blockOf(index int) int {
	return sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].End > index })
}
