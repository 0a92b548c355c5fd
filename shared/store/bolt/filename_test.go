package bolt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice/internal/storetest"
	"sluice/shared/store"
)

func TestBlobsThatDifferOnlyByCaseNeverShareAFile(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, blobsFolder)
	// An older Sluice stored each blob under its own name.
	for _, name := range []string{"catalogs/Sales-1", "plans/Sales-1", "plans/Sales-2", "plans/Sales-2" + retiredSuffix} {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(name), 0o600))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*planRetention)))
	}
	s, closer := opened(t, dir)
	added := []string{"catalogs/sales-1", "catalogs/SALES-1", "plans/sales-1"}
	for _, name := range added {
		storetest.PutBlob(t, s.Blobs, name, name)
	}
	must(t, closer.Close())

	s, _ = opened(t, dir)
	for _, name := range append(added, "catalogs/Sales-1", "plans/Sales-1") {
		got := storetest.ReadBlob(t, s.Blobs, name, 0, -1)
		if got != name {
			t.Errorf("%s holds %q", name, got)
		}
	}
	if _, err := s.Blobs.Open(t.Context(), "plans/Sales-2", 0, -1); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the retired plan has not expired: %v", err)
	}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if name != strings.ToLower(name) {
			t.Errorf("%s relies on letter case", name)
		}
		return err
	}))
}
