package store

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"sluice/shared/scratch"
)

// A kept file is a blob named for the SHA-256 of the file. It holds either the file as it is, as format 1 kept it, or
// a header and then the file in zstd. The header is a skippable zstd frame that holds the SHA-256. No file starts with
// its own digest, so the two kinds cannot be confused.
const (
	keptFrameStart = "\x50\x2a\x4d\x18\x20\x00\x00\x00" // the frame's magic number, and its length of 32
	keptHeaderSize = len(keptFrameStart) + sha256.Size
	keptWindowSize = 1 << 20
)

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
	if err := compress(io.NewOffsetWriter(compressed, int64(keptHeaderSize)), io.TeeReader(content, hash)); err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	digest := hash.Sum(nil)
	if _, err := compressed.WriteAt(append([]byte(keptFrameStart), digest...), 0); err != nil {
		return "", err
	}
	name := keptFileName(digest)
	return name, PutFile(ctx, blobs, name, compressed.Name())
}

// compress needs no test for content that is compressed already: zstd stores a block as it is unless it shrinks.
func compress(out io.Writer, content io.Reader) error {
	encoder, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(keptWindowSize))
	if err != nil {
		return err
	}
	_, err = encoder.ReadFrom(content)
	return errors.Join(err, encoder.Close())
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
	header, err := stored.Peek(keptHeaderSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	digest, isFrame := bytes.CutPrefix(header, []byte(keptFrameStart))
	if !isFrame || keptFileName(digest) != name {
		_, err := stored.WriteTo(out)
		return err
	}
	decoder, err := zstd.NewReader(stored)
	if err != nil {
		return err
	}
	defer decoder.Close()
	_, err = decoder.WriteTo(out)
	return err
}
