package bolt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"go.etcd.io/bbolt"

	"sluice/shared/record"
	"sluice/shared/store"
)

// A B-tree rewrites a page for each row that arrives out of order. So a Write only appends its batch to the
// table's journal, and the journal is merged into the rows, in key order, before the next read.
// The journal is deleted last, so a merge that was cut short is simply done again.
//
// A batch is stored under its number, from 1. For each change it holds the store.Op, and then the key
// and the new item, each prefixed with its length.

// mergeBytes bounds the memory of one of a merge's transactions.
const mergeBytes = 8 << 20

func batchKey(number uint32) []byte { return binary.BigEndian.AppendUint32(nil, number) }

func (c *tableState) appendToJournal(ctx context.Context, changes []store.Change) (store.Written, error) {
	if err := cmp.Or(ctx.Err(), c.info.CheckChanges(changes...)); err != nil || len(changes) == 0 {
		return store.Written{}, err
	}
	size := 0
	for _, change := range changes {
		size += len(change.Key) + len(change.After) + 6
	}
	batch := make([]byte, 0, size)
	for _, change := range changes {
		batch = append(batch, byte(change.Op))
		batch = record.AppendText(batch, change.Key)
		batch = record.AppendText(batch, string(change.After))
	}
	err := c.db.Batch(func(tx *bbolt.Tx) error {
		journal, err := c.bucket(tx).CreateBucketIfNotExists(journalBucket)
		if err != nil {
			return err
		}
		number, err := journal.NextSequence()
		if err != nil {
			return err
		}
		return journal.Put(batchKey(uint32(number)), batch)
	})
	if err != nil {
		return store.Written{}, fmt.Errorf("write to table %s: %w", c.name, err)
	}
	return store.Written{Units: c.info.WriteUnits(changes...)}, nil
}

func cutBytes(encoded []byte) (text, rest []byte) {
	length, width := binary.Uvarint(encoded)
	return encoded[width:][:length], encoded[width:][length:]
}

func cutChange(batch []byte) (op store.Op, key, item, rest []byte) {
	key, rest = cutBytes(batch[1:])
	item, rest = cutBytes(rest)
	return store.Op(batch[0]), key, item, rest
}

// position is where a change is in the journal.
type position struct{ batch, offset uint32 }

// mergeJournal applies the journal to the rows, and deletes it.
func (c *tableState) mergeJournal(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var positions []position
	err := view(ctx, c.db, func(tx *bbolt.Tx) error {
		journal := c.bucket(tx).Bucket(journalBucket)
		if journal != nil {
			positions = inKeyOrder(journal)
		}
		return nil
	})
	for err == nil && len(positions) > 0 {
		err = c.updateInfo(ctx, func(tx *bbolt.Tx, info *store.TableInfo) (err error) {
			positions, err = c.mergeSome(tx, info, positions)
			if err != nil || len(positions) > 0 {
				return err
			}
			return c.bucket(tx).DeleteBucket(journalBucket)
		})
	}
	return err
}

// inKeyOrder returns the positions of all changes. Those of one key keep their order.
func inKeyOrder(journal *bbolt.Bucket) (positions []position) {
	batches := make([][]byte, journal.Sequence()+1)
	for number := uint32(1); int(number) < len(batches); number++ {
		batch := journal.Get(batchKey(number))
		batches[number] = batch
		for rest := batch; len(rest) > 0; _, _, _, rest = cutChange(rest) {
			positions = append(positions, position{batch: number, offset: uint32(len(batch) - len(rest))})
		}
	}
	slices.SortFunc(positions, func(a, b position) int {
		keyA, _ := cutBytes(batches[a.batch][a.offset+1:])
		keyB, _ := cutBytes(batches[b.batch][b.offset+1:])
		return cmp.Or(bytes.Compare(keyA, keyB), cmp.Compare(a.batch, b.batch))
	})
	return positions
}

func (c *tableState) mergeSome(tx *bbolt.Tx, info *store.TableInfo, positions []position) (rest []position, err error) {
	journal, rows := c.bucket(tx).Bucket(journalBucket), c.rows(tx)
	rows.FillPercent = 0.9
	size := func(key, item []byte) int64 {
		return int64(info.Size(store.Row{Key: string(key), Item: record.Item(item)}))
	}
	// Each change may also dirty a page of its own, which is charged in part.
	for used := 0; len(positions) > 0 && used < mergeBytes && err == nil; positions = positions[1:] {
		op, key, item, _ := cutChange(journal.Get(batchKey(positions[0].batch))[positions[0].offset:])
		used += len(item) + 512
		old, exists := lookUp(rows, key)
		if exists {
			info.Rows--
			info.Bytes -= size(key, old)
		}
		if op == store.Delete {
			err = rows.Delete(key)
		} else {
			info.Rows++
			info.Bytes += size(key, item)
			err = rows.Put(key, item)
		}
	}
	return positions, err
}
