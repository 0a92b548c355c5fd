package storetest

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"sluice/shared/store"
)

func section(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

// PutBlob stores a blob.
func PutBlob(t *testing.T, blobs store.Blobs, name, content string) {
	t.Helper()
	must(t, blobs.Put(t.Context(), name, section(content)))
}

// ReadBlob returns what Open reads.
func ReadBlob(t *testing.T, blobs store.Blobs, name string, offset, length int64) string {
	t.Helper()
	blob, err := blobs.Open(t.Context(), name, offset, length)
	must(t, err)
	defer blob.Close()
	content, err := io.ReadAll(blob)
	must(t, err)
	return string(content)
}

func blobs(t *testing.T, s Subject) {
	const name = store.FileBlobs + "a_b/c-1.csv"
	wantError(t, "a missing blob", second(s.Blobs.Open(t.Context(), name, 0, -1)), store.ErrNotFound)
	PutBlob(t, s.Blobs, name, "")
	equal(t, "an empty blob", ReadBlob(t, s.Blobs, name, 0, -1), "")

	content := section("0123456789")
	must(t, second(content.Seek(4, io.SeekStart))) // Put stores the whole, wherever the reader stands
	must(t, s.Blobs.Put(t.Context(), name, content))
	for _, c := range []struct {
		offset, length int64
		want           string
	}{{0, -1, "0123456789"}, {7, -1, "789"}, {2, 3, "234"}, {0, 1, "0"}, {8, 5, "89"}, {3, 0, ""}, {10, -1, ""}, {10, 0, ""}} {
		equal(t, fmt.Sprint("range ", c.offset, c.length), ReadBlob(t, s.Blobs, name, c.offset, c.length), c.want)
	}
	url := s.Blobs.URL(name)
	if !strings.HasSuffix(url, name) || !strings.Contains(url, ":") {
		t.Errorf("URL is %q", url)
	}
}

func shortBlob(t *testing.T, s Subject) {
	const name = store.FileBlobs + "short"
	if s.Blobs.Put(t.Context(), name, io.NewSectionReader(strings.NewReader("cut"), 0, 10)) == nil {
		t.Error("Put took less content than it was promised")
	}
	wantError(t, "after a failed Put", second(s.Blobs.Open(t.Context(), name, 0, -1)), store.ErrNotFound)
}

func retire(t *testing.T, s Subject) {
	const name = store.PlanBlobs + "retire/1"
	must(t, s.Blobs.MarkForExpiry(t.Context(), name))
	PutBlob(t, s.Blobs, name, "plan")
	must(t, s.Blobs.MarkForExpiry(t.Context(), name))
	must(t, s.Blobs.MarkForExpiry(t.Context(), name))
	equal(t, "a retired plan", ReadBlob(t, s.Blobs, name, 0, -1), "plan")
}

func listBlobs(t *testing.T, s Subject) {
	const top = store.ContentBlobs + "list/"
	for _, name := range []string{"docs/b", "docs/a", "docs/deeper/c", "docs-2/d", "Docs/a", "Docs/e"} {
		PutBlob(t, s.Blobs, top+name, name)
	}
	for folder, want := range map[string][]string{
		"docs/":    {top + "docs/a", top + "docs/b"},
		"Docs/":    {top + "Docs/a", top + "Docs/e"},
		"DOCS/":    nil,
		"missing/": nil,
		"":         nil,
	} {
		names, err := s.Blobs.List(t.Context(), top+folder)
		must(t, err)
		equal(t, "the blobs in "+top+folder, names, want)
	}
}
