package plan

import (
	"encoding/binary"

	"sluice/shared/changeset"
	"sluice/shared/record"
	"sluice/shared/store"
)

// op is what an entry asks for.
type op uint8

const (
	opPut    op = iota // become this row
	opUpsert           // set the file's columns
	opInsert           // only if the key is new
	opUpdate           // only if it is not
	opDelete           // delete it
	opRevert           // undo a change, as far as nobody has set those attributes since

	// The rest are markers: they say something of a key, and stand for no record.
	markKeep      // never delete this key: its row was rejected or left out
	markClaimed   // a newer file has named this key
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
	// expected is what the change that opRevert undoes left, and item what it found. Either may be empty, for no row.
	expected record.Item
	// claim belongs to markClaimed.
	claim *claim
}

func (e *entry) saysTheSameAs(other entry) bool {
	// A new row lacks a column whether or not the record mentions it.
	return e.op == other.op && e.item == other.item && (e.op == opInsert || e.unmentioned == other.unmentioned)
}

// planned returns a change or a claim with what the record sets.
func (e *entry) planned(change store.Change) changeset.Entry {
	if e.op == opPut || e.op == opDelete || e.op == opRevert {
		return changeset.Entry{Change: change, Effect: changeset.SetRow}
	}
	return changeset.Entry{Change: change, Effect: changeset.SetColumns, Unmentioned: string(e.unmentioned)}
}

func (e *entry) append(block []byte) []byte {
	block = record.AppendText(block, e.key)
	block = append(block, byte(e.op))
	block = binary.AppendUvarint(block, uint64(e.part))
	block = binary.AppendUvarint(block, uint64(e.number))
	block = binary.AppendUvarint(block, uint64(e.ordinal))
	block = record.AppendText(block, string(e.item))
	block = record.AppendText(block, string(e.unmentioned))
	if e.op == markClaimed {
		block = e.claim.append(block)
	}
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
		if e.op == markClaimed {
			e.claim, block = cutClaim(block)
		}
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
