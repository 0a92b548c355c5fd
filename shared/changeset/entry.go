package changeset

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"sluice/shared/record"
	"sluice/shared/store"
)

// Partitions is the number of parts into which keys are hashed. A plan is made one partition after another.
const Partitions = 256

// PartitionOf returns a key's partition. The hash is part of the stored format.
func PartitionOf(key string) int { return int(xxh3.HashString(key) % Partitions) }

// These ops change nothing. They record that a file named a key, or replaced a whole group.
const (
	ClaimKey   store.Op = 0x80
	ClaimGroup store.Op = 0x81
)

// Entry is a change or a claim, and what the file set under its key. A value is set also if it was there already.
// That is what a late file gives way to, and what undoing an earlier run leaves alone.
type Entry struct {
	store.Change
	Effect Effect
	// Unmentioned has a bit for each of the plan's Columns that the record says nothing of.
	Unmentioned string
	// Except are the attributes that the file left as a newer file had set them.
	Except []string
}

// Effect is what a file did with a key. The numbers are part of the stored format.
type Effect uint8

// The effects. Every entry of format 1 has SetRow.
const (
	SetRow        Effect = iota // set every attribute, or that there is no such row
	SetColumns                  // set the plan's Columns
	SetNothing                  // left the row as it was, or only gave its values their new types
	SkippedInsert               // set nothing, as the row was there
	SkippedUpdate               // set nothing, as the row was not there
)

func appendEntry(encoded []byte, entry *Entry) []byte {
	encoded = append(encoded, byte(entry.Op))
	encoded = record.AppendText(encoded, entry.Key)
	encoded = record.AppendText(encoded, string(entry.Before))
	encoded = record.AppendText(encoded, string(entry.After))
	encoded = append(encoded, byte(entry.Effect))
	encoded = record.AppendText(encoded, entry.Unmentioned)
	encoded = binary.AppendUvarint(encoded, uint64(len(entry.Except)))
	for _, name := range entry.Except {
		encoded = record.AppendText(encoded, name)
	}
	return encoded
}

func cutEntry(encoded string, version int) (Entry, string) {
	key, rest := record.CutText(encoded[1:])
	before, rest := record.CutText(rest)
	after, rest := record.CutText(rest)
	entry := Entry{Change: store.Change{Op: store.Op(encoded[0]), Key: key, Before: record.Item(before), After: record.Item(after)}}
	if version == 1 {
		return entry, rest
	}
	rest = cutEffect(&entry, rest)
	return entry, rest
}

// cutEffect decodes what follows an entry's change.
func cutEffect(entry *Entry, encoded string) (rest string) {
	entry.Effect = Effect(encoded[0])
	entry.Unmentioned, rest = record.CutText(encoded[1:])
	count, rest := record.CutUvarint(rest)
	for range count {
		var name string
		name, rest = record.CutText(rest)
		entry.Except = append(entry.Except, name)
	}
	return rest
}
