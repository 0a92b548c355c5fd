// Package changeset is the stored form of a plan: its changes, its counts, and the notes on rows that were not stored.
//
// The changes are one blob: zstd frames, then a JSON manifest of those chunks.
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
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"

	"sluice/shared/record"
	"sluice/shared/store"
)

const (
	formatVersion = 1
	chunkSize     = 1 << 20
)

// A claim changes nothing. It records that a delta named a key or a whole
// group, so that an older delta that arrives later leaves those alone.
const (
	ClaimKey   store.Op = 0x80
	ClaimGroup store.Op = 0x81
)

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil)
	return decoder
})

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
	// GroupColumns are the columns whose values make the claimed groups.
	GroupColumns []string `json:"within,omitempty"`
}

type chunk struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
	Count  int   `json:"count"`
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

// GroupColumns returns the columns whose values make the keys of the ClaimGroup changes.
func (r *Reader) GroupColumns() []string { return r.manifest.GroupColumns }

// All yields the puts and then the deletes.
func (r *Reader) All(ctx context.Context) iter.Seq2[store.Change, error] {
	return r.Between(ctx, 0, r.Ref.Len())
}

// AllWithClaims yields the puts, the deletes and then the claims.
func (r *Reader) AllWithClaims(ctx context.Context) iter.Seq2[store.Change, error] {
	return r.Between(ctx, 0, math.MaxInt)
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
		number := 0
		for _, chunk := range r.manifest.Chunks {
			if number+chunk.Count <= from || number >= to {
				number += chunk.Count
				continue
			}
			encoded, err := r.readChunk(ctx, chunk)
			if err != nil {
				yield(store.Change{}, fmt.Errorf("read the plan %s: %w", r.Ref.Blob, err))
				return
			}
			for ; encoded != "" && number < to; number++ {
				var change store.Change
				change, encoded = cutChange(encoded)
				if number >= from && !yield(change, nil) {
					return
				}
			}
		}
	}
}

func (r *Reader) readChunk(ctx context.Context, chunk chunk) (string, error) {
	compressed, err := r.read(ctx, chunk.Offset, chunk.Length)
	if err != nil {
		return "", err
	}
	data, err := decompressor().DecodeAll(compressed, nil)
	if err == nil && len(data) == 0 {
		err = io.ErrUnexpectedEOF
	}
	return unsafe.String(unsafe.SliceData(data), len(data)), err // nothing else has the bytes, so they need no copy
}

func appendChange(encoded []byte, change store.Change) []byte {
	encoded = append(encoded, byte(change.Op))
	encoded = record.AppendText(encoded, change.Key)
	encoded = record.AppendText(encoded, string(change.Before))
	return record.AppendText(encoded, string(change.After))
}

func cutChange(encoded string) (store.Change, string) {
	key, rest := record.CutText(encoded[1:])
	before, rest := record.CutText(rest)
	after, rest := record.CutText(rest)
	return store.Change{Op: store.Op(encoded[0]), Key: key, Before: record.Item(before), After: record.Item(after)}, rest
}
