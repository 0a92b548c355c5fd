package plan

import (
	"encoding/binary"

	"sluice/shared/record"
)

// op is what an entry asks for.
type op uint8

const (
	opPut    op = iota // become this row
	opUpsert           // set the file's columns
	opInsert           // only if the key is new
	opUpdate           // only if it is not
	opDelete           // delete it
	opRevert           // undo an update, if nobody has changed those attributes since

	// The rest are markers: they say something of a key, and stand for no record.
	markKeep      // never delete this key: its row was rejected or left out
	markClaimed   // leave this key alone: a newer file has named it
	markFormerKey // a record of the file had this key before its column was retyped
)

func (o op) isMarker() bool { return o >= markKeep }

// entry is a row of the file or of the table.
type entry struct {
	key          string
	op           op
	part, number int
	// ordinal counts the file's records, of which several can share a line of JSON or XML.
	ordinal int
	item    record.Item
	// unmentioned are the file's columns that this record says nothing of.
	unmentioned columnSet
	// expected is what a rollback must still find in a table that others write to.
	expected record.Item
}

func (e *entry) append(block []byte) []byte {
	block = record.AppendText(block, e.key)
	block = append(block, byte(e.op))
	block = binary.AppendUvarint(block, uint64(e.part))
	block = binary.AppendUvarint(block, uint64(e.number))
	block = binary.AppendUvarint(block, uint64(e.ordinal))
	block = record.AppendText(block, string(e.item))
	block = record.AppendText(block, string(e.unmentioned))
	return record.AppendText(block, string(e.expected))
}

func eachEntry(block string, yield func(entry) error) error {
	for block != "" {
		var e entry
		e.key, block = record.CutText(block)
		e.op = op(block[0])
		e.part, block = record.CutUvarint(block[1:])
		e.number, block = record.CutUvarint(block)
		e.ordinal, block = record.CutUvarint(block)
		e.item, block = cutText[record.Item](block)
		e.unmentioned, block = cutText[columnSet](block)
		e.expected, block = cutText[record.Item](block)
		if err := yield(e); err != nil {
			return err
		}
	}
	return nil
}

func cutText[T ~string](encoded string) (T, string) {
	text, rest := record.CutText(encoded)
	return T(text), rest
}

// columnSet has a bit for each index of a column.
type columnSet string

// columnSetOf takes the indexes in ascending order.
func columnSetOf(indexes []int) columnSet {
	if len(indexes) == 0 {
		return ""
	}
	bits := make([]byte, indexes[len(indexes)-1]/8+1)
	for _, i := range indexes {
		bits[i/8] |= 1 << (i % 8)
	}
	return columnSet(bits)
}

func (s columnSet) has(i int) bool { return i/8 < len(s) && s[i/8]&(1<<(i%8)) != 0 }

func (s columnSet) intersect(other columnSet) columnSet {
	bits := make([]byte, min(len(s), len(other)))
	for i := range bits {
		bits[i] = s[i] & other[i]
	}
	return columnSet(bits)
}
