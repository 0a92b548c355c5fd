package fuzzy

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// column is a segment's index of one column. A word's id is its place in the column's vocabulary.
type column struct {
	text       []byte // the vocabulary, end to end
	textStarts packed // by id
	exact      lists  // a hash table of ids, by the word's text
	near       lists  // a hash table of ids, by the word's nearKeys
	words      lists  // by position: the ids of the document's words
	signatures packed // by position: the signatureBit of each of those
	postings   lists  // by id: the positions of the documents with the word, ascending
}

func readColumn(in *sectionReader) column {
	var c column
	c.text = in.bytes()
	c.textStarts = in.integers()
	c.exact = in.lists()
	c.near = in.lists()
	c.words = in.lists()
	c.signatures = in.integers()
	c.postings = in.lists()
	return c
}

func (c *column) textOf(id int) []byte { return c.text[c.textStarts.at(id):c.textStarts.at(id+1)] }

// frequency returns the number of documents with a word.
func (c *column) frequency(id int) int { return c.postings.bounds(id).len() }

func (c *column) find(text string) (id int, found bool) {
	bucket := c.exact.bounds(int(bucketOf(xxh3.HashString(text), c.exact.len())))
	for i := bucket.start; i < bucket.end; i++ {
		id := c.exact.items.at(i)
		if string(c.textOf(id)) == text {
			return id, true
		}
	}
	return 0, false
}

// postingsWithin returns the part of a word's postings that lies in a partition.
func (c *column) postingsWithin(id int, partition interval) interval {
	all := c.postings.bounds(id)
	if partition.len() == c.words.len() {
		return all
	}
	return interval{start: c.postings.items.search(all, partition.start), end: c.postings.items.search(all, partition.end)}
}

// signatureBit returns a word's bit in a signature, which is a small Bloom filter of a document's words.
func signatureBit(id int) uint32 { return 1 << (uint(id) % 32) }

func bucketOf(hash uint64, buckets int) uint32 { return uint32(hash >> 32 * uint64(buckets) >> 32) }

// columnBuilder collects one column of a Builder's documents.
type columnBuilder struct {
	// ids has each word's by its hash, which takes a third of the memory of a map of strings, and is faster.
	ids        map[uint64]uint32
	text       []byte   // the vocabulary, end to end
	textStarts []uint32 // by id
	words      []uint32 // the ids of every document's words, end to end
	starts     []uint32 // by document, in words
}

func newColumnBuilder(documents int) *columnBuilder {
	return &columnBuilder{ids: map[uint64]uint32{}, textStarts: []uint32{0}, starts: make([]uint32, 1, documents+1)}
}

func (b *columnBuilder) add(words []word) {
	for i := range words {
		hash := xxh3.HashString(words[i].text)
		id, known := b.ids[hash]
		if !known {
			id = uint32(len(b.ids))
			b.ids[hash] = id
			b.text = append(b.text, words[i].text...)
			b.textStarts = append(b.textStarts, uint32(len(b.text)))
		}
		b.words = append(b.words, id)
	}
	b.starts = append(b.starts, uint32(len(b.words)))
}

// write writes the sections that readColumn reads. order has the document at each position.
func (b *columnBuilder) write(out *sectionWriter, order []uint32) {
	b.ids = nil
	out.bytes(b.text)
	out.integers(b.textStarts)
	out.lists(b.hashTable(1, func(keys []uint64, text string) []uint64 { return append(keys, xxh3.HashString(text)) }))
	out.lists(b.hashTable(nearPrefix, nearKeys))
	b.reorder(order)
	out.lists(b.starts, b.words)
	out.integers(b.signatures())
	out.lists(b.postings())
}

func (b *columnBuilder) vocabularySize() int { return len(b.textStarts) - 1 }

func (b *columnBuilder) wordsOf(document int) []uint32 {
	return b.words[b.starts[document]:b.starts[document+1]]
}

// hashTable lists each word's id in the buckets of its keys.
func (b *columnBuilder) hashTable(bucketsPerWord int, appendKeys func([]uint64, string) []uint64) (starts, ids []uint32) {
	count := bucketsPerWord*b.vocabularySize() + 1
	buckets := make([]uint32, 0, count+b.vocabularySize())
	keyCounts := make([]uint8, b.vocabularySize())
	text := string(b.text)
	var keys []uint64
	for id := range keyCounts {
		keys = appendKeys(keys[:0], text[b.textStarts[id]:b.textStarts[id+1]])
		keyCounts[id] = uint8(len(keys))
		for _, key := range keys {
			buckets = append(buckets, bucketOf(key, count))
		}
	}
	return groupItems(count, func(add func(list, item uint32)) {
		rest := buckets
		for id, keyCount := range keyCounts {
			for _, bucket := range rest[:keyCount] {
				add(bucket, uint32(id))
			}
			rest = rest[keyCount:]
		}
	})
}

// reorder moves the documents to their positions.
func (b *columnBuilder) reorder(order []uint32) {
	starts := make([]uint32, 1, len(b.starts))
	words := make([]uint32, 0, len(b.words))
	for _, document := range order {
		words = append(words, b.wordsOf(int(document))...)
		starts = append(starts, uint32(len(words)))
	}
	b.starts = starts
	b.words = words
}

func (b *columnBuilder) signatures() []uint32 {
	signatures := make([]uint32, len(b.starts)-1)
	for position := range signatures {
		for _, id := range b.wordsOf(position) {
			signatures[position] |= signatureBit(int(id))
		}
	}
	return signatures
}

func (b *columnBuilder) postings() (starts, positions []uint32) {
	return groupItems(b.vocabularySize(), func(add func(list, item uint32)) {
		for position := range len(b.starts) - 1 {
			ids := b.wordsOf(position)
			for i, id := range ids {
				if !slices.Contains(ids[:i], id) {
					add(id, uint32(position))
				}
			}
		}
	})
}
