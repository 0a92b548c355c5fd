package dynamosim

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"sluice/shared/record"
	"sluice/shared/store"
)

// shardCount keeps a shard at some hundreds of rows in a table of ten million.
const (
	shardBits  = 14
	shardCount = 1 << shardBits
)

// position is a row's place in the order of a Scan.
type position struct {
	hash uint64 // of the partition key
	key  string // the partition key behind its length, then the sort key
}

func (p position) shard() int { return int(p.hash >> (64 - shardBits)) }

func startOf(shard int) position { return position{hash: uint64(shard) << (64 - shardBits)} }

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.hash, other.hash), strings.Compare(p.key, other.key))
}

func positionOf(key []store.Attribute, item record.Item) position {
	partition := item.Get(key[0].Name).Text
	text := record.AppendText(make([]byte, 0, 64), partition)
	if len(key) > 1 {
		text = append(text, item.Get(key[1].Name).Text...)
	}
	return position{xxh3.HashString(partition), string(text)}
}

type row struct {
	hash uint64 // spares a search from reading the text
	text string // a position's key behind its length, then the item
}

func (r row) item() record.Item {
	_, item := record.CutText(r.text)
	return record.Item(item)
}

func (r row) compare(at position) int {
	if r.hash != at.hash {
		return cmp.Compare(r.hash, at.hash)
	}
	own, _ := record.CutText(r.text)
	return strings.Compare(own, at.key)
}

// rows holds each shard in order of position. An empty item stands for a missing row, since every real one has a key.
type rows struct {
	shards       [shardCount][]row
	count, bytes int
}

func (r *rows) search(at position) (int, bool) {
	return slices.BinarySearchFunc(r.shards[at.shard()], at, row.compare)
}

func (r *rows) get(at position) record.Item {
	i, found := r.search(at)
	if found {
		return r.shards[at.shard()][i].item()
	}
	return ""
}

// set returns the item that was there, and the larger of the two sizes.
func (r *rows) set(at position, item record.Item) (old record.Item, size int) {
	shard := r.shards[at.shard()]
	i, found := r.search(at)
	end := i
	if found {
		old, end = shard[i].item(), i+1
	}
	var with []row
	if item != "" {
		with = []row{{at.hash, string(record.AppendText(make([]byte, 0, 64), at.key)) + string(item)}}
	}
	oldSize, size := old.Size(), item.Size()
	r.shards[at.shard()] = slices.Replace(shard, i, end, with...)
	r.count, r.bytes = r.count+len(with)-(end-i), r.bytes+size-oldSize
	return old, max(oldSize, size)
}

// after yields the items behind a position, up to a shard that it leaves out.
func (r *rows) after(start position, endShard int) iter.Seq[record.Item] {
	return func(yield func(record.Item) bool) {
		skip, found := r.search(start)
		if found {
			skip++
		}
		for _, shard := range r.shards[start.shard():endShard] {
			for _, row := range shard[skip:] {
				if !yield(row.item()) {
					return
				}
			}
			skip = 0
		}
	}
}
