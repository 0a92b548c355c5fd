// Package local takes files from folders on this computer.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"sluice/shared/source"
	"sluice/shared/source/filetree"
)

// Source is the local file system.
type Source struct{ disk disk }

var _ source.Source = (*Source)(nil)

// New returns a source whose relative paths start at root.
func New(root string) *Source { return &Source{disk{root}} }

// List implements source.Source.
func (s *Source) List(ctx context.Context, pattern string) ([]source.File, error) {
	return filetree.List(ctx, s.disk, pattern)
}

// Fetch implements source.Source.
func (s *Source) Fetch(ctx context.Context, file source.File, into *os.File) error {
	return do(ctx, "reading", file, func() error { return s.fetch(ctx, file, into) })
}

// copyStep is how much is copied between looks at the context.
const copyStep = 16 << 20

func (s *Source) fetch(ctx context.Context, file source.File, into *os.File) error {
	at, err := filetree.Locate(s.disk, file)
	if err != nil {
		return err
	}
	opened, err := os.Open(s.disk.path(at))
	if errors.Is(err, fs.ErrNotExist) {
		return file.ChangedTo(source.Gone)
	} else if err != nil {
		return err
	}
	defer opened.Close()
	for left := file.Size; left > 0; left -= copyStep {
		if _, err := io.CopyN(into, opened, min(left, copyStep)); errors.Is(err, io.EOF) {
			return file.ChangedTo("a shorter file")
		} else if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if _, err := into.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return filetree.Verify(s.disk, at, opened, file)
}

// Delete implements source.Source.
func (s *Source) Delete(ctx context.Context, file source.File) error {
	return do(ctx, "deleting", file, func() error { return filetree.Delete(s.disk, file) })
}

// Move implements source.Source.
func (s *Source) Move(ctx context.Context, file source.File, folder string) error {
	return do(ctx, "moving", file, func() error { return filetree.Move(s.disk, file, folder) })
}

// Close implements source.Source.
func (s *Source) Close() error { return nil }

func do(ctx context.Context, doing string, file source.File, operation func() error) error {
	err := ctx.Err()
	if err == nil {
		err = operation()
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", doing, file.Path, err)
	}
	return nil
}

// disk is a filetree.FS.
type disk struct{ root string }

func (d disk) path(slashed string) string {
	native := filepath.FromSlash(slashed)
	if filepath.IsAbs(native) {
		return native
	}
	return filepath.Join(d.root, native)
}

func (d disk) Stat(path string) (fs.FileInfo, error)  { return os.Stat(d.path(path)) }
func (d disk) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(d.path(path)) }
func (d disk) Remove(path string) error               { return os.Remove(d.path(path)) }
func (d disk) MkdirAll(folder string) error           { return os.MkdirAll(d.path(folder), 0o777) }
func (d disk) Rename(from, to string) error           { return os.Rename(d.path(from), d.path(to)) }

func (d disk) ReadDir(folder string) ([]fs.FileInfo, error) {
	opened, err := os.Open(d.path(folder))
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return opened.Readdir(0)
}
