// Package filetree lists, deletes and moves exact versions of files on storage
// that has folders but no conditional requests: SFTP servers and local disks.
//
// To act on one version only, it first claims the file by renaming it, checks
// what it got, and then deletes, moves or returns it. A claim that a crash
// leaves behind still counts as the file under its own name, so that the file
// can be listed, read and acted on as if nothing had happened.
package filetree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"sluice/shared/source"
)

// FS is a tree of files, with forward slashes in its paths.
type FS interface {
	// ReadDir does not follow links.
	ReadDir(folder string) ([]fs.FileInfo, error)
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	// Rename should fail rather than overwrite, where the storage lets it.
	Rename(from, to string) error
	Remove(path string) error
	MkdirAll(folder string) error
}

// Version identifies a file's content as well as its size and time can.
func Version(info fs.FileInfo) string {
	return fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano())
}

// List is source.Source's List.
func List(ctx context.Context, tree FS, pattern string) ([]source.File, error) {
	top, _ := source.Split(pattern)
	if path.IsAbs(pattern) {
		top = "/" + top
	}
	files, err := source.Walk(ctx, pattern, path.Clean(top), func(_ context.Context, query source.Query) ([]source.File, []string, error) {
		return readFolder(tree, query)
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%w; %w, and file_match_regex the files in it", err, source.ErrNoFolder)
	}
	return files, err
}

func readFolder(tree FS, query source.Query) (files []source.File, folders []string, err error) {
	entries, err := tree.ReadDir(query.Folder)
	if err != nil {
		return nil, nil, fmt.Errorf("reading folder %s: %w", query.Folder, err)
	}
	seen := map[source.File]bool{} // a rename cut short can leave one file under both names
	for _, info := range entries {
		name := info.Name()
		isLink := info.Mode()&fs.ModeSymlink != 0
		if isLink {
			info, err = tree.Stat(path.Join(query.Folder, name))
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ELOOP) {
				continue
			} else if err != nil {
				return nil, nil, fmt.Errorf("following link %s in %s: %w", name, query.Folder, err)
			}
		}
		if info.Mode().IsRegular() {
			file := source.File{Path: path.Join(query.Folder, unclaimed(name)), Size: info.Size(), Modified: info.ModTime().UTC(), Version: Version(info)}
			if !seen[file] {
				files = append(files, file)
				seen[file] = true
			}
		} else if info.IsDir() && (!isLink || !query.Deep) {
			folders = append(folders, path.Join(query.Folder, name))
		}
	}
	return files, folders, nil
}

// goneError means that there is no version of the file at all.
type goneError struct{ file source.File }

func (e goneError) Error() string { return e.Unwrap().Error() }
func (e goneError) Unwrap() error { return e.file.ChangedTo(source.Gone) }

func isGone(err error) bool { return errors.As(err, &goneError{}) }

// Locate returns the path that holds that version now: its own or a claim's. Otherwise it fails with source.ErrChanged.
func Locate(tree FS, file source.File) (string, error) {
	result := compare(tree, file.Path, file)
	if !errors.Is(result, source.ErrChanged) {
		return file.Path, result
	}
	claims, err := claimsOf(tree, file.Path)
	if err != nil {
		return "", err
	}
	for _, claim := range claims {
		result = compare(tree, claim, file)
		if !errors.Is(result, source.ErrChanged) {
			return claim, result
		}
		if isGone(result) {
			result = file.ChangedTo("a file that is being moved")
		}
	}
	return "", result
}

// compare returns nil if that version is at the path, and source.ErrChanged if it is not.
func compare(tree FS, at string, file source.File) error {
	info, err := describe(tree, at, file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return goneError{file: file}
	case err != nil:
		return err
	case !info.Mode().IsRegular() || Version(info) != file.Version:
		return file.ChangedTo(Version(info))
	}
	return nil
}

// describe is Stat for where the file should be. Some servers have no working stat, or give it another time
// than they list. Since versions come from listings, the listing decides, unless stat shows another size.
func describe(tree FS, at string, file source.File) (fs.FileInfo, error) {
	info, err := tree.Stat(at)
	if err == nil && (Version(info) == file.Version || info.Size() != file.Size) {
		return info, nil
	}
	entry := findInListing(tree, at)
	if entry != nil && entry.Mode().IsRegular() {
		return entry, nil
	}
	return info, err
}

// findInListing returns nil if the path's folder does not list it, or cannot be read.
func findInListing(tree FS, at string) fs.FileInfo {
	entries, _ := tree.ReadDir(path.Dir(at))
	for _, entry := range entries {
		if entry.Name() == path.Base(at) {
			return entry
		}
	}
	return nil
}

func claimsOf(tree FS, filePath string) ([]string, error) {
	entries, err := tree.ReadDir(path.Dir(filePath))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var claims []string
	for _, entry := range entries {
		name := entry.Name()
		if name != unclaimed(name) && unclaimed(name) == path.Base(filePath) {
			claims = append(claims, path.Join(path.Dir(filePath), name))
		}
	}
	slices.Sort(claims)
	return claims, nil
}

// Verify confirms that the file opened at the path, which has now been read, is that version.
// Some servers cannot describe an open file, and others remove a file once it is opened, so either view will do.
func Verify(tree FS, at string, opened interface{ Stat() (fs.FileInfo, error) }, file source.File) error {
	info, err := opened.Stat()
	if err == nil && Version(info) == file.Version {
		return nil
	}
	return compare(tree, at, file)
}
