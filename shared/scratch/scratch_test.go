package scratch

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func TestNewSweepsOnlyWhatTheDeadLeft(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	parent := t.TempDir()
	filled := func() *Folder {
		folder, err := New(parent)
		must(err)
		must(os.WriteFile(filepath.Join(folder.Path, "file"), nil, 0o600))
		return folder
	}
	must(os.Mkdir(filepath.Join(parent, "other"), 0o700))
	alive, dead := filled(), filled()
	must(dead.lock.Unlock()) // as the kernel does when a process dies

	must(filled().Remove())
	_, err := os.Stat(filepath.Join(alive.Path, "file"))
	must(err)
	must(alive.Remove())
	left, _ := os.ReadDir(parent)
	if len(left) != 1 || left[0].Name() != "other" {
		t.Errorf("got %v, want only the other folder", left)
	}
}

func TestAFolderStaysWhenOnlyItsPathIsKept(t *testing.T) {
	parent := t.TempDir()
	folder, err := New(parent)
	if err != nil {
		t.Fatal(err)
	}
	path := folder.Path
	for range 10 {
		runtime.GC()
		time.Sleep(time.Millisecond) // for finalizers
		removeAbandoned(parent)
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}
