// Package changeset is the stored form of a plan: its changes, its counts, and the notes on rows that were not stored.
//
// The changes are one blob: compressed chunks, then a JSON manifest of those chunks.
// They are numbered through three sections: puts, deletes and claims.
package changeset

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"github.com/klauspost/compress/zstd"

	"sluice/shared/internal/columnar"
	"sluice/shared/record"
	"sluice/shared/store"
)

const formatVersion = 2

// Ref is what the ledger knows of a stored plan.
type Ref struct {
	Blob string `json:"blob"`
	// Manifest is the manifest's offset in the blob.
	Manifest int64 `json:"manifest"`
	Puts     int   `json:"puts"`
	Deletes  int   `json:"deletes"`
}

// Len returns the number of changes to write.
func (r Ref) Len() int { return r.Puts + r.Deletes }

type manifest struct {
	Version int     `json:"version"`
	Chunks  []chunk `json:"chunks"`
	Header
}

// Header is what holds for all of a plan's entries.
type Header struct {
	// Columns are the attributes that the file fills. Format 1 has none, nor has a rollback.
	Columns []string `json:"columns,omitempty"`
	// GroupColumns are the columns whose values make the keys of the ClaimGroup entries.
	GroupColumns []string `json:"within,omitempty"`
}

type chunk struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
	Count  int   `json:"count"`
	// Partitions is missing in format 1, where a chunk can hold any key.
	Partitions *partitionRange `json:"partitions,omitempty"`
}

// partitionRange has the lowest and the highest partition of some keys.
type partitionRange struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

func (c chunk) canHold(partition int) bool {
	return c.Partitions == nil || c.Partitions.First <= partition && partition <= c.Partitions.Last
}

// Reader reads a plan's changes. The zero Reader has none.
type Reader struct {
	Ref      Ref
	manifest manifest
	open     func(ctx context.Context, offset, length int64) (io.ReadCloser, error)
}

// Open reads the manifest of a stored plan. The error for an expired plan wraps store.ErrNotFound.
// A run that stored no plan has an empty one.
func Open(ctx context.Context, blobs store.Blobs, ref Ref) (*Reader, error) {
	r := &Reader{Ref: ref}
	if ref.Blob == "" {
		return r, nil
	}
	r.open = func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		return blobs.Open(ctx, ref.Blob, offset, length)
	}
	encoded, err := r.read(ctx, ref.Manifest, -1)
	if err == nil {
		err = json.Unmarshal(encoded, &r.manifest)
	}
	if r.manifest.Version > formatVersion {
		err = store.NewerFormat(r.manifest.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("open the plan %s: %w", ref.Blob, err)
	}
	return r, nil
}

func (r *Reader) read(ctx context.Context, offset, length int64) ([]byte, error) {
	body, err := r.open(ctx, offset, length)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data := bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))
	_, err = data.ReadFrom(body)
	return data.Bytes(), err
}

// Header returns what holds for all the entries.
func (r *Reader) Header() Header { return r.manifest.Header }

// All yields the puts and then the deletes.
func (r *Reader) All(ctx context.Context) iter.Seq2[store.Change, error] {
	return r.Between(ctx, 0, r.Ref.Len())
}

// Entries yields the puts, the deletes and then the claims.
func (r *Reader) Entries(ctx context.Context) iter.Seq2[Entry, error] {
	return r.entries(ctx, 0, math.MaxInt)
}

// Find returns the change of that key, or nil. It reads only the chunks that can hold it.
func (r *Reader) Find(ctx context.Context, key string) (*store.Change, error) {
	partition := PartitionOf(key)
	end := 0
	for _, chunk := range r.manifest.Chunks {
		start := end
		end += chunk.Count
		if !chunk.canHold(partition) {
			continue
		}
		for change, err := range r.Between(ctx, start, min(end, r.Ref.Len())) {
			if err != nil {
				return nil, err
			}
			if change.Key == key {
				return new(clone(change)), nil
			}
		}
	}
	return nil, nil
}

// clone lets the change's chunk go.
func clone(change store.Change) store.Change {
	change.Key = strings.Clone(change.Key)
	change.Before = record.Item(strings.Clone(string(change.Before)))
	change.After = record.Item(strings.Clone(string(change.After)))
	return change
}

// Sample returns the first few changes of each kind, as far as they come early in the plan.
func (r *Reader) Sample(ctx context.Context) ([]store.Change, error) {
	const ofEachKind, searched = 5, 5000
	puts := r.Between(ctx, 0, min(r.Ref.Puts, searched))
	deletes := r.Between(ctx, r.Ref.Puts, min(r.Ref.Len(), r.Ref.Puts+searched))
	var sample []store.Change
	taken := map[store.Op]int{}
	for _, section := range []iter.Seq2[store.Change, error]{puts, deletes} {
		for change, err := range section {
			if err != nil {
				return nil, err
			}
			taken[change.Op]++
			if taken[change.Op] <= ofEachKind {
				sample = append(sample, change)
			}
		}
	}
	return sample, nil
}

// Between yields the changes numbered from up to, but not including, to.
func (r *Reader) Between(ctx context.Context, from, to int) iter.Seq2[store.Change, error] {
	return func(yield func(store.Change, error) bool) {
		for entry, err := range r.entries(ctx, from, to) {
			if !yield(entry.Change, err) {
				return
			}
		}
	}
}

func (r *Reader) entries(ctx context.Context, from, to int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		number := 0
		decoder := columnar.Decoder{Layout: entryLayout{}}
		for _, chunk := range r.manifest.Chunks {
			if number+chunk.Count <= from || number >= to {
				number += chunk.Count
				continue
			}
			encoded, err := r.readChunk(ctx, chunk, &decoder)
			if err != nil {
				yield(Entry{}, fmt.Errorf("read the plan %s: %w", r.Ref.Blob, err))
				return
			}
			for ; encoded != "" && number < to; number++ {
				var entry Entry
				entry, encoded = cutEntry(encoded, r.manifest.Version)
				if number >= from && !yield(entry, nil) {
					return
				}
			}
		}
	}
}

func (r *Reader) readChunk(ctx context.Context, chunk chunk, decoder *columnar.Decoder) (string, error) {
	compressed, err := r.read(ctx, chunk.Offset, chunk.Length)
	if err != nil {
		return "", err
	}
	var data []byte
	if r.manifest.Version == 1 {
		data, err = zstd.DecodeTo(nil, compressed)
	} else {
		data, err = decoder.Decompress(compressed)
	}
	if err == nil && len(data) == 0 {
		err = io.ErrUnexpectedEOF
	}
	return record.UnsafeString(data), err // nothing else has the bytes, so they need no copy
}
