package store_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"sluice/internal/memstore"
	"sluice/internal/storetest"
	"sluice/shared/store"
)

var manyRows = strings.Repeat("1,Acme Trading,Rotterdam\n", 100_000)

func keep(t *testing.T, blobs store.Blobs, content string) (name, stored string) {
	t.Helper()
	name = storetest.PutKeptFile(t, blobs, content)
	return name, storetest.ReadBlob(t, blobs, name, 0, -1)
}

func TestKeptFileShrinks(t *testing.T) {
	_, stored := keep(t, memstore.New().Blobs, manyRows)
	if len(stored) > len(manyRows)/10 {
		t.Errorf("%d bytes were kept in %d", len(manyRows), len(stored))
	}
}

func TestKeptFileThatCannotShrinkHardlyGrows(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	_, stored := keep(t, memstore.New().Blobs, string(noise))
	if len(stored) > len(noise)+256 {
		t.Errorf("%d bytes were kept in %d", len(noise), len(stored))
	}
}

func TestDamagedKeptFileIsAnError(t *testing.T) {
	blobs := memstore.New().Blobs
	_, other := keep(t, blobs, "id\n2\n")
	name, stored := keep(t, blobs, manyRows)
	const header = sha256.Size
	flipped := []byte(stored)
	flipped[len(flipped)/2] ^= 1
	for what, damaged := range map[string]string{
		"empty":                      "",
		"only its header":            stored[:header],
		"cut short":                  stored[:len(stored)-9],
		"without its last block":     stored[:header+4+int(binary.LittleEndian.Uint32([]byte(stored[header:])))],
		"a bit flipped":              string(flipped),
		"another file":               other,
		"another file in its header": stored[:header] + other[header:],
		"uncompressed and cut short": manyRows[1:],
	} {
		storetest.PutBlob(t, blobs, name, damaged)
		err := store.CopyKeptFile(t.Context(), &bytes.Buffer{}, blobs, name)
		if err == nil || errors.Is(err, store.ErrNotFound) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", what, err)
		}
	}
}

func TestKeepingEndsWithItsContext(t *testing.T) {
	endless := "/dev/zero"
	if _, err := os.Stat(endless); err != nil {
		t.Skip("there is no endless file")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := store.PutKeptFile(ctx, memstore.New().Blobs, t.TempDir(), endless)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
