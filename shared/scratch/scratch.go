// Package scratch makes folders for temporary files, and removes those that dead processes left.
package scratch

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const prefix, lockSuffix = "sluice-scratch-", ".lock"

// Folder is in use for as long as its process holds the lock beside it.
type Folder struct {
	Path string
	lock *flock.Flock
}

// inUse keeps this process's folders from the garbage collector, which would close their locks.
var inUse sync.Map

// New makes a private folder in parent, or in the system's temporary folder if parent is empty.
func New(parent string) (*Folder, error) {
	if parent == "" {
		parent = os.TempDir()
	}
	removeAbandoned(parent)
	folder := folderAt(filepath.Join(parent, prefix+rand.Text()))
	if err := folder.lock.Lock(); err != nil {
		return nil, err
	}
	if err := os.Mkdir(folder.Path, 0o700); err != nil {
		return nil, errors.Join(err, folder.Remove())
	}
	inUse.Store(folder.Path, folder)
	return folder, nil
}

func folderAt(path string) *Folder { return &Folder{Path: path, lock: flock.New(path + lockSuffix)} }

// Remove deletes the folder and all that is in it.
func (f *Folder) Remove() error {
	inUse.Delete(f.Path)
	return errors.Join(os.RemoveAll(f.Path), f.lock.Unlock(), os.Remove(f.lock.Path()))
}

// removeAbandoned does what it can: another user's folders are not ours to remove.
func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			folder := folderAt(filepath.Join(parent, entry.Name()))
			abandoned, _ := folder.lock.TryLock()
			if abandoned {
				_ = folder.Remove()
			}
		}
	}
}
