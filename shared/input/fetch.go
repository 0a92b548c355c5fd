package input

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"sluice/shared/source"
	"sluice/shared/store"
)

// FetchFunc fills an empty file.
type FetchFunc func(ctx context.Context, into *os.File) error

// FromSource fetches a version of a file from where it arrived.
func FromSource(from source.Source, file source.File) FetchFunc {
	return func(ctx context.Context, into *os.File) error { return from.Fetch(ctx, file, into) }
}

// FromBlob fetches a kept copy.
func FromBlob(blobs store.Blobs, name string) FetchFunc {
	return func(ctx context.Context, into *os.File) error { return store.CopyKeptFile(ctx, into, blobs, name) }
}

func fromPath(path string) FetchFunc {
	return func(_ context.Context, into *os.File) error {
		from, err := os.Open(path)
		if err != nil {
			return err
		}
		defer from.Close()
		_, err = io.Copy(into, from)
		return err
	}
}

// download returns the path of a new temporary file that fetch has filled.
func download(ctx context.Context, dir string, fetch FetchFunc) (string, error) {
	file, err := os.CreateTemp(dir, "file-")
	if err != nil {
		return "", err
	}
	if err := errors.Join(fetch(ctx, file), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// HasContentOf reports whether the file that fetch gives is the one kept in that blob.
func HasContentOf(ctx context.Context, dir string, fetch FetchFunc, blob string) (bool, error) {
	localPath, err := download(ctx, dir, fetch)
	if err != nil {
		return false, err
	}
	defer os.Remove(localPath)
	digest, err := digestOf(localPath)
	return store.FileBlobs+digest == blob, err
}

func digestOf(localPath string) (string, error) {
	file, err := os.Open(localPath)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
