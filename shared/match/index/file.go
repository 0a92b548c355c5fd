package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/edsrzf/mmap-go"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"sluice/shared/scratch"
	"sluice/shared/store"
)

// ErrDamaged means that a blob is missing, or is not what the manifest says. A run may just have replaced it.
var ErrDamaged = errors.New("the index is missing or damaged")

// Ref names a stored segment. The zero Ref names none.
type Ref struct {
	Blob     string `json:"blob"`
	Size     int64  `json:"size"`
	Checksum string `json:"checksum"`
}

// File is a segment in a temporary file that is mapped into memory, so that an index may be larger than the memory.
type File struct {
	file *os.File
	data mmap.MMap
	// checksum and fingerprint are set if it was built here.
	checksum    string
	fingerprint uint64
}

// mapFile takes the file over, also if it fails.
func mapFile(file *os.File) (*File, error) {
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		scratch.Discard(file)
		return nil, fmt.Errorf("map the index into memory: %w", err)
	}
	return &File{file: file, data: data}, nil
}

// Close removes the file, if there is one. No Index that was made of it may be used afterwards.
func (f *File) Close() {
	if f != nil {
		_ = f.data.Unmap()
		scratch.Discard(f.file)
	}
}

// Size returns the file's bytes, or 0 if there is none.
func (f *File) Size() int64 {
	if f == nil {
		return 0
	}
	return int64(len(f.data))
}

func checksumOf(hash *xxh3.Hasher) string { return fmt.Sprintf("%016x", hash.Sum64()) }

func (f *File) upload(ctx context.Context, blobs store.Blobs, name string) (Ref, error) {
	ref := Ref{Blob: name, Size: f.Size(), Checksum: f.checksum}
	return ref, blobs.Put(ctx, name, io.NewSectionReader(f.file, 0, ref.Size))
}

// Download copies a stored segment to dir, and verifies it. For the zero Ref it returns nil.
func Download(ctx context.Context, blobs store.Blobs, dir string, ref Ref) (*File, error) {
	if ref.Blob == "" {
		return nil, nil
	}
	temporary, err := os.CreateTemp(dir, "index")
	if err != nil {
		return nil, err
	}
	// One connection to S3 is slower than several.
	const partSize, partsAtOnce = 8 << 20, 8
	parts, ctx := errgroup.WithContext(ctx)
	parts.SetLimit(partsAtOnce)
	for offset := int64(0); offset < ref.Size; offset += partSize {
		parts.Go(func() error {
			return copyPart(ctx, io.NewOffsetWriter(temporary, offset), blobs, ref, offset, min(partSize, ref.Size-offset))
		})
	}
	err = parts.Wait()
	if err == nil {
		err = verify(temporary, ref)
	}
	if err != nil {
		scratch.Discard(temporary)
		return nil, err
	}
	return mapFile(temporary)
}

// verify reads the file and not its mapping, so that the process holds only the pages that searches use.
func verify(file *os.File, ref Ref) error {
	hash := xxh3.New()
	_, err := io.Copy(hash, io.NewSectionReader(file, 0, ref.Size))
	if err == nil && checksumOf(hash) != ref.Checksum {
		return ErrDamaged
	}
	return err
}

func copyPart(ctx context.Context, to io.Writer, blobs store.Blobs, ref Ref, offset, length int64) error {
	body, err := blobs.Open(ctx, ref.Blob, offset, length)
	if errors.Is(err, store.ErrNotFound) {
		return ErrDamaged
	}
	if err != nil {
		return err
	}
	defer body.Close()
	copied, err := io.Copy(to, body)
	if err == nil && copied != length {
		return ErrDamaged
	}
	return err
}
