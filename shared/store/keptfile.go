package store

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"sluice/shared/internal/columnar"
	"sluice/shared/scratch"
)

// A kept file is a blob named for the SHA-256 of the file. It holds either the file as it is, as format 1 kept it, or
// the SHA-256 and then the file compressed. No file starts with its own digest, so the two kinds cannot be confused.

func keptFileName(digest []byte) string { return fmt.Sprintf("%s%x", FileBlobs, digest) }

// PutKeptFile stores a compressed copy of a local file, by way of a temporary one in dir, and returns the blob's name.
func PutKeptFile(ctx context.Context, blobs Blobs, dir, path string) (string, error) {
	content, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer content.Close()
	// Compressing a large file takes seconds, and closing it is what stops that.
	stop := context.AfterFunc(ctx, func() { _ = content.Close() })
	defer stop()
	compressed, err := os.CreateTemp(dir, "kept-")
	if err != nil {
		return "", err
	}
	defer scratch.Discard(compressed)
	hash := sha256.New()
	if err := columnar.CompressFile(io.NewOffsetWriter(compressed, sha256.Size), io.TeeReader(content, hash)); err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	digest := hash.Sum(nil)
	if _, err := compressed.WriteAt(digest, 0); err != nil {
		return "", err
	}
	name := keptFileName(digest)
	return name, PutFile(ctx, blobs, name, compressed.Name())
}

// CopyKeptFile writes the file that a blob keeps. It fails at the end unless what it wrote has the SHA-256 in the name.
func CopyKeptFile(ctx context.Context, out io.Writer, blobs Blobs, name string) error {
	body, err := blobs.Open(ctx, name, 0, -1)
	if err != nil {
		return err
	}
	defer body.Close()
	hash := sha256.New()
	if err := decodeKeptFile(io.MultiWriter(out, hash), bufio.NewReader(body), name); err != nil {
		return fmt.Errorf("copy %s: %w", blobs.URL(name), err)
	}
	if keptFileName(hash.Sum(nil)) != name {
		return fmt.Errorf("the kept copy %s is damaged: it does not have the SHA-256 of the file that was sent", blobs.URL(name))
	}
	return nil
}

func decodeKeptFile(out io.Writer, stored *bufio.Reader, name string) error {
	start, err := stored.Peek(sha256.Size)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if keptFileName(start) != name {
		_, err := stored.WriteTo(out)
		return err
	}
	if _, err := stored.Discard(sha256.Size); err != nil {
		return err
	}
	return columnar.DecompressFile(out, stored)
}
