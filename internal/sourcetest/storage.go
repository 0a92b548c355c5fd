package sourcetest

import (
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"sluice/shared/source"
)

// Files are contents by path.
type Files = map[string]string

// Storage is what a Source reads, as the sender of its files sees it.
type Storage interface {
	// Put writes a new version of a file.
	Put(t testing.TB, path, content string)
	// Files returns all that is there.
	Files(t testing.TB) Files
}

// Folder is a Storage on this computer.
type Folder string

var writes atomic.Int64

// Put replaces the file in one step, and gives it a time that no other has.
func (f Folder) Put(t testing.TB, path, content string) {
	t.Helper()
	path = filepath.Join(string(f), path)
	modified := time.Date(2024, 3, 25, 11, 30, int(writes.Add(1)), 0, time.UTC)
	Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	Must(t, os.WriteFile(path+"~", []byte(content), 0o666))
	Must(t, os.Chtimes(path+"~", modified, modified))
	Must(t, os.Rename(path+"~", path))
}

// Files implements Storage.
func (f Folder) Files(t testing.TB) Files {
	t.Helper()
	files := Files{}
	// os.DirFS would refuse a name that is not UTF-8.
	Must(t, filepath.WalkDir(string(f), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, string(f)+"/")] = string(content)
		return err
	}))
	return files
}

// Noise returns n bytes in which no stretch is like another, so that a misplaced one shows.
func Noise(n int) string {
	noise := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	return string(noise)
}

// Only returns the one file that pattern lists.
func Only(t testing.TB, from source.Source, pattern string) source.File {
	t.Helper()
	files, err := from.List(t.Context(), pattern)
	if err != nil || len(files) != 1 {
		t.Fatalf("List(%q) = %v, %v; want one file", pattern, files, err)
	}
	return files[0]
}

// Read fetches a file and returns what is then to be read from the copy.
func Read(t testing.TB, from source.Source, file source.File) (string, error) {
	t.Helper()
	into, err := os.Create(filepath.Join(t.TempDir(), "copy"))
	Must(t, err)
	defer into.Close()
	if err := from.Fetch(t.Context(), file, into); err != nil {
		return "", err
	}
	content, err := io.ReadAll(into)
	return string(content), err
}

// WantContent fails the test unless the file can be fetched and has that content.
func WantContent(t testing.TB, from source.Source, file source.File, want string) {
	t.Helper()
	got, err := Read(t, from, file)
	if err != nil || got != want {
		t.Fatalf("fetching %s gave %d bytes, %.20q, and error %v; want %d bytes, %.20q", file.Path, len(got), got, err, len(want), want)
	}
}

// WantFiles fails the test unless the storage holds exactly those files.
func WantFiles(t testing.TB, storage Storage, want Files) {
	t.Helper()
	diff := cmp.Diff(want, storage.Files(t), cmpopts.EquateEmpty())
	if diff != "" {
		t.Fatalf("stored files (-want +got):\n%s", diff)
	}
}

// WantListed fails the test unless pattern lists exactly those paths.
func WantListed(t testing.TB, from source.Source, pattern string, want ...string) {
	t.Helper()
	files, err := from.List(t.Context(), pattern)
	Must(t, err)
	var got []string
	for _, file := range files {
		got = append(got, file.Path)
	}
	diff := cmp.Diff(want, got, cmpopts.SortSlices(func(a, b string) bool { return a < b }))
	if diff != "" {
		t.Errorf("List(%q) (-want +got):\n%s", pattern, diff)
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
