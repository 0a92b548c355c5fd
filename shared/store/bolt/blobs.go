package bolt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sluice/shared/store"
)

const (
	planRetention = 90 * 24 * time.Hour
	fileRetention = 400 * 24 * time.Hour

	// No blob's name has a "~". See also fileName.
	retiredSuffix = "~retired" // an empty file beside a plan that may expire
	partialPrefix = "~partial" // a blob being written, at the top of the folder
)

type blobs struct{ dir string }

func (b blobs) path(ctx context.Context, name string) (string, error) {
	local, err := filepath.Localize(fileName(name))
	if err != nil {
		return "", fmt.Errorf("blob name %q: %w", name, err)
	}
	return filepath.Join(b.dir, local), ctx.Err()
}

func (b blobs) Put(ctx context.Context, name string, content *io.SectionReader) error {
	path, err := b.path(ctx, name)
	if err != nil {
		return err
	}
	partial, err := os.CreateTemp(b.dir, partialPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.CopyN(partial, io.NewSectionReader(content, 0, content.Size()), content.Size())
	err = errors.Join(err, partial.Sync(), partial.Close(), remove(path+retiredSuffix))
	if err == nil {
		err = b.rename(partial.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("store %s: %w", path, err)
	}
	return nil
}

// rename moves a file durably, and makes the folders that it needs.
func (b blobs) rename(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	err := os.Rename(from, to)
	for dir := to; dir != b.dir && err == nil; {
		dir = filepath.Dir(dir)
		err = syncDir(dir)
	}
	return err
}

// syncDir makes a folder's new names last through a power cut.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (b blobs) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	path, err := b.path(ctx, name)
	if err != nil {
		return nil, err
	}
	return store.OpenFile(path, offset, length)
}

func (b blobs) List(ctx context.Context, folder string) ([]string, error) {
	dir, err := b.path(ctx, strings.ToLower(strings.TrimSuffix(folder, "/")))
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, ignoreNotExist(err)
	}
	var names []string
	for _, entry := range entries {
		// Folders whose names differ only in letter case share a directory, and the hash in a file's name says whose it is.
		base, _, _ := strings.Cut(entry.Name(), "~")
		isInFolder := fileName(folder+base) == strings.ToLower(folder)+entry.Name()
		if isInFolder && !entry.IsDir() {
			names = append(names, folder+base)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (b blobs) MarkForExpiry(ctx context.Context, name string) error {
	path, err := b.path(ctx, name)
	if err != nil {
		return err
	}
	_, err = os.Stat(path)
	if err == nil {
		err = os.WriteFile(path+retiredSuffix, nil, 0o600)
	}
	return ignoreNotExist(err)
}

func (b blobs) URL(name string) string {
	// A Windows path gains the slash that a URL needs before the drive.
	path := "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(b.dir, fileName(name))), "/")
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// removeExpired removes what has expired, and what a killed process left half written.
func (b blobs) removeExpired(now time.Time) error {
	return fs.WalkDir(os.DirFS(b.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		plan, kept := strings.HasPrefix(name+"/", store.PlanBlobs), strings.HasPrefix(name+"/", store.FileBlobs)
		path := filepath.Join(b.dir, name)
		switch {
		case err != nil || name == ".":
			return ignoreNotExist(err)
		case entry.IsDir() && !plan && !kept:
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case strings.HasPrefix(name, partialPrefix):
			return remove(path)
		case !kept && (!plan || !strings.HasSuffix(name, retiredSuffix)):
			return nil
		}
		retention := fileRetention
		if plan {
			retention = planRetention
		}
		info, err := entry.Info()
		if err != nil || now.Sub(info.ModTime()) < retention {
			return err
		}
		return b.expire(path)
	})
}

// expire removes a kept file, or a plan and then its mark, and the folders that this leaves empty.
func (b blobs) expire(path string) error {
	if err := remove(strings.TrimSuffix(path, retiredSuffix)); err != nil {
		return err
	}
	err := remove(path)
	for dir := filepath.Dir(path); dir != b.dir && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return err
}

func remove(path string) error { return ignoreNotExist(os.Remove(path)) }

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
