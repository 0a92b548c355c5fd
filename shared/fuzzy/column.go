package fuzzy

import (
	"slices"
	"strings"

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
	ids        map[string]uint32
	vocabulary []string
	words      []uint32 // the ids of every document's words, end to end
	starts     []uint32 // by document, in words
}

func newColumnBuilder() *columnBuilder {
	return &columnBuilder{ids: map[string]uint32{}, starts: []uint32{0}}
}

func (b *columnBuilder) add(words []word) {
	for i := range words {
		id, known := b.ids[words[i].text]
		if !known {
			id = uint32(len(b.vocabulary))
			text := strings.Clone(words[i].text)
			b.ids[text] = id
			b.vocabulary = append(b.vocabulary, text)
		}
		b.words = append(b.words, id)
	}
	b.starts = append(b.starts, uint32(len(b.words)))
}

func (b *columnBuilder) wordsOf(document uint32) []uint32 {
	return b.words[b.starts[document]:b.starts[document+1]]
}

// write writes the sections that readColumn reads. order has the document at each position.
func (b *columnBuilder) write(out *sectionWriter, order []uint32) {
	b.writeText(out)
	out.lists(b.exactTable())
	out.lists(nearTable(b.vocabulary))
	out.lists(b.wordsByPosition(order))
	out.integers(b.signatures(order))
	out.lists(b.postings(order))
}

func (b *columnBuilder) writeText(out *sectionWriter) {
	var text []byte
	starts := []uint32{0}
	for _, w := range b.vocabulary {
		text = append(text, w...)
		starts = append(starts, uint32(len(text)))
	}
	out.bytes(text)
	out.integers(starts)
}

func (b *columnBuilder) exactTable() (starts, ids []uint32) {
	buckets := len(b.vocabulary) + 1
	return groupItems(buckets, func(add func(list, item uint32)) {
		for id, text := range b.vocabulary {
			add(bucketOf(xxh3.HashString(text), buckets), uint32(id))
		}
	})
}

func (b *columnBuilder) wordsByPosition(order []uint32) (starts, ids []uint32) {
	starts = make([]uint32, 1, len(b.starts))
	ids = make([]uint32, 0, len(b.words))
	for _, document := range order {
		ids = append(ids, b.wordsOf(document)...)
		starts = append(starts, uint32(len(ids)))
	}
	return starts, ids
}

func (b *columnBuilder) signatures(order []uint32) []uint32 {
	signatures := make([]uint32, len(order))
	for position, document := range order {
		for _, id := range b.wordsOf(document) {
			signatures[position] |= signatureBit(int(id))
		}
	}
	return signatures
}

func (b *columnBuilder) postings(order []uint32) (starts, positions []uint32) {
	return groupItems(len(b.vocabulary), func(add func(list, item uint32)) {
		for position, document := range order {
			ids := b.wordsOf(document)
			for i, id := range ids {
				if slices.Index(ids, id) == i {
					add(id, uint32(position))
				}
			}
		}
	})
}
