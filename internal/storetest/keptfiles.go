package storetest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"sluice/shared/store"
)

// PutKeptFile keeps a file with that content, and returns the blob's name.
func PutKeptFile(t *testing.T, blobs store.Blobs, content string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "sent")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	name, err := store.PutKeptFile(t.Context(), blobs, dir, path)
	must(t, err)
	left, err := os.ReadDir(dir)
	must(t, err)
	equal(t, "the files in the folder", len(left), 1)
	return name
}

func readKeptFile(t *testing.T, blobs store.Blobs, name string) string {
	t.Helper()
	var content strings.Builder
	must(t, store.CopyKeptFile(t.Context(), &content, blobs, name))
	return content.String()
}

func keptFiles(t *testing.T, s Subject) {
	rows := strings.Repeat("1,Acme\r\n", 200_000)
	keptRows := ReadBlob(t, s.Blobs, PutKeptFile(t, s.Blobs, rows), 0, -1)
	for what, content := range map[string]string{
		"an empty file":           "",
		"a short file":            "id\n1",
		"many rows":               rows,
		"a zstd file":             string(zstd.EncodeTo(nil, []byte(rows))),
		"another file's copy":     keptRows,
		"the start of such a one": keptRows[:12],
	} {
		name := fmt.Sprintf("%s%x", store.FileBlobs, sha256.Sum256([]byte(content)))
		PutBlob(t, s.Blobs, name, content)
		equal(t, what+", as format 1 kept it", readKeptFile(t, s.Blobs, name), content)

		equal(t, "the name of "+what, PutKeptFile(t, s.Blobs, content), name)
		equal(t, what, readKeptFile(t, s.Blobs, name), content)
	}
}
