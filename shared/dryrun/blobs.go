package dryrun

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"sluice/shared/store"
)

// Blobs keeps new plans and catalogs in temporary files, over real blobs. It drops the rest, which no dry run reads back.
type Blobs struct {
	// Base is nil where there is no store.
	Base store.Blobs
	Dir  string

	mutex sync.Mutex
	paths map[string]string
}

// Put implements store.Blobs.
func (b *Blobs) Put(_ context.Context, name string, content *io.SectionReader) error {
	if !strings.HasPrefix(name, store.PlanBlobs) && !strings.HasPrefix(name, store.CatalogBlobs) {
		return nil
	}
	file, err := os.CreateTemp(b.Dir, "blob-")
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.paths == nil {
		b.paths = map[string]string{}
	}
	b.paths[name] = file.Name()
	return nil
}

// Open implements store.Blobs.
func (b *Blobs) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	b.mutex.Lock()
	path, written := b.paths[name]
	b.mutex.Unlock()
	if !written {
		return b.Base.Open(ctx, name, offset, length)
	}
	return store.OpenFile(path, offset, length)
}

// MarkForExpiry implements store.Blobs.
func (*Blobs) MarkForExpiry(context.Context, string) error { return nil }

// URL implements store.Blobs.
func (b *Blobs) URL(name string) string {
	if b.Base == nil {
		return name
	}
	return b.Base.URL(name)
}

// Delete implements store.Blobs. No run deletes a blob.
func (*Blobs) Delete(context.Context, string) error { return errors.ErrUnsupported }

// List implements store.Blobs. No run lists blobs.
func (*Blobs) List(context.Context, string) ([]string, error) { return nil, errors.ErrUnsupported }
