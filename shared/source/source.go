// Package source is what every place where files arrive has in common.
package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

var (
	// ErrChanged means that a file is gone, or is no longer the version that was listed.
	ErrChanged = errors.New("the file changed or went away after it was listed")
	// ErrUnreadable means that a file is listed, but cannot be read until a person restores it.
	ErrUnreadable = errors.New("the file is archived and cannot be read")
	// ErrNoFolder means that the folder which a pattern names is missing.
	ErrNoFolder = errors.New("path must name a folder that exists")
)

// File is one version of a file.
type File struct {
	// Path has forward slashes and the storage's own bytes, which need not be UTF-8. On S3 it is the object's key.
	Path     string
	Size     int64
	Modified time.Time
	// Version differs, as far as the storage can tell, whenever the file is written again.
	Version string
	// StorageClass is set only if the listing shows that the file cannot be read at once, as in GLACIER.
	StorageClass string `json:",omitempty"`
}

// ChangedTo returns an ErrChanged that gives the listed version and what was found in its place.
func (f File) ChangedTo(found string) error {
	return fmt.Errorf("%w (listed: %s; found: %s)", ErrChanged, f.Version, found)
}

// Gone is what ChangedTo is given if no file was found.
const Gone = "no such file"

// Source is one job's storage. It is used by one goroutine at a time, reconnects
// when it must, and gives up on a stalled server. No error holds a secret.
type Source interface {
	// List returns the regular files for which Match(pattern, path) holds, in no order,
	// reading no folder that cannot hold one. A missing folder is ErrNoFolder where the storage has folders.
	// It changes nothing. After an interrupted Delete or Move, two versions may share a path.
	List(ctx context.Context, pattern string) ([]File, error)
	// Fetch fills the empty file into with exactly that version, or fails, with ErrChanged or ErrUnreadable
	// if that is the cause. It leaves into's offset at the start.
	Fetch(ctx context.Context, file File, into *os.File) error
	// Delete removes exactly that version. If the file is gone, it succeeds;
	// if another version is there, it leaves it and returns ErrChanged.
	Delete(ctx context.Context, file File) error
	// Move is like Delete, but keeps the file in folder, which it makes if need be.
	// It never overwrites: the file gets another name if its own is taken.
	Move(ctx context.Context, file File, folder string) error
	Close() error
}
