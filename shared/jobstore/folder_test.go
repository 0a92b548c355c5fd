package jobstore

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"testing"

	"sluice/shared/job"
)

func TestOnlyTheOwnerCanReadAFolder(t *testing.T) {
	folder := Folder{Dir: filepath.Join(t.TempDir(), "store")}
	if err := folder.Put(t.Context(), &job.Job{Name: "erp"}, &job.Secrets{Password: "p"}); err != nil {
		t.Fatal(err)
	}
	err := filepath.Walk(folder.Dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
